"""Data to fit: the user's files, read and prepared, and the demos."""

from gbfs.data.dataset import Dataset
from gbfs.data.demos import DEMOS, Demo

__all__ = ["DEMOS", "Dataset", "Demo"]
