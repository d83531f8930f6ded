"""The market: what the waiting features offered each tree, what they would have cost, and what came of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from gbfs.core.replay import ROUNDING, Auction, in_pair, replay
from gbfs.model.estimators import BaseGBFS
from gbfs.model.record import Record

Outcome = Literal[
    "admitted",
    "used again",
    "under λ",  # the tree that would have used it was refused
    "dropped",  # it took no part, as when it is not among the best k
    "under price",
    "under floor",  # it could have paid
    "lost to a pair",
    "outbid",
    "tied",
    "failed on ranks",
    "not scouted",
]


@dataclass(frozen=True)
class Offer:
    """A feature's offer to one tree. To win, its gain had to exceed the floor, and price + rival."""

    feature: str
    bag: Any  # the one that it would be charged to, or None
    gain: float
    price: float
    paid: float  # the share of its cap that was paid before this tree
    outcome: Outcome
    rival: float = 0.0  # the net gain of the split that took the node
    floor: float = 0.0  # the noise floor, where that asks more than the price does
    node: int = 0  # as in `nodes_`
    winner: str | None = None  # the feature that took the node
    partner: str | None = None  # if the tree used it as half of a pair

    @property
    def admitted(self) -> bool:
        return self.outcome == "admitted"

    @property
    def used(self) -> bool:
        return self.outcome in ("admitted", "used again")

    @property
    def barrier(self) -> float:
        return max(self.price, self.floor)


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
    return replay(problem.binned.table, features, problem.new_loss(), prices, trees, record.settings)


def market(
    model: BaseGBFS, X: Any, y: Any, top: int = 8, features: Sequence[str] = (), sample_weight: Any = None
) -> Iterator[MarketDay]:
    """For each tree: the features that it admitted or paid for, the `top` waiting ones, and those named.

    `X` and `y` are the training rows. A feature waits until it is in use and its cap is paid. The last
    day is that of the tree that the fit refused, if there was one. With `top=0` only the named features
    are scouted, which is much quicker on a wide table.
    """
    record, is_regression = model.record_, not hasattr(model, "classes_")
    named = np.isin(record.names, list(features))
    taking_part = np.isin(np.arange(len(named)), record.features)
    scouted = np.flatnonzero(named | taking_part if top else named)
    named, taking_part = named[scouted], taking_part[scouted]
    for iteration, day in enumerate(auctions(model, X, y, sample_weight, scouted), 1):
        waits = taking_part & (~day.owned | (day.price > 0))
        waiting = np.flatnonzero(waits)
        over_barrier = (day.gain - np.maximum(day.price, day.floor))[waiting]
        shown = named | (waits & day.used)
        shown[waiting[np.argsort(-over_barrier, kind="stable")[:top]]] = True
        places, offers = np.flatnonzero(shown), []
        for place in places[np.argsort(-day.gain[places], kind="stable")].tolist():
            outcome = _outcome(day, place, day.tree is record.refused) if taking_part[place] else "dropped"
            if outcome == "not scouted" and is_regression and not day.would_use(scouted[place]):
                outcome = "failed on ranks"
            offers.append(_offer(record, day, place, scouted[place], outcome))
        yield MarketDay(iteration, tuple(offers))


def _outcome(day: Auction, place: int, is_refused: bool) -> Outcome:
    gain, price, floor = day.gain[place], day.price[place], day.floor[place]
    if day.used[place]:
        return "under λ" if is_refused else "used again" if day.owned[place] else "admitted"
    if gain <= max(price, floor) + ROUNDING:
        return "under price" if gain <= price + ROUNDING else "under floor"
    if in_pair(day.tree, day.node[place]):
        return "lost to a pair"
    lead = gain - price - day.rival[place]
    return "tied" if abs(lead) <= ROUNDING * gain else "outbid" if lead < 0 else "not scouted"


def _offer(record: Record, day: Auction, place: int, feature: int, outcome: Outcome) -> Offer:
    node, pair, bag = int(day.node[place]), day.tree.pair, day.bag[place]
    winner = day.tree.nodes["feature"][node]
    return Offer(
        record.names[feature],
        record.bag_names[bag] if bag >= 0 else None,
        float(day.gain[place]),
        float(day.price[place]),
        float(day.paid[place]),
        outcome,
        float(day.rival[place]),
        float(day.floor[place]),
        node,
        record.names[winner] if winner >= 0 else None,
        record.names[sum(pair) - feature] if pair and feature in pair else None,
    )
