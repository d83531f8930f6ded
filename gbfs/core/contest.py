"""Hold the contest for a node or a slope again: what any feature would have gained, and on which rows."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from gbfs.core.forest import Follower
from gbfs.core.gradients import Gradients
from gbfs.core.growth import Grower
from gbfs.core.losses import Loss
from gbfs.core.prices import Prices
from gbfs.core.scouting import survey_root
from gbfs.core.settings import EngineSettings
from gbfs.core.splits import ANY_CUT
from gbfs.core.table import Table
from gbfs.core.tree import Tree

ALIKE = 0.7  # a correlation at which each of two splits explains half of the other


@dataclass(frozen=True, eq=False)
class Contender:
    """A feature's best split of one node, or its slope."""

    gain: float
    by_row: np.ndarray  # what each row adds to the gain, give or take a term that all contenders share
    places: np.ndarray  # of the rows: their side of the split, or their position along the slope

    def standard_error(self, other: "Contender") -> float:
        """Of the difference between the two gains, were the rows drawn again."""
        return float(np.std(self.by_row - other.by_row) * np.sqrt(len(self.by_row)))

    def likeness(self, other: "Contender") -> float:
        """The size of the correlation between the places that the two give the rows."""
        ours, theirs = self.places - self.places.mean(), other.places - other.places.mean()
        return float(abs(ours @ theirs) / (np.sqrt((ours @ ours) * (theirs @ theirs)) or 1.0))


class Contest:
    """One node, made the root of a stump by silencing the gradients of all the other rows."""

    def __init__(self, at: "Round", node: int) -> None:
        self.winner, self.gain = int(at.tree.nodes["feature"][node]), float(at.tree.nodes["gain"][node])
        self.is_slope, self._table, self._tree = at.tree.is_slope, at.table, at.tree
        self._rows = np.flatnonzero(np.isin(at.leaves, slots_below(at.tree.nodes, node)) | (node == 0))
        packed, units = np.zeros_like(at.loss.gradients.packed), at.loss.gradients.units.copy()
        packed[self._rows] = at.loss.gradients.packed[self._rows]
        own = packed[self._rows, : len(units)]
        units["total"] = own.sum(axis=0)
        self._units, self._g, self._h = units, (own >> 32).astype(float), (own & 0x7FFFFFFF).astype(float)
        self._loss = copy(at.loss)
        self._loss.gradients = Gradients(packed, units)
        # The least size of a child is a share of its parent's rows, and the stump counts all the rows.
        min_leaf = round((at.settings.min_leaf - 0.5) * len(packed) / len(own) + 0.5)
        self._settings = replace(at.settings, max_depth=1, min_leaf=min_leaf)
        self._grower = Grower(self._table, self._loss, at.prices, self._settings)

    def gains(self, features: np.ndarray) -> dict[bool, np.ndarray]:
        """By whether they are slopes'. Only cuts can take a cut's place, but either can take a slope's."""
        report = survey_root(self._table, features, self._loss, self._settings)
        return {True: report.slope, False: report.gain} if self.is_slope else {False: report.gain}

    def contender(self, feature: int, by_slope: bool) -> Contender:
        return self._slope(feature) if by_slope else self._split(feature)

    def _slope(self, feature: int) -> Contender:
        nodes, column = self._tree.nodes.copy(), self._table.columns[feature]
        nodes["feature"][0] = feature
        self._grower.follow(replace(self._tree, nodes=nodes))
        codes, g, h, ridge = self._grower.leaves, self._g, self._h, self._units["ridge"]
        known = (codes < column["bins"])[:, None]
        positions = self._table.positions[column["first"] :].take(codes, mode="clip")[:, None] * known
        s = (positions - (positions * h).sum(0) / np.maximum((known * h).sum(0), 1)) * known
        slope = (s * g).sum(0) / ((s * s * h).sum(0) + ridge)
        steps, worth = g.sum(0) / (h.sum(0) + ridge) + s * slope, self._units["worth"]
        return Contender(float((s * g).sum(0) * slope @ worth), (2 * g - h * steps) * steps @ worth, s[:, 0])

    def _split(self, feature: int) -> Contender:
        self._grower.work_on(np.array([feature], np.int64))
        stump = self._grower.grow(np.array([[feature, ANY_CUT]], np.int64))
        right = self._grower.leaves[self._rows] > 0
        sides = np.array([~right, right], float)
        steps = (sides @ self._g) / (sides @ self._h + self._units["ridge"])
        worth = self._units["worth"]
        by_side = self._g @ (2 * worth * steps).T - self._h @ (worth * steps**2).T
        return Contender(stump.gain, np.where(right, by_side[:, 1], by_side[:, 0]), sides[1])

    def possible_recodings(self) -> list[int]:
        """The columns that may be the winner under other labels: as uneven, and one of the two a category."""
        categorical, uncommon = self._table.columns["categorical"], self._table.columns["uncommon"]
        alike = (categorical | categorical[self.winner]) & (uncommon == uncommon[self.winner])
        return [feature for feature in np.flatnonzero(alike).tolist() if feature != self.winner]


@dataclass(frozen=True, eq=False)
class Round:
    """A round of a fit, with all that it was grown on. It is valid until the next one is asked for."""

    tree: Tree
    leaves: np.ndarray
    table: Table
    loss: Loss
    prices: Prices
    settings: EngineSettings


def rounds(
    table: Table, loss: Loss, prices: Prices, trees: Iterable[Tree], settings: EngineSettings
) -> Iterator[Round]:
    """`loss` and `prices` start as they did in the fit."""
    follower = Follower(table, loss)
    for tree in trees:
        leaves = follower.leaves(tree)
        yield Round(tree, leaves, table, loss, prices, settings)
        loss.add(leaves, tree.values)


def slots_below(nodes: np.ndarray, node: int) -> list[int]:
    if nodes["feature"][node] < 0 or nodes["sloped"][node]:
        return [nodes["slot"][node]]
    return slots_below(nodes, 2 * node + 1) + slots_below(nodes, 2 * node + 2)
