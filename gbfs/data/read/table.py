"""A file's content as typed columns, with how it was read."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from gbfs.data.read.profile import profile_columns
from gbfs.words import check_choices, quoted

Kind = Literal["number", "category", "date", "time"]
VERBATIM: Any = "text"  # a kind for a model's own use: only an empty cell is missing


@dataclass(frozen=True)
class Reading:
    """How one file becomes a table."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # a space stands for any run of spaces
    header_row: int | None = None  # counted from 1; 0 is a table without column names
    decimal: str | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] = ()  # markers of a gap, besides the usual ones
    kinds: Mapping[str, Kind] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "missing", tuple(map(str, self.missing)))
        check_choices("decimal mark", [self.decimal], (None, ".", ","))
        check_choices("column type", set(self.kinds.values()) - {VERBATIM}, get_args(Kind))
        if self.separator is not None and (len(self.separator.encode()) != 1 or self.separator in '"\r\n'):
            raise ValueError(f"The separator must be one plain character, not {quoted(self.separator)}.")
        if self.header_row is not None and self.header_row < 0:
            raise ValueError("The header row is counted from 1, and 0 means that there is none.")


@dataclass(frozen=True, eq=False)
class FileTable:
    frame: pd.DataFrame
    reading: Reading  # the choices given, with what was worked out filled in
    notes: tuple[str, ...] = ()
    form: str = ""  # the name of the file's `Format`
    sheets: tuple[str, ...] = ()
    target: str | None = None  # where the format itself says which column it is
    annotations: tuple[str, ...] = ()  # the columns that describe the samples; the last holds their names
    turned: bool = False
    in_order: bool = False  # its rows have no names, and follow the samples of another table
    # Rows of words that stood among the numbers. In a matrix, they describe the samples.
    word_rows: tuple[tuple[str, ...], ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)  # what the file says that its columns mean
    day_first: bool | None = None  # how it read dates such as 01/02/2024, if it has any
    unsure: frozenset[str] = frozenset()  # of "decimal" and "day_first", those that had to be guessed
    sequenced: bool = False  # the format is one of sequencing, so whole numbers are counts of reads

    @cached_property
    def profile(self) -> pd.DataFrame:
        """A row per column: its `kind`, `gaps` and `distinct` values, any `reason` to leave it out, and any
        value that looks like a `marker` of gaps.
        """
        return profile_columns(self.frame, self.annotations)


def frame_of(columns: dict[str, Any]) -> pd.DataFrame:
    """As `pd.DataFrame(columns)`, which is slow for thousands: those of one NumPy type go in as one block.

    They are taken out of `columns` on the way, so that a large table is not held twice.
    """
    if len(columns) < 100:
        return pd.DataFrame(columns, copy=False)
    order = list(columns)
    alike = defaultdict[np.dtype, list[str]](list)
    for name in order:
        if isinstance(columns[name], np.ndarray):
            alike[columns[name].dtype].append(name)
    parts = []
    for dtype, names in alike.items():
        block = np.empty((len(names), len(columns[names[0]])), dtype)
        for k, name in enumerate(names):
            block[k] = columns.pop(name)
        parts.append(pd.DataFrame(block.T, columns=names, copy=False))
    return pd.concat([*parts, pd.DataFrame(columns)] if columns else parts, axis=1)[order]
