"""Go through a fit again, and scout every tree against the gradients that it was grown on."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from gbfs.core.forest import Follower
from gbfs.core.losses import Loss
from gbfs.core.prices import Prices, charge
from gbfs.core.scouting import Scout
from gbfs.core.settings import Settings
from gbfs.core.table import Table
from gbfs.core.tree import Tree


class Auction(NamedTuple):
    """One tree, by scouted feature: at its first split if the tree used it, else where it came closest."""

    gain: np.ndarray
    price: np.ndarray
    rival: np.ndarray
    bag: np.ndarray
    paid: np.ndarray  # share of the cap, before this tree
    owned: np.ndarray  # before this tree
    used: np.ndarray


def replay(
    table: Table, features: np.ndarray, loss: Loss, prices: Prices, trees: Iterable[Tree], settings: Settings
) -> Iterator[Auction]:
    """`loss` and `prices` start as they did in the fit. `features` are ascending."""
    scout = Scout(table, loss, settings)
    follower = Follower(table, loss)
    place_of = np.full(len(table.columns), -1)
    place_of[features] = np.arange(len(features))
    for tree in trees:
        price, bag = (quoted[features] for quoted in prices.quote())
        leaves = follower.leaves(tree)
        gain, rival, *_ = scout.survey(features, price, loss.gradients, tree.nodes, leaves)
        used = np.zeros(len(features), bool)
        splits = np.flatnonzero(tree.nodes["feature"] >= 0)
        for index in splits[np.argsort(tree.nodes["slot"][2 * splits + 2])]:
            node = tree.nodes[index]
            if (place := place_of[node["feature"]]) >= 0 and not used[place]:
                gain[place] = tree.nodes["gain"][:3].sum() if tree.pair and index < 3 else node["gain"]
                price[place], bag[place], rival[place], used[place] = node["price"], node["bag"], 0.0, True
        charged = prices.accounts["trees"][np.where(bag >= 0, len(table.columns) + bag, features)]
        yield Auction(
            gain, price, rival, bag, np.minimum(charged / prices.cap, 1.0), prices.owned[features], used
        )
        charge(prices, tree.nodes)
        loss.add(leaves, tree.values)
