"""The boosting loop. Each round adds a tree or a slope.

With step size α, T rounds, and w_f = α × the rounds that use feature f, it lowers

J = Σ_i loss(y_i, H(x_i))  +  λ·α·T  +  μ·Σ_f cost_f · min(w_f, ε)
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gbfs.core.coasting import Added
from gbfs.core.dependence import Dependence
from gbfs.core.jit import Bound
from gbfs.core.losses import Loss
from gbfs.core.prices import Prices, charge
from gbfs.core.search import Search
from gbfs.core.settings import EngineSettings
from gbfs.core.table import Table
from gbfs.core.tree import Tree

_HALVINGS = 6


class Boosting:
    """Iterate over it to get the trees. Afterwards it says why it stopped, and which tree it refused.

    `loss.mean` and `loss.score` go with the tree that was yielded last. The rows' scores and gradients may be
    some rounds ahead of it, unless it is asked to keep `in_step`.
    """

    def __init__(
        self,
        table: Table,
        features: np.ndarray,
        loss: Loss,
        prices: Prices,
        settings: EngineSettings,
        dependence: Dependence | None = None,
        in_step: bool = False,
    ) -> None:
        self._loss, self._settings, self._charge = loss, settings, Bound(charge, prices)
        features = np.union1d(features, np.flatnonzero(prices.owned)) if prices.owned.any() else features
        self._search = Search(table, features, loss, prices, settings, dependence)
        self._in_step = in_step
        self.stop_reason = "cancelled"
        self.refused: Tree | None = None

    def __iter__(self) -> Iterator[Tree]:
        """Yield one tree after another, until a tree no longer pays for itself."""
        ahead: list[Added] = []
        for left in range(self._settings.n_estimators, 0, -1):
            if self._loss.is_exact:
                self.stop_reason = "exact"
                return
            if not ahead and not self._in_step:
                ahead = self._search.coast(left, self._least_fall(0.0))[::-1]
            best, settled = ahead.pop() if ahead else (self._search.best_tree(), None)
            tree = self._descend(best, settled) if best.net_gain > self._settings.lam else None
            if tree is None:
                self.stop_reason, self.refused = "lambda" if best.gain > 0 else "no_split", best
                return
            admits = self._charge(tree.nodes)
            self._search.taken(tree, admits)
            yield tree
        self.stop_reason = "n_estimators"

    def _least_fall(self, price: float) -> float:
        """Of the mean loss, for J not to rise."""
        return self._settings.learning_rate * (self._settings.lam + price) / len(self._search.leaves)

    def _descend(self, tree: Tree, settled: tuple[float, float, bool] | None) -> Tree | None:
        """Add the tree to the scores, unless it is `settled`, and halve its leaves while J would rise."""
        loss, leaves = self._loss, self._search.leaves
        highest = loss.mean - self._least_fall(tree.price)
        if settled:
            loss.take_note(*settled)
        else:
            loss.add(leaves, tree.values)
        for _ in range(_HALVINGS):
            if loss.mean <= highest:
                return tree
            tree = replace(tree, values=tree.values / 2)
            loss.add(leaves, -tree.values)
        loss.add(leaves, -tree.values)
        return None
