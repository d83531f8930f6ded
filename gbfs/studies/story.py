"""What happened in a fit, tree by tree, as tables and in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import pandas as pd

from gbfs.data.wording import counted
from gbfs.studies.fit import Model
from gbfs.studies.wording import joined, nats


@dataclass(frozen=True)
class Admission:
    """A selected feature: how it got in, and what it did afterwards."""

    feature: str
    tree: int
    bag: str | None
    gain: float  # for a pair, what the two gained together
    price: float
    partner: str | None  # the other half of a pair admitted together
    free_rider: bool
    used_in: tuple[int, ...]  # empty for one of the best k that the final fit had no use for
    total_gain: float


@dataclass(frozen=True, eq=False)
class Story:
    """A snapshot of a fit, which may still be running (then `stop_reason` is None)."""

    history: pd.DataFrame
    admissions: tuple[Admission, ...]
    mu: float
    lam: float
    stop_reason: str | None
    openings: Mapping[str, int] = field(default_factory=dict)  # the first tree that was charged to each bag

    @classmethod
    def of(cls, model: Model, running: bool = False) -> Self:
        # The history is read first: a running fit may add trees before the other tables are.
        history = model.history_
        trees = len(history) - 1
        nodes = model.nodes_
        splits = nodes[nodes["feature"].notna().to_numpy()]
        uses: dict[str, dict[int, float]] = {}
        for tree, feature, gain in zip(
            *(splits[name].tolist() for name in ("iteration", "feature", "gain")), strict=True
        ):
            if tree <= trees:
                gains = uses.setdefault(feature, {})
                gains[tree] = gains.get(tree, 0.0) + gain
        admissions = tuple(
            Admission(
                row["feature"],
                row["iteration"],
                _or_none(row["bag"]),
                row["gain"],
                row["price"],
                _or_none(row["partner"]),
                row["free_rider"],
                tuple(uses.get(row["feature"], ())),
                sum(uses.get(row["feature"], {}).values()),
            )
            for row in model.admissions_.to_dict("records")
            if row["feature"] in uses or not running
        )
        charged = zip(splits["bag"].tolist(), splits["iteration"].tolist(), strict=True)
        first_charged = dict(reversed(list(charged)))
        openings = {bag: first_charged[bag] for bag in model.selected_bags_ if bag in first_charged}
        return cls(
            history, admissions, model.mu_, model.lam, None if running else model.stop_reason_, openings
        )

    @property
    def last_paid(self) -> int | None:
        """The last tree that paid to admit a feature."""
        return max((entry.tree for entry in self.admissions if entry.price), default=None)

    @property
    def trees(self) -> int:
        return len(self.history) - 1

    @property
    def refused_a_tree(self) -> bool:
        return self.stop_reason in ("lambda", "no_split")

    @property
    def ending(self) -> str:
        """Why the fit stopped, in a few words."""
        return {
            None: "",
            "lambda": "next tree nets under λ",
            "no_split": "no split is worth its price",
            "n_estimators": "the most trees allowed",
            "exact": "nothing is left to explain",
            "cancelled": "you stopped it",
        }[self.stop_reason]

    @cached_property
    def captions(self) -> list[str]:
        """A sentence for the constant model, one for each tree, and one for the tree that was refused."""
        admitted: dict[int, list[Admission]] = {}
        reused: dict[int, list[str]] = {}
        for entry in self.admissions:
            if entry.used_in:
                admitted.setdefault(entry.tree, []).append(entry)
            for tree in entry.used_in[1:]:
                reused.setdefault(tree, []).append(entry.feature)
        gains, paid = self.history["gain"].tolist(), self.history["paid"].tolist()
        captions = ["Before the first tree, the model owns no feature and gives every row the same answer."]
        for tree in range(1, self.trees + 1):
            if tree in admitted:
                captions.append(f"Tree {tree} {_admits(admitted[tree])}")
            else:
                price = f"pays {nats(paid[tree])} toward caps" if paid[tree] else "pays nothing"
                features = _listed(reused.get(tree, []))
                captions.append(f"Tree {tree} reuses {features}. It gains {nats(gains[tree])} and {price}.")
        if self.stop_reason == "lambda":
            captions.append(
                f"Tree {self.trees + 1} would net no more than λ = {self.lam:g}, so the fit ends."
            )
        elif self.stop_reason == "no_split":
            captions.append(f"Tree {self.trees + 1} finds no split that is worth its price, so the fit ends.")
        return captions


def _admits(entries: Sequence[Admission]) -> str:
    payers = [entry for entry in entries if entry.price > 0]
    names = [entry.feature for entry in entries]
    if pair := next((entry for entry in entries if entry.partner in names), None):
        both = [entry for entry in entries if entry.feature in (pair.feature, pair.partner)]
        others = (
            f" It also admits {_listed([e.feature for e in entries if e not in both])}."
            if len(entries) > 2
            else ""
        )
        deal = _deal(both, pair.gain)
        return f"admits {pair.feature} and {pair.partner} together, as a pair: {deal}{others}"
    if opened := [entry for entry in payers if entry.bag]:
        bags = list(dict.fromkeys(str(entry.bag) for entry in opened))
        noun = "bag" if len(bags) == 1 else "bags"
        riders = len(entries) - len(payers)
        free = f" Then {counted(riders, 'more feature')} got in free." if riders else ""
        features = _listed([entry.feature for entry in payers])
        return f"pays for {noun} {_listed(bags)} to admit {features}: {_deal(payers)}{free}"
    if not payers and all(entry.bag for entry in entries):
        return f"admits {_listed(names)} at no price, from an open bag."
    return f"admits {_listed(names)}: {_deal(entries)}"


def _deal(entries: Sequence[Admission], joint_gain: float | None = None) -> str:
    gain, price = joint_gain or sum(entry.gain for entry in entries), sum(entry.price for entry in entries)
    subject = "it gains" if len(entries) == 1 else "they gain"
    return f"{subject} {nats(gain)} for a price of {nats(price)}." if price else f"{subject} {nats(gain)}."


def _listed(names: Sequence[str], most: int = 3) -> str:
    shown = list(names) if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} more"]
    return joined(shown)


def _or_none(name: Any) -> str | None:
    return None if pd.isna(name) else name
