"""What a file says about bags and costs, in its own spelling, and the column that each name means."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from gbfs.data.read.numbers import NUMBER_GAPS, decimal_mark, parse_numbers, reads_two_ways
from gbfs.words import listed, plain, quoted

Priced = Literal["bag", "feature", "either"]

_NO_COST = {gap for gap in NUMBER_GAPS if not gap.startswith("#")} | {"#n/a"}  # a failed formula is no blank


@dataclass
class Contents:
    """Filled in by a reader, before any name has been matched to a table's columns."""

    members: dict[str, list[str]] = field(default_factory=dict)
    costs: dict[Priced, dict[str, float]] = field(default_factory=dict)
    blank: dict[Priced, dict[str, None]] = field(default_factory=dict)  # names with no cost beside them
    only_bagged: bool = False
    learned: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add_members(self, bag: str, names: Iterable[str]) -> None:
        self.members.setdefault(bag, []).extend(filter(None, names))

    def add_costs(self, priced: Priced, names: Sequence[str], costs: Sequence[float | None]) -> None:
        for name, cost in zip(names, costs, strict=True):
            if name and cost is None:
                self.blank.setdefault(priced, {})[name] = None
            elif name and cost is not None:
                known = self.costs.setdefault(priced, {}).setdefault(name, cost)
                if known != cost:
                    raise ValueError(f"{quoted(name)} has two costs, {known:g} and {cost:g}. Keep one.")

    def note_blank_costs(self) -> None:
        """A bag's cost need stand in only one of its rows, and a column of blanks is no column of costs."""
        for priced, costs in self.costs.items():
            if blank := [name for name in self.blank.get(priced, ()) if name not in costs]:
                but = "" if priced == "bag" else ", or as 0 for a member of a bag"
                self.notes.append(
                    f"The cost of {listed(blank)} is blank: it counts as the others' mean{but}."
                )

    def read_costs(self, names: Sequence[str], texts: Sequence[str]) -> list[float | None]:
        """The number in each text, or None where it is blank."""
        if decimal_mark(texts) is None and (unclear := next(filter(reads_two_ways, texts), None)):
            if "," in unclear:
                raise ValueError(
                    f"The cost {quoted(unclear)} could be {unclear.replace(',', '')} or "
                    f"{unclear.replace(',', '.')}. Write it as one of those."
                )
            self.notes.append(f"The point in the cost {unclear} is read as a decimal point.")
        costs = parse_numbers(texts)
        for gap in np.flatnonzero(np.isnan(costs)).tolist():
            if names[gap] and texts[gap].casefold() not in _NO_COST:
                raise ValueError(f"The cost of {quoted(names[gap])} is {quoted(texts[gap])}, not a number.")
        return [None if np.isnan(cost) else cost for cost in costs.tolist()]

    def one_spelling(self, bags: Sequence[str]) -> list[str]:
        """Bag names that differ only in case, spaces or a full stop all become the commonest of them."""
        first: dict[str, str] = {}
        spelling = {
            bag: first.setdefault(plain(bag).rstrip(".") or bag, bag)
            for bag, _ in Counter(bags).most_common()
        }
        if merged := dict.fromkeys(kept for bag, kept in spelling.items() if bag != kept):
            self.notes.append(f"Spelled in more than one way, and taken as one bag each: {listed(merged)}.")
        return list(map(spelling.__getitem__, bags))


def typed_cost(name: str, text: str | None) -> float | None:
    """A cost as it was typed, with either decimal mark. None clears it."""
    (cost,) = Contents().read_costs([name], [(text or "").strip()])
    if cost is not None and not 0 <= cost < np.inf:
        raise ValueError(f"The cost of {quoted(name)} must be a finite number, 0 or more.")
    return cost


class NameMatcher:
    """Matches a name exactly or else, where only one is that close, regardless of case and stray spaces."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = set(names)
        self._alike: dict[str, list[str]] = {}
        for name in sorted(self._exact):
            self._alike.setdefault(plain(name), []).append(name)

    def candidates(self, name: str) -> list[str]:
        return [name] if name in self._exact else self._alike.get(plain(name), [])

    def find(self, name: str) -> str | None:
        candidates = self.candidates(name)
        return candidates[0] if len(candidates) == 1 else None

    def share(self, names: Iterable[str]) -> float:
        """The share of these names, blanks and repeats aside, that are known."""
        distinct = set(names) - {""}
        return sum(bool(self.candidates(name)) for name in distinct) / max(1, len(distinct))

    def split(self, text: str) -> list[str]:
        """The names in a typed list such as `ALT, AST`. A known name may itself hold a comma."""
        pieces = [piece.strip() for piece in re.split(r"[,;|\t]", text)]
        is_list = len(pieces) > 1 and not self.candidates(text) and self.share(pieces) > 0
        return list(filter(None, pieces if is_list else [text.strip()]))
