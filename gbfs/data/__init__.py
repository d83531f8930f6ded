"""Data to fit: the user's files, read and prepared, and the demos."""

from gbfs.data.choices import Choices
from gbfs.data.dataset import Dataset
from gbfs.data.demos import DEMOS, Demo
from gbfs.data.read.files import DataFile
from gbfs.data.read.numbers import parse_numbers
from gbfs.data.read.reader import read_table, text_rows
from gbfs.data.read.table import Reading
from gbfs.data.read.text import decode
from gbfs.data.source import Source, load_dataset

__all__ = [
    "DEMOS",
    "Choices",
    "DataFile",
    "Dataset",
    "Demo",
    "Reading",
    "Source",
    "decode",
    "load_dataset",
    "parse_numbers",
    "read_table",
    "text_rows",
]
