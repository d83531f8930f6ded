"""Binned rows of a table, kept for the next fit or study that learns from the same rows."""

import hashlib
import threading
import weakref
from dataclasses import dataclass, field

import pandas as pd

from gbfs.model.inputs import BinnedTable, bin_table
from gbfs.validation.splits import Rows

_MOST_SPLITS = 8  # the training rows, all rows and five folds, with one to spare
_MOST_VALUES = 50_000_000  # in the splits that are kept besides the first


@dataclass
class _Kept:
    asked: tuple[int, tuple[str, ...]] = 0, ()  # the most bins, and the covariates
    splits: dict[bytes, BinnedTable] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


_KEPT: dict[int, _Kept] = {}  # by the table's id, since a DataFrame has no hash


def binned_rows(
    X: pd.DataFrame, rows: Rows, max_bins: int, n_threads: int, covariates: tuple[str, ...]
) -> BinnedTable:
    """Their bins owe nothing to the other rows. They are kept, within limits, for as long as `X` is."""
    if (kept := _KEPT.setdefault(id(X), new := _Kept())) is new:
        weakref.finalize(X, _KEPT.pop, id(X))
    key = hashlib.sha256(rows.tobytes()).digest()
    with kept.lock:
        if kept.asked != (max_bins, covariates):
            kept.asked, kept.splits = (max_bins, covariates), {}
        if (table := kept.splits.get(key)) is None:
            table = kept.splits[key] = bin_table(X.iloc[rows], max_bins, n_threads, covariates or None)
            # The first is the page's own fit, which every turn of a knob needs again.
            for older in list(kept.splits)[1:]:
                if len(kept.splits) > min(_MOST_SPLITS, 1 + _MOST_VALUES // X.size):
                    del kept.splits[older]
    return table
