"""A file's content as typed columns, with how it was read."""

from collections import defaultdict
from collections.abc import Mapping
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


def frame_of(columns: Mapping[str, Any]) -> pd.DataFrame:
    """As `pd.DataFrame(columns)`, which is slow for thousands: those of one NumPy type go in as one block."""
    if len(columns) < 100:
        return pd.DataFrame(columns, copy=False)
    alike = defaultdict[np.dtype, dict[str, Any]](dict)
    others: dict[str, Any] = {}
    for name, values in columns.items():
        (alike[values.dtype] if isinstance(values, np.ndarray) else others)[name] = values
    blocks = [
        pd.DataFrame(np.array([*some.values()]).T, columns=[*some], copy=False) for some in alike.values()
    ]
    return pd.concat([*blocks, pd.DataFrame(others)] if others else blocks, axis=1)[list(columns)]
