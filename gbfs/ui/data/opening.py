"""Opening saved work, from a workspace file or the browser's copy. Its data may come before or after it."""

from collections.abc import Mapping

from gbfs.data import DataFile, Source
from gbfs.data.source import Part
from gbfs.export.corrections import corrections
from gbfs.export.workspace_file import SavedFiles, shape_of
from gbfs.ui.data.desk import take_waiting_bags
from gbfs.ui.work import Desk, Work, bag_columns, table_id
from gbfs.ui.workspace import Opening, Workspace
from gbfs.words import counted, quoted

_PARTS = {"table": "data file", "samples": "file of samples", "validation": "validation file"}


def open_if_complete(workspace: Workspace, opening: Opening) -> str:
    """Open it, or have it wait for its files, and say which."""
    workspace.opening, data = opening, opening.work.data
    found = data.find(_at_hand(workspace, opening)) if data else {}
    if data is None or len(found) == len(data.files):
        return open_saved(workspace, opening, found)
    return ""


def still_needed(workspace: Workspace, opening: Opening) -> tuple[str, dict[Part, DataFile] | None]:
    """Which files it waits for, in words, and the files that it could be opened on instead."""
    data = opening.work.data
    if data is None:
        return f"{_called(opening)} is not open.", None
    found = data.find(_at_hand(workspace, opening))
    others = _in_their_place(workspace, opening, data, found)
    lines = [f"{_called(opening)} is not open yet."]
    for part in [part for part in data.files if part not in found]:
        wanted = f"Its {_PARTS[part]}, {quoted(data.files[part].name)},"
        if part not in others:
            lines.append(f"{wanted} is missing. Drop it here.")
        elif others[part].name == data.files[part].name:
            lines.append(f"{wanted} is different now: the content has changed. Drop the original here.")
        else:
            lines.append(f"{wanted} is missing: {quoted(others[part].name)} is a different file.")
    return " ".join(lines), found | others if others and len(found | others) == len(data.files) else None


def open_saved(workspace: Workspace, opening: Opening, files: Mapping[Part, DataFile]) -> str:
    """All or nothing: the workspace is not touched until the data has been read. It says what came of it."""
    saved = opening.work
    source: Source | None = None
    try:
        source = saved.source(files) if saved.data else None
        dataset = source.dataset() if source else saved.load_demo()
    except ValueError as error:
        raise ValueError(f"{_called(opening)} does not fit this data. {error}") from error
    work = workspace.find(source.file if source else dataset) or Work(dataset, source, Desk(source))
    workspace.switch_to(work)
    work.desk, workspace.opening = Desk(), None
    work.use(dataset, source)
    is_original = saved.data is None or len(saved.data.find(files.values())) == len(files)
    has_its_rows = is_original and shape_of(dataset)[:2] == saved.shape[:2]
    work.restore(saved, with_pins=has_its_rows)
    if source:
        parts = {table_id(file) for file in source.files.values()}
        workspace.tables = [other for other in workspace.tables if other.dataset or other.id not in parts]

    opened = f"Opened the workspace {quoted(opening.name)}" if opening.name else None
    restored = f"Restored your work on {quoted(work.name)} from this browser"
    remarks = [f"{opened or restored}{'' if is_original else ' on different data'}."]
    if is_original and shape_of(dataset) != saved.shape:
        remarks.append(
            "This release reads the data differently, so the result may differ: there were {:,} training "
            "rows, {:,} validation rows and {:,} features.".format(*saved.shape)
        )
    if saved.version == 1:
        remarks.append(
            "It has the settings of 0.2.0, with slopes off; Reset, on the Fit page, gives today's."
        )
        remarks += filter(None, [corrections(workspace.recipe)])
    if absent := saved.bags.bagged.difference(bag_columns(dataset), [dataset.y.name]):
        remarks.append(f"The bags hold {counted(len(absent), 'column')} that the data does not have.")
    if saved.pinned and not has_its_rows:
        remarks.append("Its pinned runs were left out, since they were made on other rows.")
    take_waiting_bags(workspace)
    return " ".join(remarks)


def _called(opening: Opening) -> str:
    return f"The workspace {quoted(opening.name)}" if opening.name else "The work that this browser has kept"


def _at_hand(workspace: Workspace, opening: Opening) -> list[DataFile]:
    sources = filter(None, (work.desk.draft for work in reversed(workspace.tables)))
    return [*(file for source in sources for file in source.files.values()), *reversed(opening.dropped)]


def _in_their_place(
    workspace: Workspace, opening: Opening, data: SavedFiles, found: Mapping[Part, DataFile]
) -> dict[Part, DataFile]:
    """For the files that were not found, those that may be meant: by name, or else the only one it can be."""
    taken, shown = {file.fingerprint for file in found.values()}, workspace.desk.draft
    offered = [*opening.dropped, *(shown.files.values() if shown else ())]
    spare = [file for file in offered if file.fingerprint not in taken]
    named = {file.name: file for file in reversed(spare)}
    absent = {part: saved.name for part, saved in data.files.items() if part not in found}
    if len(absent) == 1 and spare:
        return {part: named.get(name, spare[0]) for part, name in absent.items()}
    return {part: named[name] for part, name in absent.items() if name in named}
