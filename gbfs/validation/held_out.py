"""Predictions for rows that their model was not fitted on, and the score that they earn."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gbfs.data import Dataset
from gbfs.data.choices import RANKING_SCORES
from gbfs.model.metrics import class_numbers, class_scorer, score
from gbfs.validation.chance import chance_on
from gbfs.validation.paired import fold_mean
from gbfs.validation.splits import Rows


@dataclass(frozen=True)
class Estimate:
    """A score on rows that the model which predicted them was not fitted on."""

    value: float
    rows: int
    folds: int = 0  # 0 for the validation split
    interval: tuple[float, float] | None = None
    chance: float = math.nan  # what guessing gives on those rows
    external: bool = False  # they are a second file's
    basis: str = ""  # the interval's method, or why there is none; empty until that is known

    @property
    def beats_guessing(self) -> bool | None:
        """None if the score is higher, but has no interval to tell whether that is luck."""
        if self.value <= self.chance or math.isclose(self.value, self.chance):
            return False
        return None if self.interval is None else self.interval[0] > self.chance


@dataclass(frozen=True, eq=False)
class HeldOut:
    dataset: Dataset
    tested: list[Rows]  # by each fold, or by the one split
    prediction: pd.DataFrame  # for those rows in turn: a column per class, or one of values

    @cached_property
    def rows(self) -> Rows:
        return np.concatenate(self.tested)

    @cached_property
    def y(self) -> np.ndarray:
        return self.dataset.y.iloc[self.rows].to_numpy()

    @property
    def estimate(self) -> Estimate:
        dataset, folds = self.dataset, len(self.tested) if len(self.tested) > 1 else 0
        external = not np.isin(self.rows, dataset.learnable).all()
        return Estimate(self.score(), len(self.rows), folds, None, chance_on(dataset, self.tested), external)

    @cached_property
    def _parts(self) -> list[Rows]:
        """The places that are scored together.

        Each fold's model has its own base rate. Ranked across folds, or set against the mean of all times,
        those rates would count as a signal. Accuracy is the same either way.
        """
        places, scoring = np.arange(len(self.rows)), self.dataset.scoring
        if scoring in RANKING_SCORES or (self.dataset.times is not None and scoring != "accuracy"):
            return np.split(places, np.cumsum([len(rows) for rows in self.tested[:-1]], dtype=int))
        return [places]

    def score(self, kept: np.ndarray | None = None) -> float:
        """Of all the rows, or of those that a mask keeps. NaN if they cannot give this score."""
        parts = [part if kept is None else part[kept[part]] for part in self._parts]
        parts = [part for part in parts if len(part)]
        # By its squares about its mean, a fold whose target hardly moves cannot swamp the others' R².
        is_number = self.dataset.task == "regression" and len(parts) > 1
        sizes = [len(part) * (self.y[part].var() if is_number else 1) for part in parts]
        return float(fold_mean([self._score(part) for part in parts], sizes))

    @cached_property
    def _numbered(self) -> tuple[np.ndarray, np.ndarray]:
        """The truth and the prediction as arrays, since a jackknife scores them hundreds of times."""
        if self.dataset.task == "regression":
            return self.y, self.prediction.to_numpy()[:, 0]
        return class_numbers(self.y, self.prediction.columns), self.prediction.to_numpy()

    def _score(self, part: Rows) -> float:
        dataset, classes = self.dataset, self.prediction.columns
        truth, values = (array[part] for array in self._numbered)
        if dataset.scoring != "accuracy" and len(self._parts) > 1 and (truth == truth[0]).all():
            return np.nan
        if dataset.task == "regression":
            return score("r2", truth, values)
        positive = None if dataset.positive is None else int(classes.get_loc(dataset.positive))
        return class_scorer(dataset.scoring, truth, len(classes), positive, None)(values.T)
