"""How good a fit is: its held-out score, an interval, and the score with all features."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from gbfs.data import Dataset
from gbfs.data.wording import counted
from gbfs.scores import score
from gbfs.studies.fit import Model, Recipe, iter_fit, last
from gbfs.studies.folds import fold_recipes
from gbfs.studies.stand_ins import StandIns, stand_ins

FEW_ROWS = 200  # below this, one split says too little, and the score is cross-validated
LEVEL = 0.95
RESAMPLES = 200

SCORE_NAMES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "roc_auc": "AUC",
    "average_precision": "average precision",
    "r2": "R²",
}
PERCENT_SCORES = ("accuracy", "balanced_accuracy")


@dataclass(frozen=True)
class Estimate:
    """A score on rows that the model which predicted them was not fitted on."""

    value: float
    rows: int
    folds: int = 0  # 0 for the validation split
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Verdict:
    """The result of a fit. The parts that are still being computed are None."""

    selected: int
    columns: int
    bags: int
    scoring: str
    estimate: Estimate | None = None
    all_features: float | None = None
    stand_ins: StandIns | None = None

    @property
    def selection(self) -> str:
        bags = f" in {counted(self.bags, 'bag')}" if self.bags else ""
        return f"{self.selected:,} of {counted(self.columns, 'feature')}{bags}"

    @property
    def performance(self) -> str:
        if (estimate := self.estimate) is None:
            return "scoring…"
        name, value = SCORE_NAMES[self.scoring], self._number(estimate.value)
        text = f"{value}% {name}" if self.scoring in PERCENT_SCORES else f"{name} {value}"
        if estimate.interval:
            text += " ({} to {})".format(*map(self._number, estimate.interval))
        if estimate.folds:
            text += f", cross-validated on {counted(estimate.rows, 'row')}."
        else:
            text += f" on {counted(estimate.rows, 'validation row')}."
        if self.all_features is not None and self.columns > 1:
            unit = "%" if self.scoring in PERCENT_SCORES else ""
            text += f" All {self.columns:,} give {self._number(self.all_features)}{unit}."
        if self.stand_ins and self.stand_ins.sentence:
            text += f" {self.stand_ins.sentence}"
        return text

    @property
    def sentence(self) -> str:
        return f"{self.selection}: {self.performance}"

    def _number(self, value: float) -> str:
        if self.scoring in PERCENT_SCORES:
            value, digits = 100 * value, 0
        else:
            digits = 2
        top = 100 if digits == 0 else 1
        # Near the top, more digits: a score that is not perfect must not read as perfect.
        if 0.985 * top < value < top:
            digits += 1 if value < 0.9995 * top else 2
            value = min(value, top - 10**-digits)
        return f"{value:z.{digits}f}".replace("-", "−")


def judge(recipe: Recipe, model: Model) -> Verdict:
    """The whole verdict on `model = fit(recipe)`."""
    estimate, all_features = last(iter_estimate(recipe, model)), last(iter_all_features(recipe))
    return verdict_of(recipe, model, estimate, all_features, stand_ins(recipe, model))


def verdict_of(
    recipe: Recipe,
    model: Model,
    estimate: Estimate | None,
    all_features: float | None,
    found: StandIns | None = None,
) -> Verdict:
    selected, bags = len(model.selected_), len(model.selected_bags_)
    return Verdict(selected, len(recipe.columns), bags, recipe.dataset.scoring, estimate, all_features, found)


def iter_estimate(recipe: Recipe, model: Model) -> Iterator[Estimate | None]:
    """Yield None until the score is known, then the score, and at last the score with its interval."""
    dataset = recipe.dataset
    if len(dataset.y) < FEW_ROWS:
        for held_out in _iter_cross_validation(recipe):
            yield None if held_out is None else held_out.estimate
    else:
        held_out = HeldOut(dataset, dataset.valid, predict_valid(recipe, model))
    assert held_out
    yield from iter_interval(held_out)


def iter_interval(held_out: "HeldOut") -> Iterator[Estimate]:
    """Yield the score, and at last the score with its interval."""
    dataset = held_out.dataset
    yield (estimate := held_out.estimate)
    if dataset.scoring == "accuracy" and dataset.groups is None:
        yield replace(estimate, interval=wilson_interval(estimate.value, estimate.rows))
        return
    scores = []
    for resample in _resamples(dataset, held_out.rows):
        scores.append(held_out.score(resample))
        yield estimate
    low, high = np.nanquantile(scores, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    if low == 1 and dataset.task == "classification":
        # No resample of a perfect score has an error in it, yet the rarest class was seen only so often.
        seen = dataset.y.iloc[held_out.rows].value_counts()
        low, high = wilson_interval(1, int(seen[seen > 0].min()))
    yield replace(estimate, interval=(float(low), float(high)))


def iter_all_features(recipe: Recipe) -> Iterator[float | None]:
    """Yield None until, at last, the score of plain boosting on all the columns, measured in the same way."""
    free = recipe.with_everything_free()
    if len(free.dataset.y) < FEW_ROWS:
        for held_out in _iter_cross_validation(free):
            yield None if held_out is None else held_out.estimate.value
    else:
        for model in iter_fit(free):  # noqa: B007
            yield None
        yield float(model.history_["valid_score"].iloc[-1])


def wilson_interval(share: float, rows: int) -> tuple[float, float]:
    spread = float(ndtri((1 + LEVEL) / 2)) ** 2 / rows
    half = (spread * share * (1 - share) + spread**2 / 4) ** 0.5
    centre = share + spread / 2
    return max(0.0, (centre - half) / (1 + spread)), 1.0 if share == 1 else (centre + half) / (1 + spread)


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


def _iter_cross_validation(recipe: Recipe) -> Iterator[HeldOut | None]:
    """Each fold makes its own bins, learned bags, noise floor and selection."""
    tested, predictions = [], []
    for fold in fold_recipes(recipe):
        for model in iter_fit(fold):  # noqa: B007
            yield None
        tested.append(fold.dataset.valid)
        predictions.append(predict_valid(fold, model))
    yield pooled(recipe.dataset, tested, predictions)


def pooled(dataset: Dataset, tested: list[np.ndarray], predictions: list[pd.DataFrame]) -> HeldOut:
    """The predictions of several folds, as one."""
    # A class that a fold never trained on gets no probability there.
    prediction = pd.concat(predictions).fillna(0.0).sort_index(axis="columns")
    return HeldOut(dataset, np.concatenate(tested), prediction, len(tested) if len(tested) > 1 else 0)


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
