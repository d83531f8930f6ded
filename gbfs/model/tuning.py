"""Choosing μ: the prices to try, and the one-standard-error rule."""

import math
from collections.abc import Generator, Iterable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from gbfs.core.prices import NoiseFloor
from gbfs.model.estimators import BaseGBFS
from gbfs.model.inputs import BinnedTable
from gbfs.validation.paired import fold_mean, mean_and_error

_LOWEST_SHARE = 0.1  # of the noise floor
_HALVINGS = 6


class Grid(NamedTuple):
    prices: list[float]  # falling; the first admits no feature that has a cost
    floor: float  # the noise floor, as it stands among them if they were not given


class Places(NamedTuple):
    """Of two prices in a grid."""

    best: int
    simplest: int  # the highest price that loses at most one standard error of its difference from the best


def iter_grid(
    model: BaseGBFS, table: BinnedTable, y: Any, mus: int | Iterable[float], weights: Any = None
) -> Generator[None, None, Grid]:
    """The constant model's price, and then `mus`: these prices, or as many as make this number in all.

    They fall in equal ratios, from the highest that admits a feature to well under the noise floor.
    """
    stump = clone(model).set_params(n_estimators=1, max_features=None)
    floor: float = NoiseFloor(round(stump.noise_floor(table, y, weights), 1))
    costs = stump.set_params(mu=floor).fit(table, y, weights).record_.costs.first_use
    # A first tree gains at most half a nat for each row and class, on these rows or on any part of them.
    most_gain = table.shape[0] * len(getattr(stump, "classes_", [0]))
    ceiling = _rounded(max(most_gain / costs[costs > 0].min(initial=1.0), 4 * floor))
    if not isinstance(mus, Integral):
        given = np.asarray(mus, np.float64).ravel()
        if not (len(given) and np.isfinite(given).all() and given.min() >= 0):
            raise ValueError("mus must be a count, or a list of finite prices of 0 or more.")
        return Grid(sorted({max(ceiling, 2 * float(given.max())), *given.tolist()}, reverse=True), floor)
    if (count := int(mus)) < 2:
        raise ValueError(f"mus must be at least 2, not {mus}.")

    # By trial, because two features that matter only together gain far more than any one column shows.
    admitting, refusing = floor, ceiling
    for _ in range(_HALVINGS):
        yield
        price = math.sqrt(admitting * refusing)
        if stump.set_params(mu=price).fit(table, y, weights).history_["paid"].any():
            admitting = price
        else:
            refusing = price
    prices = [_rounded(price) for price in np.geomspace(admitting, _LOWEST_SHARE * floor, count - 1)]
    prices.remove(min(prices, key=lambda price: abs(math.log(price / floor))))
    return Grid(sorted({ceiling, floor, *prices}, reverse=True), floor)


def _rounded(price: float) -> float:
    return float(f"{price:.2g}")


def choose(losses: np.ndarray, sizes: Any) -> Places:
    """From a row of held-out losses for each price of a grid, with a column for each fold."""
    best = int(fold_mean(losses, sizes).argmin())
    excess, error = mean_and_error(losses - losses[best], sizes)
    return Places(best, int(np.argmax(excess <= np.nan_to_num(error))))
