"""A table as the baselines need it: no gaps, no text, and every column on one scale."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import StandardScaler

from gbfs.model.columns import Conversion, Levels, learn_conversions, to_floats
from gbfs.model.inputs import as_matrix

MOST_LEVELS = 32  # of a text column; the rarer ones are pooled
MOST_VALUES = 200_000_000  # of a table that is held dense


@dataclass(frozen=True, eq=False)
class Encoded:
    """Columns of variance 1. Dense ones are centred too; sparse ones keep their zeros."""

    matrix: Any
    owner: np.ndarray  # the feature that each column stands for
    n_features: int

    def dense(self) -> np.ndarray:
        return centred(self.matrix)[0] if sparse.issparse(self.matrix) else self.matrix

    def by_feature(self, amounts: np.ndarray) -> np.ndarray:
        """Each feature's total of an amount that is given for each column."""
        return np.bincount(self.owner, amounts, self.n_features)


@dataclass(frozen=True, eq=False)
class Numbers:
    """How features become one column of floats each: NaN for a gap, and a level's number for text."""

    conversions: list[Conversion | None]

    @classmethod
    def learn(cls, X: pd.DataFrame) -> Self:
        found = learn_conversions(X)
        return cls([found.get(position) for position in range(X.shape[1])])

    @property
    def is_text(self) -> np.ndarray:
        return np.array([isinstance(conversion, Levels) for conversion in self.conversions])

    def read(self, X: pd.DataFrame) -> np.ndarray:
        check_size(*X.shape)
        matrix = as_matrix(X)
        values = matrix.toarray() if sparse.issparse(matrix) else to_floats(X, self.conversions)
        values = np.where(np.isfinite(values), values, np.nan)
        values[:, self.is_text] = np.minimum(values[:, self.is_text], MOST_LEVELS - 1)
        return values


class Encoder:
    """Gaps take the median and are marked in a column of their own, text is one-hot, and all is scaled.

    Everything is learned from the rows that it is made with. Columns that are constant there are dropped.
    """

    def __init__(self, X: pd.DataFrame) -> None:
        self._numbers = Numbers.learn(X)
        values, is_text = self._numbers.read(X), self._numbers.is_text
        gaps = np.isnan(values)
        self._plain = np.flatnonzero(~is_text & ~gaps.all(axis=0))
        self._gapped = np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0))
        levels = [(j, level) for j in np.flatnonzero(is_text) for level in np.unique(values[~gaps[:, j], j])]
        self._text, self._level = np.array(levels, np.intp).reshape(-1, 2).T
        self._fill = np.nan_to_num(medians(values))
        owner = np.concatenate([self._plain, self._gapped, self._text])
        check_size(len(X), len(owner))
        wide = self._widened(values)
        self._varies = np.ptp(wide, axis=0) > 0
        wide = wide[:, self._varies]
        self._mean, self._spread = wide.mean(axis=0), wide.std(axis=0)
        self.training = Encoded(self._scaled(wide), owner[self._varies], X.shape[1])

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        return self._scaled(self._widened(self._numbers.read(X))[:, self._varies])

    def _widened(self, values: np.ndarray) -> np.ndarray:
        gaps = np.isnan(values)
        filled = np.where(gaps, self._fill, values)[:, self._plain]
        return np.hstack([filled, gaps[:, self._gapped], values[:, self._text] == self._level], dtype=float)

    def _scaled(self, wide: np.ndarray) -> np.ndarray:
        wide -= self._mean
        wide /= self._spread
        return np.asfortranarray(wide)


def encode(X: pd.DataFrame) -> Encoded:
    """Training rows, encoded. A sparse table with no gaps stays sparse."""
    matrix = as_matrix(X)
    if not sparse.issparse(matrix) or not np.isfinite(matrix.data).all():
        return Encoder(X).training
    scaler = StandardScaler(with_mean=False).fit(matrix := sparse.csc_matrix(matrix, dtype=float))
    owner = np.flatnonzero(scaler.var_ > 0)
    return Encoded(sparse.csc_matrix(scaler.transform(matrix)[:, owner]), owner, X.shape[1])


def centred(matrix: Any) -> tuple[np.ndarray, np.ndarray]:
    """A dense copy whose columns have a mean of 0, and the means that they had."""
    check_size(*matrix.shape)
    values = matrix.toarray(order="F") if sparse.issparse(matrix) else np.array(matrix, order="F")
    values -= (means := values.mean(axis=0))
    return values, means


def medians(values: np.ndarray) -> np.ndarray:
    """Of each column's known values; NaN if it has none."""
    ordered, known = np.sort(values, axis=0), np.count_nonzero(~np.isnan(values), axis=0)
    columns = np.arange(values.shape[1])
    return (ordered[np.maximum(known - 1, 0) // 2, columns] + ordered[known // 2, columns]) / 2


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_VALUES:
        raise ValueError(
            f"It needs {rows:,} × {columns:,} values in memory at once, and the limit is {MOST_VALUES:,}."
        )
