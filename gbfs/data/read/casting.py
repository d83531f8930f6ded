"""Columns of plain numbers, such as -1.5e3, which Arrow casts without a look at each text."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gbfs.data.read.numbers import NUMBER_GAPS

Cells: TypeAlias = pa.ChunkedArray

CODE = r"^(?:0[0-9]+|[0-9]+E[0-9]+)$"  # 007, or 1E2, which a program would write 1E+02 or 1.0E2
_COMMON_GAPS = pa.array(sorted({form for gap in NUMBER_GAPS for form in (gap, gap.upper(), gap.title())}))


@dataclass(frozen=True)
class Caster:
    decimal: str
    is_given: bool  # the user chose the decimal mark, so it never marks thousands
    marked: np.ndarray  # the numbers that stand for a gap

    def read(self, columns: Sequence[Cells]) -> list[Any]:
        """Each column's values, or None for one that needs a closer look."""
        if len(columns) == 1 and self._cast(columns[0][:50]) is None:
            return [None]
        cells = pa.concat_arrays([chunk for column in columns for chunk in column.chunks])
        # A cast that fails is slow, so a few cells go first.
        numbers = None if self._cast(cells[:: len(cells) // 50 + 1]) is None else self._cast(cells)
        if numbers is None:
            half = len(columns) // 2
            return self.read(columns[:half]) + self.read(columns[half:]) if half else [None]
        block = numbers.reshape(len(columns), -1)
        gaps = np.isnan(block)
        whole = (gaps | (block == np.trunc(block))).all(1)
        doubtful = np.zeros(len(columns), bool)
        if whole.any():
            suspects = pc.and_(pc.starts_with(cells, "0"), pc.greater(pc.binary_length(cells), 1))
            if b"E" in cells.buffers()[2].to_pybytes():  # far quicker than a look into each cell
                suspects = pc.or_(suspects, pc.match_substring(cells, "E"))
            places = pc.indices_nonzero(suspects)
            codes = places.filter(pc.match_substring_regex(cells.take(places), CODE))
            doubtful[codes.to_numpy() // block.shape[1]] = True
            doubtful = whole & (doubtful | (np.abs(block) >= 2**53).any(1))
        if not self.is_given:
            doubtful |= _may_hold_thousands(block[:, :500])
        if len(self.marked):
            block = np.where(np.isin(block, self.marked), np.nan, block)
            gaps = np.isnan(block)
        whole &= ~gaps.any(1)
        return [
            None if doubt else values.astype(np.int64) if is_whole else values
            for values, doubt, is_whole in zip(block, doubtful, whole, strict=True)
        ]

    def _cast(self, cells: pa.Array) -> np.ndarray | None:
        if self.decimal == ",":
            cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
        with suppress(pa.ArrowInvalid):
            _floats(cells[:2000])  # a cast that fails takes longer than one that works
            return _floats(cells)
        cells = pc.ascii_trim_whitespace(cells)
        with suppress(pa.ArrowInvalid):
            return _floats(pc.if_else(pc.is_in(cells, _COMMON_GAPS), None, cells))
        return None

    def odd(self, cells: Cells) -> np.ndarray:
        """Which cells are neither a plain number nor a common gap."""
        rest = pc.ascii_trim(cells, f"0123456789+-eE {self.decimal}")
        odd = pc.fill_null(pc.greater(pc.binary_length(rest), 0), False).to_numpy().copy()
        odd[odd] = pc.invert(pc.is_in(cells.filter(odd), _COMMON_GAPS)).to_numpy()
        return odd


def _floats(cells: pa.Array) -> np.ndarray:
    return np.require(cells.cast(pa.float64()).to_numpy(zero_copy_only=False), requirements="W")


def _may_hold_thousands(block: np.ndarray) -> np.ndarray:
    """Which columns have whole numbers in the hundreds, while those with a fraction are far smaller."""
    size, whole = np.abs(block), block == np.trunc(block)
    fractional = ~whole & (size > 0)
    out_of_place = (size >= 1000) | (fractional & ((size < 1) | (size >= 100)))
    return fractional.any(1) & (whole & (size >= 100)).any(1) & ~out_of_place.any(1)
