"""A table that is ready to fit, with its split."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from gbfs.data import splitting
from gbfs.data.splitting import Rows

Task = Literal["classification", "regression"]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features, target and split. `train` and `valid` are row positions in `X` and `y`."""

    name: str
    key: str  # fingerprint of the content and of every choice made, for caches
    X: pd.DataFrame
    y: pd.Series
    task: Task
    train: Rows
    valid: Rows
    scoring: str
    positive: Any = None  # the positive class of a two-class target
    notes: tuple[str, ...] = ()
    ignored: Mapping[str, str] = field(default_factory=dict)  # {column: why it was left out}
    bags: Mapping[str, list[str]] = field(default_factory=dict)  # natural bags that come with a demo
    truth: tuple[str, ...] = ()  # the features that generated data's target was made from
    generated: bool = False
    groups: Rows | None = None  # each row's group, numbered from 0, when groups are kept together
    times: Rows | None = None  # each row's moment, numbered from 0, when the split follows time
    rows: Rows | None = None  # each row's place in the user's table, where some may have had no target
    external: bool = False  # `valid` is a second file: nothing is fitted, tuned or selected on it

    def folds(self, n: int = 5, seed: int = 0) -> list[tuple[Rows, Rows]]:
        """Up to `n` (train, test) pairs for cross-validation over all rows, made as the split was.

        Some rows may never be tested: the earliest when following time, the only row of a class, and
        those of a fold that would have a single target value to learn from.
        """
        strata = splitting.strata_of(self.y, self.task)
        if self.times is not None:
            folds = splitting.time_folds(self.times, n)
        elif self.groups is not None:
            folds = splitting.group_folds(strata, self.groups, n, seed)
        else:
            folds = splitting.random_folds(strata, n, seed)
        return [fold for fold in folds if self.y.iloc[fold[0]].nunique() > 1] or [(self.train, self.valid)]
