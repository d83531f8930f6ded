"""A score on held-out rows, with its interval or the reason why those rows cannot support one."""

import math
from collections.abc import Generator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from gbfs.data import Dataset
from gbfs.studies.fit import Model, Recipe
from gbfs.validation.intervals import Jackknife, count_spans, design_effect, wilson_interval
from gbfs.validation.paired import fold_mean, overlap
from gbfs.validation.progress import reporting
from gbfs.validation.splits import Rows
from gbfs.words import counted

_FEWEST_UNITS, _MOST_PERIODS, _MOST_BUNCHES = 5, 10, 40
_FEWEST_SPANS = 8  # of the errors' memory, in the time that is tested; and spells of the rarer classes
_MOST_IN_ORDER = 10_000  # rows, evenly spaced, that show a series' memory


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
    prediction: pd.DataFrame  # for those rows in turn, as `Task.predict` gives it

    @cached_property
    def rows(self) -> Rows:
        return np.concatenate(self.tested)

    @cached_property
    def y(self) -> np.ndarray:
        return self.dataset.y.iloc[self.rows].to_numpy()

    @cached_property
    def weights(self) -> np.ndarray | None:
        return self.dataset.weights_of(self.rows)

    @property
    def estimate(self) -> Estimate:
        dataset, folds = self.dataset, len(self.tested) if len(self.tested) > 1 else 0
        external = not np.isin(self.rows, dataset.learnable).all()
        return Estimate(self.score(), len(self.rows), folds, None, dataset.chance(self.tested), external)

    @cached_property
    def truth(self) -> np.ndarray:
        """In the metric's terms, since a jackknife scores it hundreds of times."""
        return self.dataset.metric.truth(self.y, self.prediction.columns)

    @cached_property
    def _parts(self) -> list[Rows]:
        """The places that are scored together.

        Each fold's model has its own base rate. Ranked across folds, or set against the mean of all times,
        those rates would count as a signal. Accuracy is the same either way.
        """
        places, metric = np.arange(len(self.rows)), self.dataset.metric
        if metric.ranks or (self.dataset.times is not None and not metric.is_mean_of_rows):
            return np.split(places, np.cumsum([len(rows) for rows in self.tested[:-1]], dtype=int))
        return [places]

    def score(self, kept: np.ndarray | None = None) -> float:
        """Of all the rows, or of those that a mask keeps. NaN if they cannot give this score."""
        parts = [part if kept is None else part[kept[part]] for part in self._parts]
        parts = [part for part in parts if len(part)]
        weigh = self.dataset.metric.fold_weight
        sizes = [weigh(self.truth[p], self._weights_at(p)) if len(parts) > 1 else len(p) for p in parts]
        return float(fold_mean([self._score(part) for part in parts], sizes))

    @property
    def is_count(self) -> bool:
        """Whether the score is a plain share of the rows."""
        return self.dataset.metric.is_mean_of_rows and self.dataset.weights is None

    def interval(self, jackknife: Jackknife) -> tuple[tuple[float, float], str]:
        return self.dataset.metric.interval(jackknife, self.truth)

    def _weights_at(self, places: Rows) -> np.ndarray | None:
        return None if self.weights is None else self.weights[places]

    def _score(self, part: Rows) -> float:
        dataset, classes, truth = self.dataset, self.prediction.columns, self.truth[part]
        if len(self._parts) > 1 and (truth == truth[0]).all():
            return np.nan
        positive = None if dataset.positive is None else int(classes.get_loc(dataset.positive))
        scorer = dataset.metric.scorer(truth, len(classes), positive, self._weights_at(part))
        return scorer(self.prediction.to_numpy()[part].T)


def predict_valid(recipe: Recipe, model: Model) -> pd.DataFrame:
    return recipe.dataset.task.predict(model, recipe.dataset.X.iloc[recipe.dataset.valid][recipe.columns])


def pooled(dataset: Dataset, tested: list[Rows], predictions: list[pd.DataFrame]) -> HeldOut:
    """The predictions of one split or of several folds, in one table."""
    # A class that a fold never trained on gets no probability there.
    return HeldOut(dataset, tested, pd.concat(predictions).fillna(0.0).sort_index(axis="columns"))


def iter_interval(held_out: HeldOut) -> Generator[Estimate, None, Estimate]:
    """Yield the score, and at last yield and return the score with its interval."""
    yield (estimate := held_out.estimate)
    ends, basis = yield from reporting(_iter_ends(held_out), estimate)
    yield (estimate := replace(estimate, interval=ends, basis=basis))
    return estimate


def worth_in_rows(dataset: Dataset, rows: Rows, groups: Rows | None = None) -> float:
    """`Metric.worth` of these rows, or with their `groups` as if the rows of a group were copies."""
    owners = pd.Series(rows if groups is None else groups)
    return dataset.metric.worth(
        dataset.y.iloc[rows].to_numpy(), owners, dataset.positive, dataset.weights_of(rows)
    )


def units_of(dataset: Dataset, rows: Rows, count: int) -> Rows:
    """Each row's unit, of up to `count`: periods of whole moments, or random bunches of groups or rows."""
    groups, times = _related_by(dataset, rows)
    if times is not None:
        before = np.searchsorted(np.sort(times), times)
        return np.unique(before * count // len(rows), return_inverse=True)[1]
    owners = np.arange(len(rows)) if groups is None else groups
    return (np.random.default_rng(0).permutation(owners.max() + 1) % count)[owners]


def _iter_ends(held_out: HeldOut) -> Generator[None, None, tuple[tuple[float, float] | None, str]]:
    """Return the interval and its method, or None and why there is none."""
    dataset, rows, value = held_out.dataset, held_out.rows, held_out.score()
    if np.isnan(value):
        return None, "the target does not vary in the rows that are tested together"
    groups, times = _related_by(dataset, rows)
    shared, worth = overlap(len(held_out.tested)), worth_in_rows(dataset, rows)
    widened = ", widened for the training rows that folds share" if shared > 1 else ""
    kind = "period" if times is not None else "row" if groups is None else "group"
    if held_out.is_count and kind == "row" and shared == 1:
        return wilson_interval(value, worth), "Wilson's"
    if groups is not None:
        worth /= design_effect(dataset.task.ideal(held_out.y, held_out.prediction), groups)
    count = _MOST_BUNCHES
    if times is not None:
        spans, memory, spells = _memory_of(held_out)
        worth /= (memory + 1 / memory) / 2  # the design effect, if columns remember as long as errors do
        if spans < _FEWEST_SPANS:
            return None, "the errors drift over time"
        if spells < _FEWEST_SPANS:
            return None, "the class changes too seldom over time"
        count = int(np.clip(spans // 10, _FEWEST_UNITS, _MOST_PERIODS))
        shared *= 1 + count / spans  # neighbouring periods still share some of that memory
    units = units_of(dataset, rows, count)
    if units.max() + 1 < _FEWEST_UNITS:
        return None, f"it rests on only {counted(units.max() + 1, kind)}"

    without = np.empty(units.max() + 1)
    for unit in range(len(without)):
        without[unit] = held_out.score(units != unit)
        yield
    if np.isnan(without).any():
        return None, f"it hangs on a single {kind}"
    apart = worth if groups is None else worth_in_rows(dataset, rows, groups)
    jackknife = Jackknife(
        value, units, without, worth, apart, shared, len(held_out.tested) > 1, held_out.weights
    )
    ends, method = held_out.interval(jackknife)
    return ends, f"{method} from a jackknife over {kind}s{widened}"


def _related_by(dataset: Dataset, rows: Rows) -> tuple[Rows | None, Rows | None]:
    """The rows' groups and times. Groups of one row are none, and nor is a second file's single moment."""
    groups, times = dataset.structure(rows).values()
    if groups is not None and groups.max() + 1 == len(rows):
        groups = None
    return groups, None if times is None or (dataset.external and not times.any()) else times


def _memory_of(held_out: HeldOut) -> tuple[float, float, float]:
    """How often the errors' memory fits into the tested time, its length, and the rarer classes' spells.

    Errors are not centred, since a bias is a drift. A short stretch of a wandering series can look calm, so
    the target's memory over all times counts too. One that seldom leaves its commonest class seems to have
    a short memory, but only its spells outside that class are evidence of it.
    """
    dataset, times = held_out.dataset, held_out.dataset.times
    assert times is not None
    tested, every = (_in_order(times[rows]) for rows in (held_out.rows, slice(None)))
    y, prediction = dataset.y.iloc[every], held_out.prediction.iloc[tested]
    always = dataset.task.ideal(y.to_numpy(), prediction)
    of_errors = count_spans(dataset.task.errors(held_out.y[tested], prediction))
    of_target = count_spans(always - always.mean(axis=0))
    spells = of_target * (1 - always.mean(axis=0).max()) if dataset.task.n_classes(y) else math.inf
    of_both = math.sqrt(of_errors * of_target * len(held_out.rows) / len(times))
    return min(of_errors, of_both), len(tested) / of_errors, spells


def _in_order(times: Rows) -> Rows:
    return np.argsort(times, kind="stable")[:: 1 + len(times) // _MOST_IN_ORDER]
