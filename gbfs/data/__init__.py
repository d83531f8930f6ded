"""Data to fit: the user's files, read and prepared, and the demos."""
# ruff: noqa: F401

from gbfs.data.choices import Choices
from gbfs.data.dataset import Dataset
from gbfs.data.demos import DEMOS, Demo
from gbfs.data.read.files import DataFile
from gbfs.data.read.numbers import parse_numbers
from gbfs.data.read.reader import read_table, text_rows
from gbfs.data.read.table import Reading
from gbfs.data.source import Source, load_dataset

__all__ = ["DEMOS", *(name for name, held in vars().copy().items() if callable(held))]
