"""What to know beside a result: a column that gives the target away, what was guessed, what was left out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce

import streamlit as st

from gbfs.data import Dataset, Source
from gbfs.data.dataset import alternatives
from gbfs.data.source import BY_CHOICE, GROUPS
from gbfs.figures.text import escape_markdown
from gbfs.model.tasks import TASKS
from gbfs.studies.leaks import Leak
from gbfs.ui.data.desk import adopt
from gbfs.ui.workspace import Workspace
from gbfs.words import counted, quoted, shorten

_LISTED = 8


@dataclass(frozen=True)
class Advice:
    headline: str  # short, plain text
    warning: bool  # the score may be too good
    show: Callable[[], None]


def advice(workspace: Workspace, leaks: Sequence[Leak] = ()) -> list[Advice]:
    """The most pressing first. `leaks` come from `iter_leaks`. Demos need none."""
    source = workspace.source
    if source is None:
        return []
    found = []
    for k, leak in enumerate(leaks):
        without = reduce(lambda so_far, name: so_far.with_role(name, "ignored"), leak.columns, source)
        show = partial(_offer, workspace, leak.sentence, "Leave it out", without, f"leak_{k}")
        found.append(Advice(f"{shorten(leak.name, 16)} gives it away", True, show))
    dataset = workspace.dataset
    for choice, other in alternatives(dataset).items():
        if choice == "split":
            headline = "Split by groups" if dataset.times is None else "Split by time"
            action, undone = "Split at random", source.choosing(split=other)
        else:
            headline = dataset.task.capitalize()
            action, undone = f"Take as {TASKS[other].taken_as}", source.with_task(other)
        show = partial(_offer, workspace, dataset.guesses[choice], action, undone, choice)
        found.append(Advice(headline, False, show))
    if left_out := {name: why for name, why in dataset.ignored.items() if why != GROUPS}:
        show = partial(_show_left_out, workspace, source, left_out)
        found.append(Advice(f"{counted(len(left_out), 'column')} left out", False, show))
    return found


def other_notes(dataset: Dataset) -> list[str]:
    """The notes that no advice repeats."""
    advised = {dataset.guesses[choice] for choice in alternatives(dataset)}
    return [note for note in dataset.notes if note not in advised]


def _show_left_out(workspace: Workspace, source: Source, left_out: dict[str, str]) -> None:
    names = sorted(left_out, key=lambda name: left_out[name] != BY_CHOICE)
    for k, name in enumerate(names[:_LISTED]):
        sentence = f"Left out {quoted(name)}: {left_out[name]}."
        _offer(workspace, sentence, "Use it", source.with_role(name, "feature"), f"use_{k}")
    if len(names) > _LISTED:
        st.page_link("pages/data.py", label=f"{len(names) - _LISTED:,} more on the Data page")


def _offer(workspace: Workspace, sentence: str, action: str, changed: Source, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(escape_markdown(sentence), width="stretch")
        if st.button(escape_markdown(action), key=f"advice_{key}"):
            desk = workspace.desk
            before = desk.draft
            adopt(workspace, changed)
            if desk.problem is None:
                st.rerun()
            st.toast(escape_markdown(desk.problem), icon=":material/error:", duration="long")
            desk.draft, desk.problem = before, None
