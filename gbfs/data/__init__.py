"""Data to fit: the user's files, read and prepared, and the demos."""

from gbfs.data.choices import Choices, Reading
from gbfs.data.dataset import Dataset
from gbfs.data.demos import DEMOS, Demo
from gbfs.data.files import DataFile
from gbfs.data.numbers import parse_numbers
from gbfs.data.reader import read_table, text_rows
from gbfs.data.source import Source, load_dataset
from gbfs.data.text import decode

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
