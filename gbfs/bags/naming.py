"""Bags from what the columns are called."""

import fnmatch
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gbfs.bags.bagset import BagSet

PARTS: dict[str, Callable[[str, str], str]] = {
    "first": lambda name, separator: name.partition(separator)[0],
    "last": lambda name, separator: name.rpartition(separator)[2],
    "all but the last": lambda name, separator: name.rpartition(separator)[0],
    "all but the first": lambda name, separator: name.partition(separator)[2],
}
SEPARATORS = "_ .-:/|"


def by_separator(columns: Sequence[str], separator: str = "_", part: str = "first") -> BagSet:
    """Bag the columns that share a part of their name: `lab_na` and `lab_k` make `lab`.

    `part` is one of PARTS. A part that only one column has makes no bag.
    """
    if not separator:
        raise ValueError("Give the text that separates the parts of a name, such as _.")
    if part not in PARTS:
        raise ValueError(f'part is "{part}", but must be one of: {", ".join(PARTS)}.')
    members = defaultdict(list)
    spelling: dict[str, str] = {}
    for column in columns:
        if separator in column and (piece := PARTS[part](column, separator).strip()):
            members[spelling.setdefault(piece.casefold(), piece)].append(column)
    return BagSet({name: tuple(held) for name, held in members.items() if len(held) > 1})


def by_prefix(columns: Sequence[str], prefixes: Sequence[str]) -> BagSet:
    """A bag for each prefix, in any letter case. A column goes to the longest that it starts with."""
    return _by_end(columns, prefixes, str.startswith)


def by_suffix(columns: Sequence[str], suffixes: Sequence[str]) -> BagSet:
    """A bag for each suffix, in any letter case. A column goes to the longest that it ends with."""
    return _by_end(columns, suffixes, str.endswith)


def by_wildcard(columns: Sequence[str], patterns: Sequence[str]) -> BagSet:
    """A bag for each pattern, where * is any text and ? is one character. These bags may overlap."""
    members = {}
    for pattern in filter(str.strip, patterns):
        # Brackets are common in column names, as in "mass [kg]", so they are not a character class.
        expression = re.compile(fnmatch.translate(pattern.replace("[", "[[]")), re.IGNORECASE)
        members[pattern] = filter(expression.match, columns)
    return BagSet().with_members(members)


def _by_end(columns: Sequence[str], ends: Sequence[str], has: Callable[[str, str], bool]) -> BagSet:
    members: dict[str, list[str]] = {end: [] for end in ends if end.strip()}
    longest_first = [(end.casefold(), end) for end in sorted(members, key=len, reverse=True)]
    for column in columns:
        folded = column.casefold()
        for folded_end, end in longest_first:
            if has(folded, folded_end):
                members[end].append(column)
                break
    return BagSet().with_members(members)


@dataclass(frozen=True)
class NameRule:
    """One of the four ways to bag by name, as it is typed: a separator, or a list with commas."""

    kind: str
    text: str
    part: str = "first"

    def apply(self, columns: Sequence[str]) -> BagSet:
        if self.kind == "separator":
            return by_separator(columns, self.text, self.part)
        make = {"prefix": by_prefix, "suffix": by_suffix, "wildcard": by_wildcard}[self.kind]
        return make(columns, [item.strip() for item in self.text.split(",")])


def suggest_rules(columns: Sequence[str], most: int = 3) -> list[tuple[NameRule, BagSet]]:
    """The rules that best divide these columns, each with the bags that it makes."""
    every_name = "".join(columns)
    rules = [NameRule("separator", s, part) for s in SEPARATORS if s in every_name for part in PARTS]
    stems = Counter(stem for name in columns if (stem := name.rstrip("0123456789")) != name)
    numbered = [stem for stem, n in stems.most_common(20) if n > 2 and "," not in stem]
    rules.append(NameRule("prefix", ", ".join(numbered)))

    distinct: dict[frozenset[tuple[str, ...]], tuple[NameRule, BagSet]] = {}
    for rule in rules:
        bags = rule.apply(columns)
        # The 7 of fou_7 and kar_7 is a position, not something that the two have in common.
        named = sum(any(map(str.isalpha, name)) for name in bags.members)
        if named >= max(2, len(bags.members) / 2) and len(bags.bagged) >= len(columns) / 5:
            distinct.setdefault(frozenset(bags.members.values()), (rule, bags))
    return sorted(distinct.values(), key=lambda made: len(made[1].members) - len(made[1].bagged))[:most]
