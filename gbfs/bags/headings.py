"""Finds the header of a table of bags or costs, and what each of its headings stands for."""

import re
from collections.abc import Sequence

from gbfs.bags.matching import NameMatcher
from gbfs.data.read.survey import Row, filled
from gbfs.words import plain

_FEATURE = "feature|column|variable|member|predictor|attribute|field|gene|symbol|probe|protein"
_BAG = "bag|group|set|gs|geneset|pathway|term|panel|category|cluster|module|source|block|region"
_COST = "cost|price"
_ROLES = {
    "bag cost": rf"({_BAG})({_COST})s?|({_COST})(of|per)({_BAG})",
    "feature cost": rf"({_FEATURE}|own)({_COST})s?|({_COST})(of|per)({_FEATURE})",
    "cost": rf"({_COST})s?(in)?(usd|eur|gbp)?",
    "bag": rf"(feature|data)?({_BAG})(name|id|label)?s?",
    "feature": rf"({_FEATURE})(name|id|symbol)?s?",
}
_HEADER_WITHIN = 30  # rows from the top


def role_of(heading: str) -> str:
    """One of "feature", "bag", "cost", "bag cost" and "feature cost", or "" for any other heading."""
    word = re.sub(r"[(\[].*|[\W_]", "", plain(heading[:60]))
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, word)), "")


def find_header(rows: Sequence[Row], known: NameMatcher) -> int | None:
    """The position of the row that says what the columns are, below any title."""
    head = rows[:_HEADER_WITHIN]
    for position, row in enumerate(head):
        if len({role_of(cell) for cell in row[:50]} - {""}) > 1:
            return position
        if known.share(row):  # the data has begun
            break
    # One known word is weaker evidence: in "age, group", the second may as well be the name of a bag.
    full = max(2, *map(filled, head))
    for position, row in enumerate(head):
        if known.share(row):
            break
        words = {cell for cell in row[:50] if role_of(cell)}
        if words and filled(row) == full and all(map(words.isdisjoint, head[position + 1 :])):
            return position
    return None
