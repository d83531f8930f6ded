"""Counts, lists and numbers as text, and names as people misspell them."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from itertools import islice
from unicodedata import normalize

# The method's own terms. Each is said in these words wherever a reader may first meet it.
BAG = "A bag is a group of features with one price: once it is paid for, its members are free."
FREE_RIDER = "A free rider came in with its bag, and could not have paid for itself."
NATS = "Gains and prices are amounts of loss, summed over the rows, in nats (units of log likelihood)."

_INVISIBLE = re.compile("[\0\u200b\u2060\ufeff]")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shorten(text: object, length: int) -> str:
    """Cut the middle out of a long name, since related names tend to differ at one end."""
    whole = str(text)
    if len(whole) <= length:
        return whole
    head = length // 2
    return f"{whole[:head]}…{whole[head + 1 - length :]}"


def quoted(name: object) -> str:
    text = " ".join(str(name).split())
    return f'"{shorten(text, 60)}"'


def listed(names: Collection[object], most: int = 5) -> str:
    shown = ", ".join(map(quoted, islice(names, most)))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def find_name(name: str, names: Iterable[str], kind: str = "column") -> str:
    """The one of `names` that the user means, whatever its case and spaces."""
    names = list(names)
    if name in names:
        return name
    alike = [other for other in names if _bare(other) == _bare(name)]
    if len(alike) == 1:
        return alike[0]
    close = alike or get_close_matches(name, names[:20_000], n=1)
    hint = f"Did you mean {listed(close)}?" if close else f"There are {listed(names, 8)}."
    raise ValueError(f"There is no {kind} {quoted(name)}. {hint}")


def plain(name: str) -> str:
    """A name without its letter case and stray spaces."""
    return " ".join(_INVISIBLE.sub("", normalize("NFKC", name)).casefold().split())


def _bare(name: str) -> str:
    return plain(name).replace("_", "").replace(" ", "")


def check_choices(what: str, values: Iterable[object], allowed: tuple[str | None, ...]) -> None:
    for value in values:
        if value not in allowed:
            known = [option for option in allowed if option]
            raise ValueError(f"{quoted(value)} is not a {what}. Choose from {listed(known)}.")


def nats(value: float) -> str:
    """A gain or a price, with no more digits than a reader needs."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:.1f}" if value >= 0.995 else f"{value:.2g}"


def joined(words: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def amount(value: float) -> str:
    """A cost, a price or a mean count, without idle digits."""
    if not 0 < abs(value) < math.inf:
        return f"{value:zg}"
    digits = max(2 if abs(value) < 1000 else 0, 1 - math.floor(math.log10(abs(value))))
    text = f"{value:,.{digits}f}"
    return text.rstrip("0").rstrip(".") if digits else text
