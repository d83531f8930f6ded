"""A table that is ready to fit, with its split."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from gbfs.model.metrics import METRICS, Metric
from gbfs.model.tasks import TASKS, Task
from gbfs.validation import splits as splitting
from gbfs.validation.splits import Rows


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
    scoring: str  # the name of its metric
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
    split_by: str = ""  # how related rows were told, to follow "whole groups of" or "in the order of"
    guesses: Mapping[str, str] = field(default_factory=dict)  # {"task" or "split": the note on it}

    def __post_init__(self) -> None:
        object.__setattr__(self, "task", TASKS[self.task])  # its name will do

    @property
    def metric(self) -> Metric:
        return METRICS[self.scoring]

    def chance(self, tested: Iterable[Rows]) -> float:
        """What guessing gives on the held-out rows of one split or of several folds."""
        return self.metric.chance(self.y.iloc[np.concatenate(list(tested))], self.positive)

    @property
    def learnable(self) -> Rows:
        """All the rows that a study may fit, tune or select on: never those of a second file."""
        return self.train if self.external else np.arange(len(self.y))

    def structure(self, rows: Rows) -> dict[str, Any]:
        """The `groups` and `times` of these rows, numbered from 0 again, as a fit takes them."""
        return {
            name: None if codes is None else np.unique(codes[rows], return_inverse=True)[1]
            for name, codes in (("groups", self.groups), ("times", self.times))
        }

    def folds(self, n: int = 5, seed: int = 0) -> list[tuple[Rows, Rows]]:
        """Up to `n` (train, test) pairs that cross-validate the `learnable` rows, made as the split was.

        Some rows may never be tested: the earliest when following time, the only row of a class, and
        those of a fold that would have a single target value to learn from.
        """
        rows = self.learnable
        strata, (groups, times) = self.task.strata(self.y.iloc[rows]), self.structure(rows).values()
        if times is not None:
            places = splitting.time_folds(times, n) if times.any() else []
        elif groups is not None:
            if self.metric.ranks:  # each fold needs two classes to rank
                n = min(n, max(2, pd.Series(groups).groupby(strata).nunique().nlargest(2).min()))
            places = splitting.group_folds(strata, groups, n, seed)
        else:
            places = splitting.random_folds(strata, n, seed)
        folds = [(rows[train], rows[test]) for train, test in places]
        fallback = self.train, self.valid[:0] if self.external else self.valid
        return [fold for fold in folds if self.y.iloc[fold[0]].nunique() > 1] or [fallback]
