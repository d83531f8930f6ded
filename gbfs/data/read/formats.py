"""The formats that are read. A new one is a function that reads it, and a row here."""

from collections.abc import Callable
from dataclasses import dataclass

from gbfs.data.read.arff_file import is_arff, read_arff
from gbfs.data.read.delimited import is_delimited, read_delimited
from gbfs.data.read.files import is_workbook
from gbfs.data.read.libsvm import is_libsvm, read_libsvm
from gbfs.data.read.parquet import is_parquet, read_parquet
from gbfs.data.read.table import FileTable, Reading
from gbfs.data.read.text import Content
from gbfs.data.read.workbook import read_workbook


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[Content], bool]
    read: Callable[[Content, Reading], FileTable]


# The first that recognises a file reads it. Binary formats lead, since they cannot be asked for their text.
FORMATS = (
    Format("Parquet", is_parquet, read_parquet),
    Format("workbook", lambda content: is_workbook(content.stored), read_workbook),
    Format("ARFF", is_arff, read_arff),
    Format("LIBSVM", is_libsvm, read_libsvm),
    Format("text", is_delimited, read_delimited),
)


def format_of(content: Content) -> Format:
    for known in FORMATS:
        if known.recognises(content):
            return known
    raise ValueError("This is JSON, XML or a web page, not a table. Save it as CSV.")
