"""The line above the charts: the verdict, or the progress towards it, and what to know about it."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gbfs.data.shift import SHIFTED
from gbfs.figures.text import escape_markdown, with_bold_lead
from gbfs.model.parameters import SETTINGS
from gbfs.model.record import NO_EVIDENCE
from gbfs.model.story import Impasse, impasse
from gbfs.ui.data.advice import Advice, advice, other_notes
from gbfs.ui.fit.run import Run
from gbfs.ui.workspace import Workspace
from gbfs.words import amount, counted, nats


def show_result(workspace: Workspace, run: Run) -> None:
    with st.container(key="result", horizontal=True, vertical_alignment="center", wrap=False):
        if run.error:
            st.error(escape_markdown(run.error))
        elif run.choosing:
            _show_choosing(workspace, run)
        elif not run.done or run.model is None:
            _show_progress(run)
        elif run.model.chose_nothing_:
            _show_no_evidence(workspace, run)
        elif stuck := impasse(run.model):
            _show_impasse(workspace, stuck)
        elif verdict := run.verdict:
            _say(verdict.selection + ":", verdict.performance)
        if run.job.stopped and not run.choosing:
            st.button("Fit to the end", on_click=run.restart)
        _show_advice(workspace, run)
        if workspace.source is not None:
            why = (
                "Turning knobs while watching this score flatters it. The Result page has the one to publish."
            )
            st.page_link("pages/result.py", label="To publish", icon=":material/arrow_forward:", help=why)


def _say(lead: str, rest: str) -> None:
    st.markdown(with_bold_lead(lead, rest), width="stretch")


def _show_progress(run: Run) -> None:
    recipe, story = run.recipe, run.story
    if run.job.stopped:
        _say("Stopped.", "")
        return
    if story:
        trees = f"round {story.trees} of at most {recipe.settings.n_estimators}"
        _say("Fitting:", f"{trees}, {counted(len(story.admissions), 'feature')} so far.")
    else:
        task = "Searching" if recipe.settings.is_counted else "Preparing"
        _say(
            task,
            f"{counted(len(recipe.candidates), 'feature')} on {len(recipe.dataset.train):,} training rows…",
        )
    st.button("Stop", icon=":material/stop:", on_click=run.job.stop)


def _show_choosing(workspace: Workspace, run: Run) -> None:
    tried = ""
    if (tuning := run.tuning) and (places := [place for place in tuning.losses if place]):
        tried = f" Tried {', '.join(nats(tuning.grid.prices[place]) for place in places[-6:])}…"
    _say("Choosing the μ that predicts best.", f"Meanwhile, this is the fit at the noise floor.{tried}")

    def stay() -> None:
        run.stop_choosing()
        _change(workspace, mu="auto")

    st.button("Keep this fit", icon=":material/stop:", on_click=stay)


def _show_no_evidence(workspace: Workspace, run: Run) -> None:
    assert run.tuning
    mu = float(f"{run.tuning.grid.floor / 2:.2g}")
    _say(NO_EVIDENCE, "Features that a low μ lets in may be luck.")
    st.button(f"Explore at μ = {mu:g}", type="primary", on_click=lambda: _change(workspace, mu=mu))


def _change(workspace: Workspace, **changes: Any) -> None:
    workspace.settings = replace(workspace.settings, **changes)


def _show_impasse(workspace: Workspace, stuck: Impasse) -> None:
    beyond = " beyond what is always in" * bool(workspace.dataset.covariates)
    _say(f"Nothing was admitted{beyond}.", stuck.reason)
    changes = stuck.way_in
    steps = " and ".join(f"{SETTINGS[name].symbol} to {value:g}" for name, value in changes.items())
    st.button(
        f"Lower {steps}",
        type="primary",
        on_click=lambda: _change(workspace, **changes),
    )


def _show_advice(workspace: Workspace, run: Run) -> None:
    """One button, named for the most pressing point, opens all of them."""
    points, notes = advice(workspace, run.leaks), other_notes(workspace.dataset)
    given = run.recipe.settings.min_split_gain
    if run.done and run.model is not None and (gain := run.model.min_split_gain_) != given:
        why = (
            f"The least split gain was {'lowered' if gain < given else 'raised'} from {amount(given)} to "
            f"{amount(gain)}, since that clearly predicted better within the training rows."
        )
        points.append(Advice(f"Split gain {amount(gain)}", False, lambda: _show_note(why)))
    if not points and not notes:
        return
    if shifted := next((note for note in notes if note.startswith(SHIFTED)), None):
        notes.remove(shifted)
        points.append(Advice("Second file is shifted", True, lambda: _show_note(shifted)))
        points.sort(key=lambda point: not point.warning)
    label = escape_markdown(points[0].headline) if points else counted(len(notes), "note")
    if points and (others := len(points) - 1 + len(notes)):
        label += f" (+{others})"
    warns = bool(points) and points[0].warning
    icon = ":material/warning:" if warns else ":material/info:"
    with st.popover(f":orange[**{label}**]" if warns else label, icon=icon, type="tertiary", key="advice"):
        for point in points:
            point.show()
        for note in notes:
            _show_note(note)


def _show_note(note: str) -> None:
    st.markdown(escape_markdown(note))
