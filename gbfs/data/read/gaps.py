"""The ways in which files write that a value is missing."""

_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#nv")
GAPS = frozenset(("", "?", "<na>", "\\n", *_ERRORS))  # in any letter case
# These are gaps among words only as programs spell them: "Na" is an element, and "Nan" a name.
WORD_GAPS = frozenset(("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null"))
NUMBER_GAPS = GAPS.union(
    ("na", "n/a", "n.a.", "nan", "nat", "null", "none", "missing"), ("-", "--", "–", "—", ".", "..")
)
