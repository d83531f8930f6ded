"""A visitor's files while they are being prepared. Fits only ever see a source that gave a data set."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st

from gbfs.bags import load_bags
from gbfs.data import DataFile, Source
from gbfs.export.workspace_file import SavedWork
from gbfs.ui.bags.changes import change_bags
from gbfs.ui.workspace import Workspace


@dataclass(frozen=True)
class Opening:
    """A workspace file that waits for its data."""

    name: str
    work: SavedWork
    dropped: tuple[DataFile, ...]  # with it or since, the latest first


@dataclass
class Desk:
    draft: Source | None = None  # the files and choices on the page; they can always be read
    problem: str | None = None  # why the draft gives no data set
    refused: Source | None = None  # an upload that could not be read, kept so that it can be read another way
    refusal: str | None = None
    bag_files: dict[str, bytes] = field(default_factory=dict)  # waiting for a data set to match against
    bag_notes: tuple[str, ...] = ()
    wanted_split: str | None = None  # chosen, but still without its column or file
    uploads: int = 0  # these two renew widgets that cannot be given a value
    revision: int = 0
    in_use: Source | None = None  # the workspace's source when last looked at
    set_aside: bool = False  # a demo was taken since; the draft is one click away
    opening: Opening | None = None
    opened: str | None = None  # what to say about the workspace file that was just opened

    def clear_for(self, source: Source | None) -> None:
        """Put away what was under way, since this source, or a demo, has come into use."""
        self.in_use, self.draft, self.set_aside = source, source or self.draft, source is None
        self.problem = self.refused = self.refusal = self.wanted_split = self.opening = self.opened = None
        self.bag_files, self.bag_notes = {}, ()
        self.revision += 1

    @property
    def shown(self) -> Source | None:
        return None if self.set_aside else self.draft


_DESKS: WeakKeyDictionary[Workspace, Desk] = WeakKeyDictionary()


def desk_of(workspace: Workspace) -> Desk:
    desk = _DESKS.setdefault(workspace, Desk())
    if workspace.source is not desk.in_use:
        desk.in_use = workspace.source
        desk.draft, desk.set_aside = workspace.source or desk.draft, workspace.source is None
    return desk


def adopt(workspace: Workspace, source: Source) -> None:
    """Put a source on the page, and fit it if it is complete. One that cannot be read changes nothing."""
    desk = desk_of(workspace)
    try:
        source = source.pruned()
    except ValueError as error:
        desk.refused, desk.refusal = source, str(error)
        return
    desk.draft, desk.problem, desk.refused, desk.refusal = source, None, None, None
    desk.set_aside, desk.opened = False, None
    desk.revision += 1
    if source.choices.target is None:
        return
    try:
        dataset = source.dataset()
    except ValueError as error:
        desk.problem = str(error)
        return
    workspace.use(dataset)
    workspace.source = desk.in_use = source
    if desk.bag_files:
        files, desk.bag_files = desk.bag_files, {}
        try:
            match = load_bags(files, dataset.X.columns.tolist(), workspace.bags)
        except ValueError as error:
            desk.refusal = str(error)
            return
        change_bags(workspace, match.bags)
        desk.bag_notes = (f"Bags from {', '.join(files)}: {' '.join(match.notes)}",)


def showing(key: str, value: Any, apply: Callable[[Any], None]) -> dict[str, Any]:
    """A widget's arguments for showing `value`, and handing a new one to `apply`."""
    key = f"data_{key}"
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: apply(st.session_state[key])}
