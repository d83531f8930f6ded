"""The market: what the waiting features offered each tree, what they would have cost, and what came of it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gbfs.model.estimators import BaseGBFS
from gbfs.model.replay import MarketDay, Offer, auctions, offer_of  # noqa: F401


def market(
    model: BaseGBFS, X: Any, y: Any, top: int = 8, features: Sequence[str] = (), sample_weight: Any = None
) -> Iterator[MarketDay]:
    """For each tree: the features that it admitted or paid for, the `top` waiting ones, and those named.

    `X` and `y` are the training rows. A feature waits until it is in use and its cap is paid. The last
    day is that of the tree that the fit refused, if there was one. With `top=0` only the named features
    are scouted, which is much quicker on a wide table.
    """
    record = model.record_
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
        places = np.flatnonzero(shown)
        places = places[np.argsort(-day.gain[places], kind="stable")]
        offers = (offer_of(model, day, at, scouted[at], taking_part[at]) for at in places.tolist())
        yield MarketDay(iteration, tuple(offers))
