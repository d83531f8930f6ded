"""Numbers and gaps as people write them: 1.234,5 and (200) and 12 % and $1,200 and #N/A."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#nv")
GAPS = frozenset(("", "?", "<na>", "\\n", *_ERRORS))  # in any letter case
# These are gaps among words only as programs spell them: "Na" is an element, and "Nan" a name.
WORD_GAPS = frozenset(("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null"))
NUMBER_GAPS = GAPS.union(
    ("na", "n/a", "n.a.", "nan", "nat", "null", "none", "missing"), ("-", "--", "–", "—", ".", "..")
)

UNIT = r"%|\p{Sc}"
_PLAIN = r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|(?i:inf|infinity))"
_GROUPED = {
    ".": r"[+-]?[1-9][0-9]{0,2}(?:,[0-9]{2,3})*,[0-9]{3}(?:\.[0-9]*)?",  # 12,34,567 is India's
    ",": r"[+-]?[1-9][0-9]{0,2}(?:\.[0-9]{3})+(?:,[0-9]*)?",
}
_SPACED = r"[+-]?[0-9]{1,3}(?:[ '’][0-9]{3})+(?:[.,][0-9]*)?"
_TWO_WAYS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")


def reads_two_ways(text: str) -> bool:
    """Is this like 1,234, which is a thousand or so in Boston and one or so in Berlin?"""
    return _TWO_WAYS.fullmatch(text) is not None


def thousands_mark(texts: pd.Series, known: bool = False) -> str | None:
    """The mark in a column such as 955, 1.046, 870, 1.360, whose whole numbers show it is no decimal.

    Where it is `known` that the file marks thousands, no whole numbers are needed.
    """
    texts = texts.dropna()
    two_ways = texts[texts.str.fullmatch(_TWO_WAYS.pattern)]
    others = texts.drop(two_ways.index)
    if two_ways.empty or others.str.contains(r"[.,]|\d{4}").any():
        return None
    return two_ways.iloc[0][-4] if known or others.str.fullmatch(r"\d{3}").sum() >= 3 else None


def units_of(texts: pd.Series) -> pd.Series:
    """The currency or per cent sign in each text, or "" for none."""
    signs = pc.extract_regex(pc.utf8_normalize(pa.array(texts), "NFKC"), f"(?P<sign>{UNIT})")
    return pd.Series(pc.struct_field(signs, "sign"), texts.index, str).fillna("")


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that most of the texts which can be read only one way use; None if there are none."""
    return _favoured(*_both_ways(texts))


def parse_numbers(texts: Iterable[str], decimal: str = ".", fixed: bool = False) -> NDArray[np.float64]:
    """The number in each text, or NaN.

    A text that reads two ways follows the others, and `decimal` if they do not tell or if it is `fixed`.
    """
    point, comma = _both_ways(texts)
    mark = decimal if fixed else _favoured(point, comma) or decimal
    first, second = (point, comma) if mark == "." else (comma, point)
    return np.where(np.isnan(first), second, first)


def _favoured(point: NDArray[np.float64], comma: NDArray[np.float64]) -> str | None:
    lead = np.isnan(comma).sum() - np.isnan(point).sum()
    return None if lead == 0 else "." if lead > 0 else ","


def _both_ways(texts: Iterable[str]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The values with a decimal point, and with a decimal comma."""
    column = texts if isinstance(texts, pd.Series) else pd.Series(list(texts), dtype=str)
    text = pc.utf8_normalize(pa.array(column.fillna(""), pa.large_string()), "NFKC")
    for pattern, plain in (
        (r"^[\s']+|\s+$|\s*\p{Sc}\s*", ""),  # a leading apostrophe is how a spreadsheet marks text
        ("[−–]", "-"),
        ("∞", "inf"),
        (r"^\((.+)\)$|^(.*[0-9])-$", r"-\1\2"),
    ):
        text = pc.replace_substring_regex(text, pattern, plain)
    scale = np.where(pc.ends_with(text, "%"), 100, 1)
    text = pc.utf8_rtrim(text, "% ")
    text = pc.if_else(_is(text, _SPACED), pc.replace_substring_regex(text, "[ '’]", ""), text)
    return _values(text, ".", ",") / scale, _values(text, ",", ".") / scale


def _values(text: pa.Array, decimal: str, thousands: str) -> NDArray[np.float64]:
    text = pc.if_else(_is(text, _GROUPED[decimal]), pc.replace_substring(text, thousands, ""), text)
    text = pc.replace_substring(pc.replace_substring(text, thousands, "?"), decimal, ".")
    return pc.if_else(_is(text, _PLAIN), text, None).cast(pa.float64()).to_numpy(zero_copy_only=False)


def _is(text: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(text, f"^(?:{pattern})$")
