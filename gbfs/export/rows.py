"""Which rows a result was fitted on. Every download says so."""

import pandas as pd

from gbfs.data import Dataset
from gbfs.words import counted


def training_rows_of(dataset: Dataset) -> str:
    """What follows "fitted on", for a fit that left the validation rows out."""
    rows = counted(len(dataset.train), "training row")
    among = "" if dataset.external else f" of {len(dataset.y):,}"  # a second file's rows are not in this one
    return f"the {rows}{among} in {dataset.name}"


def all_rows_of(dataset: Dataset, how: str = "in folds") -> str:
    """The same, for a study that uses every row."""
    return f"all {len(dataset.learnable):,} rows of {dataset.name}, {how}".removesuffix(", ")


def stamped(table: pd.DataFrame, fitted_on: str) -> pd.DataFrame:
    """With the rows named in a last column, since CSV has no place for a remark that every reader skips."""
    if not fitted_on:
        return table
    return pd.concat([table, pd.Series(fitted_on, table.index, name="fitted on")], axis="columns")
