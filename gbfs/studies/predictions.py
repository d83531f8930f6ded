"""A final result's held-out predictions, as the figures below it read them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from gbfs.studies.estimate import HeldOut
from gbfs.studies.final import FinalResult
from gbfs.studies.fit import Model, Recipe
from gbfs.validation.intervals import Jackknife, wilson_interval
from gbfs.validation.paired import overlap
from gbfs.validation.splits import Rows

_FEWEST_GROUPS = 5  # for an interval
_KEPT: WeakKeyDictionary[HeldOut, "Predictions"] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Predictions:
    """Each is by a model that never saw its row. They are in the order of the table."""

    recipe: Recipe
    rows: Rows
    folds: Rows  # for each of those, the place in `models` of the one that predicted it
    values: pd.DataFrame  # as `Task.predict` gives them
    models: Sequence[Model]
    is_second: bool  # they are a second file's rows
    n_repeats: int  # of the cross-validation, of which this is the first
    kept: dict[Any, Any] = field(default_factory=dict, repr=False)  # what a page has worked out from them

    @cached_property
    def y(self) -> np.ndarray:
        return self.recipe.dataset.y.iloc[self.rows].to_numpy()

    @cached_property
    def weights(self) -> np.ndarray:
        given = self.recipe.dataset.weights
        return np.ones(len(self.rows)) if given is None else given[self.rows]

    @cached_property
    def likeliest(self) -> np.ndarray:
        return self.values.columns.to_numpy()[self.values.to_numpy().argmax(axis=1)]

    @property
    def positive(self) -> Any:
        """The class that a threshold is about. None unless there are two."""
        classes, named = self.values.columns, self.recipe.dataset.positive
        return None if len(classes) != 2 else classes[1] if named is None else named

    def named(self, label: Any) -> str:
        """A class such as 1 or "Yes" says nothing without the target's name."""
        is_telling = isinstance(label, str) and len(label) > len("Yes")
        return label if is_telling else f"{self.recipe.dataset.y.name} = {label}"

    @property
    def whose(self) -> str:
        """As in "the 569 held-out rows"."""
        return f"the {len(self.rows):,} {'rows of the second file' if self.is_second else 'held-out rows'}"

    @property
    def source(self) -> str:
        """A sentence on which rows these are."""
        first = f", in the first of the {self.n_repeats} repeats that the score is the mean of"
        weighted = " Rows count by their weights." * (self.recipe.dataset.weights is not None)
        return f"From {self.whose}{first * (self.n_repeats > 1)}.{weighted}"

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """By each row's position: its target and its prediction, as a download gives them."""
        dataset = self.recipe.dataset
        actual = pd.DataFrame({"actual": self.y})
        if dataset.task.is_censored:
            actual = dataset.task.columns(pd.Series(self.y)).set_axis(["time", "event"], axis="columns")
        return actual.join(dataset.task.for_export(self.values)).set_axis(self.rows)

    def features(self, names: Sequence[str], places: Rows | slice = slice(None)) -> pd.DataFrame:
        """By position, the values of the rows at these places."""
        table = self.recipe.dataset.X[list(names)].iloc[self.rows[places]].set_axis(self.rows[places])
        sparse = [name for name, kind in table.dtypes.items() if isinstance(kind, pd.SparseDtype)]
        return table.assign(**{name: table[name].to_numpy() for name in sparse})

    def by_fold(self) -> Iterator[Rows]:
        return (np.flatnonzero(self.folds == fold) for fold in range(len(self.models)))

    def share(self, hits: np.ndarray, among: np.ndarray) -> tuple[float, float, float]:
        """The share of hits among some predictions, both given as masks, and its 95% interval."""
        if not among.any():
            return math.nan, math.nan, math.nan
        share = float(np.average(hits[among], weights=self.weights[among]))
        dataset, rows = self.recipe.dataset, self.rows[among]
        if dataset.times is not None:  # neighbours in time err together, for nobody knows how long
            return share, math.nan, math.nan
        weights, shared = self.weights[among], overlap(len(self.models))
        if dataset.groups is None:
            return share, *wilson_interval(share, _worth(weights) / shared)
        groups = np.unique(dataset.groups[rows], return_inverse=True)[1]
        sizes, found = np.bincount(groups, weights), np.bincount(groups, weights * hits[among])
        if len(sizes) < _FEWEST_GROUPS:
            return share, math.nan, math.nan
        without = (found.sum() - found) / (sizes.sum() - sizes)
        jackknife = Jackknife(share, groups, without, _worth(weights), _worth(sizes), shared, shared > 1)
        return share, *jackknife.of_share()


def _worth(weights: np.ndarray) -> float:
    """So many equal weights give as steady a mean, by Kish's formula."""
    return weights.sum() ** 2 / np.square(weights).sum()


def predictions_of(result: FinalResult, second: bool = False) -> Predictions:
    """Those of the outer folds, or with `second` the final model's for a second file."""
    if (held_out := result.second if second else result.held_out) is None:
        raise ValueError("There is no second file.")
    models, n_repeats = ([result.model], 1) if second else (result.fold_models, result.n_repeats)
    if held_out not in _KEPT or _KEPT[held_out].n_repeats != n_repeats:
        folds = np.repeat(np.arange(len(held_out.tested)), [len(rows) for rows in held_out.tested])
        order = np.argsort(held_out.rows)
        rows, values = held_out.rows[order], held_out.prediction.iloc[order].reset_index(drop=True)
        _KEPT[held_out] = Predictions(result.recipe, rows, folds[order], values, models, second, n_repeats)
    return _KEPT[held_out]


def bands(values: np.ndarray, count: int) -> Rows:
    """Each value's band, of up to `count` that are about equally full. Equal values share a band."""
    _, places, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return ((np.cumsum(sizes) - sizes / 2) * count // len(values)).astype(np.intp)[places]


def some_of(table: pd.DataFrame, most: int) -> pd.DataFrame:
    """As many rows as a chart can show as points."""
    return table if len(table) <= most else table.sample(most, random_state=0)
