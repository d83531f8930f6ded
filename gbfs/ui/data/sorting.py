"""Telling dropped files apart: the table, its file of samples, validation rows, and bags."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, Literal

import pandas as pd

from gbfs.bags import is_bag_file
from gbfs.data import DataFile, Reading, Source
from gbfs.data.joining import describes_samples
from gbfs.data.read.reader import read_file
from gbfs.model.saved_format import is_model_file
from gbfs.words import listed

Use = Literal["samples", "validation", "bags"]

_HELD_OUT = re.compile(r"(?i)(?<![a-z])(test|testing|val|valid|validation|holdout)(?![a-z])")
_MOSTLY = 0.7


def sort_files(
    files: Sequence[DataFile],
    current: Source | None,
    others: Sequence[Source] = (),
    bag_names: Collection[str] = (),
) -> tuple[Source | None, dict[str, bytes]]:
    """The source that the files make, or None if they hold no table, and the bag files among them.

    Files that only add to the `current` source, whose bags are `bag_names`, are added to it. A new table
    takes in the files that came before it and add to it: the current one, and `others` with no target.
    """
    for file in files:
        if is_model_file(file.content):
            raise ValueError(
                f"{file.name} is a saved model. Drop it on the Result page, with the rows to predict."
            )
    bags = {file.name: file.content for file in files if is_bag_file(file.name, file.content)}
    tables = [file for file in files if file.name not in bags]
    tables.sort(key=lambda file: (_is_held_out(file), _rank(file), -len(file.content)))
    if not tables:
        return None, bags
    earlier = [*others, current] if current else list(others)
    if current and _use_in(current, tables[0], bag_names):
        source = current
    else:
        source = _source_of(tables.pop(0), earlier)
        for loose in reversed(earlier):
            if len(loose.files) == 1 and (loose is current or loose.choices.target is None):
                source = _taking_in(source, loose, bags)
    for file in tables:
        use = _use_in(source, file, bag_names)
        if use == "samples" and source.samples in tables:
            both = listed([source.samples.name, file.name])
            raise ValueError(f"{both} both describe the samples, and a table takes one such file.")
        if use is None and _has_same_columns(source, Source(file)):
            use = "validation"
        elif use is None and source.samples:
            raise ValueError(f"{file.name} is not a file of bags, and there already is a file of samples.")
        source = _with(source, use or "samples", file, bags)
    return source, bags


def is_version_of(old: Source, new: Source) -> bool:
    """Whether the new file is the old one, corrected. A name alone does not say so."""
    return old.file.name == new.file.name and _has_same_columns(old, new)


def _source_of(file: DataFile, earlier: Sequence[Source]) -> Source:
    """A file that is dropped again, or corrected, keeps the choices made for it."""
    for old in earlier:
        if old.file.fingerprint == file.fingerprint:
            return old if old.file.name == file.name else replace(old, file=file)
    for old in reversed(earlier):
        as_before, given = replace(old, file=file), old.choices.reading
        afresh = as_before.choosing(reading=Reading(missing=given.missing, kinds=given.kinds))
        if versions := [new for new in (as_before, afresh) if is_version_of(old, new)]:
            kinds = set(_kinds(old).items())
            return max(versions, key=lambda new: len(kinds.intersection(_kinds(new).items())))
    return Source(file)


def _taking_in(source: Source, loose: Source, bags: dict[str, bytes]) -> Source:
    use = _use_in(source, loose.file)
    if use is None or use in source.files:
        return source
    if use == "samples":
        source = source.choosing(samples_reading=loose.choices.reading)
    if use != "bags" and source.choices.target is None:
        source = source.choosing(target=loose.choices.target)
    return _with(source, use, loose.file, bags)


def _with(source: Source, use: Use, file: DataFile, bags: dict[str, bytes]) -> Source:
    if use == "bags":
        bags[file.name] = file.content
        return source
    if use == "samples" and source.samples:  # other labels, under what may be the same name
        source = source.choosing(positive=None, scoring=None)
    part: dict[str, Any] = {use: file}
    return replace(source, **part)


def _use_in(source: Source, file: DataFile, bag_names: Collection[str] = ()) -> Use | None:
    """What the file would add to the source, where their contents show it."""
    if file.name == source.file.name or file.fingerprint == source.file.fingerprint:
        return None
    try:
        table = read_file(source.file, source.choices.reading)
    except ValueError:
        return None
    try:
        other = read_file(file, Reading())
    except ValueError:  # bags may be a ragged list
        other = None
    if other and other.in_order:  # it may be another table's, which is still to come
        sizes = len(table.frame), (table.profile["kind"] == "number").sum()
        return (
            "samples" if not table.in_order and (table.form == "GCT" or len(other.frame) in sizes) else None
        )
    if other and describes_samples(table, other) and other.frame.head(100).duplicated().mean() < 0.5:
        return "samples"
    if _has_same_columns(source, Source(file)):
        return "validation" if _is_held_out(file) and not _is_held_out(source.file) else None
    is_turned = source.samples or source.choices.turn
    in_rows = table.frame.iloc[:, 0].dropna().astype(str).tolist() if is_turned else []
    if is_bag_file(file.name, file.content, [*table.frame.columns.tolist(), *in_rows, *bag_names]):
        return "bags"
    return "samples" if other and not source.samples and _annotates(table.frame, other.frame) else None


def _annotates(frame: pd.DataFrame, other: pd.DataFrame) -> bool:
    """Whether `other` has a few more columns for the same named rows. Row numbers would match any table."""
    ours, theirs = frame.iloc[:, 0], other.iloc[:, 0]
    return bool(
        other.shape[1] < frame.shape[1]
        and not other.columns[1:].isin(frame.columns).any()
        and all(isinstance(names.dtype, pd.StringDtype) and names.is_unique for names in (theirs, ours))
        and ours.isin(theirs).mean() > _MOSTLY
    )


def _rank(file: DataFile) -> int:
    """Whatever their sizes, a format that names its samples holds the matrix, and a CLS file never does."""
    try:
        table = read_file(file, Reading())
    except ValueError:
        return 0
    return table.in_order - bool(table.annotations)


def _is_held_out(file: DataFile) -> bool:
    return _HELD_OUT.search(file.name) is not None


def _kinds(source: Source) -> pd.Series:
    return read_file(source.file, source.choices.reading).profile["kind"]


def _has_same_columns(*sources: Source) -> bool:
    try:
        first, second = (read_file(one.file, one.choices.reading).frame.columns for one in sources)
    except ValueError:
        return False
    return bool(first.isin(second).mean() > _MOSTLY)
