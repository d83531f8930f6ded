"""The product of two covariates: the commonest smooth interaction, of which trees alone leave too much.

A model holds only lookups and trees. So trees first learn the product itself, free of noise, and the
covariates' model then fits one coefficient for their sum.
"""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from gbfs.core.boosting import Boosting
from gbfs.core.forest import Follower, Forest
from gbfs.core.losses import Loss, Target, training_loss
from gbfs.core.prices import Costs, open_accounts
from gbfs.core.settings import EngineSettings
from gbfs.core.strata import in_nats, lookup
from gbfs.core.table import Table
from gbfs.core.tree import Tree

_MOST_PRODUCTS = 4
_DRAWS = 4096  # pairs of codes, from which the trees learn


class Product(NamedTuple):
    trees: list[Tree]  # with one output
    by_row: np.ndarray  # their sum

    def times(self, coefficients: np.ndarray) -> list[Tree]:
        """There is one for each output."""
        return [replace(tree, values=tree.values * coefficients) for tree in self.trees]


def clear_products(
    table: Table, covariates: np.ndarray, loss: Loss, settings: EngineSettings, least_gain: float
) -> list[Product]:
    """Those that gain most on what `loss` has left, and `least_gain` more than the luckiest would."""
    numbers = covariates[~table.columns["categorical"][covariates]]
    if len(numbers) < 2 or settings.max_depth < 2:
        return []
    follower = Follower(table, loss)
    codes = np.array([follower.leaves(lookup(one, table.n_rows, 1)).copy() for one in numbers])
    places = _places(table, numbers, codes)
    gains, pairs = np.zeros((len(numbers),) * 2), np.array(list(combinations(range(len(numbers)), 2)))
    for g, h, ridge in zip(*in_nats(loss), strict=True):
        gains += ((places * g) @ places.T) ** 2 / ((places**2 * h) @ places.T**2 + ridge) / 2
    gains = gains[*pairs.T] - np.log(len(pairs)) - (len(loss.scores) - 1) / 2
    best = np.argsort(-gains, kind="stable")[:_MOST_PRODUCTS]
    return [
        _learned(table, numbers[pair], codes[pair], settings)
        for pair in pairs[best[gains[best] > least_gain]]
    ]


def _places(table: Table, features: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Along each one's slope, where a gap lies at the centre."""
    first, bins = (table.columns[part][features, None] for part in ("first", "bins"))
    return table.positions.take(first + codes, mode="clip") * (codes < bins)


def _learned(table: Table, pair: np.ndarray, codes: np.ndarray, settings: EngineSettings) -> Product:
    """The codes are drawn apart, so that the trees also know combinations that these rows lack."""
    random, columns = np.random.default_rng(0), table.columns[pair]
    drawn = np.array([random.choice(own, _DRAWS) for own in codes])
    columns["dense"], columns["common"] = (0, 1), -1
    settings = replace(settings, find_pairs=True, min_leaf=5, min_split_gain=0.0, learning_rate=0.7)
    loss = training_loss(Target(_places(table, pair, drawn).prod(axis=0, dtype=np.float64), 0), settings)
    free = open_accounts(Costs.alone(np.zeros(2)), 0.0, 1)
    trees = list(Boosting(table._replace(columns=columns, codes=drawn), np.arange(2), loss, free, settings))
    for tree in trees:
        tree.nodes["feature"] = np.append(pair, -1)[tree.nodes["feature"]]
    sums = np.zeros((1, table.n_rows))
    Forest.of(trees, settings.max_depth, 1).add_to(sums, table, settings.n_threads)
    return Product(trees, sums[0])
