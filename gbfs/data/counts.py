"""Raw counts from sequencing. A sample that was read more deeply has more of everything, and fewer zeros."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd
from pandas.arrays import SparseArray

from gbfs.data.read.layout import unique_names
from gbfs.data.read.table import FileTable
from gbfs.words import counted, listed, quoted

TOTAL = "total counts"  # a new table may give this column, and leave out the counts that a model does not use

_BLOCK_CELLS = 1 << 22
_SAME_DEPTH = 1.02  # rounding leaves the totals of a normalised table this close
_MANY_COLUMNS = 20
_SHALLOW = 500  # a text has fewer words than a sample has reads


@dataclass(frozen=True)
class Scaling:
    """Counts become counts per million, and the log of their total a covariate. Each row stands alone."""

    columns: tuple[str, ...]  # a sample's total is the sum of these
    depth: str  # the covariate's name

    def totals(self, frame: pd.DataFrame) -> np.ndarray:
        names = pd.Index([TOTAL] if TOTAL in frame and TOTAL not in self.columns else self.columns)
        if len(absent := names.difference(frame.columns, sort=False)):
            raise ValueError(
                f"The counts are scaled by each sample's total, and the table lacks {listed(absent, 3)}. "
                f"Give all {len(self.columns):,} columns of counts, or their sum as {quoted(TOTAL)}."
            )
        if words := [name for name, dtype in frame.dtypes[names].items() if dtype.kind not in "iuf"]:
            raise ValueError(f"{listed(words, 3)} should hold counts, and not text.")
        totals = np.zeros(len(frame))
        for rows, values in _entries(frame, names):
            if (values < 0).any():
                raise ValueError("The table has negative values, so it does not hold raw counts.")
            totals += np.bincount(rows, values, len(frame))
        return totals

    def apply(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The frame with whichever of the counts it has scaled, and with the covariate as its last column."""
        totals = np.maximum(self.totals(frame), 1)
        per_million = 1e6 / totals
        dense, sparse = _dense_and_sparse(frame, self.columns)
        block = frame[dense].to_numpy(float, na_value=np.nan) * per_million[:, None]
        scaled = {name: _scaled(counts, per_million) for name, counts in sparse.items()}
        parts = [
            frame.drop(columns=[*dense, *sparse, self.depth], errors="ignore"),
            pd.DataFrame(block, frame.index, dense, copy=False),
            pd.DataFrame(scaled | {self.depth: np.log10(totals)}, frame.index, copy=False),
        ]
        return pd.concat(parts, axis=1)[[*frame.columns.drop(self.depth, errors="ignore"), self.depth]]


@dataclass(frozen=True)
class Counts:
    """Columns that look like raw counts, in samples of different depth."""

    scaling: Scaling
    by_default: bool  # the file's format is one of sequencing
    lowest: float
    highest: float

    def note(self, scaled: bool) -> str:
        totals = f"the samples' totals run from {self.lowest:,.0f} to {self.highest:,.0f}"
        found = f"{counted(len(self.scaling.columns), 'column')} look like raw counts, and {totals}."
        if scaled:
            return (
                f"{found} They are used as counts per million, with {quoted(self.scaling.depth)} always in."
            )
        return f"{found} They are not scaled, so a difference in depth may pass for a finding."


def find_counts(table: FileTable, apart: Collection[str] = (), asked: bool = False) -> Counts | None:
    """The table's raw counts, if it has any. `apart` are the target and others with a role of their own.

    If the user `asked` for scaling, any numbers that are not negative will do.
    """
    profile = table.profile
    numbers = (profile["kind"] == "number") & ~profile.index.isin([*apart, *table.annotations])
    if not (table.turned or table.sequenced):  # a matrix holds nothing else, whatever its rows look like
        numbers &= profile["reason"].isna()
    names = profile.index[numbers & (profile["gaps"] < len(table.frame))]
    totals, tops, is_whole, is_signed = np.zeros(len(table.frame)), Counter[float](), True, False
    for rows, values in _entries(table.frame, names):
        is_whole = is_whole and bool((values == np.trunc(values)).all())
        is_signed = is_signed or bool((values < 0).any())
        if is_signed or not (is_whole or asked):
            break
        totals += np.bincount(rows, values, len(totals))
        top = values.max(initial=0)
        tops[top] += int((values == top).sum())
    if asked and (is_signed or len(names) < 2):
        cause = "has negative values" if is_signed else "has fewer than two columns of numbers"
        raise ValueError(f"The table {cause}, so it cannot be scaled as counts.")
    if is_signed or len(names) < 2 or not (is_whole or asked) or not totals.any():
        return None
    differ = totals.max() > _SAME_DEPTH * totals[totals > 0].min()
    if not (asked or (differ and _are_reads(table, len(names), totals, tops))):
        return None
    depth = unique_names([*profile.index, "log depth"])[0][-1]
    return Counts(Scaling(tuple(names), depth), table.sequenced and is_whole, totals.min(), totals.max())


def _are_reads(table: FileTable, width: int, totals: np.ndarray, tops: Counter[float]) -> bool:
    """Pixels, genotypes and presences crowd at a ceiling, where the highest count of reads stands alone."""
    if max(tops) <= 2:
        return False
    has_ceiling = tops[max(tops)] > 3
    return table.sequenced or (width >= _MANY_COLUMNS and np.median(totals) >= _SHALLOW and not has_ceiling)


def _dense_and_sparse(frame: pd.DataFrame, names: Collection[str]) -> tuple[pd.Index, dict[str, SparseArray]]:
    """Of these columns. Taking sparse ones as a frame would take pandas a step for each."""
    is_named = frame.columns.astype(object).isin(names)  # Arrow's isin takes a step for each name
    is_sparse = np.array([isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes], bool)
    columns = compress(frame.items(), is_named & is_sparse) if is_sparse.any() else ()
    return frame.columns[is_named & ~is_sparse], {name: column.array for name, column in columns}


def _entries(frame: pd.DataFrame, names: Collection[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows and values of the cells that are finite and not zero, some columns at a time."""
    dense, sparse = _dense_and_sparse(frame, names)
    step = max(1, _BLOCK_CELLS // max(1, len(frame)))
    for start in range(0, len(dense), step):
        block = frame[dense[start : start + step]].to_numpy(float, na_value=np.nan)
        filled = np.isfinite(block) & (block != 0)
        yield np.nonzero(filled)[0], block[filled]
    if sparse:
        values = np.concatenate([array.sp_values for array in sparse.values()])
        finite = np.isfinite(values)
        yield np.concatenate([array.sp_index.indices for array in sparse.values()])[finite], values[finite]


def _scaled(counts: SparseArray, factors: np.ndarray) -> SparseArray:
    scaled = (counts if counts.dtype.kind == "f" else counts.astype(pd.SparseDtype(float, 0))).copy()
    np.multiply(scaled.sp_values, factors[counts.sp_index.indices], out=scaled.sp_values, casting="same_kind")
    return scaled
