"""The one way in for a file, whatever its format."""

from dataclasses import replace
from functools import cache
from os import PathLike
from typing import Any

import pandas as pd

from gbfs.data.read.delimited import DelimitedText
from gbfs.data.read.files import DataFile, is_workbook, unpack
from gbfs.data.read.formats import format_of
from gbfs.data.read.table import FileTable, Reading
from gbfs.data.read.text import Content
from gbfs.data.read.workbook import open_sheet, sheet_rows


def read_table(path: str | PathLike[str], **reading: Any) -> pd.DataFrame:
    """Read delimited text (also gzipped or zipped), a workbook, Parquet, ARFF or LIBSVM.

    The keywords are the fields of `Reading`, such as `sheet="2024"` or `missing=[-200]`. Whatever had to
    be judged on the way is told in the frame's `attrs["notes"]`.
    """
    table = read_file(DataFile.from_path(path), Reading(**reading))
    table.frame.attrs["notes"] = table.notes
    return table.frame


def read_file(file: DataFile, reading: Reading) -> FileTable:
    """The file's table. The format is told by the content, not by the name."""
    try:
        return file.remember("read", reading, lambda: _read(file, reading))
    except ValueError as error:
        raise ValueError(f"{file.name}: {error}") from error


def sheet_names(file: DataFile) -> tuple[str, ...]:
    """A workbook's sheets, whether or not they hold tables. Any other file has none."""
    try:
        content = unpack(file.content)
        return open_sheet(content)[1] if is_workbook(content) else ()
    except ValueError:
        return ()


def text_rows(content: bytes) -> list[tuple[str, ...]]:
    """The rows of delimited text or of a workbook, as trimmed cells of text, without the empty rows."""
    content = unpack(content)
    rows = (
        sheet_rows(open_sheet(content)[0])
        if is_workbook(content)
        else DelimitedText(Content(content).text).rows()
    )
    # Half a million rows repeat a few thousand names, and lists would keep the garbage collector busy.
    trimmed = cache(str.strip)
    return [cells for row in rows if any(cells := tuple(map(trimmed, row)))]


def _read(file: DataFile, reading: Reading) -> FileTable:
    content = Content(unpack(file.content), reading.encoding)
    found = format_of(content)
    table = found.read(content, reading)
    return replace(table, form=found.name, notes=(*content.notes, *table.notes))
