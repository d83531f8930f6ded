"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gbfs.data import limits
from gbfs.data.choices import Reading
from gbfs.data.files import opening
from gbfs.data.grid import body_of, columns_of_rows, table_of_columns
from gbfs.data.layout import HEAD_ROWS, find_layout
from gbfs.data.numbers import reads_two_ways
from gbfs.data.table import Table
from gbfs.data.wording import find_name, listed, quoted


def read_workbook(content: bytes, reading: Reading) -> Table:
    sheet, sheets = open_sheet(content, reading.sheet)
    head = list(islice(sheet_rows(sheet), HEAD_ROWS))
    layout = find_layout(head, reading.header_row)
    columns, short = columns_of_rows(body_of(sheet_rows(sheet), layout), layout.width)
    table = table_of_columns(columns, short, layout, head, replace(reading, sheet=sheet.name), "workbook")
    if reading.sheet is None and (others := [name for name in sheets if name != sheet.name]):
        note = f"Read the sheet {quoted(sheet.name)}. The workbook also has {listed(others)}."
        table = replace(table, notes=(note, *table.notes))
    return replace(table, sheets=sheets)


def open_sheet(content: bytes, name: str | None = None) -> tuple[CalamineSheet, tuple[str, ...]]:
    """The named sheet, or else the first that is not small beside the others; and all the names."""
    _check_extent(content)
    with opening():
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    load = opening()(partial(book.get_sheet_by_name, load_merged_cells=False))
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
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    return text + "0" * reads_two_ways(text)  # a stored 1.234 is never taken for a thousand


def _check_extent(content: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away can ask for gigabytes."""
    if not content.startswith(b"PK"):
        return
    with opening(), zipfile.ZipFile(io.BytesIO(content)) as archive:
        sheets = [part for part in archive.namelist() if part.startswith("xl/worksheets/sheet")]
        starts = [archive.open(part).read(4096) for part in sheets]
    for start in starts:
        if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', start):
            width = sum((letter - 64) * 26**k for k, letter in enumerate(reversed(corner[1])))
            limits.check_shape(width, width * int(corner[2]))
