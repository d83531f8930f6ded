"""Why not this feature? Its gain against its price over a fit, and what took its place."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from gbfs.data.wording import find_name
from gbfs.studies.contest import ALIKE, Contest, rounds
from gbfs.studies.fit import Model, Recipe, training_rows
from gbfs.studies.market import market
from gbfs.studies.progress import Progress, finish
from gbfs.studies.stand_ins import StandIns
from gbfs.studies.wording import nats


@dataclass(frozen=True, eq=False)
class WhyNot:
    headline: str
    reason: str
    replaced_by: str | None = None  # the selected feature that took its place
    offers: pd.DataFrame | None = None
    """A row per tree: its `gain` at the node where it came closest, its `price`, and the net gain of the
    `rival` that it also had to beat there. None for a column that took no part."""


def why_not(recipe: Recipe, model: Model, feature: str, stand_ins: StandIns | None = None) -> WhyNot:
    """What became of any column in `model = fit(recipe)`. `stand_ins` lets it name the picks that it tied."""
    return finish(iter_why_not(recipe, model, feature, stand_ins))


def iter_why_not(
    recipe: Recipe, model: Model, feature: str, stand_ins: StandIns | None = None
) -> Iterator[Progress[WhyNot]]:
    dataset, record = recipe.dataset, model.record_
    feature = find_name(feature, [*dataset.X.columns.tolist(), *dataset.ignored])
    if absence := _absence(recipe, feature):
        yield Progress(0, 0, WhyNot(f"{feature} took no part.", absence))
        return
    rows = []
    for day in market(model, *training_rows(recipe), top=0, features=[feature]):
        (offer,) = day.offers
        rows.append((day.iteration, max(offer.gain, 0.0), offer.price, offer.rival))
        yield Progress(day.iteration, len(record.trees))
    offers = pd.DataFrame(rows, columns=["tree", "gain", "price", "rival"])
    if feature in model.selected_:
        answer = WhyNot(f"{feature} was selected.", _admission(model, feature), offers=offers)
    else:
        answer = _refusal(recipe, model, feature, offers, stand_ins)
    yield Progress(len(rows), len(rows), answer)


def _absence(recipe: Recipe, feature: str) -> str | None:
    if feature in recipe.dataset.ignored:
        return f"It was left out when the table was read: {recipe.dataset.ignored[feature]}."
    if feature not in recipe.columns:
        return "It is in no bag, and the Bags page is set to leave such features out."
    problem = recipe.new_model().problem(*training_rows(recipe))
    if problem.binned.position_of[feature] not in problem.features:
        return "It does not vary over enough training rows to fill a leaf, so there is nothing to split."
    return None


def _admission(model: Model, feature: str) -> str:
    entry = model.admissions_.set_index("feature").loc[feature]
    if entry["gain"] == 0:
        return "It is among the best k, though the final fit found no use for it."
    pair = "it" if pd.isna(entry["partner"]) else f"it together with {entry['partner']}"
    price = f"for a price of {nats(entry['price'])}" if entry["price"] else "at no price"
    return f"Tree {entry['iteration']} admitted {pair}, gaining {nats(entry['gain'])} {price}."


def _refusal(
    recipe: Recipe, model: Model, feature: str, offers: pd.DataFrame, stand_ins: StandIns | None
) -> WhyNot:
    for name, pick in stand_ins.features.items() if stand_ins else ():
        if other := next((other for other in pick.others if other.name == feature), None):
            gains = f"At tree {pick.tree} it would have gained {nats(other.gain)}, and {name} gained"
            rest = "It was as good." if other.tied else "The difference is within sampling noise."
            return WhyNot(f"{name} took its place.", f"{gains} {nats(pick.gain)}. {rest}", name, offers)
    if not offers["gain"].any():
        return WhyNot(f"{feature} gained nothing.", "No split of it lowered the loss.", offers=offers)

    best = offers.loc[(offers["gain"] - offers["price"]).idxmax()]
    tree, gain, price = int(best["tree"]), best["gain"], best["price"]
    cost = f"against a price of {nats(price)}" if price else "at no price"
    offer = f"Its best offer was at tree {tree}: a gain of {nats(gain)}, {cost}."
    if gain <= price:
        return WhyNot(f"{feature} was never worth its price.", offer, offers=offers)
    if tree > len(model.record_.trees):
        ending = "But the fit ended there, since that tree netted no more than λ."
        return WhyNot(f"{feature} came too late.", f"{offer} {ending}", offers=offers)

    rival, is_alike = _rival(recipe, model, feature, tree, gain)
    if rival and is_alike:
        reason = f"{offer} That node went to {rival}, which parts the rows in much the same way."
        return WhyNot(f"{rival} took its place.", reason, rival, offers)
    if recipe.settings.max_features:
        headline = f"{feature} is not among the best {recipe.settings.max_features}."
        reason = f"The search dropped it before the final fit, where it would have gained up to {nats(gain)}."
        return WhyNot(headline, reason, offers=offers)
    if (offers["gain"] <= offers["price"] + offers["rival"]).all():
        reason = f"{offer} But each time, another split netted more{f': there, {rival}' if rival else ''}."
        return WhyNot(f"{feature} was outbid.", reason, offers=offers)
    causes = ["the fast search did not scout it for that tree"] * (recipe.settings.search == "fast")
    causes += ["its gain came from a few outlying rows"] * (recipe.dataset.task == "regression")
    reason = f"It could have won a node, but {', or '.join(causes) or 'it lost a tie or gave way to a pair'}."
    return WhyNot(f"{feature} was passed over.", f"{offer} {reason}", offers=offers)


def _rival(recipe: Recipe, model: Model, feature: str, tree: int, gain: float) -> tuple[str | None, bool]:
    """Who took the node of `tree` at which the feature offered `gain`, and whether their splits are alike."""
    record, problem = model.record_, model.problem(*training_rows(recipe))
    at, position = next(islice(rounds(problem, record), tree - 1, None)), problem.binned.position_of[feature]
    for node in np.flatnonzero(at.tree.nodes["feature"] >= 0).tolist():
        contest, winner = Contest(problem, record, at, node), at.tree.nodes["feature"][node]
        split = contest.split(position)
        if np.isclose(split.gain, gain):
            return record.names[winner], split.likeness(contest.split(winner)) > ALIKE
    return None, False
