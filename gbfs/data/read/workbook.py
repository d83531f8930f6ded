"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from itertools import islice

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gbfs.data.read import limits
from gbfs.data.read.dates import duration_text
from gbfs.data.read.files import unpacking
from gbfs.data.read.grid import body_of, columns_of_rows, table_of_columns
from gbfs.data.read.layout import HEAD_ROWS, find_layout
from gbfs.data.read.numbers import reads_two_ways
from gbfs.data.read.sheet_sizes import check_sheets
from gbfs.data.read.table import FileTable, Reading
from gbfs.data.read.text import Unpacked
from gbfs.words import find_name, listed, quoted

_DAY_0, _LEAP_DAY = datetime(1899, 12, 31), datetime(1900, 3, 1)


def read_workbook(content: Unpacked, reading: Reading) -> FileTable:
    sheet, sheets = open_sheet(content.stored, reading.sheet)
    head = list(islice(sheet_rows(sheet), HEAD_ROWS))
    layout = find_layout(head, reading.header_row)
    columns, short = columns_of_rows(body_of(sheet_rows(sheet), layout), layout.width)
    table = table_of_columns(columns, short, layout, head, replace(reading, sheet=sheet.name))
    if reading.sheet is None and (others := [name for name in sheets if name != sheet.name]):
        note = f"Read the sheet {quoted(sheet.name)}. The workbook also has {listed(others)}."
        table = replace(table, notes=(note, *table.notes))
    return replace(table, sheets=sheets)


def open_sheet(content: bytes, name: str | None = None) -> tuple[CalamineSheet, tuple[str, ...]]:
    """The named sheet, or else the first that is not small beside the others; and all the names."""
    check_sheets(content)
    with unpacking():
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    load = unpacking()(partial(book.get_sheet_by_name, load_merged_cells=False))
    listing = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in listing)
    if name is not None:
        return load(find_name(name, names, "sheet")), names
    shown = [load(s.name) for s in listing if s.visible == SheetVisibleEnum.Visible]
    if not shown:
        raise ValueError("The workbook has no sheet of cells.")
    sizes = [sheet.height * max(0, sheet.width - 1) for sheet in shown]
    return next(sheet for sheet, size in zip(shown, sizes, strict=True) if 4 * size >= max(sizes)), names


def sheet_rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    limits.check_shape(sheet.width, sheet.width * sheet.height)
    return (list(map(_as_text, row)) for row in (sheet.iter_rows() if sheet.height else ()))


def _as_text(cell: object) -> str:
    if isinstance(cell, datetime) and _DAY_0 < cell < _LEAP_DAY:
        cell = cell - _DAY_0  # over 24 hours, in a cell formatted as a time
    if isinstance(cell, timedelta):
        return duration_text(cell)
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    return text + "0" * reads_two_ways(text)  # a stored 1.234 is never taken for a thousand
