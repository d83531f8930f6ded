"""Keep mirrors of the covariates out once other features are in.

A feature that goes with a covariate takes over some of its effect, and the model must give that back. A
column that mirrors the covariate can often do so better than a tree on the covariate can: one that moves
two sets of levels at a time, or sees one side of a curve.
"""

import math

import numpy as np

from gbfs.core.contest import slots_below
from gbfs.core.forest import Follower
from gbfs.core.losses import Loss
from gbfs.core.prices import Prices
from gbfs.core.table import Table
from gbfs.core.tree import NODE, Tree

_FEWEST_BANDS = 12  # strata of a numeric covariate
_LEAST_GAIN = 1.0  # of a round of levels: what is left below it lets no mirror in


def lookup(covariate: int, n_rows: int, max_depth: int, gain: float = 0.0) -> Tree:
    """It is kept as a slope is, so its leaves are the covariate's codes. It has no values yet."""
    nodes = np.zeros(2 ** (max_depth + 1) - 1, NODE)
    nodes["feature"] = nodes["bag"] = -1
    root = nodes[0]
    root["feature"], root["sloped"], root["rows"], root["gain"] = covariate, True, n_rows, gain
    return Tree(nodes, np.empty((0, 0)), gain, 0.0)


def in_nats(loss: Loss) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The gradients and hessians as (output, row), and what the +1 of the gain is worth."""
    packed, units = loss.gradients
    packed, precision = packed[:, : len(units)].T, 2 * units["worth"] * units["g_scale"] ** 2 / units["ridge"]
    gradients = (packed >> 32) * (precision / units["g_scale"])[:, None]
    return gradients, (packed & 0x7FFFFFFF) * (precision / units["ridge"])[:, None], precision


class Strata:
    """The rows by each covariate's levels, or by bands of its values. It must be made before any round."""

    def __init__(self, table: Table, loss: Loss, prices: Prices, max_depth: int) -> None:
        self._columns, self._loss, self._prices, self._max_depth = table.columns, loss, prices, max_depth
        self.covariates, self._strata = np.flatnonzero(prices.owned), {}
        bands = max(_FEWEST_BANDS, math.isqrt(table.n_rows // 2))  # many rows show what varies within a band
        for covariate in self.covariates.tolist():
            codes = Follower(table, loss).leaves(lookup(covariate, table.n_rows, max_depth)).astype(np.intp)
            column = table.columns[covariate]
            self._strata[covariate] = codes if column["categorical"] else codes * bands // column["bins"]

    def mirror_in(self, tree: Tree, leaves: np.ndarray) -> int | None:
        """A feature that a split below the root admits, and that misses its hurdle within some strata."""
        features = tree.nodes["feature"]
        for feature in set(features[(features >= 0) & ~self._prices.owned[features]]) - {features[0]}:
            uses = np.flatnonzero(features == feature)
            node = uses[np.argmin(tree.nodes["slot"][2 * uses + 2])]  # the first: it took the lowest slot
            rows = np.flatnonzero(np.isin(leaves, slots_below(tree.nodes, node)))
            right = np.isin(leaves[rows], slots_below(tree.nodes, 2 * node + 2))
            if self._stratified_gain(rows, right) < self._prices.hurdles()[feature]:
                return int(feature)
        return None

    def _stratified_gain(self, rows: np.ndarray, right: np.ndarray) -> float:
        """As in Mantel and Haenszel's test, for the covariate that leaves least."""
        gradients, hessians, ridges = in_nats(self._loss)
        gradients, hessians, gains = gradients[:, rows], hessians[:, rows], []
        for strata in self._strata.values():
            own = strata[rows]
            shares = _sums(own, hessians * right) / np.maximum(_sums(own, hessians), 1e-30)
            sides = right - shares[:, own]
            pull, spread = (sides * gradients).sum(axis=1), (sides**2 * hessians).sum(axis=1)
            gains.append((pull**2 / (spread + ridges / 4)).sum() / 2)
        return min(gains)

    def round_of_levels(self, to_beat: float, leaves: np.ndarray) -> Tree | None:
        """A whole Newton step for each level of a category, if one gains more. Its leaves are written too."""
        best, to_beat = None, max(to_beat, _LEAST_GAIN)
        for covariate in self.covariates[self._columns["categorical"][self.covariates]].tolist():
            (gradients, hessians, ridges), codes = in_nats(self._loss), self._strata[covariate]
            n_codes = self._columns["bins"][covariate] + 1
            g, h = _sums(codes, gradients, n_codes), _sums(codes, hessians, n_codes)
            steps = -g / (h + ridges[:, None])
            if (gain := float(-(g * steps).sum() / 2)) > to_beat:
                nodes = lookup(covariate, len(codes), self._max_depth, gain).nodes
                best = Tree(nodes, np.ascontiguousarray(damped(steps).T), gain, 0.0, refits_levels=True)
                to_beat, leaves[:] = gain, codes
        return best


def damped(steps: np.ndarray) -> np.ndarray:
    """Each class steps as if the others stood still, so together they would overshoot."""
    return steps * (1 - (len(steps) > 1) / len(steps))


def _sums(codes: np.ndarray, by_output: np.ndarray, n_codes: int = 0) -> np.ndarray:
    return np.array([np.bincount(codes, values, n_codes) for values in by_output])
