"""Go through a fit again, and scout every round against the gradients that it was grown on."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from gbfs.core.forest import Follower
from gbfs.core.growth import Grower
from gbfs.core.losses import Loss
from gbfs.core.prices import Prices, charge
from gbfs.core.scouting import Scout
from gbfs.core.settings import EngineSettings
from gbfs.core.splits import ANY_CUT
from gbfs.core.table import Table
from gbfs.core.tree import NODE, Tree, unsplit

ROUNDING = 1e-6  # of a gain: net gains that differ by less are tied


class Auction(NamedTuple):
    """One round, with an offer by each scouted feature. It is valid until the next one is asked for.

    The offer is its first use if the round used it. Otherwise it is its best that could have won, or
    failing that its best of all. A cut bids for a node, at the prices of the moment at which that split.
    A slope bids for the whole round, and so does a cut in a round that went to a slope.
    """

    tree: Tree
    node: np.ndarray
    sloped: np.ndarray  # the offer is a slope, and not a cut
    gain: np.ndarray
    price: np.ndarray
    floor: np.ndarray  # as `binding_floors` gives it
    rival: np.ndarray  # the net gain of what it bid against: a split, a pair or the whole round
    bag: np.ndarray
    paid: np.ndarray  # share of the cap, before this round
    owned: np.ndarray  # before this round
    used: np.ndarray
    would_use: Callable[[int, bool], bool]  # whether this feature's cut, or slope, wins once it is scouted


def own_gain(tree: Tree, node: int) -> float:
    """The gain of a feature's first split. The second of a pair splits both of the root's children."""
    return float(tree.nodes["gain"][1:3].sum() if node and in_pair(tree, node) else tree.nodes["gain"][node])


def in_pair(tree: Tree, node: int) -> bool:
    return tree.pair is not None and node < 3


def replay(
    table: Table,
    features: np.ndarray,
    loss: Loss,
    prices: Prices,
    trees: Iterable[Tree],
    settings: EngineSettings,
) -> Iterator[Auction]:
    """`loss` and `prices` start as they did in the fit. `features` are ascending."""
    scout, grower = Scout(table, loss, settings), Grower(table, loss, prices, settings)
    follower, places = Follower(table, loss), np.arange(len(features))
    for tree in trees:
        nodes, leaves = tree.nodes, follower.leaves(tree)
        order = _in_order_of_deciding(nodes)
        prices.inflate(tree.inflation)
        grown = unsplit(len(nodes), table.n_rows) if tree.is_slope else (nodes, leaves)
        report = scout.survey(features, np.ones(len(features)), loss.gradients, *grown, by_node=True)
        gains, quotes, bags, floors = (
            np.maximum(report.by_node[order], 0),
            *_quotes(prices, nodes, order, features),
        )
        rivals = nodes["gain"][order] - nodes["price"][order]
        if tree.pair:
            rivals[:3] = rivals[:3].sum()
        takes, n_cuts = nodes["feature"][order, None] == features, len(order)
        if settings.slopes:  # one more row of offers
            slopes = report.slope, quotes[0], bags[0], binding_floors(prices, nodes[:0], True)[features]
            gains, quotes, bags, floors = map(_with_row, (gains, quotes, bags, floors), slopes)
            takes = _with_row(takes & (not tree.is_slope), takes[0] & tree.is_slope)
            order, rivals = np.append(order, 0), np.append(rivals, tree.net_gain)
        nets, rivals = gains - quotes, np.maximum(rivals, 0)
        clears = gains > np.maximum(quotes, floors)
        wins = clears & (nets - rivals[:, None] > ROUNDING * gains)
        standing = (gains > quotes).astype(np.int8) + clears + wins
        margins = np.where(clears, nets, gains - np.maximum(quotes, floors))
        margins[standing < standing.max(axis=0)] = -np.inf
        best = margins[:n_cuts].argmax(axis=0)
        if settings.slopes:  # they bid for different things, so the one that came nearer counts
            leads = margins - clears * rivals[:, None]
            best[leads[n_cuts] >= leads[best, places]] = n_cuts
        used = takes.any(axis=0)
        best[used] = takes[:, used].argmax(axis=0)
        gain, bag, owned = gains[best, places], bags[best, places], prices.owned[features]
        gain[used] = [own_gain(tree, node) for node in order[best[used]]]
        charged = prices.accounts["trees"][np.where(bag >= 0, len(table.columns) + bag, features)]
        yield Auction(
            tree,
            order[best],
            best == n_cuts,
            gain,
            quotes[best, places],
            floors[best, places],
            np.where(used, 0.0, rivals[best]),
            bag,
            np.minimum(charged / prices.cap, 1.0),
            owned,
            used,
            partial(_would_use, grower, tree),
        )
        charge(prices, nodes)
        loss.add(leaves, tree.values)


def _with_row(rows: np.ndarray, row: np.ndarray) -> np.ndarray:
    return np.concatenate([rows, row[None]])


def binding_floors(prices: Prices, nodes: np.ndarray, of_slopes: bool = False) -> np.ndarray:
    """Each feature's hurdle in a round that has these nodes, or 0 where that is just its price."""
    hurdles = prices.slope_hurdles() if of_slopes else prices.hurdles(nodes)
    return np.where(hurdles > prices.quote(nodes)[0] * (1 + ROUNDING), hurdles, 0.0)


def floors_met(prices: Prices, trees: Iterable[Tree]) -> np.ndarray:
    """`binding_floors` at each feature's first use, or for a cut after the last round if it has none."""
    met: dict[int, float] = {}
    for tree in trees:
        prices.inflate(tree.inflation)
        if set(tree.nodes["feature"].tolist()) - met.keys() - {-1}:
            nodes = tree.nodes[_in_order_of_deciding(tree.nodes)]
            for turn, feature in enumerate(nodes["feature"].tolist()):
                if feature >= 0 and feature not in met:
                    met[feature] = binding_floors(prices, nodes[:turn], tree.is_slope)[feature]
        charge(prices, tree.nodes)
    floors = binding_floors(prices, np.empty(0, NODE))
    floors[list(met)] = list(met.values())
    return floors


def _in_order_of_deciding(nodes: np.ndarray) -> np.ndarray:
    """The nodes that could split: level by level, those that did in their order, and then the leaves."""
    indices = np.flatnonzero(nodes["rows"][: len(nodes) // 2])
    turns = np.where(nodes["feature"][indices] >= 0, nodes["slot"][2 * indices + 2], len(nodes))
    return indices[np.lexsort((turns, np.log2(indices + 1).astype(int)))]


def _quotes(
    prices: Prices, nodes: np.ndarray, order: np.ndarray, features: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Prices, bags and floors as (node, feature). What one split pays for is free for those after it."""
    so_far, owned = nodes[order], prices.owned
    buys = (so_far["feature"] >= 0) & ((so_far["price"] > 0) | ~owned[so_far["feature"]])
    ends = [0, *(np.flatnonzero(buys) + 1)]
    quotes = [(*prices.quote(so_far[:end]), binding_floors(prices, so_far[:end])) for end in ends]
    bought = np.cumsum(buys) - buys
    return tuple(np.array([quote[features] for quote in part])[bought] for part in zip(*quotes, strict=True))


def _would_use(grower: Grower, tree: Tree, feature: int, sloped: bool) -> bool:
    if sloped or tree.is_slope:
        grower.work_on(np.array([feature], np.int64))
        alone = grower.grow()
        return grower.better_slope(tree) is not None if sloped else alone.nodes["feature"][0] == feature
    features, cuts = tree.nodes["feature"], [tree.nodes["cut"][0], ANY_CUT, ANY_CUT]
    grower.work_on(np.union1d(features[features >= 0], [feature]).astype(np.int64))
    given = np.array([*zip(features, cuts, strict=False)], np.int64)
    return feature in grower.grow(given[: 3 if tree.pair else 0]).nodes["feature"]
