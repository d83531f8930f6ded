"""The whole procedure, tuning and all, tried on rows that had no say in it."""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from gbfs.data import Dataset
from gbfs.model.estimators_cv import CV_ESTIMATORS
from gbfs.model.parameters import parameters_of
from gbfs.model.problem import N_FOLDS, N_PRICES
from gbfs.model.tuning import Tuning
from gbfs.studies.covariates import iter_added
from gbfs.studies.estimate import Estimate, HeldOut, iter_interval, pooled, predict_valid, units_of
from gbfs.studies.fit import Model, Recipe, training_rows
from gbfs.studies.folds import fold_recipes, keeping, on_rows, split_as
from gbfs.studies.verdict import with_all_features
from gbfs.validation.paired import fold_mean
from gbfs.validation.progress import reporting
from gbfs.validation.splits import Rows

FEW_ROWS, N_REPEATS = 250, 3  # up to here, the luck of one draw of folds moves a score by points
_FEW_VALUES = 1_000_000
ONE_SPLIT_ROWS = 10_000  # from here on, one held-out part gives a score to about a point
TUNING_ROWS = 50_000  # a price is chosen on no more
SPLIT_ROWS = 200_000  # and the models that one split scores learn from no more
_EVIDENCE = 0.95  # one-sided
_UNITS, _PERIODS = 20, 10


class Selected(NamedTuple):
    model: Model
    tuning: Tuning | None  # how its price was chosen, on all its rows or on a sample


@dataclass(frozen=True)
class Procedure:
    """From training rows to a model. The recipe says whether the price is chosen, or the size is given."""

    mus: int | Sequence[float] = N_PRICES
    n_folds: int = N_FOLDS
    n_threads: int = -1

    def iter_selection(self, recipe: Recipe) -> Generator[None, None, Selected]:
        table, y = training_rows(recipe)
        if not recipe.chooses_price or len(y) <= TUNING_ROWS:
            yield from (model := self._model(recipe)).iter_fit(table, y)
            return Selected(model, model.tuning_)
        rows = _sample(recipe.dataset.task.strata(y), TUNING_ROWS)
        yield from (tuned := self._model(recipe)).iter_fit(table.of_rows(rows), y.iloc[rows])
        if tuned.tuning_ is None or tuned.tuning_.chose_nothing:  # all rows may show what a sample cannot
            return (yield from self.iter_selection(recipe.without_price()))
        mu = tuned.mu_ * len(y) / len(rows)  # a true feature's gain grows with the rows
        model, _ = yield from self.iter_selection(recipe.as_chosen(mu, tuned.min_split_gain_))
        return Selected(model, tuned.tuning_)

    def _model(self, recipe: Recipe) -> Model:
        model = recipe.new_model().set_params(n_jobs=self.n_threads)
        is_usual = np.array_equal(self.mus, N_PRICES) and self.n_folds == N_FOLDS
        if is_usual or not recipe.chooses_price:
            return model
        kind = CV_ESTIMATORS[model.task]
        shared = {name: value for name, value in model.get_params().items() if name in parameters_of(kind)}
        return kind(**shared, mus=self.mus, cv=self.n_folds)


def _sample(strata: Rows, size: int) -> Rows:
    """Rows in proportion to their strata, and one at least of each."""
    shuffled = np.random.default_rng(0).permutation(len(strata))
    ordered = shuffled[np.argsort(strata[shuffled], kind="stable")]
    spaced = np.linspace(0, len(strata) - 1, size).astype(np.intp)
    return np.union1d(ordered[spaced], np.unique(strata, return_index=True)[1])


def folds_for(dataset: Dataset, n_folds: int | None) -> int:
    """1 stands for one held-out part."""
    if n_folds is None:
        return 1 if len(dataset.learnable) >= ONE_SPLIT_ROWS else N_FOLDS
    return n_folds


def repeats_for(dataset: Dataset, n_folds: int, n_repeats: int | None) -> int:
    """One split, and folds that follow time, can be drawn in only one way."""
    if n_repeats is not None and n_repeats < 1:
        raise ValueError(f"There must be at least 1 repeat, not {n_repeats}.")
    if n_folds == 1 or dataset.times is not None:
        return 1
    is_small = len(dataset.learnable) <= FEW_ROWS and dataset.n_values <= _FEW_VALUES
    return n_repeats or (N_REPEATS if is_small else 1)


def outer_folds(recipe: Recipe, n_folds: int, repeat: int = 0) -> list[Recipe]:
    dataset = recipe.dataset
    if n_folds != 1:
        return list(fold_recipes(recipe, n_folds, dataset.seed + repeat))
    split = list(fold_recipes(recipe, seed=dataset.seed))[-1] if dataset.external else recipe
    train, valid = split.dataset.train, split.dataset.valid
    if len(train) <= SPLIT_ROWS:
        return [split]
    return [split_as(recipe, train[_sample(dataset.task.strata(dataset.y.iloc[train]), SPLIT_ROWS)], valid)]


def sampled(recipe: Recipe) -> Recipe:
    """A recipe whose rows are all for training, on no more of them than a price is chosen on."""
    dataset = recipe.dataset
    if len(dataset.y) <= TUNING_ROWS:
        return recipe
    return on_rows(recipe, _sample(dataset.task.strata(dataset.y), TUNING_ROWS))


def refits_of(recipe: Recipe, model: Model) -> list[Recipe]:
    """Where one split cannot say how often a feature is selected: folds of a sample, at the model's price."""
    dataset = recipe.dataset
    folds = list(fold_recipes(sampled(recipe), seed=dataset.seed))
    if not recipe.chooses_price:
        return folds
    each_row = model.mu_ / len(dataset.learnable)
    return [fold.as_chosen(each_row * len(fold.dataset.train), model.min_split_gain_) for fold in folds]


@dataclass(frozen=True, eq=False)
class OuterFold:
    """One fold: its model, and what that and three others predict for the `rows` that it held out."""

    rows: Rows
    model: Model
    selection: pd.DataFrame
    nothing: pd.DataFrame  # the constant model, or the covariates alone
    everything: pd.DataFrame
    first_alone: pd.DataFrame


def first_feature(model: Model) -> str | None:
    """The one that gains most."""
    gains = dict(zip(model.record_.names, model.feature_importances_, strict=True))
    return max(model.selected_, key=gains.__getitem__, default=None)


def iter_trial(fold: Recipe, procedure: Procedure) -> Iterator[OuterFold | None]:
    def iter_predicted(recipe: Recipe) -> Generator[None, None, pd.DataFrame]:
        model, _ = yield from procedure.iter_selection(recipe)
        return predict_valid(recipe, model)

    model, _ = yield from procedure.iter_selection(fold)
    selection, free = predict_valid(fold, model), fold.with_everything_free()
    nothing = yield from iter_predicted(keeping(free, []))
    everything = yield from iter_predicted(with_all_features(fold))
    first = first_feature(model)
    alone = nothing if first is None else (yield from iter_predicted(keeping(free, [first])))
    yield OuterFold(fold.dataset.valid, model, selection, nothing, everything, alone)


def iter_held_out(recipe: Recipe, n_folds: int | None = None) -> Generator[None, None, HeldOut]:
    """The predictions of one repeat, and nothing to compare them with."""
    folds, predictions = outer_folds(recipe, folds_for(recipe.dataset, n_folds)), []
    for fold in folds:
        model, _ = yield from Procedure(n_threads=1).iter_selection(fold)
        predictions.append(predict_valid(fold, model))
    return pooled(recipe.dataset, [fold.dataset.valid for fold in folds], predictions)


@dataclass(frozen=True, eq=False)
class Repeat:
    """One draw of the folds."""

    trials: Sequence[OuterFold]
    held_out: HeldOut
    estimate: Estimate
    nothing: float  # the scores of the trials' other predictions
    everything: float
    first_alone: float
    least_lead: float  # of the held-out loss over that of no feature, at the low end of its interval
    added: Estimate | None  # what the selection adds to the covariates' score


def iter_repeat(dataset: Dataset, trials: Sequence[OuterFold]) -> Generator[None, None, Repeat]:
    held_out, nothing, everything, alone = (
        pooled(dataset, [trial.rows for trial in trials], [getattr(trial, name) for trial in trials])
        for name in ("selection", "nothing", "everything", "first_alone")
    )
    estimate = yield from reporting(iter_interval(held_out), None)
    least_lead = yield from _iter_least_lead(held_out, nothing)
    scores = nothing.score(), everything.score(), alone.score()
    added = (yield from iter_added(held_out, nothing)) if dataset.covariates else None
    return Repeat(trials, held_out, estimate, *scores, least_lead, added)


def _iter_least_lead(held_out: HeldOut, nothing: HeldOut) -> Generator[None, None, float]:
    """By a jackknife over bunches of rows or groups, or over periods. Each fold's loss is taken apart."""
    dataset, rows = held_out.dataset, held_out.rows
    folds = np.repeat(np.arange(len(held_out.tested)), [len(part) for part in held_out.tested])
    units = units_of(dataset, rows, _UNITS if dataset.times is None else _PERIODS)
    weights = np.ones(len(rows)) if dataset.weights is None else dataset.weights[rows]

    def lead(kept: np.ndarray) -> float:
        parts = [np.flatnonzero(kept & (folds == fold)) for fold in np.unique(folds[kept])]
        theirs, ours = (
            np.array([dataset.task.loss(one.y[at], one.prediction.iloc[at], weights[at]) for at in parts])
            for one in (nothing, held_out)
        )
        return float(fold_mean(theirs - ours, [weights[at].sum() for at in parts]))

    whole, count, without = lead(units >= 0), units.max() + 1, []
    if count < 2:
        return -math.inf
    for unit in range(count):
        without.append(lead(units != unit))
        yield
    return whole - stdtrit(count - 1, _EVIDENCE) * math.sqrt((count - 1) * np.var(without))


def mean_estimate(estimates: Sequence[Estimate]) -> Estimate:
    """Repeats test the same rows again, so they steady an interval and do not narrow it."""
    ends = [estimate.interval for estimate in estimates if estimate.interval]
    first = estimates[0]
    return replace(
        first,
        value=float(np.mean([estimate.value for estimate in estimates])),
        interval=first.interval and tuple(np.mean(ends, axis=0).tolist()),
    )
