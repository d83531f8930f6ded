"""A table that is ready to fit, with its split."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from gbfs.data.choices import Choices
from gbfs.data.counts import Scaling
from gbfs.data.structure import Structure
from gbfs.data.target import TargetColumn, scored_on
from gbfs.model.metrics import METRICS, Metric
from gbfs.model.tasks import TASKS, Task
from gbfs.validation.splits import Rows, group_holdout, make_folds, random_holdout, time_holdout
from gbfs.words import listed, quoted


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
    guesses: Mapping[str, str] = field(default_factory=dict)  # {"task", "split" and so on: its note}
    covariates: tuple[str, ...] = ()  # the columns of `X` that are always in
    weights: np.ndarray | None = None  # of each row: positive, with a mean of 1
    weighted_by: str | None = None  # the column that the weights came from
    event: str | None = None  # the column that says whether a survival time ended in the event
    event_values: tuple[str, ...] = ()  # the labels in it that stand for the event
    scaling: Scaling | None = None  # how raw counts became those of `X`
    confounders: Mapping[str, str] = field(
        default_factory=dict
    )  # {column that goes with the target: its note}
    seed: int = 0  # of the split

    def __post_init__(self) -> None:
        object.__setattr__(self, "task", TASKS[self.task])  # its name will do

    @property
    def metric(self) -> Metric:
        return METRICS[self.scoring]

    @property
    def candidates(self) -> list[str]:
        """The columns that may be selected: all but the covariates."""
        return self.X.columns.drop(list(self.covariates)).tolist()

    def chance(self, tested: Iterable[Rows]) -> float:
        """What guessing gives on the held-out rows of one split or of several folds."""
        rows = np.concatenate(list(tested))
        return self.metric.chance(self.y.iloc[rows], self.positive, self.weights_of(rows))

    def weights_of(self, rows: Rows) -> np.ndarray | None:
        return None if self.weights is None else self.weights[rows]

    @property
    def learnable(self) -> Rows:
        """All the rows that a study may fit, tune or select on: never those of a second file."""
        return self.train if self.external else np.arange(len(self.y))

    @property
    def n_values(self) -> int:
        """In those rows, counted once for each of several classes: a measure of a fit's work."""
        n_classes = self.task.n_classes(self.y)
        return len(self.learnable) * self.X.shape[1] * (n_classes if n_classes > 2 else 1)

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
        if groups is not None and times is None and self.metric.ranks:  # each fold needs two classes
            n = min(n, max(2, pd.Series(groups).groupby(strata).nunique().nlargest(2).min()))
        folds = [(rows[train], rows[test]) for train, test in make_folds(strata, groups, times, n, seed)]
        fallback = self.train, self.valid[:0] if self.external else self.valid
        return [fold for fold in folds if self.task.varies(self.y.iloc[fold[0]])] or [fallback]


def split_dataset(
    name: str,
    key: str,
    X: pd.DataFrame,
    target: TargetColumn,
    choices: Choices,
    found: Structure | None,
    n_own: int,
) -> Dataset:
    """The rows after the first `n_own`, if there are any, are a second file's."""
    y = target.y.reset_index(drop=True)
    groups, times = (found.codes if found and found.kind == kind else None for kind in ("group", "time"))
    share, strata = choices.valid_share, target.task.strata(y)
    if n_own < len(y):
        train, valid = np.arange(n_own), np.arange(n_own, len(y))
    elif times is not None:
        train, valid = time_holdout(times, share)
    elif groups is not None:
        train, valid = group_holdout(strata, groups, share, choices.seed)
    else:
        train, valid = random_holdout(strata, share, choices.seed)
    unseen = _check_split(target, train, valid)
    target, how = scored_on(target, valid, choices), found.note if found else ""
    guesses = {"task": target.guess, "split": how if choices.split == "auto" else ""}
    return Dataset(
        *(name, key, X, y, target.task, train, valid, target.scoring, target.positive),
        notes=tuple(filter(None, (*target.notes, how, unseen))),
        seed=choices.seed,
        groups=groups,
        times=times,
        external=n_own < len(y),
        split_by=found.label if found else "",
        guesses={choice: note for choice, note in guesses.items() if note},
    )


def _check_split(target: TargetColumn, train: Rows, valid: Rows) -> str:
    """Refuse a split that leaves nothing to learn or to test. Returns a note on classes that never train."""
    name = quoted(target.y.name)
    if not len(valid):
        raise ValueError(f"No validation row has a value of {name}.")
    learned, held = target.y.iloc[train].unique(), target.y.iloc[valid]
    if not target.task.varies(target.y.iloc[train]):
        raise ValueError(f"With this split, {name} does not vary in the training rows. Choose another split.")
    if not target.task.has_classes or not len(unseen := held[~held.isin(learned)].unique()):
        return ""
    if not held.isin(learned).any():
        raise ValueError(f"The validation rows have other classes ({listed(unseen)}) than the training rows.")
    return f"No training row has the class {listed(unseen)}, so it is never predicted."
