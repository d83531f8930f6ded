"""Telling dropped files apart: the table, its file of samples, validation rows, and bags."""

import re
from dataclasses import replace

from gbfs.bags import is_bag_file
from gbfs.data import DataFile, Reading, Source
from gbfs.data.joining import describes_samples
from gbfs.data.reader import read_file

_HELD_OUT = re.compile(r"(?i)(?<![a-z])(test|testing|val|valid|validation|holdout)(?![a-z])")


def sort_files(files: list[DataFile], current: Source | None) -> tuple[Source | None, dict[str, bytes]]:
    """The source that the files make, and the bag files among them.

    Files that only add to the `current` source are added to it.
    """
    bags = {file.name: file.content for file in files if is_bag_file(file.name, file.content)}
    tables = [file for file in files if file.name not in bags]
    tables.sort(key=lambda file: (_HELD_OUT.search(file.name) is not None, -len(file.content)))
    source = current
    if tables and not (current and _adds_to(current, tables[0])):
        main = tables.pop(0)
        # A corrected file keeps the choices made for it.
        source = replace(current, file=main) if current and current.file.name == main.name else Source(main)
    for file in tables:
        assert source is not None
        if _is_samples(source, file):
            source = replace(source, samples=file)
        elif _is_bags(source, file):
            bags[file.name] = file.content
        elif _has_same_columns(source, file):
            source = replace(source, validation=file)
        elif source.samples is None:
            source = replace(source, samples=file)
        else:
            raise ValueError(f"{file.name} is not a file of bags, and there already is a file of samples.")
    return source, bags


def _adds_to(source: Source, file: DataFile) -> bool:
    try:
        return _is_samples(source, file) or _is_bags(source, file)
    except ValueError:
        return False


def _is_samples(source: Source, file: DataFile) -> bool:
    matrix = read_file(source.file, source.choices.reading)
    try:
        return describes_samples(matrix, read_file(file, Reading()))
    except ValueError:
        return False


def _is_bags(source: Source, file: DataFile) -> bool:
    frame = read_file(source.file, source.choices.reading).frame
    in_rows = frame.iloc[:, 0].dropna().astype(str).tolist() if source.samples or source.choices.turn else []
    names = [*frame.columns.tolist(), *in_rows]
    return not _has_same_columns(source, file) and is_bag_file(file.name, file.content, names)


def _has_same_columns(source: Source, file: DataFile) -> bool:
    columns = read_file(source.file, source.choices.reading).frame.columns
    try:
        return columns.isin(read_file(file, Reading()).frame.columns).mean() > 0.7
    except ValueError:
        return False
