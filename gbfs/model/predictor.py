"""The part of a fit that prediction needs, which is also what a saved model holds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gbfs.core.forest import Forest
from gbfs.core.table import Table
from gbfs.model.inputs import Coding


class Census(NamedTuple):
    """The training rows in summary, for each column in use."""

    counts: list[np.ndarray]  # of rows by code
    ranges: np.ndarray  # the least and the greatest value, or NaN where they are not known

    @classmethod
    def of(cls, table: Table) -> "Census":
        return cls([_count_codes(table, position) for position in range(len(table.columns))], table.ranges())


@dataclass(frozen=True, eq=False)
class Predictor:
    """The trees' features are numbered among the columns of `coding`. Other numbers are places in `names`."""

    names: np.ndarray  # of all the training columns
    coding: Coding
    start: np.ndarray  # the constant model's scores
    unit: float  # of a score, in the target's unit
    forest: Forest
    n_base: int  # its first trees, which are the covariates' model
    selected: np.ndarray  # in order of admission
    covariates: np.ndarray
    bags: list  # the names of those that were paid for
    bag_members: np.ndarray  # all of theirs

    @property
    def columns(self) -> list[str]:
        return list(map(str, self.names[np.concatenate([self.selected, self.covariates])]))


def _count_codes(table: Table, position: int) -> np.ndarray:
    column = table.columns[position]
    if column["dense"] >= 0:
        return np.bincount(table.codes[column["dense"]], minlength=column["bins"] + 1)
    counts = np.bincount(table.listed_codes[column["start"] : column["stop"]], minlength=column["bins"] + 1)
    counts[column["common"]] += table.n_rows - counts.sum()
    return counts
