"""What a drop on the Data page does to the workspace. Every one can be undone."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from gbfs.bags import is_bag_file
from gbfs.bags.loading import is_named_as_bags
from gbfs.data import DataFile, Source
from gbfs.export.workspace_file import is_workspace_file, read_workspace
from gbfs.ui.data.desk import adopt, take_waiting_bags
from gbfs.ui.data.opening import open_if_complete
from gbfs.ui.data.sorting import sort_files
from gbfs.ui.workspace import Opening, Undoable, Workspace
from gbfs.words import listed, quoted

_AS = {"samples": "the file of samples", "validation": "the validation rows"}


def drop_files(workspace: Workspace, files: Sequence[DataFile]) -> None:
    if workspace.opening or any(map(is_workspace_file, files)):
        take_step(workspace, lambda: _take_for_opening(workspace, files))
        return
    last = workspace.step
    take_step(workspace, lambda: _take(workspace, files))
    draft, (file, *more) = workspace.desk.draft, files
    is_alone = draft is not None and [part.name for part in draft.files.values()] == [file.name]
    may_be_a_table = not (more or is_alone or is_named_as_bags(file.name))
    if may_be_a_table and (step := workspace.step) and step is not last:
        workspace.step = replace(step, added=file)


def take_step(workspace: Workspace, change: Callable[[], str]) -> None:
    """Make a change that can be undone, and that says what it did. If it raises, say why instead."""
    desk, before, last = workspace.desk, workspace.copy(), workspace.step
    desk.refused = desk.refusal = before.work.desk.refused = before.work.desk.refusal = None
    try:
        workspace.step = Undoable(change(), before)
    except ValueError as error:
        workspace.desk.refusal, workspace.step = str(error), last


def open_alone(workspace: Workspace, file: DataFile) -> None:
    """Take the last drop back, and open as a table of its own the file that it had added to another."""
    workspace.undo()
    work = workspace.find(file)
    take_step(workspace, lambda: take_source(workspace, (work and work.desk.draft) or Source(file)))


def cancel_opening(workspace: Workspace) -> None:
    """If it was the browser's copy that waited, the files that did come are opened without it."""
    opening, workspace.opening, workspace.step = workspace.opening, None, None
    workspace.desk.refusal = None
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


def _take(workspace: Workspace, files: Sequence[DataFile]) -> str:
    current = workspace.desk.draft
    others = [work.desk.draft for work in workspace.tables[:-1] if work.desk.draft]
    source, bags = sort_files(files, current, others, workspace.bags.members if current else ())
    said = []
    if source and source is not current:
        said.append(take_source(workspace, source))
        used = {file.name for file in source.files.values() if file is not source.file} | bags.keys()
        workspace.tables[:-1] = [w for w in workspace.tables[:-1] if w.dataset or w.name not in used]
    if bags:
        workspace.waiting |= bags
        take_waiting_bags(workspace)
        if len(files) == 1 and not said and (refusal := workspace.desk.refusal):
            raise ValueError(refusal)
        said.append(f"Took {listed(bags)} for bags or costs.")
    return " ".join(said) if said else "That table is already open."


def take_source(workspace: Workspace, source: Source) -> str:
    """Open it, with the work that the browser has kept of its table, and say what was done."""
    parts: dict[str, Any] = {part: file for part, file in source.files.items() if part != "table"}
    if not workspace.find(source.file) and (saved := workspace.copy_of(source.file.fingerprint)):
        said = open_if_complete(workspace, Opening(None, saved, tuple(source.files.values())))
        if not workspace.opening and (restored := workspace.source) and parts.keys() - restored.files.keys():
            adopt(workspace, replace(restored, **parts))
        return said
    adopt(workspace, source)
    if workspace.desk.refused:
        raise ValueError(workspace.desk.refusal)
    beside = [f"{quoted(file.name)} as {_AS[part]}" for part, file in parts.items()]
    return f"Opened {quoted(source.file.name)}{', with ' * bool(beside)}{' and '.join(beside)}."
