"""A study on a page: its Run button, its progress, Stop, and its result as it arrives.

The work is a job in the workspace, so it goes on, and its result stays, while the visitor is on another page.
"""

import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from gbfs.figures.text import escape_markdown
from gbfs.studies.forecast import roughly, seconds_left
from gbfs.studies.study import Study
from gbfs.ui.server.jobs import Job
from gbfs.ui.workspace import Workspace
from gbfs.validation.progress import Progress

Result = TypeVar("Result")

_POLL_SECONDS = 0.4
_PATIENCE_SECONDS = 0.15  # a study that is this quick is drawn once, whole
_QUICK_SECONDS = 7


def offer_study(
    workspace: Workspace,
    study: Study[..., Any],
    show: Callable[[Any, bool], None],
    *given: Any,
    label: str = "Run",
    start: bool | None = None,
    key: Hashable = None,
    **options: Any,
) -> None:
    """Show `study(*given, **options)`, and put it in the report once it is whole.

    Unless `start` says otherwise, it starts by itself if it is quick. `key` is all that the answer depends
    on, if that is not the recipe and the options.
    """
    if key is None:
        recipe = given[0].without_price() if study.answer.sets_price else given[0]
        key = recipe.key, *options.items()
    seconds, steps = study.seconds(*given, **options), partial(study.steps, *given, **options)
    start = seconds <= _QUICK_SECONDS if start is None else start
    show_study(
        workspace, study.name, key, steps, show, label=label, start=start, unit=study.unit, seconds=seconds
    )
    if workspace.jobs.find(study.name, key):
        workspace.reported[study.name] = key


def show_study(
    workspace: Workspace,
    slot: str,
    key: Hashable,
    steps: Callable[[], Iterator[Progress[Result]]],
    show: Callable[[Result, bool], None],
    *,
    label: str = "Run",
    start: bool = False,
    unit: str = "fits",
    seconds: float | None = None,
    waiting: Callable[[], None] = lambda: None,
) -> None:
    """Offer to run `steps()`, then call `show(result, is_whole)` with each result that it has so far.

    `key` is everything that the result depends on. With `start`, it runs without being asked. With a
    forecast in `seconds`, it says how long it will take. `waiting` draws until there is a result.
    """
    jobs = workspace.jobs

    def work() -> Iterator[Progress[Result]]:
        began = time.monotonic()
        for progress in steps():  # inside the job, so that a study's refusal becomes the job's error
            yield replace(progress, seconds=time.monotonic() - began)

    def begin() -> None:
        jobs.drop(slot)
        jobs.run(slot, key, work()).wait(_PATIENCE_SECONDS)

    if jobs.find(slot, key) is None:
        jobs.drop(slot, keep_done=True)  # nobody is waiting for that answer any more
        if start:
            begin()
    job: Job[Progress[Result]] | None = jobs.find(slot, key)
    is_polling = job is not None and not job.done

    def panel() -> None:
        if jobs.find(slot, key) is not job or (job and is_polling and job.done):
            st.rerun()  # only a whole run can start or end the polling
        progress = job.latest if job else None
        is_whole = job is not None and job.result is not None
        # One element whatever the state, so that the charts below it keep their place and are not remounted.
        with st.container(key=f"study_{slot}", horizontal=True, vertical_alignment="center"):
            if job is None:
                wait = "" if seconds is None else f" ({roughly(seconds)})"
                st.button(label + wait, key=f"{slot}_run", type="primary", on_click=begin)
            elif not (job.done or job.stopped):  # a stopped job may take a moment to end its step
                st.button("Stop", key=f"{slot}_stop", icon=":material/stop:", on_click=job.stop)
                st.progress(*_how_far(progress or Progress(0, 0), unit, seconds), width=420)
            elif job.error:
                st.error(escape_markdown(job.error))
                st.button("Try again", key=f"{slot}_run", on_click=begin)
            elif not is_whole:
                st.button("Run again", key=f"{slot}_run", type="primary", on_click=begin)
                reached = (
                    f" after {progress.done:,} of {progress.total:,} {unit}"
                    if progress and progress.done
                    else ""
                )
                st.markdown(f"Stopped{reached}.", width="content")
        if progress and progress.result is not None:
            show(progress.result, is_whole)
        elif is_polling:
            waiting()

    # Streamlit files a fragment under its name and place. A run that is being abandoned can still file its
    # own, and with one name for all it would replace the study that the visitor has just switched to.
    panel.__qualname__ += f" {slot} {hash(key)}"
    st.fragment(panel, run_every=_POLL_SECONDS if is_polling else None)()


def _how_far(progress: Progress, unit: str, forecast: float | None) -> tuple[float, str]:
    share = progress.share_done
    text = f"{progress.done:,} of {progress.total:,} {unit}" if progress.done else "Starting"
    if forecast is not None:
        text += f", {roughly(seconds_left(forecast, progress.seconds, share))} left"
    return share, text
