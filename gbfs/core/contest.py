"""Hold a node's contest again: what any feature would have gained there, and on which rows."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from gbfs.core.forest import Follower
from gbfs.core.gradients import Gradients
from gbfs.core.growth import Grower
from gbfs.core.losses import Loss
from gbfs.core.prices import Prices
from gbfs.core.scouting import root_gains
from gbfs.core.settings import EngineSettings
from gbfs.core.splits import ANY_CUT
from gbfs.core.table import Table
from gbfs.core.tree import Tree

ALIKE = 0.7  # a correlation at which each of two splits explains half of the other


@dataclass(frozen=True, eq=False)
class Contender:
    """A feature's best split of one node."""

    gain: float
    by_row: np.ndarray  # what each row adds to the gain, give or take a term that all splits share
    goes_right: np.ndarray

    def standard_error(self, other: "Contender") -> float:
        """Of the difference between the two gains, were the rows drawn again."""
        return float(np.std(self.by_row - other.by_row) * np.sqrt(len(self.by_row)))

    def likeness(self, other: "Contender") -> float:
        """The size of the correlation between the sides that the two send the rows to."""
        ours, theirs = self.goes_right.mean(), other.goes_right.mean()
        shared = (self.goes_right & other.goes_right).mean() - ours * theirs
        return float(abs(shared) / (np.sqrt(ours * (1 - ours) * theirs * (1 - theirs)) or 1.0))


class Contest:
    """One node, made the root of a stump by silencing the gradients of all the other rows."""

    def __init__(self, at: "Round", node: int) -> None:
        self.winner, self.gain = int(at.tree.nodes["feature"][node]), float(at.tree.nodes["gain"][node])
        self._table = at.table
        self._rows = np.flatnonzero(np.isin(at.leaves, _slots_below(at.tree.nodes, node)))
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

    def gains(self, features: np.ndarray) -> np.ndarray:
        return root_gains(self._table, features, self._loss, self._settings)

    def split(self, feature: int) -> Contender:
        self._grower.work_on(np.array([feature], np.int64))
        stump = self._grower.grow(np.array([[feature, ANY_CUT]], np.int64))
        right = self._grower.leaves[self._rows] > 0
        sides = np.array([~right, right], float)
        steps = (sides @ self._g) / (sides @ self._h + self._units["ridge"])
        worth = self._units["worth"]
        by_side = self._g @ (2 * worth * steps).T - self._h @ (worth * steps**2).T
        return Contender(stump.gain, np.where(right, by_side[:, 1], by_side[:, 0]), right)

    def possible_recodings(self) -> list[int]:
        """The columns that may be the winner under other labels: as uneven, and one of the two a category."""
        categorical, uncommon = self._table.columns["categorical"], self._table.columns["uncommon"]
        alike = (categorical | categorical[self.winner]) & (uncommon == uncommon[self.winner])
        return [feature for feature in np.flatnonzero(alike).tolist() if feature != self.winner]


@dataclass(frozen=True, eq=False)
class Round:
    """A tree of a fit, with all that it was grown on. It is valid until the next one is asked for."""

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


def _slots_below(nodes: np.ndarray, node: int) -> list[int]:
    if nodes["feature"][node] < 0:
        return [nodes["slot"][node]]
    return _slots_below(nodes, 2 * node + 1) + _slots_below(nodes, 2 * node + 2)
