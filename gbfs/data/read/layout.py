"""Where the table starts among a file's rows, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from statistics import median_low
from typing import Any

from gbfs.data.read import limits
from gbfs.data.read.survey import RESPONSE, Row, Survey, filled, sketch
from gbfs.words import counted, listed

HEAD_ROWS = 200  # the header is looked for among these

_MAPPING_HEADER = re.compile(r"(?i)#sample ?id")
_MAPPING_KINDS = {"categorical": "category", "numeric": "number"}
_INSDC_MISSING = ("not applicable", "missing", "not collected", "not provided", "restricted access")


@dataclass(frozen=True)
class Layout:
    header: int | None  # positions among the rows
    start: int
    width: int  # how many cells a row of data has
    names: tuple[str, ...]  # as in the file, so some may be empty or repeated
    notes: tuple[str, ...]
    kinds: Mapping[str, Any] = field(default_factory=dict)  # the types that the file declares
    missing: tuple[str, ...] = ()  # and its markers of missing values
    has_comments: bool = False  # a row that starts with # is one, however full it is


def find_layout(head: Sequence[Row], header_row: int | None) -> Layout:
    """Find the header among a file's first rows, or take `header_row` (from 1; 0 for none) for it."""
    if not any(map(filled, head)):
        raise ValueError("The file is empty.")
    if header_row and header_row > len(head):
        raise ValueError(f"Row {header_row} cannot be the header: it must be among the first {len(head)}.")
    if (mapping := _mapping_layout(head)) and header_row in (None, mapping.start):
        return mapping
    survey = Survey(head)
    header = survey.header() if header_row is None else header_row - 1 if header_row else None
    start = survey.top() if header is None else header + 1
    notes = []
    names = [] if header is None else _names(head[header])
    first = start if header is None else header
    if header is not None and start < len(head) and survey.is_second_header(start):
        names = _joined(names, _names(head[start]))
        notes.append(f"Took the names from rows {start} and {start + 1}.")
        start += 1
    elif header and not header_row and _has_repeats(names) and filled(head[header - 1]) > 1:
        joined = _joined(_names(head[header - 1]), names)
        if not _has_repeats(joined):
            names, first = joined, header - 1
            notes.append(f"Took the names from rows {header} and {start}.")
    if above := [row for row in head[:first] if filled(row)]:
        notes.append(f"Skipped {counted(len(above), 'row')} above the table, from {sketch(above[0])}.")
    if header is None and header_row is None:
        notes.append("The first row looks like data, not names, so the columns are numbered.")
    while header is not None and start < min(header + 3, len(head)) and survey.is_subheading(start):
        notes.append(skipped_words(head[start]))
        start += 1
    body = [row for row in head[start:] if filled(row)]
    limits.check_rows(len(body))

    lengths = [len(row) for row in body if filled(row) > 1] or [1]
    width = max(lengths) if header is None else median_low(lengths)
    if names and width == len(names) + 1 and any(len(row) == width and row[-1].strip() for row in body):
        firsts = [row[0] for row in body]
        if len(set(firsts)) < len(firsts):
            raise ValueError(f"The header has {len(names)} names, but the rows have {width} values.")
        names.insert(0, "")  # R writes row names with no header cell
    while names and not names[-1] and len(names) > width:
        names.pop()
    width = max(width, len(names))
    return Layout(header, start, width, (*names, *[""] * (width - len(names))), tuple(notes))


def skipped_words(row: Row) -> str:
    return f"Skipped the row of words {sketch([cell.strip() for cell in row])}."


def _mapping_layout(head: Sequence[Row]) -> Layout | None:
    """QIIME's file of samples. Its header may look like a comment, and `#q2:` rows under it declare types."""
    firsts = ["".join(row[:1]).strip() for row in head]
    told = {first: head[k] for k, first in enumerate(firsts) if first.startswith("#q2:")}
    for k, first in enumerate(firsts):
        if filled(head[k]) > 1 and (_MAPPING_HEADER.fullmatch(first) or (told and first[:1] != "#")):
            names = _names(head[k])
            types = zip(names, _names(told.get("#q2:types", [])), strict=False)
            kinds = {name: kind for name, given in types if (kind := _MAPPING_KINDS.get(given.lower()))}
            missing = _INSDC_MISSING * ("INSDC:missing" in told.get("#q2:missing", []))
            return Layout(
                k, k + 1, len(names), tuple(names), (), kinds | {names[0]: "category"}, missing, True
            )
    return None


def _names(row: Row) -> list[str]:
    return [" ".join(cell.split()) for cell in row]


def _has_repeats(names: list[str]) -> bool:
    return len(set(names) - {""}) < filled(names)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """One name for each column. An upper name also stands over the empty cells to its right."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    left = ""
    groups = [left := above or left for above, _ in pairs]
    sizes = Counter(group for group, (_, below) in zip(groups, pairs, strict=True) if below)
    return [
        f"{group}: {below}"
        if group and below and sizes[group] > 1 and below not in RESPONSE
        else above or below
        for group, (above, below) in zip(groups, pairs, strict=True)
    ]


def unique_names(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """A name of its own for each column, and a note on those that were repeated."""
    taken, seen, unique = set(names), dict[str, int](), []
    if len(taken) == len(names) and "" not in taken:
        return list(names), []
    for place, given in enumerate(names, 1):
        name = base = given or f"column {place}"
        while name in seen or (name != given and name in taken):
            seen[base] = seen.get(base, 1) + 1
            name = f"{base} ({seen[base]})"
        seen.setdefault(name, 1)
        unique.append(name)
    repeated = [name for name, count in seen.items() if count > 1]
    return unique, [f"Repeated names got (2), (3) and so on: {listed(repeated, 20)}."] if repeated else []
