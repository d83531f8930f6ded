"""When two labels are one: the reader and a fitted model go by the same rule."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from gbfs.words import plain

_NUMBER = re.compile(r"(-?)0*([0-9]+)(?:[.,]([0-9]+))?")


def bare(label: str) -> str:
    """Without its letter case, stray spaces or a final full stop."""
    return plain(label).replace("’", "'").replace("–", "-").removesuffix(".")


def are_genotypes(labels: Iterable[str]) -> bool:
    """Do some differ only in case, as AA, Aa and aa do? Then case is part of every label."""
    labels = [label.strip() for label in labels]
    if not (mixed := set(filter(_is_heterozygous, labels))):
        return False
    spellings = Counter(map(bare, set(labels)))
    return any(spellings[bare(label)] > 1 for label in mixed)


def match_labels(labels: Sequence[str], known: Sequence[str], by_case: bool = False) -> list[int | None]:
    """Each label's place among those known, or None. Of several spellings of one label, the first wins.

    A number is its value, since a spreadsheet turns 007 into 7 and pandas 7 into 7.0.
    """
    exact = {name: place for place, name in enumerate(known)}
    places = [exact.get(label) for label in labels]
    if None not in places or not known:
        return places
    key = str.strip if by_case else bare
    loose = {key(name): place for name, place in reversed(exact.items())}
    numbers = [_number(name) for name in known]
    by_value = {number: place for place, number in enumerate(numbers) if numbers.count(number) == 1}
    by_value.pop(None, None)
    for index, label in enumerate(labels):
        if places[index] is None and (by_case or not _is_heterozygous(label)):
            places[index] = loose.get(key(label), by_value.get(_number(label)) if by_value else None)
    return places


def _is_heterozygous(label: str) -> bool:
    first, second = label[::2], label[1::2]
    return first != second and first.lower() == second.lower()


def _number(label: str) -> str | None:
    """In one spelling. Other zeros than a lone one after the point stay, for 1.10 may not be 1.1."""
    found = _NUMBER.fullmatch(label.strip())
    return found and f"{found[1]}{found[2]}.{found[3] or 0}"
