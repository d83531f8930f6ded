"""What happened in a fit, round by round, as tables and in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_DOWN, Context
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from gbfs.core.replay import own_gain
from gbfs.core.tree import Tree
from gbfs.model.estimators import BaseGBFS
from gbfs.model.parameters import Settings
from gbfs.model.record import NO_EVIDENCE, order_of_splits
from gbfs.words import joined, nats


@dataclass(frozen=True)
class Admission:
    """A selected feature: how it got in, and what it did afterwards."""

    feature: str
    tree: int  # the round that admitted it
    bag: str | None
    gain: float  # its own part, if it came as half of a pair
    price: float
    partner: str | None  # the other half of a pair admitted together
    free_rider: bool
    used_in: tuple[int, ...]  # empty for one of the best k that the final fit had no use for
    total_gain: float
    pair_gain: float = 0.0  # what it and its partner gained together
    opens_bag: bool = False
    floor: float = 0.0  # the noise floor, if it had to beat that as well as a lower price
    by_slope: bool = False


@dataclass(frozen=True, eq=False)
class Story:
    """A snapshot of a fit, which may still be running (then `stop_reason` is None)."""

    history: pd.DataFrame
    admissions: tuple[Admission, ...]
    mu: float
    lam: float
    stop_reason: str | None
    openings: Mapping[str, int] = field(default_factory=dict)  # the first round charged to each bag
    refused: Tree | None = None
    by_count: bool = False  # the features are the best k, and were chosen before the trees
    floor_bars: bool = False  # the noise floor asks more of some waiting feature than its price does
    slopes: frozenset[int] = frozenset()  # the rounds that are slopes
    covariates: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # with the rounds that use each
    levels: frozenset[int] = frozenset()  # the rounds that refit a covariate's levels

    @classmethod
    def of(cls, model: BaseGBFS, running: bool = False) -> Self:
        # The history is read first: a running fit may add trees before the other tables are.
        history = model.history_
        record = model.record_
        nodes = record.forest().nodes[: len(history) - 1]
        at, places = order_of_splits(nodes)
        splits, rounds = nodes[at, places], (at + 1).tolist()
        uses: dict[str, dict[int, float]] = {}
        names = record.names[splits["feature"]].tolist()
        for tree, feature, gain in zip(rounds, names, splits["gain"].tolist(), strict=True):
            gains = uses.setdefault(feature, {})
            gains[tree] = gains.get(tree, 0.0) + gain
        openings: dict[str, int] = {}
        for tree, charged in zip(rounds, splits["bag"].tolist(), strict=True):
            if charged >= 0:
                openings.setdefault(record.bag_names[charged], tree)
        closed = set(openings)
        admissions, floors, selected = [], record.floors(), record.selected()
        for position, row in zip(selected.tolist(), model.admissions_.to_dict("records"), strict=False):
            feature, bag, partner = row["feature"], _or_none(row["bag"]), _or_none(row["partner"])
            if running and feature not in uses:
                continue
            gain, gains = row["gain"], uses.get(feature, {})
            if partner:
                paired = record.trees[row["iteration"] - 1]
                gain = own_gain(paired, int(record.names[paired.nodes["feature"][0]] != feature))
            entry = Admission(
                feature,
                row["iteration"],
                bag,
                gain,
                row["price"],
                partner,
                row["free_rider"],
                tuple(gains),
                sum(gains.values()),
                pair_gain=row["gain"] if partner else 0.0,
                opens_bag=bag in closed,
                floor=float(floors[position]),
                by_slope=row["by_slope"],
            )
            admissions.append(entry)
            closed.discard(bag)
        stop_reason = None if running else model.stop_reason_
        levels = frozenset(n for n, tree in enumerate(record.trees[: len(nodes)], 1) if tree.refits_levels)
        return cls(
            history,
            tuple(admissions),
            model.mu_,
            model.lam,
            stop_reason,
            openings,
            record.refused,
            record.chosen,
            bool(floors[np.setdiff1d(record.features, selected)].any()),
            frozenset((at[splits["sloped"]] + 1).tolist()) - levels,
            {name: tuple(uses.get(name, ())) for name in record.names[record.costs.covariates].tolist()},
            levels,
        )

    @property
    def last_paid(self) -> int | None:
        """The last round that paid to admit a feature."""
        return max((entry.tree for entry in self.admissions if entry.price), default=None)

    @property
    def trees(self) -> int:
        """The number of rounds, be they trees or slopes."""
        return len(self.history) - 1

    @property
    def chose_nothing(self) -> bool:
        return self.stop_reason == "no_evidence"

    @property
    def refused_a_tree(self) -> bool:
        return self.stop_reason in ("lambda", "no_split")

    @property
    def ending(self) -> str:
        """Why the fit stopped, in a few words."""
        return {
            None: "",
            "lambda": "another round is not worth its price",
            "no_split": "nothing beats price and floor" if self.floor_bars else "nothing is worth its price",
            "no_evidence": f"no price predicts better{'' if self.covariates else ' than chance'}",
            "n_estimators": "the most rounds allowed",
            "exact": "nothing is left to explain",
            "cancelled": "you stopped it",
        }[self.stop_reason]

    @cached_property
    def captions(self) -> list[str]:
        """A sentence for the constant model, one for each round, and one for the round that was refused."""
        admitted: dict[int, list[Admission]] = {}
        reused: dict[int, list[str]] = {}
        for entry in self.admissions:
            if entry.used_in:
                admitted.setdefault(entry.tree, []).append(entry)
            for tree in entry.used_in[1:]:
                reused.setdefault(tree, []).append(entry.feature)
        for name, used_in in self.covariates.items():
            for tree in used_in:
                reused.setdefault(tree, []).append(name)
        gains, paid = self.history["gain"].tolist(), self.history["paid"].tolist()
        captions = [f"Before the first round, the model {self._start}."]
        for tree in range(1, self.trees + 1):
            subject = f"Round {tree}, a {'slope' if tree in self.slopes else 'tree'},"
            if tree in self.levels:
                refits = f"Round {tree} refits each level of {reused[tree][0]}."
                captions.append(f"{refits} It gains {nats(gains[tree])} and pays nothing.")
            elif entries := admitted.get(tree):
                caps = paid[tree] - sum(entry.price for entry in entries)
                rest = f" It also pays {nats(caps)} toward caps." if caps > 1e-9 * paid[tree] else ""
                captions.append(f"{subject} {_admits(entries)}{rest}")
            else:
                price = f"pays {nats(paid[tree])} toward caps" if paid[tree] else "pays nothing"
                features = _listed(reused.get(tree, []))
                deal = (
                    f"{'It' if tree in self.slopes else 'In all, it'} gains {nats(gains[tree])} and {price}."
                )
                captions.append(f"{subject} reuses {features}. {deal}")
        if self.refused_a_tree:
            captions.append(f"Round {self.trees + 1} {self._refusal}, so the fit ends.")
        return captions

    @property
    def _start(self) -> str:
        if self.covariates:
            which = "are always in and cost" if len(self.covariates) > 1 else "is always in and costs"
            return f"uses only {_listed(list(self.covariates))}, which {which} nothing"
        held = "has the chosen features to draw on," if self.by_count else "owns no feature"
        return f"{held} and gives every row the same answer"

    @property
    def _refusal(self) -> str:
        if self.stop_reason == "no_split" or self.refused is None:
            if self.floor_bars:
                return "finds nothing that beats both its price and the noise floor"
            return "finds nothing that is worth its price" if self.mu else "finds nothing that gains"
        return _shortfall(self.refused, self.lam)


@dataclass(frozen=True)
class Impasse:
    """Why a fit selected nothing, and the settings that would let a feature in."""

    reason: str
    way_in: dict[str, Any]


def impasse(model: BaseGBFS) -> Impasse | None:
    """None if a feature was selected, or if none gains anything."""
    record, closest = model.record_, model.closest_
    if closest is None or model.selected_:
        return None
    if record.refused and record.stop_reason == "lambda":
        feature, net = record.names[record.refused.nodes["feature"][0]], record.refused.net_gain
        kind = "a slope on" if record.refused.is_slope else "a tree that starts with"
        reason = f"The first round, {kind} {feature}, {_shortfall(record.refused, model.lam)}."
        return Impasse(reason, {"lam": _rounded_down(min(Settings.lam, net / 2, model.lam / 2))})
    gain, barrier = closest.gain, max(closest.price, closest.floor)
    kind = "slope" if closest.by_slope else "best cut"
    offer = f"{closest.feature} came closest: its {kind} gains {nats(gain)}"
    if record.chose_nothing:
        reason = f"{NO_EVIDENCE} {offer}."
    elif gain <= closest.price:
        reason = f"{offer} against a price of {nats(closest.price)}."
    elif gain <= barrier:
        reason = f"{offer} {for_price(closest.price)}, but its noise floor is {nats(barrier)}."
    else:
        reason = f"{offer}, but too much of that comes from a few outlying rows."
    if closest.mu:
        return Impasse(reason, {"mu": _rounded_down(closest.mu)})
    lower = 0.99 * record.mu * gain / barrier if gain <= barrier else 0.0
    return Impasse(reason, {"mu": _rounded_down(lower), "lam": 0.0})


def _shortfall(refused: Tree, lam: float) -> str:
    if refused.net_gain > lam:
        return f"would lower the loss too little at this step size to pay λ = {lam:g} and its prices"
    after = " after paying for its features" if refused.price else ""
    return f"would gain {nats(refused.net_gain)}{after}, no more than a round's price of λ = {lam:g}"


def _rounded_down(value: float) -> float:
    return float(Context(prec=2, rounding=ROUND_DOWN).create_decimal(value))


def for_price(price: float) -> str:
    return f"for a price of {nats(price)}" if price else "at no price"


def _admits(entries: Sequence[Admission]) -> str:
    """The pair comes first, or else those that paid, and the others follow in a second sentence."""
    pair = [entry for entry in entries if entry.partner]
    first = pair or [entry for entry in entries if entry.price] or entries
    others = [entry for entry in entries if entry not in first]
    names, price = _with_bags(first), for_price(sum(entry.price for entry in first))
    if pair:
        how = "together, as a pair" if len(pair) == 2 else f"as a pair with {pair[0].partner}"
        deal = f"admits {names} {how}: they gain {nats(pair[0].pair_gain)} {price}."
    else:
        subject = "it gains" if len(first) == 1 else "they gain"
        floor = ""
        if all(entry.floor for entry in first):
            own = f"a {'slope' if first[0].by_slope else 'cut'}'s noise floor of {nats(first[0].floor)}"
            floor = ", each over the noise floor" if first[1:] else f", over {own}"
        gain = sum(entry.gain for entry in first)
        made_up = ", which the splits below make up for" if gain < 0 else ""
        deal = f"admits {names}: {subject} {nats(gain)} {price}{floor}{made_up}."
    if cost := sum(entry.price for entry in others):
        return f"{deal} It also admits {_with_bags(others)} {for_price(cost)}."
    return f"{deal} And {len(others):,} more got in free." if others else deal


def _with_bags(entries: Sequence[Admission]) -> str:
    def named(entry: Admission) -> str:
        how = "opening bag" if entry.opens_bag else "from open bag"
        return entry.feature if entry.bag is None else f"{entry.feature} ({how} {entry.bag})"

    # Those in no bag come last, where no bag can be taken for theirs.
    return _listed([named(entry) for entry in sorted(entries, key=lambda entry: entry.bag is None)])


def _listed(names: Sequence[str], most: int = 3) -> str:
    shown = list(names) if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} more"]
    return joined(shown)


def _or_none(name: Any) -> str | None:
    return None if pd.isna(name) else name
