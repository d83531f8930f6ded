"""The market: what the waiting features offered each round, at what price, and what came of it."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd

from gbfs.core.replay import Auction
from gbfs.figures.colors import bag_colors
from gbfs.figures.market import market_figure
from gbfs.figures.style import Figure
from gbfs.model.estimators import BaseGBFS
from gbfs.model.replay import MarketDay, Offer, auctions, iter_auction, offer_of
from gbfs.studies.fit import Model, Recipe, training_rows
from gbfs.studies.forecast import fit_seconds
from gbfs.studies.study import Answer, Finding, Option, Study
from gbfs.validation.progress import Progress
from gbfs.words import counted, nats


def market(
    model: BaseGBFS, X: Any, y: Any, top: int = 8, features: Sequence[str] = (), sample_weight: Any = None
) -> Iterator[MarketDay]:
    """For each round: the features that it admitted or paid for, the `top` waiting ones, and those named.

    `X` and `y` are the training rows. A feature waits until it is in use and its cap is paid. The last
    day is that of the round that the fit refused, if there was one. With `top=0` only the named features
    are scouted, which is much quicker on a wide table.
    """
    record = model.record_
    named = np.isin(record.names, list(features))
    taking_part = np.isin(np.arange(len(named)), np.append(record.features, record.costs.covariates))
    scouted = np.flatnonzero(named | taking_part if top else named)
    named, taking_part = named[scouted], taking_part[scouted]
    for iteration, day in enumerate(auctions(model, X, y, sample_weight, scouted), 1):
        yield MarketDay(iteration, _offers(model, day, scouted, taking_part, named, top))


def iter_market_day(
    model: BaseGBFS, X: Any, y: Any, iteration: int, top: int
) -> Generator[None, None, MarketDay]:
    """Return one day of the `market`, without scouting the others."""
    day, scouted = (yield from iter_auction(model, X, y, iteration)), model.record_.features
    every = np.ones(len(scouted), bool)
    return MarketDay(iteration, _offers(model, day, scouted, every, ~every, top))


def _offers(
    model: BaseGBFS, day: Auction, scouted: np.ndarray, taking_part: np.ndarray, named: np.ndarray, top: int
) -> tuple[Offer, ...]:
    waits = taking_part & (~day.owned | (day.price > 0))
    waiting = np.flatnonzero(waits)
    over_barrier = (day.gain - np.maximum(day.price, day.floor))[waiting]
    shown = named | (waits & day.used)
    shown[waiting[np.argsort(-over_barrier, kind="stable")[:top]]] = True
    places = np.flatnonzero(shown)
    places = places[np.argsort(-day.gain[places], kind="stable")]
    return tuple(offer_of(model, day, at, scouted[at], taking_part[at]) for at in places.tolist())


@dataclass(frozen=True, eq=False)
class Market(Answer):
    title = "What the waiting features offered"

    recipe: Recipe = field(repr=False)
    days: Sequence[MarketDay] = field(repr=False)
    mu: float

    @property
    def table(self) -> pd.DataFrame:
        """A row for each offer, after the `iteration` that it was made to."""
        rows = [{"iteration": day.iteration} | vars(offer) for day in self.days for offer in day.offers]
        return pd.DataFrame(rows, columns=["iteration", *(column.name for column in fields(Offer))])

    @property
    def finding(self) -> Finding:
        offers = [(offer, day.iteration) for day in self.days for offer in day.offers]
        admitted = {offer.feature for offer, _ in offers if offer.admitted}
        headline = f"The fit admitted {counted(len(admitted), 'feature')}."
        if not (others := [(offer, tree) for offer, tree in offers if offer.feature not in admitted]):
            return Finding(headline, "No other was waiting.")
        offer, tree = max(others, key=lambda made: made[0].gain - made[0].barrier)
        terms = f"a gain of {nats(offer.gain)} against a price of {nats(offer.price)}: {offer.fate}"
        return Finding(
            headline, f"Of the others, {offer.feature} offered most, to round {tree}, with {terms}."
        )

    @property
    def figures(self) -> list[Figure]:
        """At the first round and at the last."""
        return [self.figure(day) for day in (*self.days[:1], *self.days[1:][-1:])]

    def figure(self, day: MarketDay) -> Figure:
        figure = market_figure([day], self.mu, self.recipe.settings.times_paid, bag_colors(self.recipe.bags))
        figure["layout"]["title"]["text"] += f", at round {day.iteration}"
        return figure


def iter_market_offers(recipe: Recipe, model: Model, top: int = 8) -> Iterator[Progress[Market]]:
    """Replay `model = fit(recipe)`, and list the best offers to each round."""
    if top < 1:
        raise ValueError(f"The market needs at least 1 waiting feature to show, not {top}.")
    days = []
    for day in market(model, *training_rows(recipe), top=top):
        days.append(day)
        yield Progress(len(days), len(model.record_.offered))
    yield Progress(len(days), len(days), Market(recipe, days, model.mu_))


market_offers = Study(
    iter_market_offers,
    Market,
    lambda recipe, **_: 5 * fit_seconds(recipe),  # every round is scouted
    [Option("top", int, "how many waiting features to list for each round")],
    unit="rounds",
)
