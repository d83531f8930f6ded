"""Putting files and choices on the Data page, each with the table that it belongs to."""

from contextlib import suppress
from dataclasses import fields, replace
from uuid import uuid4

from gbfs.bags import add
from gbfs.bags.contents import Contents
from gbfs.bags.loading import match_files, read_files
from gbfs.data import Source
from gbfs.ui.data.sorting import is_version_of
from gbfs.ui.work import DroppedBags, Work, bag_columns
from gbfs.ui.workspace import Workspace

_BY_CHANCE = 0.1  # of the names may match another table: a gene is called CP, and so is chest pain


def adopt(workspace: Workspace, source: Source) -> None:
    """Put a source on the page, and fit it if it is complete. One that cannot be read changes nothing."""
    try:
        source = source.pruned()
    except ValueError as error:
        workspace.desk.refused, workspace.desk.refusal = source, str(error)
        return
    workspace.switch_to(work := _work_on(workspace, source))
    desk = work.desk
    desk.draft, desk.problem, desk.refused, desk.refusal = source, None, None, None
    desk.revision = uuid4()
    if source.choices.target is None:
        return
    try:
        work.use(source.dataset(), source)
    except ValueError as error:
        desk.problem = str(error)
        return
    take_waiting_bags(workspace)


def amend(workspace: Workspace, drawn: Source, edited: Source) -> None:
    """Adopt an edit of the source that was `drawn`. Another edit may have come since, before its redraw."""
    latest = workspace.desk.draft
    if latest and latest.file is drawn.file and drawn is not workspace.desk.refused:
        choices = {field.name: getattr(edited.choices, field.name) for field in fields(edited.choices)}
        changed = {name: value for name, value in choices.items() if value != getattr(drawn.choices, name)}
        if changed:  # or else it takes that other edit back
            with suppress(ValueError):  # where the two clash, this one stands
                edited = replace(edited, choices=latest.choosing(**changed).choices)
    adopt(workspace, edited)


def _work_on(workspace: Workspace, source: Source) -> Work:
    versions = (w for w in reversed(workspace.tables) if w.desk.draft and is_version_of(w.desk.draft, source))
    return workspace.find(source.file) or next(versions, None) or Work.on_files(source)


def take_waiting_bags(workspace: Workspace) -> None:
    """Add the bags and costs of the waiting files to the table's own. Those that do not match wait on."""
    work, last = workspace.work, workspace.desk.dropped_bags
    if not (workspace.waiting and work.source and work.is_ready):
        return
    before, files = (last.before, last.files) if last and last.after == work.bags else (work.bags, {})
    columns, bags, failures = bag_columns(workspace.dataset), work.bags, []
    read: dict[str, Contents] = {}
    for name, content in list(workspace.waiting.items()):
        try:
            read |= read_files({name: content}, columns)
        except ValueError as error:
            work.desk.refusal = str(error)
            del workspace.waiting[name]
    for name in sorted(read, key=lambda name: not read[name].members):  # costs may be those of these bags
        try:
            match = match_files({name: read[name]}, columns, bags)
        except ValueError as error:
            failures.append(str(error))
            continue
        if match.found < _BY_CHANCE * min(match.listed, len(columns)):
            failures.append(f"{name}: Only {match.notes[0]} To use those, load it on the Bags page.")
            continue
        del workspace.waiting[name]
        if len(files := files | {name: read[name]}) > 1:
            match = match_files(files, columns, before)
        bags = add(before, match.bags)
        note = f"From {', '.join(files)}: {' '.join(match.notes)}"
        work.desk.dropped_bags = DroppedBags(before, files, bags, note)
    work.desk.unmatched = " ".join(failures)
    if work.desk.dropped_bags is not last:
        work.change_bags(bags, turn_on=True)
