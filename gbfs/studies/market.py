"""The market: what the waiting features offered each tree, and what they would have cost it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gbfs.core.replay import Auction, replay
from gbfs.estimators import BaseGBFS


@dataclass(frozen=True)
class Offer:
    """A feature at the node where it came closest. To get in, its gain had to exceed price + rival."""

    feature: str
    bag: Any  # the one that it would be charged to, or None
    gain: float
    price: float
    paid: float  # the share of its cap that was paid before this tree
    admitted: bool
    rival: float  # the net gain of the split that took that node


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
    trees = record.trees + ([record.refused] if record.refused else [])
    prices = record.open_accounts()
    features = record.features if only is None else np.asarray(only, np.int64)
    return replay(problem.binned.table, features, problem.new_loss(), prices, trees, record.settings)


def market(
    model: BaseGBFS, X: Any, y: Any, top: int = 8, features: Sequence[str] = (), sample_weight: Any = None
) -> Iterator[MarketDay]:
    """For each tree: the `top` closest waiting features, those that it admitted, and those named.

    `X` and `y` are the training rows. A feature waits until it is in use and its cap is paid. The last
    day is that of the tree that the fit refused, if there was one. With `top=0` only the named features
    are scouted, which is much quicker on a wide table.
    """
    record = model.record_
    named = np.isin(record.names, list(features))
    taking_part = np.isin(np.arange(len(named)), record.features)
    scouted = np.flatnonzero(named | taking_part if top else named)
    n_trees = len(record.trees)
    for iteration, day in enumerate(auctions(model, X, y, sample_weight, scouted), 1):
        admitted = day.used & ~day.owned & (iteration <= n_trees)
        waiting = np.flatnonzero(taking_part[scouted] & (~day.owned | (day.price > 0)))
        closeness = (day.gain / np.maximum(day.price + day.rival, 1e-9))[waiting]
        shown = admitted | named[scouted]
        shown[waiting[np.argsort(-closeness, kind="stable")[:top]]] = True
        places = np.flatnonzero(shown)
        yield MarketDay(
            iteration,
            tuple(
                Offer(
                    record.names[scouted[place]],
                    record.bag_names[day.bag[place]] if day.bag[place] >= 0 else None,
                    float(day.gain[place]),
                    float(day.price[place]),
                    float(day.paid[place]),
                    bool(admitted[place]),
                    float(day.rival[place]),
                )
                for place in places[np.argsort(-day.gain[places], kind="stable")]
            ),
        )
