"""The one way in for a file. A new format is a module that reads it, and a row of `FORMATS`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from os import PathLike
from typing import Any

import pandas as pd

from gbfs.data.read import omics
from gbfs.data.read.anndata_file import is_hdf5, read_anndata
from gbfs.data.read.arff_file import is_arff, read_arff
from gbfs.data.read.cls import is_cls, read_cls
from gbfs.data.read.delimited import DelimitedText, is_delimited, read_delimited
from gbfs.data.read.files import DataFile
from gbfs.data.read.labelled import is_spss, is_stata, read_spss, read_stata
from gbfs.data.read.parquet import is_parquet, read_parquet
from gbfs.data.read.r_data import is_r_data, read_r_data
from gbfs.data.read.sparse import is_libsvm, read_libsvm
from gbfs.data.read.table import FileTable, Reading
from gbfs.data.read.text import Unpacked
from gbfs.data.read.workbook import open_sheet, read_workbook, sheet_rows


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[Unpacked], bool]
    read: Callable[[Unpacked, Reading], FileTable]


# The first that recognises a file reads it. Binary formats lead, since they cannot be asked for their text.
FORMATS = (
    Format("Parquet", is_parquet, read_parquet),
    Format("workbook", lambda content: content.is_workbook, read_workbook),
    Format("SPSS", is_spss, read_spss),
    Format("Stata", is_stata, read_stata),
    Format("R", is_r_data, read_r_data),
    Format("AnnData", is_hdf5, read_anndata),
    Format("GEO series matrix", omics.is_geo, omics.read_geo),
    Format("GCT", omics.is_gct, omics.read_gct),
    Format("CLS", is_cls, read_cls),
    Format("QIIME", omics.is_qiime, omics.read_qiime),
    Format("featureCounts", omics.is_featurecounts, omics.read_featurecounts),
    Format("ARFF", is_arff, read_arff),
    Format("LIBSVM", is_libsvm, read_libsvm),
    Format("text", is_delimited, read_delimited),
)


def read_table(path: str | PathLike[str], **reading: Any) -> pd.DataFrame:
    """Read a file in any format that the app takes. One made for a matrix gives a row for each sample.

    The keywords are the fields of `Reading`, such as `sheet="2024"` or `missing=[-200]`. Whatever had to
    be judged on the way is told in the frame's `attrs["notes"]`, and what a file from SPSS, Stata or R
    says of its columns in `attrs["labels"]`.
    """
    table = read_file(DataFile.from_path(path), Reading(**reading))
    table.frame.attrs = {"notes": table.notes} | ({"labels": table.labels} if table.labels else {})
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
        content = Unpacked(file.content)
        return open_sheet(content.stored)[1] if content.is_workbook else ()
    except ValueError:
        return ()


def text_rows(content: bytes) -> list[tuple[str, ...]]:
    """The rows of delimited text or of a workbook, as trimmed cells of text, without the empty rows."""
    file = Unpacked(content)
    rows = sheet_rows(open_sheet(file.stored)[0]) if file.is_workbook else DelimitedText(file.text).rows()
    # Half a million rows repeat a few thousand names, and lists would keep the garbage collector busy.
    trimmed = cache(str.strip)
    return [cells for row in rows if any(cells := tuple(map(trimmed, row)))]


def _read(file: DataFile, reading: Reading) -> FileTable:
    content = Unpacked(file.content, reading.encoding)
    for known in FORMATS:
        if known.recognises(content):
            table = known.read(content, reading)
            return replace(table, form=known.name, notes=(*content.notes, *table.notes))
    raise ValueError("This is JSON, XML or a web page, not a table. Save it as CSV.")
