"""What a drop on the Data page does to the workspace. Every one can be undone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gbfs.bags import is_bag_file
from gbfs.data import DataFile, Source
from gbfs.data.wording import listed, quoted
from gbfs.export.workspace_file import is_workspace_file, read_workspace
from gbfs.ui.data.desk import adopt, desk_of, take_waiting_bags
from gbfs.ui.data.dropped import sort_files
from gbfs.ui.export.opening import open_if_complete
from gbfs.ui.workspace import Opening, Step, Workspace

_AS = {"samples": "the file of samples", "validation": "the validation rows"}


def drop_files(workspace: Workspace, files: Sequence[DataFile], alone: bool = False) -> None:
    """With `alone`, the files are not combined with any that came before."""
    desk = desk_of(workspace)
    desk.refused = desk.refusal = None
    before, last = workspace.copy(), workspace.step
    added: tuple[DataFile, ...] = ()
    try:
        if workspace.opening or any(map(is_workspace_file, files)):
            said = _take_for_opening(workspace, files)
        else:
            said, added = _take(workspace, files, alone)
    except ValueError as error:
        desk_of(workspace).refusal = str(error)
        workspace.step = last
        return
    workspace.step = Step(said, before, added)


def open_alone(workspace: Workspace) -> None:
    """Take the last drop back, and open as a table of its own what it had combined with another."""
    if step := workspace.step:
        workspace.undo()
        drop_files(workspace, step.added, alone=True)


def cancel_opening(workspace: Workspace) -> None:
    """If it was the browser's copy that waited, the files that did come are opened without it."""
    opening, workspace.opening, workspace.step = workspace.opening, None, None
    desk_of(workspace).refusal = None
    if opening and opening.name is None and opening.work.data:
        workspace.copies[opening.work.data.files["table"].sha256] = None
        drop_files(workspace, opening.dropped)


def _take_for_opening(workspace: Workspace, files: Sequence[DataFile]) -> str:
    saved = [file for file in files if is_workspace_file(file)]
    if len(saved) > 1:
        raise ValueError(f"These are {len(saved)} workspace files. Drop one at a time.")
    opening = Opening(saved[0].name, read_workspace(saved[0]), ()) if saved else workspace.opening
    assert opening
    others = [file for file in files if file not in saved]
    bags = {file.name: file.content for file in others if is_bag_file(file.name, file.content)}
    workspace.waiting |= bags
    dropped = (*(file for file in others if file.name not in bags), *opening.dropped)
    return open_if_complete(workspace, replace(opening, dropped=dropped))


def _take(workspace: Workspace, files: Sequence[DataFile], alone: bool) -> tuple[str, tuple[DataFile, ...]]:
    current = None if alone else desk_of(workspace).draft
    others = [] if alone else [work.desk.draft for work in workspace.tables[:-1] if work.desk.draft]
    source, bags = sort_files(files, current, others, workspace.bags.members if current else ())
    said = []
    if source and source is not current:
        said.append(_take_source(workspace, source))
        used = {file.name for file in source.files.values()} | bags.keys()
        workspace.tables[:-1] = [w for w in workspace.tables[:-1] if w.dataset or w.name not in used]
    if bags:
        workspace.waiting |= bags
        take_waiting_bags(workspace)
        if len(files) == len(bags) == 1 and not said and (refusal := desk_of(workspace).refusal):
            raise ValueError(refusal)
        said.append(f"Took {listed(bags)} for bags or costs.")
    parts = [file for file in source.files.values() if file not in files] if source else []
    is_combined = bool(parts) or any(
        file.name in bags and not is_bag_file(file.name, file.content) for file in files
    )
    return " ".join(said) or "This file is already open.", tuple(files) if is_combined and len(
        files
    ) == 1 else ()


def _take_source(workspace: Workspace, source: Source) -> str:
    parts: dict[str, Any] = {part: file for part, file in source.files.items() if part != "table"}
    if not workspace.find(source.file) and (saved := workspace.copy_of(source.file.fingerprint)):
        said = open_if_complete(workspace, Opening(None, saved, tuple(source.files.values())))
        if not workspace.opening and (restored := workspace.source) and parts.keys() - restored.files.keys():
            adopt(workspace, replace(restored, **parts))
        return said
    adopt(workspace, source)
    if desk_of(workspace).refused:
        raise ValueError(desk_of(workspace).refusal)
    beside = [f"{quoted(file.name)} as {_AS[part]}" for part, file in parts.items()]
    return f"Opened {quoted(source.file.name)}{', with ' * bool(beside)}{' and '.join(beside)}."
