"""Turn a DataFrame's columns into floats that sort as the values do."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from gbfs.core.edges import MAX_BINS
from gbfs.model.spelling import are_genotypes, match_labels

_EXACT_INTEGERS = 2.0**53
_NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_FLOATS = np.dtype(np.float64), np.dtype(np.float32)
_OTHER_LEVELS = "(other)"


@dataclass(frozen=True)
class Levels:
    """A categorical column: its levels by number, commonest first. With `pooled`, the rest share one more."""

    names: tuple[str, ...]
    pooled: bool
    by_case: bool = False  # they are genotypes, so "aa" is not another spelling of "AA"

    def floats(self, column: pd.Series) -> np.ndarray:
        codes, names = levels_of(column)
        other = len(self.names) if self.pooled else np.nan
        return np.array([other if place is None else place for place in self.places(names)] + [np.nan])[codes]

    def places(self, labels: list[str]) -> list[int | None]:
        return match_labels(labels, self.names, self.by_case)

    def labels(self) -> list[str]:
        return [*self.names, _OTHER_LEVELS] if self.pooled else list(self.names)


@dataclass(frozen=True)
class Grades:
    """An ordered categorical column: all its levels from the lowest up, whether rows have them or not."""

    names: tuple[str, ...]

    def floats(self, column: pd.Series) -> np.ndarray:
        codes, names = levels_of(column)
        places = pd.Series(self.places(names), dtype=np.float64)
        if _is_ordered(column):  # a new grade counts as the one below it, or failing that the one above
            places = places.ffill().bfill()
        return np.append(places, np.nan)[codes]

    def places(self, labels: list[str]) -> list[int | None]:
        return match_labels(labels, self.names, are_genotypes(self.names))

    def show(self, place: float) -> str:
        return self.names[int(place)]


@dataclass(frozen=True)
class Origin:
    """Whole numbers too large for a float to tell apart, or times, counted from one of their own."""

    start: Any

    def floats(self, column: pd.Series) -> np.ndarray:
        if isinstance(self.start, pd.Timestamp | pd.Timedelta):
            return ((column - self.start) / pd.Timedelta(seconds=1)).to_numpy(np.float64, na_value=np.nan)
        if not types.is_integer_dtype(column):
            return _numbers(column) - self.start
        whole = column.to_numpy(np.uint64 if column.dtype.kind == "u" else np.int64, na_value=0)
        high, low = divmod(self.start, 2**32)  # by halves, since the difference may not fit 64 bits
        floats = ((whole >> 32).astype(np.float64) - high) * 2.0**32 + (
            (whole & 0xFFFFFFFF).astype(np.float64) - low
        )
        return np.where(column.isna(), np.nan, floats)

    def show(self, offset: float) -> str:
        if isinstance(self.start, int):
            return str(self.start + int(np.floor(offset)))
        return str(self.start + pd.Timedelta(seconds=offset))


Conversion = Levels | Grades | Origin


def learn_conversions(frame: pd.DataFrame) -> dict[int, Conversion]:
    """How to read each column that is not plain numbers, by position."""
    conversions: dict[int, Conversion] = {}
    plain = _by_dtype(frame, _is_plain)
    whole = np.flatnonzero(plain & _by_dtype(frame, lambda dtype: dtype.kind in "iu" and dtype.itemsize == 8))
    if len(whole):
        integers = frame.take(whole, axis=1).to_numpy()
        plain[whole] = np.maximum(integers.max(axis=0), -integers.min(axis=0).astype(float)) < _EXACT_INTEGERS
    for position, column in _columns(frame, ~plain):
        kind = column.dtype.kind
        if kind == "c":
            raise ValueError(f'Complex data not supported: column "{column.name}".')
        present = column.dropna() if kind in "iumM" else ()
        if len(present) and kind in "mM":
            conversions[position] = Origin(column.median())
        elif len(present) and max(int(column.max()), -int(column.min())) >= _EXACT_INTEGERS:
            conversions[position] = Origin(int(np.sort(np.asarray(present))[len(present) // 2]))
        elif _is_ordered(column):
            conversions[position] = Grades(tuple(levels_of(column)[1]))
        elif not _holds_numbers(column):
            conversions[position] = _learn_levels(column)
    return conversions


def to_floats(frame: pd.DataFrame, conversions: list[Conversion | None]) -> np.ndarray:
    """The frame as a matrix, with NaN for missing values."""
    if not any(conversions) and is_all_floats(frame):
        return frame.to_numpy()
    plain = _by_dtype(frame, _is_plain) & np.array([conversion is None for conversion in conversions], bool)
    if plain.all():
        narrow = _by_dtype(frame, lambda dtype: np.can_cast(dtype, np.float32)).all()
        return frame.to_numpy(np.float32 if narrow else np.float64)
    floats = np.empty(frame.shape, order="F")
    if plain.any():
        floats[:, plain] = frame.take(np.flatnonzero(plain), axis=1).to_numpy(np.float64)
    for position, column in _columns(frame, ~plain):
        conversion = conversions[position]
        try:
            floats[:, position] = conversion.floats(column) if conversion else _numbers(column)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f'Column "{column.name}" holds {column.dtype} values, which are not of the kind that it held '
                f"when the model was fitted ({error})."
            ) from None
    return floats


def _columns(frame: pd.DataFrame, chosen: np.ndarray) -> Iterator[tuple[int, pd.Series]]:
    """The chosen columns by position, with days and periods as the times at which they begin."""
    if not len(positions := np.flatnonzero(chosen)):
        return
    for position, (_, column) in zip(positions.tolist(), frame.take(positions, axis=1).items(), strict=True):
        if isinstance(column.dtype, pd.PeriodDtype):
            column = column.dt.to_timestamp()
        elif column.dtype.kind in "OM" and types.infer_dtype(column) == "date":
            column = pd.to_datetime(column)
        yield position, column


def is_all_floats(frame: pd.DataFrame) -> bool:
    """Of one NumPy type, so that the frame is an array in all but name."""
    dtypes = frame.dtypes.tolist()
    return isinstance(dtypes[0], np.dtype) and dtypes[0] in _FLOATS and dtypes.count(dtypes[0]) == len(dtypes)


def _by_dtype(frame: pd.DataFrame, test: Callable[[np.dtype], bool]) -> np.ndarray:
    """`test` of each column's dtype, which is False for pandas' own dtypes."""
    dtypes = frame.dtypes.tolist()
    identities = list(map(id, dtypes))  # a dtype is slow to hash
    distinct = dict(zip(identities, dtypes, strict=True))
    answers = {key: isinstance(dtype, np.dtype) and test(dtype) for key, dtype in distinct.items()}
    return np.fromiter(map(answers.__getitem__, identities), bool, len(dtypes))


def _is_plain(dtype: np.dtype) -> bool:
    return dtype.kind in "biuf"


def _is_ordered(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype) and bool(column.dtype.ordered)


def _holds_numbers(column: pd.Series) -> bool:
    if column.dtype == object:
        return types.infer_dtype(column, skipna=True) in _NUMBER_KINDS
    return types.is_numeric_dtype(column)


def _numbers(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "mM":
        raise TypeError("times in place of numbers")
    return column.to_numpy(np.float64, na_value=np.nan)


def levels_of(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Codes (-1 for a gap) and their levels as text, so that 1, 1.0 and "1" are one level."""
    values = column.array
    if isinstance(values, pd.Categorical):
        codes, levels = values.codes.astype(np.intp), values.categories
    else:
        try:
            codes, levels = pd.factorize(column)
        except TypeError as error:
            raise ValueError(f'Column "{column.name}" must hold one value in each cell ({error}).') from None
    return codes, [
        str(int(level)) if isinstance(level, float) and level.is_integer() else str(level)
        for level in levels.tolist()
    ]


def _learn_levels(column: pd.Series) -> Levels:
    codes, names = levels_of(column)
    counts: dict[str, int] = {}
    for name, count in zip(names, np.bincount(codes + 1, minlength=len(names) + 1)[1:].tolist(), strict=True):
        counts[name] = counts.get(name, 0) + count
    fewest = min(max(len(column) // 50, 2), 5)
    kept = sorted((name for name in counts if counts[name] >= fewest), key=lambda name: (-counts[name], name))
    kept, seen = kept[: MAX_BINS - 1], [name for name in counts if counts[name]]
    by_case = are_genotypes(seen)
    return Levels(tuple(kept), None in match_labels(seen, kept, by_case), by_case)
