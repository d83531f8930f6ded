"""Rows of text become a typed table. Delimited text and workbooks both end here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa

from gbfs.data.read import limits
from gbfs.data.read.casting import Cells
from gbfs.data.read.cells import Converter
from gbfs.data.read.dates import are_serials, from_serials, is_named_as_date
from gbfs.data.read.layout import Layout, skipped_words, unique_names
from gbfs.data.read.survey import Row, filled
from gbfs.data.read.table import VERBATIM, FileTable, Reading, frame_of
from gbfs.data.read.trimming import data_rows, word_rows
from gbfs.words import counted, listed, quoted


def body_of(rows: Iterable[Row], layout: Layout) -> Iterator[tuple[int, Row]]:
    """The rows under the header, each with its number in the file."""
    return islice(enumerate(rows, 1), layout.start, None)


def columns_of_rows(numbered: Iterator[tuple[int, Row]], width: int) -> tuple[list[Cells], list[int]]:
    """The columns, and the numbers of the rows that were too short and are padded. Long ones are refused."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    short = []
    while batch := list(islice(numbered, max(64, 500_000 // width))):
        cells: list[str] = []
        for number, row in batch:
            if len(row) > width and (extra := "".join(row[width:]).strip()):
                raise ValueError(
                    f"Row {number:,} has {len(row)} values where the table has {width} columns, with "
                    f"{quoted(extra)} left over. A value that holds the separator needs quotes around it."
                )
            cells += row[:width]
            if len(row) < width:
                cells += [""] * (width - len(row))
                short += [number] * (len(row) > 1)
        flat = pa.array([cell or None for k in range(width) for cell in cells[k::width]], pa.string())
        for k, chunk in enumerate(chunks):
            chunk.append(flat.slice(k * len(batch), len(batch)))
    return [pa.chunked_array(chunk, pa.string()) for chunk in chunks], short


def table_of_columns(
    columns: list[Cells], short: list[int], layout: Layout, head: Sequence[Row], reading: Reading
) -> FileTable:
    limits.check_shape(layout.width, layout.width * len(columns[0]))
    rows, notes = data_rows(columns, layout)
    wordy = word_rows(columns, rows)
    words = [[column[k].as_py() or "" for column in columns] for k in wordy.tolist()]
    rows = np.delete(rows, np.searchsorted(rows, wordy))
    notes += map(skipped_words, words)
    if short and len(padded := np.intersect1d(short, rows + layout.start + 1)):
        notes.append(
            f"{counted(len(padded), 'row')} had fewer than {layout.width} values, first row {padded[0]:,}. "
            "The last columns count as missing there."
        )
    if rows[-1] >= len(rows):
        columns = [column.take(rows) for column in columns]
    elif len(rows) < len(columns[0]):
        columns = [column[: len(rows)] for column in columns]
    told = replace(reading, kinds={**layout.kinds, **reading.kinds}, missing=reading.missing + layout.missing)
    spread = range(0, layout.width, layout.width // 50 + 1)
    # A label such as 1.50 says nothing of the decimal mark.
    places = [k for k in spread if told.kinds.get(layout.names[k]) not in ("category", VERBATIM)]
    sample = [row[k] for row in head[layout.start :] for k in places if k < len(row)]
    converter = Converter(told, sample)
    kept = [k for k, name in enumerate(layout.names) if name or not _is_blank(columns[k])]
    names, repeats = unique_names([layout.names[k] for k in kept])
    frame = frame_of(converter.convert(names, [columns[k] for k in kept]))
    frame, totals = _without_totals(frame)
    frame, serials = _with_serial_dates(frame, told)
    header_row = 0 if layout.header is None else layout.header + 1
    found = replace(reading, header_row=header_row, decimal=converter.decimal)
    notes = [*layout.notes, *notes, *repeats, *totals, *converter.notes, *serials]
    above = [row for k, row in enumerate(head[: layout.start]) if k != layout.header]
    table = FileTable(frame, found, tuple(notes), word_rows=tuple(_describing([*above, *words], kept)))
    return replace(table, day_first=converter.day_first, unsure=frozenset(converter.unsure))


def _describing(rows: list[Row], kept: list[int]) -> Iterator[tuple[str, ...]]:
    """Of the rows that are not data, those that tell the columns apart."""
    for row in rows:
        if filled(row) > len(kept) / 2 and len({cell.strip() for cell in row[1:]} - {""}) > 1:
            yield tuple(row[k].strip() if k < len(row) else "" for k in kept)


def _is_blank(column: Cells) -> bool:
    return column.null_count == len(column) or not any(c and c.strip() for c in column.unique().to_pylist())


def _with_serial_dates(frame: pd.DataFrame, reading: Reading) -> tuple[pd.DataFrame, list[str]]:
    """Only their size and their name tell a spreadsheet's dates from other numbers."""
    names = [
        name
        for name, column in islice(frame.items(), 100)
        if column.dtype.kind in "if" and are_serials(column[:100].dropna()) and are_serials(column.dropna())
    ]
    names = [name for name in names if name not in reading.kinds]
    dates = {name: from_serials(frame[name]) for name in names if is_named_as_date(name)}
    notes = []
    if dates:
        frame = frame.assign(**dates)
        notes.append(f"{listed(dates)}: read as a spreadsheet's dates. If they are numbers, set the type.")
    if 0 < len(others := [name for name in names if name not in dates]) < 20:
        notes.append(
            f"{listed(others)} may hold dates that a spreadsheet saved as numbers. If so, set the type."
        )
    return frame, notes


def _without_totals(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """A last row that adds up the others is a total, in whatever language it is labelled."""
    agree = differ = 0
    for _, column in islice(frame.items(), 40):
        if not isinstance(column.dtype, np.dtype) or column.dtype.kind not in "if":
            continue
        values = column.to_numpy()
        if len(values) > 1000 and (np.abs(values[:1000]) > abs(values[-1])).any():
            differ += 1  # the total of so many rows would stand out
        elif 0 < abs(values[-1]) < np.inf and differ <= agree + 4:
            with np.errstate(all="ignore"):
                adds_up = np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-4, atol=0)
            adds_up = adds_up and np.count_nonzero(np.abs(values) > 0) > 4
            agree, differ = agree + int(adds_up), differ + int(not adds_up)
    if agree < max(2, differ):
        return frame, []
    return frame.iloc[:-1], ["Skipped the last row, which holds the totals of the others."]
