"""How alike the rows of a table are, measured cheaply on a sample of its columns."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from gbfs.validation.splits import Rows

_MOST_VALUES = 4_000_000
_COLUMNS = 16, 512  # fewest and most
_RANKED_ROWS = 500
_MOST_PAIRS = 2000


class Pairs(NamedTuple):
    first: Rows
    second: Rows


class Likeness(NamedTuple):
    share: float  # of the usual squared difference that the pairs lack: 0 for strangers, 1 for copies
    z: float  # the same in standard errors

    def reaches(self, share: float) -> bool:
        return self.share >= share and self.z >= 3.5


@dataclass(frozen=True, eq=False)
class Points:
    """Rows as points. Columns are ranked and standardised, so that no unit or outlier counts for more."""

    values: np.ndarray
    names: pd.Index

    @classmethod
    def of(cls, X: pd.DataFrame) -> Self:
        random = np.random.default_rng(0)
        most = int(np.clip(_MOST_VALUES // len(X), *_COLUMNS))
        some = X.iloc[:, np.sort(random.permutation(X.shape[1])[:most])]
        ranked_rows = random.permutation(len(X))[:_RANKED_ROWS]
        values = np.empty(some.shape[::-1], np.float32)
        for ranks, (_, column) in zip(values, some.items(), strict=True):
            if column.dtype.kind in "iufb":
                numbers = column.to_numpy(float, na_value=np.nan)
            else:  # a level's place is by lot, which keeps apart any two alike
                codes, levels = pd.factorize(column)
                numbers = random.permutation(len(levels) + 1)[codes].astype(float)
            marks, counts = np.unique(numbers[ranked_rows], return_counts=True)
            known = np.isfinite(marks)
            middles = np.cumsum(counts[known]) - counts[known] / 2
            ranks[:] = np.interp(numbers, marks[known], middles - middles.mean()) if known.any() else 0
        values = np.nan_to_num(values, copy=False)
        spread = values.std(axis=1)
        values = values[spread > 0] / spread[spread > 0, None]
        return cls((values - values.mean(axis=1, keepdims=True)).T, some.columns[spread > 0])

    def without(self, names: pd.Index | tuple[str, ...]) -> Self:
        kept = ~self.names.isin(names)
        return self if kept.all() else type(self)(self.values[:, kept], self.names[kept])

    def sorted_by(self, order: Rows) -> pd.Index:
        """The columns that only rise or only fall in this order."""
        steps = np.diff(self.values[order[:: 1 + len(order) // _MOST_PAIRS]], axis=0)
        return self.names[(steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)]

    @cached_property
    def distinct(self) -> Rows:
        """The number of each row's point."""
        factors = 2 * np.random.default_rng(0).integers(2**62, size=len(self.names), dtype=np.uint64) + 1
        return pd.factorize(np.einsum("ij,j->i", self.values.view(np.uint32), factors))[0]

    def means(self, strata: Rows) -> np.ndarray:
        """A row for each stratum."""
        return pd.DataFrame(self.values, copy=False).groupby(strata).mean().to_numpy()

    def within(self, strata: Rows) -> Self:
        """Less the mean of each row's stratum, so that sharing a class does not make two rows alike."""
        return type(self)(self.values - self.means(strata)[strata], self.names)

    def likeness(self, pairs: Pairs, others: Rows | None = None) -> Likeness:
        """How much nearer each first row is to its second than to its row of `others`, or to any row."""
        if len(pairs.first) < 4 or self.names.empty:
            return Likeness(0.0, 0.0)
        some = np.random.default_rng(0).permutation(len(pairs.first))[:_MOST_PAIRS]
        first, second = self.values[pairs.first[some]], self.values[pairs.second[some]]
        near = (first - second) ** 2
        # The columns are centred, so this is what strangers of the same sizes give on average.
        far = first**2 + second**2 if others is None else (first - self.values[others[some]]) ** 2
        usual = np.maximum(near.mean(axis=0), far.mean(axis=0))
        if not usual.any():
            return Likeness(0.0, 0.0)
        shares = ((far - near)[:, usual > 0] / usual[usual > 0]).mean(axis=1)
        return Likeness(float(shares.mean()), float(shares.mean() * len(some) ** 0.5 / (shares.std() + 1e-9)))


def pairs_within(groups: Rows) -> Pairs:
    """Each group's rows as a chain, in random order."""
    order = np.random.default_rng(0).permutation(len(groups))
    order = order[np.argsort(groups[order], kind="stable")]
    linked = groups[order[1:]] == groups[order[:-1]]
    return Pairs(order[:-1][linked], order[1:][linked])
