"""A score from held-out predictions, and its interval."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from gbfs.data import Dataset
from gbfs.scores import score
from gbfs.studies.fit import Model, Recipe

LEVEL = 0.95  # of confidence
RESAMPLES = 200


@dataclass(frozen=True)
class Estimate:
    """A score on rows that the model which predicted them was not fitted on."""

    value: float
    rows: int
    folds: int = 0  # 0 for the validation split
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class HeldOut:
    dataset: Dataset
    rows: np.ndarray
    prediction: pd.DataFrame  # a column per class, or one of values
    folds: int = 0

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.score(slice(None)), len(self.rows), self.folds)

    def score(self, which: np.ndarray | slice) -> float:
        truth, values = self.dataset.y.iloc[self.rows[which]], self.prediction.to_numpy()[which]
        if self.dataset.task == "regression":
            return score("r2", truth, values[:, 0])
        return score(
            self.dataset.scoring, truth, values, self.prediction.columns.to_numpy(), self.dataset.positive
        )


def predict_valid(recipe: Recipe, model: Model) -> pd.DataFrame:
    X = recipe.dataset.X.iloc[recipe.dataset.valid][recipe.columns]
    if recipe.dataset.task == "regression":
        return pd.DataFrame(model.predict(X))
    return pd.DataFrame(model.predict_proba(X), columns=model.classes_)


def pooled(dataset: Dataset, tested: list[np.ndarray], predictions: list[pd.DataFrame]) -> HeldOut:
    """The predictions of several folds, as one."""
    # A class that a fold never trained on gets no probability there.
    prediction = pd.concat(predictions).fillna(0.0).sort_index(axis="columns")
    return HeldOut(dataset, np.concatenate(tested), prediction, len(tested) if len(tested) > 1 else 0)


def iter_interval(held_out: HeldOut) -> Generator[Estimate, None, Estimate]:
    """Yield the score, and at last yield and return the score with its interval."""
    dataset = held_out.dataset
    yield (estimate := held_out.estimate)
    if dataset.scoring == "accuracy" and dataset.groups is None:
        yield (estimate := replace(estimate, interval=wilson_interval(estimate.value, estimate.rows)))
        return estimate
    scores = []
    for resample in _resamples(dataset, held_out.rows):
        scores.append(held_out.score(resample))
        yield estimate
    low, high = np.nanquantile(scores, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    if low == 1 and dataset.task == "classification":
        # No resample of a perfect score has an error in it, yet the rarest class was seen only so often.
        seen = dataset.y.iloc[held_out.rows].value_counts()
        low, high = wilson_interval(1, int(seen[seen > 0].min()))
    yield (estimate := replace(estimate, interval=(float(low), float(high))))
    return estimate


def wilson_interval(share: float, rows: int) -> tuple[float, float]:
    spread = float(ndtri((1 + LEVEL) / 2)) ** 2 / rows
    half = (spread * share * (1 - share) + spread**2 / 4) ** 0.5
    centre = share + spread / 2
    return max(0.0, (centre - half) / (1 + spread)), 1.0 if share == 1 else (centre + half) / (1 + spread)


def _resamples(dataset: Dataset, rows: np.ndarray) -> Iterator[np.ndarray]:
    """Bootstrap draws among `rows`: whole groups where there are any, or else rows within each class."""
    rng = np.random.default_rng(0)
    if dataset.groups is not None:
        group = np.unique(dataset.groups[rows], return_inverse=True)[1]
        groups = group.max() + 1
        for _ in range(RESAMPLES):
            draws = np.bincount(rng.integers(groups, size=groups), minlength=groups)
            yield np.repeat(np.arange(len(rows)), draws[group])
        return
    labels = dataset.y.iloc[rows].factorize()[0] if dataset.task == "classification" else np.zeros(len(rows))
    strata = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    for _ in range(RESAMPLES):
        yield np.concatenate([rng.choice(stratum, len(stratum)) for stratum in strata])
