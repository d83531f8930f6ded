"""Go through a fitted model again: each feature's offer to each round, and what decided a pick."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from gbfs.core.contest import Round, rounds
from gbfs.core.losses import Loss, training_loss
from gbfs.core.prices import charge
from gbfs.core.replay import ROUNDING, Auction, in_pair, replay
from gbfs.model.estimators import BaseGBFS
from gbfs.model.problem import Problem
from gbfs.model.record import Record, order_of_splits

Fate = Literal[
    "admitted",
    "used again",
    "under λ",  # the round that would have used it was refused
    "dropped",  # it took no part, as when it is not among the best k
    "under price",
    "under floor",  # it could have paid
    "lost to a pair",
    "outbid",
    "tied",
    "failed on ranks",
    "failed in strata",  # among rows with like covariates
    "held back",  # another feature failed in strata, and the round was grown again without newcomers
    "levels first",  # the round refitted a covariate's levels, for which nothing bids
    "not scouted",
]
_IN_WORDS = {
    "under λ": "its round was not worth adding",
    "dropped": "not among the best k",
    "under price": "not worth its price",
    "under floor": "under the noise floor",
    "outbid": "lost to a better offer",
    "tied": "lost a tie",
    "failed on ranks": "too much of its gain is from outlying rows",
    "failed in strata": "too little gain among rows with like covariates",
    "held back": "held back with a mirror of a covariate",
    "levels first": "a covariate's levels were refitted first",
    "not scouted": "passed over by the search",
}


@dataclass(frozen=True)
class Offer:
    """A feature's offer to one round. To win, its gain had to exceed the floor, and price + rival."""

    feature: str
    bag: Any  # the one that it would be charged to, or None
    gain: float
    price: float
    paid: float  # the share of its cap that was paid before this round
    outcome: Fate
    rival: float = 0.0  # the net gain of the split that took the node, or of the round that it bid for
    floor: float = 0.0  # the noise floor, where that asks more than the price does
    node: int = 0  # as in `nodes_`
    winner: str | None = None  # the feature that took the node
    partner: str | None = None  # if the tree used it as half of a pair
    by_slope: bool = False  # it offered its slope, which bids for the whole round, and not a cut
    in_slope_round: bool = False  # the round went to a slope, so a cut too had to beat all of it

    @property
    def admitted(self) -> bool:
        return self.outcome == "admitted"

    @property
    def used(self) -> bool:
        return self.outcome in ("admitted", "used again")

    @property
    def fate(self) -> str:
        """Its outcome, for a reader."""
        return _IN_WORDS.get(self.outcome, self.outcome)

    @property
    def barrier(self) -> float:
        return max(self.price, self.floor)

    @property
    def kind(self) -> str:
        return "slope" if self.by_slope else "cut"

    @property
    def bids_for_round(self) -> bool:
        return self.by_slope or self.in_slope_round

    @property
    def opponent(self) -> str:
        """What it bid against, in words."""
        if self.in_slope_round:
            return f"a slope on {self.winner}"
        return f"a tree that starts with {self.winner}" if self.by_slope else str(self.winner)


@dataclass(frozen=True)
class MarketDay:
    iteration: int
    offers: tuple[Offer, ...]


def auctions(
    model: BaseGBFS, X: Any, y: Any, sample_weight: Any = None, only: Any = None
) -> Iterator[Auction]:
    """Replay a fitted model on its training rows. `only` limits the scouting to some column positions."""
    record, problem = model.record_, model.problem(X, y, sample_weight)
    if problem.binned.shape != (record.n_rows, len(record.names)):
        raise ValueError("A replay needs the rows and columns that the model was fitted on.")
    trees, prices = record.offered, record.open_accounts()
    features = record.features if only is None else np.asarray(only, np.int64)
    return replay(
        problem.binned.table, features, _first_loss(problem, record), prices, trees, record.settings
    )


def iter_auction(model: BaseGBFS, X: Any, y: Any, iteration: int) -> Generator[None, None, Auction]:
    """Return one of the `auctions`. The rounds before it are only followed, which is far quicker."""
    record, problem = model.record_, model.problem(X, y)
    table, loss, prices = problem.binned.table, _first_loss(problem, record), record.open_accounts()
    *earlier, tree = record.offered[:iteration]
    for passed in rounds(table, loss, prices, earlier, record.settings):
        charge(prices, passed.tree.nodes)
        yield
    return next(replay(table, record.features, loss, prices, [tree], record.settings))


def _first_loss(problem: Problem, record: Record) -> Loss:
    """With the record's settings, since a fit may take another least gain of a split than it was given."""
    return training_loss(problem.target, record.settings)


def _outcome(record: Record, day: Auction, place: int, feature: int, checks_ranks: bool) -> Fate:
    gain, price, floor = day.gain[place], day.price[place], day.floor[place]
    if day.used[place]:
        return "under λ" if day.tree is record.refused else "used again" if day.owned[place] else "admitted"
    if gain <= max(price, floor) + ROUNDING:
        return "under price" if gain <= price + ROUNDING else "under floor"
    if day.tree.refits_levels:
        return "levels first"
    sloped = bool(day.sloped[place])
    if in_pair(day.tree, day.node[place]) and not sloped:
        return "lost to a pair"
    lead = gain - price - day.rival[place]
    if lead <= ROUNDING * gain:
        return "tied" if abs(lead) <= ROUNDING * gain else "outbid"
    if feature == day.tree.mirror:
        return "failed in strata"
    if checks_ranks and not day.would_use(feature, sloped):
        return "failed on ranks"
    return "not scouted" if day.tree.mirror is None or day.owned[place] else "held back"


def offer_of(model: BaseGBFS, day: Auction, place: int, feature: int, takes_part: bool) -> Offer:
    """`place` is the feature's among those that were scouted."""
    record, checks_ranks = model.record_, model.task.is_quantity
    node, pair, bag = int(day.node[place]), day.tree.pair, day.bag[place]
    winner = day.tree.nodes["feature"][node]
    return Offer(
        record.names[feature],
        record.bag_names[bag] if bag >= 0 else None,
        float(day.gain[place]),
        float(day.price[place]),
        float(day.paid[place]),
        _outcome(record, day, place, feature, checks_ranks) if takes_part else "dropped",
        float(day.rival[place]),
        float(day.floor[place]),
        node,
        record.names[winner] if winner >= 0 else None,
        record.names[sum(pair) - feature] if pair and feature in pair else None,
        bool(day.sloped[place]),
        day.tree.is_slope,
    )


class Place(NamedTuple):
    iteration: int
    node: int


def deciding_splits(
    record: Record, floor: float, cut_margin: float
) -> tuple[dict[int, Place], dict[int, Place]]:
    """Where to judge each feature and each bag, in order of admission."""
    nodes, trees = record.forest().nodes, record.trees
    at, indices = order_of_splits(nodes)
    splits = nodes[at, indices]
    in_a_pair = np.array([tree.pair is not None for tree in trees], bool)[at] & (indices < 3)
    paid, gains = (splits["price"] > 0) & ~in_a_pair, splits["gain"] - cut_margin * ~splits["sloped"]

    def deciding(accounts: np.ndarray) -> dict[int, Place]:
        places = {}
        for account in pd.unique(accounts[accounts >= 0]).tolist():
            uses = np.flatnonzero(accounts == account)
            use = uses[0] if paid[uses[0]] else uses[gains[uses].argmax()]
            if paid[use] or gains[use] > floor:
                places[account] = Place(int(at[use]) + 1, int(indices[use]))
        return places

    return deciding(splits["feature"]), deciding(splits["bag"])


def rounds_of(problem: Problem, record: Record) -> Iterator[Round]:
    table, prices = problem.binned.table, record.open_accounts()
    return rounds(table, _first_loss(problem, record), prices, record.trees, record.settings)
