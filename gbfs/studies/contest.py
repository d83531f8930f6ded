"""Hold a node's contest again: what any feature would have gained there, and on which rows."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from gbfs.core.forest import Follower
from gbfs.core.gradients import Gradients
from gbfs.core.growth import Grower
from gbfs.core.losses import Loss
from gbfs.core.scouting import root_gains
from gbfs.core.splits import ANY_CUT
from gbfs.core.tree import Tree
from gbfs.model.fitting import Problem
from gbfs.model.record import Record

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


@dataclass(frozen=True, eq=False)
class Round:
    """A tree of a fit, with the loss that it was grown on. It is valid until the next one is asked for."""

    iteration: int
    tree: Tree
    loss: Loss
    leaves: np.ndarray


def rounds(problem: Problem, record: Record) -> Iterator[Round]:
    loss = problem.new_loss()
    follower = Follower(problem.binned.table, loss)
    for iteration, tree in enumerate(record.trees, 1):
        leaves = follower.leaves(tree)
        yield Round(iteration, tree, loss, leaves)
        loss.add(leaves, tree.values)


class Contest:
    """One node, made the root of a stump by silencing the gradients of all the other rows."""

    def __init__(self, problem: Problem, record: Record, at: Round, node: int) -> None:
        self._table = problem.binned.table
        self._rows = np.flatnonzero(np.isin(at.leaves, _slots_below(at.tree.nodes, node)))
        packed, units = np.zeros_like(at.loss.gradients.packed), at.loss.gradients.units.copy()
        packed[self._rows] = at.loss.gradients.packed[self._rows]
        own = packed[self._rows, : len(units)]
        units["total"] = own.sum(axis=0)
        self._units, self._g, self._h = units, (own >> 32).astype(float), (own & 0x7FFFFFFF).astype(float)
        self._loss = copy(at.loss)
        self._loss.gradients = Gradients(packed, units)
        # The least size of a child is a share of its parent's rows, and the stump counts all the rows.
        min_leaf = round((record.settings.min_leaf - 0.5) * len(packed) / len(own) + 0.5)
        self._settings = replace(record.settings, max_depth=1, min_leaf=min_leaf)
        self._grower = Grower(self._table, self._loss, record.open_accounts(), self._settings)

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


def _slots_below(nodes: np.ndarray, node: int) -> list[int]:
    if nodes["feature"][node] < 0:
        return [nodes["slot"][node]]
    return _slots_below(nodes, 2 * node + 1) + _slots_below(nodes, 2 * node + 2)
