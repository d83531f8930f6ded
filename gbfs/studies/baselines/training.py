"""What a method is given, and what it gives back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbfs.model.problem import MANY_ROWS, N_FOLDS
from gbfs.studies.baselines.encoding import Encoded, encode
from gbfs.studies.fit import Recipe
from gbfs.studies.folds import on_rows
from gbfs.validation.splits import Rows

EPSILON = 0.1


class Choice(NamedTuple):
    """The features that a method takes when it is not told how many."""

    positions: np.ndarray
    predict: Callable[[pd.DataFrame], pd.DataFrame] | None = None  # by the very model that took them


# A method yields None while it works, and for each k the positions of its features, the strongest first.
# One that has a rule for its size then goes on to its Choice, if it is asked for more.
Selecting = Iterator[np.ndarray | Choice | None]


@dataclass(frozen=True, eq=False)
class Training:
    """The training rows of one fold, and the numbers of features to choose from them, ascending."""

    recipe: Recipe
    ks: Sequence[int]
    epsilon: float = EPSILON  # the capped-ℓ1 model's

    @property
    def is_regression(self) -> bool:
        return self.recipe.dataset.task.is_quantity

    @property
    def is_censored(self) -> bool:
        return self.recipe.dataset.task.is_censored

    @cached_property
    def weights(self) -> np.ndarray | None:
        weights = self.recipe.dataset.weights_of(self.recipe.dataset.train)
        return None if weights is None else weights / weights.mean()

    @cached_property
    def is_covariate(self) -> np.ndarray:
        """For each column of `X`. Those are in every model, and are never among the features chosen."""
        return self.X.columns.isin(self.recipe.dataset.covariates)

    @cached_property
    def X(self) -> pd.DataFrame:
        return self.recipe.X.iloc[self.recipe.dataset.train]

    @cached_property
    def y(self) -> np.ndarray:
        """Classes numbered from 0, the target in standard units, or survival times as the task packs them."""
        target = self.recipe.dataset.y.iloc[self.recipe.dataset.train]
        if self.is_censored:
            return target.to_numpy()
        if not self.is_regression:
            return pd.factorize(target, sort=True)[0]
        values = target.to_numpy(float)
        return (values - values.mean()) / (values.std() or 1)

    @cached_property
    def targets(self) -> np.ndarray:
        """A row for each linear model: the target, or with over two classes each one against the rest."""
        if not self.recipe.dataset.task.has_classes or self.y.max() == 1:
            return self.y[None].astype(float)
        return (self.y == np.arange(self.y.max() + 1)[:, None]).astype(float)

    @cached_property
    def centred_targets(self) -> np.ndarray:
        targets = self.targets
        if self.is_censored:
            targets = self.recipe.dataset.task.as_quantity(pd.Series(self.y)).to_numpy()[None]
        centred = targets - np.average(targets, axis=1, weights=self.weights, keepdims=True)
        return centred if self.weights is None else centred * self.weights

    @cached_property
    def encoded(self) -> Encoded:
        encoded = encode(self.X)
        if not len(encoded.owner):
            raise ValueError("No column varies in the training rows.")
        return encoded

    @cached_property
    def covariances(self) -> np.ndarray:
        """Of each target with each encoded column."""
        return (self.encoded.matrix.T @ self.centred_targets.T).T / len(self.y)

    @cached_property
    def alone(self) -> Recipe:
        """The recipe with no rows but these."""
        return on_rows(self.recipe, self.recipe.dataset.train)

    @cached_property
    def folds(self) -> list[tuple[Rows, Rows]]:
        """Within these rows, for a method to choose its size on: as many as GBFS has for its price."""
        folds = [(train, test) for train, test in self.alone.dataset.folds(N_FOLDS) if len(test)]
        return folds[-1:] if len(self.y) >= MANY_ROWS else folds

    def prediction(self, values: np.ndarray) -> pd.DataFrame:
        """What a model of `y` or of the `targets` predicts, as a metric takes it."""
        target, values = (
            self.recipe.dataset.y.iloc[self.recipe.dataset.train],
            values.reshape(len(values), -1),
        )
        if self.is_censored:
            return pd.DataFrame(values)
        if self.is_regression:
            return pd.DataFrame(target.mean() + target.std(ddof=0) * values)
        by_class = np.hstack([1 - values, values]) if values.shape[1] == 1 else values
        return pd.DataFrame(by_class, columns=np.asarray(pd.factorize(target, sort=True)[1]))

    def along_path(self, path: Iterator[np.ndarray | None], alone: np.ndarray | None = None) -> Selecting:
        """Choose from a path of each feature's strength, under ever weaker penalties.

        For each k these are the k strongest at the first step that has so many. If no step has, the rest are
        those that are best `alone`, by default by covariance.
        """
        if alone is None:
            alone = np.zeros(self.encoded.n_features)
            np.maximum.at(alone, self.encoded.owner, np.abs(self.covariances).max(axis=0))
        alone = np.where(self.is_covariate, -np.inf, alone)
        waiting, strength = list(self.ks), np.zeros(len(alone))
        for step in path:
            strength = strength if step is None else np.where(self.is_covariate, 0, step)
            while waiting and np.count_nonzero(strength) >= waiting[0]:
                yield np.lexsort((-alone, -strength))[: waiting.pop(0)]
            if not waiting:
                return
            yield None
        for k in waiting:
            yield np.lexsort((-alone, -strength))[:k]


def penalties(highest: float) -> np.ndarray:
    """From the penalty that keeps every column out, down to a thousandth of it."""
    return highest * 0.8 ** np.arange(32) if highest > 0 else np.empty(0)
