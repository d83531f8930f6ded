"""Opening a workspace file on the Data page. Its data may come with it, before it or after it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import streamlit as st

from gbfs.data import DataFile, Source
from gbfs.data.source import Part
from gbfs.data.wording import counted, quoted
from gbfs.export.workspace_file import SavedFiles, is_workspace_file, read_workspace, shape_of
from gbfs.ui.bags.changes import change_bags
from gbfs.ui.data.desk import Desk, Opening, desk_of
from gbfs.ui.text import escape_markdown
from gbfs.ui.workspace import Workspace

_PARTS = {"table": "data file", "samples": "file of samples", "validation": "validation file"}


def take_for_workspace(workspace: Workspace, files: Sequence[DataFile]) -> bool:
    """Take the dropped files if one is a workspace file, or if one is waiting for its data."""
    desk = desk_of(workspace)
    saved = [file for file in files if is_workspace_file(file)]
    others = tuple(file for file in files if file not in saved)
    try:
        if len(saved) > 1:
            raise ValueError(f"These are {len(saved)} workspace files. Drop one at a time.")
        if saved:
            desk.opening = Opening(saved[0].name, read_workspace(saved[0]), others)
        elif desk.opening:
            desk.opening = replace(desk.opening, dropped=others + desk.opening.dropped)
        else:
            return False
    except ValueError as error:
        desk.refusal = str(error)
        return True
    data = desk.opening.work.data
    found = data.find(_at_hand(workspace, desk.opening)) if data else {}
    if data is None or len(found) == len(data.files):
        _open(workspace, desk.opening, found)
    return True


def show_opening(workspace: Workspace) -> None:
    """What a waiting workspace file still needs, or what came of opening it."""
    desk = desk_of(workspace)
    if desk.opened:
        st.success(escape_markdown(desk.opened), icon=":material/check:")
    if (opening := desk.opening) is None or (data := opening.work.data) is None:
        return
    found = data.find(_at_hand(workspace, opening))
    others = _in_their_place(workspace, opening, data, found)
    lines = [f"The workspace {quoted(opening.name)} is not open yet."]
    for part in [part for part in data.files if part not in found]:
        wanted = f"Its {_PARTS[part]}, {quoted(data.files[part].name)},"
        if part not in others:
            lines.append(f"{wanted} is missing. Drop it here.")
        elif others[part].name == data.files[part].name:
            lines.append(f"{wanted} is different now: the content has changed. Drop the original here.")
        else:
            lines.append(f"{wanted} is missing: {quoted(others[part].name)} is a different file.")
    st.warning(escape_markdown(" ".join(lines)), icon=":material/hourglass_top:")
    with st.container(horizontal=True):
        if len(found) + len(others) == len(data.files):
            st.button(
                "Open it on the different data", on_click=_open, args=(workspace, opening, found | others)
            )
        st.button("Cancel", key="opening_cancel", on_click=_cancel, args=(desk,))


def _cancel(desk: Desk) -> None:
    desk.opening = desk.refusal = None


def _at_hand(workspace: Workspace, opening: Opening) -> list[DataFile]:
    sources = filter(None, [desk_of(workspace).draft, workspace.source])
    return [*opening.dropped, *(file for source in sources for file in source.files.values())]


def _in_their_place(
    workspace: Workspace, opening: Opening, data: SavedFiles, found: Mapping[Part, DataFile]
) -> dict[Part, DataFile]:
    """For the files that were not found, those that may be meant: by name, or else the only one it can be."""
    taken = {file.fingerprint for file in found.values()}
    spare = [file for file in _at_hand(workspace, opening) if file.fingerprint not in taken]
    named = {file.name: file for file in reversed(spare)}
    absent = {part: saved.name for part, saved in data.files.items() if part not in found}
    if len(absent) == 1 and spare:
        return {part: named.get(name, spare[0]) for part, name in absent.items()}
    return {part: named[name] for part, name in absent.items() if name in named}


def _open(workspace: Workspace, opening: Opening, files: Mapping[Part, DataFile]) -> None:
    """All or nothing: the workspace is not touched until the data has been read."""
    desk, work = desk_of(workspace), opening.work
    source: Source | None = None
    try:
        if work.data:
            source = work.data.source(files)
            dataset = source.dataset()
        else:
            assert work.demo
            dataset = work.demo.load()
    except ValueError as error:
        desk.refusal = f"The workspace {quoted(opening.name)} does not fit this data. {error}"
        return
    is_original = work.data is None or len(work.data.find(files.values())) == len(files)
    bags = work.bags.within(dataset.X.columns)
    remarks = [f"Opened the workspace {quoted(opening.name)}{'' if is_original else ' on different data'}."]
    if is_original and shape_of(dataset) != work.shape:
        is_original = False
        remarks.append(
            "This release reads the data differently: there were {:,} training rows, {:,} validation rows "
            "and {:,} features.".format(*work.shape)
        )
    if lost := len(work.bags.bagged - bags.bagged):
        remarks.append(f"The bags lost {counted(lost, 'column')} that the data does not have.")
    if work.pinned and not is_original:
        remarks.append("Its pinned runs were left out, since they were made on other rows.")

    workspace.use(dataset)
    workspace.source, workspace.settings = source, work.settings
    change_bags(workspace, bags)
    workspace.bags_on = work.bags_on and bool(bags)
    if is_original:
        pins = work.pins_for(dataset.key)
        workspace.pinned = pins + [pin for pin in workspace.pinned if not any(map(pin.is_same, pins))]
    desk.clear_for(source)
    desk.opened = " ".join(remarks)
