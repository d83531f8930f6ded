"""The interval of a held-out score, or the reason why its rows cannot support one.

The jackknife leaves out one unit at a time: a group, a period of time, or a random bunch of rows. Its
variance tells how many independent rows the score is worth, and Wilson's interval for that many follows.
R² has no lower bound, so it gets a t interval for the logarithm of 1 − R².
"""

import math
from collections.abc import Generator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import correlate
from scipy.special import ndtri, stdtrit
from scipy.stats import binomtest

from gbfs.data import Dataset
from gbfs.validation.held_out import HeldOut
from gbfs.validation.paired import LEVEL, overlap
from gbfs.validation.splits import Rows
from gbfs.words import counted

_TAIL = (1 + LEVEL) / 2
_FEWEST_UNITS, _MOST_PERIODS, _MOST_BUNCHES = 5, 10, 40
_FEWEST_SPANS = 8  # of the errors' memory, in the time that is tested
_MOST_IN_ORDER = 10_000  # rows, evenly spaced, that show a series' memory
_STRAY = 0.05  # the squared distance of one more group, so that a few which happen to agree prove little


class Interval(NamedTuple):
    ends: tuple[float, float] | None
    basis: str  # its method, or why there is none


def worth_in_rows(dataset: Dataset, rows: Rows, groups: Rows | None = None) -> float:
    """So many independent rows give an accuracy that is as steady as the score on these.

    With the rows' `groups`, it is as if the rows of a group were copies.
    """
    owners = pd.Series(rows if groups is None else groups)
    if dataset.scoring in ("accuracy", "r2"):
        return owners.nunique()
    counts = owners.groupby(dataset.y.iloc[rows].to_numpy()).nunique()
    if dataset.scoring == "average_precision" and dataset.positive is not None:
        return counts.get(dataset.positive, 0)
    balanced = min(len(counts) ** 2 / (1 / counts).sum(), owners.nunique())
    return 0.75 * balanced if dataset.scoring == "roc_auc" else balanced


def units_of(dataset: Dataset, rows: Rows, count: int) -> Rows:
    """Each row's unit, of up to `count`: periods of whole moments, or random bunches of groups or rows."""
    groups, times = _related_by(dataset, rows)
    if times is not None:
        before = np.searchsorted(np.sort(times), times)
        return np.unique(before * count // len(rows), return_inverse=True)[1]
    owners = np.arange(len(rows)) if groups is None else groups
    return (np.random.default_rng(0).permutation(owners.max() + 1) % count)[owners]


def iter_interval_of(held_out: HeldOut) -> Generator[None, None, Interval]:
    dataset, rows, value = held_out.dataset, held_out.rows, held_out.score()
    if np.isnan(value):
        return Interval(None, "the target does not vary in the rows that are tested together")
    groups, times = _related_by(dataset, rows)
    shared, worth = overlap(len(held_out.tested)), worth_in_rows(dataset, rows)
    widened = ", widened for the training rows that folds share" if shared > 1 else ""
    kind = "period" if times is not None else "row" if groups is None else "group"
    if dataset.scoring == "accuracy" and kind == "row" and shared == 1:
        return Interval(wilson_interval(value, worth), "Wilson's")
    if groups is not None:
        worth /= _design_effect(held_out, groups)
    count = _MOST_BUNCHES
    if times is not None:
        spans, memory = _memory_of(held_out)
        worth /= (memory + 1 / memory) / 2  # the design effect, if columns remember as long as errors do
        if spans < _FEWEST_SPANS:
            return Interval(None, "the errors drift over time")
        count = int(np.clip(spans // 10, _FEWEST_UNITS, _MOST_PERIODS))
        shared *= 1 + count / spans  # neighbouring periods still share some of that memory
    units = units_of(dataset, rows, count)
    if units.max() + 1 < _FEWEST_UNITS:
        return Interval(None, f"it rests on only {counted(units.max() + 1, kind)}")

    without = np.empty(units.max() + 1)
    for unit in range(len(without)):
        without[unit] = held_out.score(units != unit)
        yield
    if np.isnan(without).any():
        return Interval(None, f"it hangs on a single {kind}")
    if dataset.scoring == "r2":
        spreads = np.array([held_out.y[units != unit].var() for unit in range(len(without))])
        reach = math.exp(_log_reach(without, spreads, worth) * math.sqrt(shared))
        ends = 1 - (1 - value) * reach, 1 - (1 - value) / reach
        return Interval(ends, f"a t interval for log(1 − R²) from a jackknife over {kind}s{widened}")

    apart = worth if groups is None else worth_in_rows(dataset, rows, groups)
    found = (value * (1 - value) + _STRAY / apart) / (_jackknife(without) + _STRAY / apart**2)
    worth = min(worth, found * (ndtri(_TAIL) / stdtrit(len(without) - 1, _TAIL)) ** 2) / shared
    low, high = wilson_interval(value, worth)
    if dataset.scoring == "average_precision":  # it runs high on few positives, which the jackknife measures
        bias = (len(without) - 1) * (without.mean() - value)
        low = wilson_interval(np.clip(value - bias, 0, value), worth)[0]
    return Interval((low, high), f"Wilson's for the effective size from a jackknife over {kind}s{widened}")


def wilson_interval(share: float, rows: float) -> tuple[float, float]:
    """SciPy counts whole hits, so the ends are interpolated between the two nearest counts."""
    trials = max(1, math.floor(rows))
    hits = math.floor(share * trials), min(trials, math.ceil(share * trials))
    lows, highs = zip(*(binomtest(k, trials).proportion_ci(LEVEL, "wilson") for k in hits), strict=True)
    return float(np.interp(share * trials, hits, lows)), float(np.interp(share * trials, hits, highs))


def _jackknife(without: np.ndarray) -> float:
    return (len(without) - 1) * without.var()


def _log_reach(without: np.ndarray, spreads: np.ndarray, rows: float) -> float:
    """Half the interval of log(1 − R²), from R² and the target's variance with each unit left out."""
    logs, count = np.log(np.maximum([1 - without, spreads], np.finfo(float).tiny)), len(without)
    # Few units may hold no large error by luck, so the variance is at least that of normal errors.
    variance = max(_jackknife(logs[0]), 2 * without.mean() * _jackknife(logs[1]))
    # A model that predicts one value has the same R² on any rows, but for the luck of that value.
    variance += 2 / rows**2
    squares = (logs[0] - logs[0].mean()) ** 2
    # Satterthwaite's: where a few units make most of the variance, it is known less well.
    freedom = 2 * count * squares.mean() ** 2 / squares.var() if squares.var() > 0 else count
    return stdtrit(min(freedom, count - 1), _TAIL) * math.sqrt(variance)


def _related_by(dataset: Dataset, rows: Rows) -> tuple[Rows | None, Rows | None]:
    """The rows' groups and times. Groups of one row are none, and nor is a second file's single moment."""
    groups, times = dataset.structure(rows).values()
    if groups is not None and groups.max() + 1 == len(rows):
        groups = None
    return groups, None if times is None or (dataset.external and not times.any()) else times


def _design_effect(held_out: HeldOut, groups: Rows) -> float:
    """By how much groups multiply a score's variance, if columns are as alike within them as the target is.

    The jackknife cannot see that in a model which happened to admit nothing.
    """
    truth = _as_columns(held_out, held_out.y)
    centred, others = pd.DataFrame(truth - truth.mean(axis=0)), np.bincount(groups)[groups].mean() - 1
    within, alone = (np.square(sums).to_numpy().sum() for sums in (centred.groupby(groups).sum(), centred))
    return 1 + others * np.clip((within / alone - 1) / others, 0, 1) ** 2 if alone > 0 else 1 + others


def _as_columns(held_out: HeldOut, y: np.ndarray) -> np.ndarray:
    """Targets in the form of the prediction: one column of values, or one for each class."""
    if held_out.dataset.task == "regression":
        return y[:, None]
    return y[:, None] == held_out.prediction.columns.to_numpy()


def _memory_of(held_out: HeldOut) -> tuple[float, float]:
    """How often the errors' memory fits into the tested time, and its length in rows.

    Errors are not centred, since a bias is a drift. A short stretch of a wandering series can look calm, so
    the target's memory over all times counts too.
    """
    dataset, times = held_out.dataset, held_out.dataset.times
    assert times is not None
    tested, every = (_in_order(times[rows]) for rows in (held_out.rows, slice(None)))
    y, prediction = dataset.y.iloc[np.append(held_out.rows[tested], every)], held_out.prediction.iloc[tested]
    truth = _as_columns(held_out, y.to_numpy())
    of_errors = _spans(truth[: len(tested)] - prediction.to_numpy())
    of_target = (
        _spans(truth[len(tested) :] - truth[len(tested) :].mean(axis=0)) * len(held_out.rows) / len(times)
    )
    return min(of_errors, math.sqrt(of_errors * of_target)), len(tested) / of_errors


def _in_order(times: Rows) -> Rows:
    return np.argsort(times, kind="stable")[:: 1 + len(times) // _MOST_IN_ORDER]


def _spans(series: np.ndarray) -> float:
    """Its length over its autocorrelation time."""
    lagged = np.sum(
        [correlate(column, column, method="fft")[len(series) - 1 :] for column in series.T], axis=0
    )
    lasting = np.cumprod(lagged > 0, dtype=bool)
    return len(series) / (2 * lagged[lasting].sum() / lagged[0] - 1) if lagged[0] > 0 else len(series)
