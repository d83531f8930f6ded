"""Stand-ins: the features and bags that were left out, yet were as good as one that was selected.

A pick is judged at the split or the slope that paid for it, or if it got in free or as half of a pair, at
its strongest. There, another feature is a *tie* if it gains as much, and a *near tie* if it gains over half
as much and a paired test on the node's rows cannot tell the two apart. One that is unlike the pick does
not count if it only repeats another pick, or if it is a near tie below the noise floor.
A column that is the pick under other labels is always a tie.
"""

from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from gbfs.bags import homes
from gbfs.core.contest import ALIKE, Contest
from gbfs.core.prices import NoiseFloor
from gbfs.figures.rows import bars_figure
from gbfs.figures.style import Figure
from gbfs.model.problem import Problem
from gbfs.model.record import Record
from gbfs.model.replay import Place, deciding_splits, rounds_of
from gbfs.studies.fit import Model, Recipe, training_rows
from gbfs.studies.forecast import fit_seconds
from gbfs.studies.study import Answer, Finding, Study
from gbfs.validation.progress import Progress, reporting
from gbfs.words import counted

_ROUNDING = 1 - 1e-9
_LEAST_SHARE = 0.5
_MANY_BAGS = 5
_ROWS = 12  # of the chart
_RELATED = 0.4  # near copies of a column, cut at different places, are still this much alike
STANDARD_ERRORS = 1.645  # a one-sided test at 95%
HOW_TO_READ = (
    "A split or a slope takes one feature, however close the contest. "
    "Read a pick that has stand-ins as one of a group."
)
CLEAR_WIN = "where each got in, nothing that was left out did about as well."


@dataclass(frozen=True)
class StandIn:
    name: str
    gain: float  # for a bag, that of its best member
    tied: bool  # False for a near tie
    through: str | None = None  # for a bag, that member
    recodes: bool = False  # it is the pick under other labels, and one of the two is a category


@dataclass(frozen=True)
class Win:
    """A selected feature or an opened bag, and the others that were as good, best first."""

    tree: int  # the round in which it was judged
    gain: float
    others: tuple[StandIn, ...]
    by_slope: bool = False

    @property
    def ties(self) -> int:
        return sum(other.tied for other in self.others)


@dataclass(frozen=True)
class StandIns(Answer):
    """By name. A feature that is missing never gained more than chance would, so nothing can be said."""

    title = "What else was as good?"

    recipe: Recipe = field(repr=False, compare=False)
    features: Mapping[str, Win]
    bags: Mapping[str, Win]

    @property
    def other_features(self) -> list[str]:
        return _names(self.features)

    @property
    def other_bags(self) -> list[str]:
        return _names(self.bags)

    @property
    def sentence(self) -> str:
        """For the verdict. Empty if there are none."""
        counts = (len(self.other_features), "other feature"), (len(self.other_bags), "other bag")
        parts = [counted(count, noun) for count, noun in counts if count]
        verb = "was" if sum(count for count, _ in counts) == 1 else "were"
        all_tie = all(
            pick.ties == len(pick.others) for pick in (*self.features.values(), *self.bags.values())
        )
        return f"{' and '.join(parts)} {verb} {'as' if all_tie else 'about as'} good." if parts else ""

    @property
    def no_bag_stands_out(self) -> bool:
        """Each bag that the fit opened could have been any of many others, or of half of the others."""
        many = min(_MANY_BAGS, max(1, (len(self.recipe.bags.members) - 1) / 2))
        return bool(self.bags) and all(len(win.others) >= many for win in self.bags.values())

    @property
    def finding(self) -> Finding:
        if self.sentence:
            return Finding(self.sentence, HOW_TO_READ)
        if self.features:
            return Finding("No pick was a close call:", CLEAR_WIN)
        return Finding(
            "There is no pick to test.", "No selected feature paid a price or beat the noise floor."
        )

    @property
    def figures(self) -> list[Figure]:
        counts = self.table().value_counts(["kind", "selected"]).head(_ROWS)
        picks, labels = counts.index.to_frame(name=["kind", "name"]), [f"{count:,}" for count in counts]
        return (
            [bars_figure("Stand-ins of each pick", picks, counts, labels, self.recipe.bags)] if labels else []
        )

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"Each pick's stand-ins": self.table()}

    def table(self) -> pd.DataFrame:
        """A row for each pick and each of its stand-ins."""
        rows = [
            (kind, name, pick.tree, pick.gain, other.name, other.gain, other.tied, other.through)
            for kind, picks in (("feature", self.features), ("bag", self.bags))
            for name, pick in picks.items()
            for other in pick.others
        ]
        columns = ["kind", "selected", "tree", "gain", "stand_in", "stand_in_gain", "tied", "through"]
        return pd.DataFrame(rows, columns=columns)


@dataclass(frozen=True)
class _Bar:
    """What a feature that is unlike the pick must gain."""

    floor: float  # the noise floor, or a lower μ
    noise: float
    cut_margin: float

    def admits(self, gain: float, by_slope: bool, tied: bool, likeness: float) -> bool:
        gain -= self.cut_margin * (not by_slope)
        if self.floor < self.noise and likeness <= _RELATED:  # any column can match a weak pick by chance
            return gain > self.noise
        return tied or gain > self.floor


def iter_stand_ins(recipe: Recipe, model: Model) -> Iterator[Progress[StandIns]]:
    """The features and bags that were as good as the picks of `model = fit(recipe)`, on its training rows."""
    record, problem = model.record_, model.problem(*training_rows(recipe))
    noise = record.mu if model.mu == "auto" and not record.chosen else problem.noise_floor()
    floor = min(noise, record.mu or noise)  # at a lower μ, a related feature is a fair rival below it
    margin = record.settings.cut_margin if isinstance(floor, NoiseFloor) else 0.0
    of_features, of_bags = deciding_splits(record, floor, margin)
    covariates = recipe.dataset.covariates
    of_features = {one: at for one, at in of_features.items() if record.names[one] not in covariates}
    places = sorted({*of_features.values(), *of_bags.values()})
    as_good = yield from reporting(
        _hold_contests(recipe, problem, record, places, _Bar(floor, noise, margin)), Progress[StandIns](0, 1)
    )

    selected, opened = {*model.selected_, *covariates}, set(model.selected_bags_)
    features = {
        record.names[feature]: _without(as_good[place], selected) for feature, place in of_features.items()
    }
    holders = homes(recipe.bags, (other.name for win in as_good.values() for other in win.others))
    bags = {record.bag_names[b]: _without(_by_bag(as_good[at], holders), opened) for b, at in of_bags.items()}
    yield Progress(1, 1, StandIns(recipe, features, bags))


stand_ins = Study(iter_stand_ins, StandIns, lambda recipe, model: fit_seconds(recipe), unit="steps")


def _hold_contests(
    recipe: Recipe, problem: Problem, record: Record, places: list[Place], bar: _Bar
) -> Generator[None, None, dict[Place, Win]]:
    found: dict[Place, Win] = {}
    for iteration, at in enumerate(rounds_of(problem, record), 1):
        if len(found) == len(places):
            break
        for place in (place for place in places if place.iteration == iteration):
            contest = Contest(at, place.node)
            others = yield from _as_good(contest, problem.features, record, bar)
            recodings = {
                record.names[feature]: StandIn(
                    record.names[feature], contest.contender(feature, False).gain, True, recodes=True
                )
                for feature in _recodings(recipe, record, contest)
            }
            others = [*recodings.values(), *(other for other in others if other.name not in recodings)]
            found[place] = Win(place.iteration, contest.gain, tuple(others), contest.is_slope)
        yield None
    return found


def _recodings(recipe: Recipe, record: Record, contest: Contest) -> list[int]:
    """Gains miss these, since a category is charged for its levels and a number is held to its order."""

    def pattern(feature: int) -> np.ndarray:
        column = recipe.dataset.X[record.names[feature]].iloc[recipe.dataset.train]
        return pd.factorize(column, use_na_sentinel=False)[0]

    if not len(others := contest.possible_recodings()):
        return []
    own = pattern(contest.winner)
    return [other for other in others if np.array_equal(pattern(other), own)]


def _as_good(
    contest: Contest, features: np.ndarray, record: Record, bar: _Bar
) -> Generator[None, None, list[StandIn]]:
    """The features that were as good as the one that took the node, which is among them."""
    winner, others = contest.contender(contest.winner, contest.is_slope), dict[int, StandIn]()
    for by_slope, gains in contest.gains(features).items():
        close = np.flatnonzero(gains >= _LEAST_SHARE * contest.gain)
        rivals = np.intersect1d(features[close], record.selected())
        picks = [contest.contender(feature, by_slope) for feature in rivals if feature != contest.winner]
        for feature, gain in zip(features[close].tolist(), gains[close].tolist(), strict=True):
            if feature in others and others[feature].gain >= gain:
                continue
            yield None
            offer = contest.contender(feature, by_slope)
            tied = gain >= min(winner.gain, contest.gain) * _ROUNDING
            likeness, lead = offer.likeness(winner), winner.gain - gain
            if likeness > ALIKE:  # then it is no chance split, and owes nothing for its levels or its search
                lead = min(lead, (winner.by_row - offer.by_row).sum())
            if not tied and lead > STANDARD_ERRORS * winner.standard_error(offer):
                continue
            repeats = any(offer.likeness(pick) > max(likeness, _RELATED) for pick in picks)
            if likeness > ALIKE or (bar.admits(gain, by_slope, tied, likeness) and not repeats):
                others[feature] = StandIn(record.names[feature], gain, tied)
    return sorted(others.values(), key=lambda other: -other.gain)


def _without(pick: Win, selected: set[str]) -> Win:
    return replace(pick, others=tuple(other for other in pick.others if other.name not in selected))


def _by_bag(pick: Win, holders: Mapping[str, list[str]]) -> Win:
    """A bag was as good if one of its members was."""
    bags: dict[str, StandIn] = {}
    for member in pick.others:
        for bag in holders[member.name]:
            bags.setdefault(bag, StandIn(bag, member.gain, member.tied, member.name))
    return replace(pick, others=tuple(bags.values()))


def _names(picks: Mapping[str, Win]) -> list[str]:
    return list(dict.fromkeys(other.name for pick in picks.values() for other in pick.others))
