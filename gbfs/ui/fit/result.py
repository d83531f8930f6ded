"""The line above the charts: the verdict, or the progress towards it, and what to know about it."""

from dataclasses import replace

import streamlit as st

from gbfs.data.shift import SHIFTED
from gbfs.figures.text import escape_markdown, with_bold_lead
from gbfs.model.parameters import SETTINGS
from gbfs.model.story import Impasse, impasse
from gbfs.ui.data.advice import Advice, advice, other_notes
from gbfs.ui.fit.run import Run
from gbfs.ui.workspace import Workspace
from gbfs.words import counted


def show_result(workspace: Workspace, run: Run) -> None:
    with st.container(key="result", horizontal=True, vertical_alignment="center", wrap=False):
        if run.error:
            st.error(escape_markdown(run.error))
        elif not run.done or run.model is None:
            _show_progress(run)
        elif stuck := impasse(run.model):
            _show_impasse(workspace, stuck)
        elif verdict := run.verdict:
            _say(verdict.selection + ":", verdict.performance)
        if run.job.stopped:
            st.button("Fit to the end", on_click=run.restart)
        _show_advice(workspace, run)


def _say(lead: str, rest: str) -> None:
    st.markdown(with_bold_lead(lead, rest), width="stretch")


def _show_progress(run: Run) -> None:
    recipe, story = run.recipe, run.story
    if run.job.stopped:
        _say("Stopped.", "")
        return
    if story:
        trees = f"tree {story.trees} of at most {recipe.settings.n_estimators}"
        _say("Fitting:", f"{trees}, {counted(len(story.admissions), 'feature')} so far.")
    else:
        task = "Searching" if recipe.settings.max_features else "Preparing"
        _say(
            task, f"{counted(len(recipe.columns), 'feature')} on {len(recipe.dataset.train):,} training rows…"
        )
    st.button("Stop", icon=":material/stop:", on_click=run.job.stop)


def _show_impasse(workspace: Workspace, stuck: Impasse) -> None:
    _say("Nothing was admitted.", stuck.reason)
    changes = stuck.way_in
    steps = " and ".join(f"{SETTINGS[name].symbol} to {value:g}" for name, value in changes.items())
    st.button(
        f"Lower {steps}",
        type="primary",
        on_click=lambda: setattr(workspace, "settings", replace(workspace.settings, **changes)),
    )


def _show_advice(workspace: Workspace, run: Run) -> None:
    """One button, named for the most pressing point, opens all of them."""
    points, notes = advice(workspace, run.leaks), other_notes(workspace.dataset)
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
