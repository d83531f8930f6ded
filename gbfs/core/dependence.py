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
from scipy.special import ndtri
from scipy.stats import rankdata

from gbfs.core.losses import Loss
from gbfs.core.table import Table

_VALUES_AT_ONCE = 1 << 22
_TESTED = 12, 8192  # contrasts of a band: fewer can show nothing, and more are not needed
_OVERLAP = 1.25  # neighbouring bands are not quite independent, so their sum varies this much more
_SMOOTH = 1.5  # a band's variance over the other rotations, to what it would be in independent contrasts
_LEAST_EFFECT = 0.05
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
        between = self.between(np.empty((len(units), 0), np.float32))
        self._counts = np.array([max(len(units) - len(sizes), 1), *map(len, between)])
        # Rows of a unit two by two: their differences are contrasts within it.
        place = np.arange(len(units)) - np.repeat(self.starts[:-1], sizes)
        seconds = _thinned(np.flatnonzero(place % 2), _TESTED[1])
        swapped = random.integers(2, size=len(seconds))  # lest the pairs' order pass for a trend
        self._twos = self.rows[seconds - swapped], self.rows[seconds - 1 + swapped]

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

    def variances(self, total: np.ndarray, between: list[np.ndarray]) -> np.ndarray:
        """(band, column): the sums of squares within units, then in each band between them."""
        variances = [_squares(band) for band in between]
        return np.array([np.maximum(total - np.sum(variances, axis=0), 0), *variances])

    def shares(self, variances: np.ndarray) -> np.ndarray:
        """(band, column): the share of a cut's variance that lies in each band, as far as codes tell."""
        shares = variances / np.maximum(variances.sum(axis=0), 1e-30)
        if not self._ordered:  # a cut can set a few large groups apart, however usual their codes are
            rows = np.diff(self.starts[self._band_starts]) / len(self.units)
            few = self._counts[1:] < _TESTED[0]
            shares[1:] = np.maximum(shares[1:], np.outer(rows * few, 1 - shares[0]))
        return shares

    def densities(self, variances: np.ndarray, at_root: bool) -> np.ndarray:
        """(band, output): the residuals' variance in one contrast."""
        densities = variances / self._counts[:, None]
        # A deeper node holds stretches of time, which a slow column tells apart however short they are.
        return np.maximum.accumulate(densities) if self._ordered and not at_root else densities


class _Summary(NamedTuple):
    """Of some columns, or of the residuals."""

    variances: list[np.ndarray]  # (band, column), for each design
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
        self._most_tested = int(np.clip(_VALUES_AT_ONCE // len(features) // 2, 64, _TESTED[1]))
        variances, contrasts = zip(*map(self._summarise, _views(table, features)), strict=True)
        self._shares = [
            design.shares(np.hstack(blocks))
            for design, *blocks in zip(self._designs, *variances, strict=True)
        ]
        self._contrasts = [np.hstack(band) for band in zip(*contrasts, strict=True)]
        self._powers = [_powers(band) for band in self._contrasts]
        self._squared = [
            (np.square(band), powers.mean(axis=0))
            for band, powers in zip(self._contrasts, self._powers, strict=True)
        ]
        # What all columns share is part of μ, up to the worth of a whole unit, which no test can undo.
        # It is below 1 where pairing cancels the differences between groups.
        effects = self._design_effects(self._summarise(_residuals(loss)), loss)
        unit = table.n_rows / max(len(design.sizes) for design in self._designs)
        shared = np.clip(1, effects.min(), np.median(effects)) if self.has_clusters else 1
        self._shared = float(np.clip(shared, _LEAST_EFFECT, unit))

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
        # Below the root, pairs are torn apart and cancel nothing.
        effects = np.maximum(self._design_effects(residuals, loss, at_root=False), 1)
        inflation[self._features] = np.where(
            self._follow(residuals), 1, np.maximum(effects / self._shared, 1)
        )
        return inflation

    def chance_inflation(self, loss: Loss) -> np.ndarray:
        """The same by feature, for a shuffled target, which no column follows."""
        effects = self._design_effects(self._summarise(_residuals(loss, ranks=False)), loss)
        return np.maximum(effects, min(self._shared, 1)) / self._shared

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
        total, variances = _squares(values), []
        for design in self._designs:
            bands = design.between(values)
            variances.append(design.variances(total, bands))
        # With both, rows of one moment may be tied by their groups, so only changes over time can be tested.
        if len(self._designs) == 1:
            bands.append(design.within(values))
        tested = [_thinned(band, self._most_tested) for band in bands if len(band) >= _TESTED[0]]
        return _Summary(variances, [band - band.mean(axis=0) for band in tested])

    def _design_effects(self, residuals: _Summary, loss: Loss, at_root: bool = True) -> np.ndarray:
        """By feature, for the output on which chance would give it most."""
        effects = 1.0
        for design, shares, variances in zip(self._designs, self._shares, residuals.variances, strict=True):
            usual = variances.sum(axis=0) / len(design.units) + 1e-30
            usual = usual.max() if loss.target.n_classes else usual  # classes add to one gain
            effects += (shares.T @ design.densities(variances, at_root) / usual).max(axis=1) - 1
        return np.reshape(effects, (-1, 2)).max(axis=1)

    def _follow(self, residuals: _Summary) -> np.ndarray:
        """Whether each feature goes with the residuals in one band or over all, beyond chance.

        The variance is the larger of two: over all rotations of the band, which allows for trends and
        cycles, and the sum of the squared products, which allows for a few large ones.
        """
        z, overall = [], 0.0
        bands = zip(self._contrasts, self._powers, self._squared, residuals.contrasts, strict=True)
        for ours, powers, (squared, mean_powers), theirs in bands:
            rotated, summed = powers.T @ _powers(theirs) + 1e-6, squared.T @ np.square(theirs)
            product = ours.T @ theirs
            z.append(product / np.sqrt(np.maximum(rotated, summed)))
            # Where both are smooth, a band only repeats what the next one says.
            independent = np.outer(mean_powers, _squares(theirs))
            overall += z[-1] * (rotated - product**2 / len(ours) < _SMOOTH * independent)
        if not z:
            return np.zeros(len(self._features), bool)
        tests = np.reshape(
            [*z, overall / math.sqrt(_OVERLAP * len(z))], (len(z) + 1, len(self._features), -1)
        )
        return np.abs(tests).max(axis=(0, 2)) > -ndtri(_CHANCE_FOLLOWERS / tests.size / 2)


def _residuals(loss: Loss, ranks: bool = True) -> np.ndarray:
    """(row, output), each in the unit of its gain. Regression adds ranks, on which a split is tested too."""
    packed, units = loss.gradients
    scales = np.sqrt(units["worth"] / (units["total"] % 2**31 + units["ridge"]) * len(packed))
    upper_halves = packed.view(np.int32)[:, 1 : 2 * len(units) : 2]
    residuals = np.multiply(upper_halves, scales, dtype=np.float32)
    if loss.target.n_classes or not ranks:
        return residuals
    return np.hstack([residuals, rankdata(residuals, axis=0) / len(packed)], dtype=np.float32)


def _views(table: Table, features: np.ndarray) -> Iterator[np.ndarray]:
    """(row, 2 × feature), a few features at a time: each one's codes, and their squares about the mean.

    A cut sees both, and related rows may be alike in their spread alone.
    """
    width = max(4, _VALUES_AT_ONCE // table.n_rows // 2)
    for first in range(0, len(features), width):
        columns = table.columns[features[first : first + width]]
        codes = np.repeat(columns["common"].astype(np.uint8)[:, None], table.n_rows, axis=1)
        dense = columns["dense"] >= 0
        codes[dense] = table.codes[columns["dense"][dense]]
        for place in np.flatnonzero(~dense):
            listed = slice(columns["start"][place], columns["stop"][place])
            codes[place, table.listed_rows[listed]] = table.listed_codes[listed]
        both = np.empty((len(codes), 2, table.n_rows), np.float32)
        np.subtract(codes, codes.mean(axis=1, keepdims=True), out=both[:, 0], dtype=np.float32)
        np.square(both[:, 0], out=both[:, 1])
        yield np.ascontiguousarray(both.reshape(-1, table.n_rows).T)


def _thinned(values: np.ndarray, most: int) -> np.ndarray:
    return values[:: max(1, math.ceil(len(values) / most))]


def _squares(values: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", values, values, dtype=np.float64)


def _powers(band: np.ndarray) -> np.ndarray:
    """Scaled so that the dot product of two is the mean square of the bands' own, over all rotations."""
    return np.square(np.abs(fft.fft(band, axis=0))) / len(band)
