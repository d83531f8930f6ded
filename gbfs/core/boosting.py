"""The boosting loop. Each round adds a tree or a slope.

With step size α, T rounds, and w_f = α × the rounds that use feature f, it lowers

J = Σ_i loss(y_i, H(x_i))  +  λ·α·T  +  μ·Σ_f cost_f · min(w_f, ε)
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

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
    """Iterate over it to get the trees. Afterwards it says why it stopped, and which tree it refused."""

    def __init__(
        self,
        table: Table,
        features: np.ndarray,
        loss: Loss,
        prices: Prices,
        settings: EngineSettings,
        dependence: Dependence | None = None,
    ) -> None:
        self._loss, self._settings, self._charge = loss, settings, Bound(charge, prices)
        features = np.union1d(features, np.flatnonzero(prices.owned)) if prices.owned.any() else features
        self._search = Search(table, features, loss, prices, settings, dependence)
        self.stop_reason = "cancelled"
        self.refused: Tree | None = None

    def __iter__(self) -> Iterator[Tree]:
        """Yield one tree after another, until a tree no longer pays for itself."""
        for _ in range(self._settings.n_estimators):
            if self._loss.is_exact:
                self.stop_reason = "exact"
                return
            best = self._search.best_tree()
            tree = self._descend(best) if best.net_gain > self._settings.lam else None
            if tree is None:
                self.stop_reason, self.refused = "lambda" if best.gain > 0 else "no_split", best
                return
            admits = self._charge(tree.nodes)
            self._search.taken(tree, admits)
            yield tree
        self.stop_reason = "n_estimators"

    def _descend(self, tree: Tree) -> Tree | None:
        """Add the tree to the scores, with its leaves halved for as long as J would rise."""
        loss, leaves = self._loss, self._search.leaves
        highest = loss.mean - self._settings.learning_rate * (self._settings.lam + tree.price) / len(leaves)
        loss.add(leaves, tree.values)
        for _ in range(_HALVINGS):
            if loss.mean <= highest:
                return tree
            tree = replace(tree, values=tree.values / 2)
            loss.add(leaves, -tree.values)
        loss.add(leaves, -tree.values)
        return None
