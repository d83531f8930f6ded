"""How much more an unrelated column gains by chance, because related rows repeat the same evidence.

A column and the residuals are each split into contrasts, in bands: within groups, and between groups of
about one size; or within moments, and between neighbouring stretches of 1, 2, 4, … moments. Independent
rows spread their variance evenly over all contrasts. Where both crowd theirs into a band that has few,
chance gains grow by the design effect

    rows × Σ_bands (the column's share of variance) × (the residuals' share) / contrasts
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import fft, sparse
from scipy.stats import rankdata

from gbfs.core.losses import Loss
from gbfs.core.table import Table

_VALUES_AT_ONCE = 1 << 22
_TESTED = 12, 8192  # contrasts of a band: fewer can show nothing, and more are not needed
_CHANCE_FOLLOWERS = 0.05  # unrelated columns that may seem to follow the residuals, at most, on average


class _Design:
    """Rows that belong to units: groups, or moments if `ordered`."""

    def __init__(self, units: np.ndarray, ordered: bool, random: np.random.Generator) -> None:
        sizes = np.bincount(units)
        if not ordered:  # by size, and otherwise in no order
            order = np.lexsort((random.random(len(sizes)), np.frexp(sizes)[1]))
            units, sizes = np.argsort(order)[units], sizes[order]
        self.units, self.sizes, self._ordered = units, sizes, ordered
        self.rows = np.argsort(units, kind="stable")
        self.starts = np.append(0, np.cumsum(sizes))
        self._summing = sparse.csr_array((np.ones(len(units), np.float32), self.rows, self.starts))
        self._band_starts = [0, *np.flatnonzero(np.diff(np.frexp(sizes)[1])) + 1, len(sizes)]
        # Rows of a unit two by two: their differences are contrasts within it.
        place = np.arange(len(units)) - np.repeat(self.starts[:-1], sizes)
        seconds = _thinned(np.flatnonzero(place % 2), _TESTED[1])
        self._twos = self.rows[seconds - 1], self.rows[seconds]

    def within(self, values: np.ndarray) -> np.ndarray:
        return values[self._twos[0]] - values[self._twos[1]]

    def between(self, values: np.ndarray) -> list[np.ndarray]:
        """The bands of contrasts between units. `values` are (row, column), centred."""
        sums, sizes = self._summing @ values, self.sizes[:, None].astype(np.float32)
        if not self._ordered:
            sums /= np.sqrt(sizes)
            return [sums[start:stop] for start, stop in pairwise(self._band_starts)]
        bands = []
        while len(sums) > 1:  # Haar's wavelets
            even = len(sums) // 2 * 2
            a, b, size_a, size_b = sums[:even:2], sums[1:even:2], sizes[:even:2], sizes[1:even:2]
            bands.append((a / size_a - b / size_b) * np.sqrt(size_a * size_b / (size_a + size_b)))
            sums, sizes = np.vstack([a + b, sums[even:]]), np.vstack([size_a + size_b, sizes[even:]])
        return bands

    def spectrum(self, values: np.ndarray, between: list[np.ndarray]) -> np.ndarray:
        """(band, column): the variance in each band, over the root of its number of contrasts."""
        total, variances = _squares(values), [_squares(band) for band in between]
        counts = [len(band) for band in between]
        if len(values) > len(self.sizes):
            variances.append(np.maximum(total - np.sum(variances, axis=0), 0))
            counts.append(len(values) - len(self.sizes))
        return np.array(variances) / np.sqrt(counts)[:, None]


class _Summary(NamedTuple):
    """Of some columns, or of the residuals."""

    totals: np.ndarray  # sums of squares
    spectra: np.ndarray  # (band, column), through all designs
    contrasts: list[np.ndarray]  # (contrast, column), for each band that is tested


class Dependence:
    """The design effects of a table's columns, given its rows' groups or times, or both."""

    def __init__(
        self,
        table: Table,
        features: np.ndarray,
        groups: np.ndarray | None,
        times: np.ndarray | None,
        loss: Loss,
        seed: int,
    ) -> None:
        self._n_columns, self._features = len(table.columns), features
        random = np.random.default_rng(seed)
        self._designs = [
            _Design(units, ordered, random)
            for units, ordered in ((groups, False), (times, True))
            if units is not None
        ]
        self._most_tested = int(np.clip(_VALUES_AT_ONCE // len(features), 64, _TESTED[1]))
        totals, spectra, contrasts = zip(*map(self._summarise, _code_blocks(table, features)), strict=True)
        self._spectra = np.hstack(spectra) / np.maximum(np.concatenate(totals), 1e-30)
        self._contrasts = [np.hstack(band) for band in zip(*contrasts, strict=True)]
        self._powers = [_powers(band) for band in self._contrasts]
        # What all columns share is part of μ, up to the worth of a whole unit, which no test can undo.
        least = self._design_effects(self._summarise(_residuals(loss)), loss).min()
        self._shared = np.clip(least, 1, table.n_rows / max(len(design.sizes) for design in self._designs))

    @property
    def has_clusters(self) -> bool:
        """Whether `shuffles` keeps any rows together."""
        return bool(self._designs[0].sizes.max() > 1)

    def inflation(self, loss: Loss) -> np.ndarray:
        """For every column, how many times its usual hurdle it must gain on the present residuals.

        Two random walks would hide any link between them behind a huge design effect, though their steps
        show it. So a column that follows the residuals within one band is not held back.
        """
        residuals = self._summarise(_residuals(loss))
        inflation = np.ones(self._n_columns, np.float32)
        inflation[self._features] = np.where(self._follow(residuals), 1, self._excess(residuals, loss))
        return inflation

    def chance_inflation(self, loss: Loss) -> np.ndarray:
        """The same by feature, for a shuffled target, which no column follows."""
        return self._excess(self._summarise(_residuals(loss, ranks=False)), loss)

    def shuffles(self, random: np.random.Generator) -> Iterator[np.ndarray]:
        """Rows to take the target from. Each unit takes another's rows, in turn, for as many as it has."""
        design = self._designs[0]
        n_units, n_rows = len(design.sizes), len(design.units)
        mixed = np.argsort(design.units + random.random(n_rows))
        place = np.empty(n_rows, np.int64)
        place[design.rows] = np.arange(n_rows)
        while True:
            donors, turns = random.permutation(n_units)[design.units], random.integers(n_rows, size=n_units)
            yield mixed[design.starts[donors] + (place + turns[donors]) % design.sizes[donors]]

    def _summarise(self, values: np.ndarray) -> _Summary:
        values -= values.mean(axis=0, dtype=np.float64).astype(np.float32)
        spectra = []
        for design in self._designs:
            bands = design.between(values)
            spectra.append(design.spectrum(values, bands))
        # With both, rows of one moment may be tied by their groups, so only changes over time can be tested.
        if len(self._designs) == 1:
            bands.append(design.within(values))
        tested = [_thinned(band, self._most_tested).copy() for band in bands if len(band) >= _TESTED[0]]
        return _Summary(_squares(values), np.vstack(spectra), tested)

    def _design_effects(self, residuals: _Summary, loss: Loss) -> np.ndarray:
        totals, spectra = residuals.totals, residuals.spectra
        if loss.target.n_classes:  # a gain is a sum over the classes
            totals, spectra = totals.sum(keepdims=True), spectra.sum(axis=1, keepdims=True)
        effects = len(loss.target.values) * self._spectra.T @ (spectra / np.maximum(totals, 1e-30))
        return effects.max(axis=1) - (len(self._designs) - 1)

    def _excess(self, residuals: _Summary, loss: Loss) -> np.ndarray:
        return np.maximum(self._design_effects(residuals, loss) / self._shared, 1)

    def _follow(self, residuals: _Summary) -> np.ndarray:
        """Whether each feature goes with the residuals in some band, beyond chance.

        The variance is the larger of two: over all rotations of the band, which allows for trends and
        cycles, and the sum of the squared products, which allows for a few large ones.
        """
        follow = np.zeros(len(self._features), bool)
        n_tests = len(follow) * len(self._contrasts) * len(residuals.totals)
        for ours, powers, theirs in zip(self._contrasts, self._powers, residuals.contrasts, strict=True):
            variances = np.maximum(powers.T @ _powers(theirs), np.square(ours).T @ np.square(theirs))
            needed = 2 * math.log(n_tests / _CHANCE_FOLLOWERS) * (variances + 1e-6)
            follow |= (np.square(ours.T @ theirs) > needed).any(axis=1)
        return follow


def _residuals(loss: Loss, ranks: bool = True) -> np.ndarray:
    """(row, output), each in the unit of its gain. Regression adds ranks, on which a split is tested too."""
    packed, units = loss.gradients
    residuals = (packed[:, : len(units)] >> 32).astype(np.float32)
    residuals *= np.sqrt(units["worth"] / (units["total"] % 2**31 + units["ridge"]) * len(packed))
    if loss.target.n_classes or not ranks:
        return residuals
    return np.hstack([residuals, rankdata(residuals, axis=0) / len(packed)], dtype=np.float32)


def _code_blocks(table: Table, features: np.ndarray) -> Iterator[np.ndarray]:
    """The features' codes as (row, column), a few columns at a time."""
    width = max(8, _VALUES_AT_ONCE // table.n_rows)
    for first in range(0, len(features), width):
        columns = table.columns[features[first : first + width]]
        codes = np.repeat(columns["common"].astype(np.uint8)[:, None], table.n_rows, axis=1)
        dense = columns["dense"] >= 0
        codes[dense] = table.codes[columns["dense"][dense]]
        for place in np.flatnonzero(~dense):
            listed = slice(columns["start"][place], columns["stop"][place])
            codes[place, table.listed_rows[listed]] = table.listed_codes[listed]
        yield codes.T.astype(np.float32, order="C")


def _thinned(values: np.ndarray, most: int) -> np.ndarray:
    return values[:: max(1, math.ceil(len(values) / most))]


def _squares(values: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", values, values, dtype=np.float64)


def _powers(band: np.ndarray) -> np.ndarray:
    """Scaled so that the dot product of two is the mean square of the bands' own, over all rotations."""
    return np.square(np.abs(fft.fft(band, axis=0))) / len(band)
