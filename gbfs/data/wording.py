"""Counts and lists of names, as notes and errors give them, and names as people misspell them."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import islice
from unicodedata import normalize

_INVISIBLE = re.compile("[\0\u200b\u2060\ufeff]")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(name: object) -> str:
    text = " ".join(str(name).split())
    return f'"{text[:57]}..."' if len(text) > 60 else f'"{text}"'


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
