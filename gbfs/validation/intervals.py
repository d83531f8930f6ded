"""Intervals for a held-out score, and how much related rows are worth."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit
from scipy.stats import binomtest

from gbfs.validation.paired import LEVEL
from gbfs.validation.splits import Rows

_TAIL = (1 + LEVEL) / 2
_STRAY = 0.05  # the squared distance of one more group, so that a few which happen to agree prove little
# On n rows, it is luck whether a column that explains about this / n of the variance is admitted: the floor
# is near 4.5, a gain is half the squares explained, one cut sees 2/π of a trend, and a fold has 4/5 of n.
_LUCK_OF_ADMISSION = 18


@dataclass(frozen=True, eq=False)
class Jackknife:
    """A score, and the score without each unit in turn: a group, a period, or a random bunch of rows."""

    value: float
    units: Rows  # each row's
    without: np.ndarray
    worth: float  # the most independent rows that the score can rest on
    apart: float  # the same, were the rows of a group copies
    shared: float  # multiplies the variance, for what folds or periods have in common
    refitted: bool  # the score is of the folds' own fits, so it is the procedure's and not one model's
    weights: np.ndarray | None = None  # each row's

    @property
    def luck(self) -> float:
        """The share of the error that hangs on whether a borderline column is admitted.

        Folds share that luck, and the jackknife holds their fits still, so neither shows it.
        """
        return self.refitted * _LUCK_OF_ADMISSION / (self.worth + _LUCK_OF_ADMISSION)

    def of_share(self, less_bias: bool = False) -> tuple[float, float]:
        """The variance tells how many independent rows the score is worth, and Wilson's interval follows."""
        value, apart, freedom = self.value, self.apart, len(self.without) - 1
        found = (value * (1 - value) + _STRAY / apart) / (_variance(self.without) + _STRAY / apart**2)
        worth = min(self.worth, found * (ndtri(_TAIL) / stdtrit(freedom, _TAIL)) ** 2) / self.shared
        if less_bias:
            value = np.clip(value - freedom * (self.without.mean() - value), 0, value)
        return wilson_interval(value, worth)

    def of_r_squared(self, y: np.ndarray) -> tuple[float, float]:
        """R² has no lower bound, so it gets a t interval for the logarithm of 1 − R²."""
        count = len(self.without)
        weights = np.ones(len(y)) if self.weights is None else self.weights
        spreads = [variance_of(y, weights * (self.units != unit)) for unit in range(count)]
        logs = np.log(np.maximum([1 - self.without, spreads], np.finfo(float).tiny))
        # Few units may hold no large error by luck, so the variance is at least that of normal errors.
        variance = max(_variance(logs[0]), 2 * self.without.mean() * _variance(logs[1]))
        # A model that predicts one value has the same R² on any rows, but for the luck of that value.
        variance += 2 / self.worth**2
        squares = (logs[0] - logs[0].mean()) ** 2
        # Satterthwaite's: where a few units make most of the variance, it is known less well.
        freedom = 2 * count * squares.mean() ** 2 / squares.var() if squares.var() > 0 else count
        reach = math.exp(stdtrit(min(freedom, count - 1), _TAIL) * math.sqrt(variance * self.shared))
        left, luck = 1 - self.value, self.luck
        return min(1 - left * reach, self.value * (1 - luck)), 1 - left * min(1 / reach, 1 - luck)


def _variance(without: np.ndarray) -> float:
    return (len(without) - 1) * without.var()


def variance_of(values: np.ndarray, weights: np.ndarray | None) -> float:
    return float(np.average((values - np.average(values, weights=weights)) ** 2, weights=weights))


def effective_count(owners: pd.Series, weights: np.ndarray | None, rows: Any = slice(None)) -> float:
    """How many owners these rows have. By Kish's rule, uneven weights make them count for fewer."""
    owners = owners.iloc[rows]
    if weights is None or owners.empty:
        return owners.nunique()
    each = pd.Series(weights[rows]).groupby(owners.to_numpy()).mean()
    return float(each.sum() ** 2 / (each**2).sum())


def wilson_interval(share: float, rows: float) -> tuple[float, float]:
    """SciPy counts whole hits, so the ends are interpolated between the two nearest counts."""
    trials = max(1, math.floor(rows))
    hits = math.floor(share * trials), min(trials, math.ceil(share * trials))
    lows, highs = zip(*(binomtest(k, trials).proportion_ci(LEVEL, "wilson") for k in hits), strict=True)
    return float(np.interp(share * trials, hits, lows)), float(np.interp(share * trials, hits, highs))


def design_effect(truth: np.ndarray, groups: Rows) -> float:
    """By how much groups multiply a score's variance, if columns are as alike within them as the target is.

    The jackknife cannot see that in a model which happened to admit nothing.
    """
    centred, others = pd.DataFrame(truth - truth.mean(axis=0)), np.bincount(groups)[groups].mean() - 1
    within, alone = (np.square(sums).to_numpy().sum() for sums in (centred.groupby(groups).sum(), centred))
    return 1 + others * np.clip((within / alone - 1) / others, 0, 1) ** 2 if alone > 0 else 1 + others


def count_spans(series: np.ndarray) -> float:
    """Its length over its autocorrelation time."""
    from scipy.signal import correlate  # 60 ms of every start, which only a time series needs

    lagged = np.sum(
        [correlate(column, column, method="fft")[len(series) - 1 :] for column in series.T], axis=0
    )
    lasting = np.cumprod(lagged > 0, dtype=bool)
    return len(series) / (2 * lagged[lasting].sum() / lagged[0] - 1) if lagged[0] > 0 else len(series)
