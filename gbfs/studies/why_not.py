"""Why not this feature? Its gain against its price over a fit, and what took its place."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import pandas as pd

from gbfs.bags import homes
from gbfs.core.contest import ALIKE, Contest
from gbfs.figures.by_tree import TreeAxis, offers_figure
from gbfs.figures.style import Figure
from gbfs.model.record import NO_EVIDENCE, Record
from gbfs.model.replay import Offer, rounds_of
from gbfs.model.story import Story, for_price
from gbfs.studies.fit import Model, Recipe, training_rows
from gbfs.studies.forecast import fit_seconds
from gbfs.studies.market import market
from gbfs.studies.stand_ins import StandIns
from gbfs.studies.study import Answer, Finding, Option, Study
from gbfs.validation.progress import Progress
from gbfs.words import counted, find_name, joined, nats

_COLUMNS = ["tree", "gain", "price", "rival", "floor", "node", "winner", "outcome", "fate", "by_slope"]
_LOST = "outbid", "tied"
_WOULD_WIN = "under λ", "failed on ranks", "failed in strata", "held back", "not scouted"
# By outcome: the headline, and what became of the offer.
_FATES = {
    "under λ": (
        "came too late",
        "That round would have used it, but was not worth adding, so the fit ended.",
    ),
    "dropped": ("{dropped}", "The search had dropped it before this final fit."),
    "under floor": (
        "never beat the noise floor",
        "Whatever its price, a new feature must gain more than an unrelated column might.",
    ),
    "under price": ("was never worth its price", ""),
    "lost to a pair": (
        "lost to a better offer",
        "That node went to {winner}, as half of a pair that gained {net} beyond its price.",
    ),
    "outbid": (
        "lost to a better offer",
        "That {prize} went to {winner}, which gained {net} beyond its price.",
    ),
    "tied": ("lost a tie", "That {prize} went to {winner}, which gained as much beyond its price."),
    "failed on ranks": (
        "failed the rank test",
        "That would have won the {prize}, but too much of it came from a few outlying rows.",
    ),
    "failed in strata": (
        "adds too little to the covariates",
        "That would have won the {prize}, but among rows with like covariates its cut gained too little.",
    ),
    "held back": (
        "was held back",
        "That would have won the {prize}, but the round had turned away a mirror of a covariate, "
        "and was grown again without the waiting features.",
    ),
    "levels first": (
        "had to wait for a covariate",
        "That round refitted a covariate's levels, which comes before any admission.",
    ),
    "not scouted": (
        "was passed over",
        "That would have won the {prize}, but the search did not scout it then.",
    ),
}


@dataclass(frozen=True, eq=False)
class WhyNot(Answer):
    title = "Why not this feature?"

    recipe: Recipe = field(repr=False)
    headline: str
    reason: str
    replaced_by: str | None = None  # the selected feature that took its place
    tree: int | None = None  # the round whose offer the reason quotes
    is_selected: bool = False
    table: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=_COLUMNS))
    """Its offer to each round, as the market has it. Empty for a column that took no part."""

    @property
    def finding(self) -> Finding:
        return Finding(self.headline, self.reason)

    @property
    def notes(self) -> list[str]:
        held = ", which starts from the columns that are always in" * bool(self.recipe.dataset.covariates)
        gain = (
            f"A gain is the loss that a feature saves, given the model so far{held}. "
            "One that adds little can still be closely related to the target."
        )
        rivals = (
            "The chart follows its best offer to each round. To win, it had to "
            "gain its price plus what the winner gained beyond its own."
        )
        return [] if self.is_selected or self.table.empty else [gain, *[rivals] * self._met_rivals]

    @property
    def figures(self) -> list[Figure]:
        return [self.figure(TreeAxis(max(5, len(self.table))))] if len(self.table) else []

    def figure(self, axis: TreeAxis, cursor: int | None = None) -> Figure:
        return offers_figure(self.table, axis, cursor, self._met_rivals)

    @property
    def _met_rivals(self) -> bool:
        """It is out, though it could have paid in some round."""
        barriers = self.table[["price", "floor"]].max(axis="columns")
        return not self.is_selected and bool((self.table["gain"] > barriers).any())


def iter_why_not(
    recipe: Recipe, model: Model, feature: str, stand_ins: StandIns | None = None
) -> Iterator[Progress[WhyNot]]:
    """What became of any column in `model = fit(recipe)`. `stand_ins` lets it name the picks that it tied."""
    dataset, record = recipe.dataset, model.record_
    feature = find_name(feature, [*dataset.X.columns.tolist(), *dataset.ignored])
    if feature in dataset.covariates:
        reason = "It is fitted first, costs nothing, and is not counted among the selected features."
        yield Progress(0, 0, WhyNot(recipe, f"{feature} is always in.", reason, is_selected=True))
        return
    if absence := _absence(recipe, feature):
        yield Progress(0, 0, WhyNot(recipe, f"{feature} took no part.", absence))
        return
    if model.chose_nothing_:
        yield Progress(0, 0, WhyNot(recipe, f"{feature} was left out, like all the others.", NO_EVIDENCE))
        return
    offers: dict[int, Offer] = {}
    for day in market(model, *training_rows(recipe), top=0, features=[feature]):
        (offers[day.iteration],) = day.offers
        yield Progress(day.iteration, len(record.trees))
    if feature in model.selected_:
        answer = WhyNot(recipe, f"{feature} was selected.", _admission(model, feature), is_selected=True)
    else:
        answer = _refusal(recipe, model, offers, feature, stand_ins)
    table = pd.DataFrame(
        [{"tree": tree, "fate": offer.fate} | vars(offer) for tree, offer in offers.items()], columns=_COLUMNS
    )
    yield Progress(len(offers), len(offers), replace(answer, table=table))


why_not = Study(
    iter_why_not,
    WhyNot,
    lambda recipe, **_: fit_seconds(recipe, most_columns=1),
    [Option("feature", str, "the column to ask about")],
    unit="rounds",
)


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
    entry = next(entry for entry in Story.of(model).admissions if entry.feature == feature)
    if not entry.used_in:
        return "The search kept it, though the final fit found no use for it."
    if entry.partner:
        gains = f"It gained {nats(entry.gain)} of the pair's {nats(entry.pair_gain)}"
        together = f"Round {entry.tree} admitted it together with {entry.partner}."
        return f"{together} {gains}, {for_price(entry.price)}."
    deal = f"{nats(entry.gain)} {for_price(entry.price)}"
    if entry.gain < 0:
        deal += ", which the splits below it made up for"
    return f"Round {entry.tree} admitted it by a {'slope' if entry.by_slope else 'cut'}, gaining {deal}."


def _refusal(
    recipe: Recipe, model: Model, offers: dict[int, Offer], feature: str, stand_ins: StandIns | None
) -> WhyNot:
    """Every number is that of one of the `offers`, which the market and the chart show too."""
    picks = {
        name: (pick.tree, other)
        for name, pick in (stand_ins.features.items() if stand_ins else ())
        for other in pick.others
        if other.name == feature
    }
    for name, (tree, other) in picks.items():
        if other.recodes:
            reason = (
                f"On the training rows, {feature} is {name} under other labels, and one of them is enough."
            )
            return WhyNot(recipe, f"{name} says the same.", reason, name)
        offer = offers[tree]
        if offer.winner == name and offer.outcome in _LOST and math.isclose(offer.gain, other.gain):
            rest = "It was as good." if other.tied else "The difference in gain is within sampling noise."
            reason = f"At round {tree} {_deal(offer)} {rest}"
            return WhyNot(recipe, f"{name} took its place.", reason, name, tree)
    if not any(offer.gain for offer in offers.values()):
        least = model.record_.settings.min_split_gain
        by = f" by more than the {least:g} that every split must gain" if least else ""
        return WhyNot(recipe, f"{feature} gained nothing.", f"No split of it lowered the loss{by}.")

    def nearness(tree: int) -> tuple[bool, bool, float]:
        offer = offers[tree]
        return offer.outcome in _WOULD_WIN, offer.outcome != "under price", offer.gain - offer.barrier

    tree = max(offers, key=nearness)
    offer = offers[tree]
    reason = f"It came nearest to winning at round {tree}, where {_deal(offer)}"
    if offer.outcome in _LOST and _is_like_winner(recipe, model, tree, offer):
        alike = "are strongly correlated" if offer.in_slope_round else "part the rows in much the same way"
        reason += f" The two {alike}."
        return WhyNot(recipe, f"{offer.winner} took its place.", reason, offer.winner, tree)
    if offer.outcome == "under floor":
        reason += _about_floor(model.record_, tree, offer)
    if picks:
        reason += f" Prices aside, it is a stand-in for {joined(list(picks))}."
    headline = _FATES[offer.outcome][0].format(dropped=_dropped(recipe, model, feature))
    if offer.outcome == "under floor" and any(other.gain > other.floor for other in offers.values()):
        headline = "never beat both its price and the noise floor"
    mirrors = {model.record_.names[one.mirror] for one in model.record_.offered if one.mirror is not None}
    if feature in mirrors and offer.outcome != "failed in strata":  # a slope took that round, and hides it
        headline = headline if offer.outcome in _WOULD_WIN else _FATES["failed in strata"][0]
        reason += " A deeper cut was turned away: among rows with like covariates it gained too little."
    return WhyNot(recipe, f"{feature} {headline}.", reason, tree=tree)


def _dropped(recipe: Recipe, model: Model, feature: str) -> str:
    settings, bags = recipe.settings, homes(recipe.bags, [feature])[feature]
    if settings.max_features:
        return f"is not among the best {settings.max_features}"
    if kept := [bag for bag in bags if bag in model.selected_bags_]:
        return f"adds too little to the rest of bag {kept[0]}"
    return f"is not in the best {counted(settings.max_bags or 0, 'bag')}"


def _about_floor(record: Record, tree: int, offer: Offer) -> str:
    """Why its floor is not simply the noise floor that μ shows."""
    prices, inflation, reasons = record.open_accounts(), record.offered[tree - 1].inflation, ""
    times = 1.0 if inflation is None else inflation[record.names == offer.feature].item()
    riders = dict(zip(record.bag_names, prices.accounts["rider"][len(record.names) :], strict=True))
    if math.isclose(offer.floor, times * riders.get(offer.bag, 0.0)):
        reasons = " Its bag was open, so its floor is what the luckiest member would gain by chance."
    elif prices.cut_margin and not offer.by_slope:
        reasons = " The floor is higher for a cut than for a slope, since a cut has tried every threshold."
    if times >= 1.05:
        reasons += f" Its floor is raised {times:.1f} times, since related rows repeat its evidence."
    return reasons


def _deal(offer: Offer) -> str:
    barriers = {"price": offer.price, "noise floor": offer.floor}
    against = joined([f"a {name} of {nats(height)}" for name, height in barriers.items() if height])
    prize = "round" if offer.bids_for_round else "node"
    fate = _FATES[offer.outcome][1].format(prize=prize, winner=offer.opponent, net=nats(offer.rival))
    terms = f"a gain of {nats(offer.gain)} {f'against {against}' if against else 'at no price'}"
    return f"its {offer.kind} offered {terms}. {fate}".strip()


def _is_like_winner(recipe: Recipe, model: Model, tree: int, offer: Offer) -> bool:
    record, problem = model.record_, model.problem(*training_rows(recipe))
    if (at := next(islice(rounds_of(problem, record), tree - 1, None), None)) is None:
        return False
    contest = Contest(at, offer.node)
    split = contest.contender(problem.binned.position_of[offer.feature], offer.by_slope and contest.is_slope)
    return split.likeness(contest.contender(contest.winner, contest.is_slope)) > ALIKE
