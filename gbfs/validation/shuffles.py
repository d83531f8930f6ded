"""Orders of the rows that part their columns from the target and keep all else, and the p-value they give."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbfs.validation.splits import Rows

SIGNIFICANT = 0.05
_LEAST_AS_WELL = 3  # to end early; on fewer, the p-value would be very rough
_CELL = 5  # rows or groups: a cell of them is cut only if both parts keep this many
_LEAP = 2  # usual steps
_MOST_CELLS = 1000


class Rank(NamedTuple):
    """Of the real loss among those of shuffles, by Besag and Clifford's sequential test."""

    as_well: int  # the shuffles whose loss is as low
    shuffles: int  # that count
    ended_early: bool  # so many had done as well that the rest could not bring the p-value to 0.05
    share: float  # of the way to the nearer of its two ends

    @property
    def p_value(self) -> float:
        """The share that did as well. The real one counts too, unless the test ended early."""
        real = int(not self.ended_early)
        return (self.as_well + real) / (self.shuffles + real)

    def tally(self, real: str) -> str:
        ending = ", so no more were needed" * self.ended_early
        return f"{self.as_well} of {self.shuffles} shuffles did as well as {real}{ending}."


def rank_of(losses: np.ndarray, most_shuffles: int) -> Rank:
    """`losses` are the real one and then those of the shuffles so far."""
    as_well = np.flatnonzero(losses <= losses[0] + 1e-9 * abs(losses[0]))[1:]
    enough = max(_LEAST_AS_WELL, math.ceil(SIGNIFICANT * (most_shuffles + 1)))
    if len(as_well) >= enough:
        return Rank(enough, int(as_well[enough - 1]), True, 1.0)
    shuffles = len(losses) - 1
    return Rank(len(as_well), shuffles, False, max(shuffles / most_shuffles, len(as_well) / (enough + 1)))


def iter_donors(
    covariates: pd.DataFrame, groups: Rows | None, times: Rows | None, seed: int
) -> Iterator[Rows]:
    """For each row, the row whose other columns it takes. The target has no say.

    Rows swap with rows of like covariates, so a column that mirrors one still does. Groups swap whole, with
    groups of like size and covariates. A series is rotated, which keeps its trends and its memory.
    """
    random, traits = np.random.default_rng(seed), _as_numbers(covariates)
    units = times if times is not None else groups if groups is not None else np.arange(len(traits))
    sizes = np.bincount(units)
    starts, within = np.cumsum(sizes) - sizes, _cells(traits)
    cells = within[np.argsort(units)]
    if len(sizes) < len(units):
        cells = _cells(np.column_stack([pd.DataFrame(traits).groupby(units).mean(), sizes / sizes.max()]))
    places = pd.Series(units).groupby(units).cumcount().to_numpy()
    takers = np.lexsort((within, units))
    owners = units[takers]
    while True:
        if times is None:
            donors, turns = np.empty(len(sizes), np.intp), random.random(len(sizes))[units]
            donors[np.argsort(cells, kind="stable")] = np.lexsort((random.random(len(sizes)), cells))
        else:  # one turn for all moments, so that a subject who recurs in them stays one subject
            donors, turns = np.roll(np.arange(len(sizes)), random.integers(len(sizes))), random.random(1)
        givers = np.lexsort(((places / sizes[units] + turns) % 1, within, units))
        share = (np.arange(len(units)) - starts[owners] + random.random()) / sizes[owners]
        rows = np.empty(len(units), np.intp)
        rows[takers] = givers[starts[donors[owners]] + (share * sizes[donors[owners]]).astype(np.intp)]
        yield rows


def rejoined(moved: pd.DataFrame, times: Rows, donors: Rows) -> pd.DataFrame:
    """Rotated columns, in which one that wanders goes on from where it was at the cut.

    Any wandering column tells the time, and so predicts a wandering target. With a leap in it, it would do
    so less well than the real one. Rotating its steps, and not its values, leaves it the same kind of series.
    """
    is_wrapped = times[donors] > times
    names = [name for name, kind in moved.dtypes.items() if isinstance(kind, np.dtype) and kind.kind in "iuf"]
    levels = moved[names].groupby(times[donors]).mean().ffill().bfill()
    leaps = levels.iloc[-1] - levels.iloc[0]
    leaps = leaps[leaps**2 > _LEAP**2 * (levels.diff() ** 2).mean()]
    return moved.assign(**{name: moved[name] - leap * is_wrapped for name, leap in leaps.items()})


def _as_numbers(columns: pd.DataFrame) -> np.ndarray:
    """(row, column): ranks from 0 to 1. Levels are a whole step apart, so they are told apart first."""
    traits = np.empty(columns.shape)
    for place, (_, column) in enumerate(columns.items()):
        codes = pd.factorize(column, sort=True)[0]
        traits[:, place] = codes / (max(codes.max(), 1) if column.dtype.kind in "iufMm" else 1)
    return traits


def _cells(traits: np.ndarray) -> Rows:
    """Each row's cell of like rows. A cell is halved along the trait that it spreads over most."""
    cells, waiting, count = np.zeros(len(traits), np.intp), [np.arange(len(traits))], 0
    fewest = max(_CELL, len(traits) // _MOST_CELLS)
    while waiting:
        rows = waiting.pop()
        for values in traits[rows].T[np.argsort(-traits[rows].var(axis=0))]:
            middle = np.median(values)
            is_low = min(values < middle, values <= middle, key=lambda side: abs(side.mean() - 0.5))
            if fewest <= is_low.sum() <= len(rows) - fewest:
                waiting += [rows[is_low], rows[~is_low]]
                break
        else:
            cells[rows], count = count, count + 1
    return cells
