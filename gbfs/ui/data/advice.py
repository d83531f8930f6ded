"""What to know beside a result: a column that gives the target away, what was guessed, what was left out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce

import streamlit as st

from gbfs.data import Dataset, Source
from gbfs.data.proposals import Proposal, proposals, proposed_notes
from gbfs.data.roles import BY_CHOICE, GROUPS
from gbfs.figures.text import escape_markdown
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
        show = partial(show_ways, workspace, leak.sentence, {"Leave it out": without}, f"leak_{k}")
        found.append(Advice(f"{shorten(leak.name, 16)} gives it away", True, show))
    dataset = workspace.dataset
    for k, proposal in enumerate(proposals(source)):
        found.append(
            Advice(
                proposal.headline,
                proposal.warns,
                partial(show_proposal, workspace, proposal, f"proposal_{k}"),
            )
        )
    if left_out := {name: why for name, why in dataset.ignored.items() if why != GROUPS}:
        show = partial(_show_left_out, workspace, source, left_out)
        found.append(Advice(f"{counted(len(left_out), 'column')} left out", False, show))
    return found


def other_notes(dataset: Dataset) -> list[str]:
    """The notes that no advice repeats."""
    return [note for note in dataset.notes if note not in proposed_notes(dataset)]


def show_proposal(workspace: Workspace, proposal: Proposal, key: str) -> None:
    show_ways(
        workspace, proposal.note, {way.action: way.source for way in proposal.ways}, key, proposal.warns
    )


def _show_left_out(workspace: Workspace, source: Source, left_out: dict[str, str]) -> None:
    names = sorted(left_out, key=lambda name: left_out[name] != BY_CHOICE)
    for k, name in enumerate(names[:_LISTED]):
        sentence = f"Left out {quoted(name)}: {left_out[name]}."
        show_ways(workspace, sentence, {"Use it": source.with_role(name, "feature")}, f"use_{k}")
    if len(names) > _LISTED:
        st.page_link("pages/data.py", label=f"{len(names) - _LISTED:,} more on the Data page")


def show_ways(
    workspace: Workspace, sentence: str, ways: dict[str, Source], key: str, warns: bool = False
) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(":orange[:material/warning:] " * warns + escape_markdown(sentence), width="stretch")
        for k, (action, changed) in enumerate(ways.items()):
            if st.button(escape_markdown(action), key=f"advice_{key}_{k}"):
                _take(workspace, changed)


def _take(workspace: Workspace, changed: Source) -> None:
    desk = workspace.desk
    before = desk.draft
    adopt(workspace, changed)
    if desk.problem is None:
        st.rerun()
    st.toast(escape_markdown(desk.problem), icon=":material/error:", duration="long")
    desk.draft, desk.problem = before, None
