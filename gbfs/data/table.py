"""A file's content as typed columns, with how it was read."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gbfs.data.choices import Reading
from gbfs.data.profile import profile_columns


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    reading: Reading  # the choices given, with what was worked out filled in
    notes: tuple[str, ...] = ()
    form: str = ""  # the name of the file's `Format`
    sheets: tuple[str, ...] = ()
    target: str | None = None  # where the format itself says which column it is
    annotations: tuple[str, ...] = ()  # the columns that came from a file of samples
    turned: bool = False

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
