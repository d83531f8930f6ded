"""Check what a fit is given, and bin an array, a DataFrame or a sparse matrix for the engine."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array, column_or_1d

from gbfs.core.binning import dense_table, encode_dense, encode_sparse, find_dense_bins, find_sparse_bins
from gbfs.core.edges import MAX_BINS, Bins, join_bins
from gbfs.core.table import Table
from gbfs.core.threads import count_threads
from gbfs.model.columns import Conversion, Levels, is_all_floats, learn_conversions, to_floats
from gbfs.model.positions import resolve_covariates

Matrix: TypeAlias = Any  # a float array, a DataFrame or a CSC array

_CONVERTED_AT_ONCE = 1 << 22  # values
_SMALL = 1 << 16  # values: copying them all is quicker than pandas' picking of columns
_ROWS_IN_A_FINE_BIN = 32


@dataclass(frozen=True, eq=False)
class Coding:
    """How the values of some of a table's columns become codes."""

    positions: np.ndarray  # of those columns; `take` needs them to ascend
    conversions: list[Conversion | None]
    bins: Bins

    def take(self, positions: np.ndarray) -> "Coding":
        places = np.searchsorted(self.positions, positions)
        return Coding(positions, [self.conversions[place] for place in places], self.bins.take(places))

    def encode(self, matrix: Matrix, n_threads: int) -> Table:
        """Bin those columns of other rows."""
        if sparse.issparse(matrix):
            return encode_sparse(_canonical(matrix[:, self.positions]), self.bins)
        codes, columns = np.empty((len(self.positions), matrix.shape[0]), np.uint8), self.bins.columns.copy()
        for span, values in _blocks(matrix, self.positions, self.conversions):
            encode_dense(values, self.bins._replace(columns=columns[span]), codes[span], n_threads)
        return dense_table(self.bins._replace(columns=columns), codes, with_lists=False)


@dataclass(frozen=True, eq=False)
class BinnedTable:
    """A table that is ready for the engine. Any number of fits, in any thread, can take it as their `X`."""

    table: Table
    coding: Coding
    labels: pd.Index | None  # a DataFrame's column names, as text
    index: pd.Index | None
    max_bins: int
    groups: np.ndarray | None = None  # each row's, numbered from 0
    times: np.ndarray | None = None  # each row's moment, numbered from 0 in order
    weights: np.ndarray | None = None  # each row's, for a fit that is given no sample_weight

    @property
    def shape(self) -> tuple[int, int]:
        return self.table.n_rows, len(self.table.columns)

    @cached_property
    def names(self) -> np.ndarray:
        if self.labels is None:
            return _numbered(self.shape[1])
        return self.labels.to_numpy(object)

    @cached_property
    def position_of(self) -> dict[str, int]:
        return dict(zip(self.names.tolist(), range(self.shape[1]), strict=True))

    def covariates(self, adjust_for: Any) -> np.ndarray:
        """The positions of these columns. Most fits name none, and need not index the names."""
        return resolve_covariates({} if adjust_for is None else self.position_of, adjust_for)

    def take(self, names: Sequence[str]) -> "BinnedTable":
        """Some of the columns, in the order given."""
        positions = np.array([self.position_of[name] for name in names], np.int64)
        coding = replace(self.coding.take(positions), positions=np.arange(len(positions)))
        labels = None if self.labels is None else self.labels[positions]
        return replace(self, table=self.table.take(positions), coding=coding, labels=labels)

    def of_rows(self, rows: np.ndarray) -> "BinnedTable":
        """Some of the rows, which ascend, in the same bins."""
        related = (
            None if codes is None else codes[rows] for codes in (self.groups, self.times, self.weights)
        )
        return replace(self, table=self.table.of_rows(rows), index=None).sampled(*related)

    def sampled(self, groups: Any = None, times: Any = None, weights: Any = None) -> "BinnedTable":
        """With these groups, times and weights, one for each row. Those not given stay as they were."""
        return replace(
            self,
            groups=self.groups if groups is None else pd.factorize(np.asarray(groups))[0],
            times=self.times if times is None else pd.factorize(np.asarray(times), sort=True)[0],
            weights=self.weights if weights is None else np.asarray(weights, np.float64),
        )


@lru_cache(4)
def _numbered(count: int) -> np.ndarray:
    names = np.array([f"x{position}" for position in range(count)], object)
    names.flags.writeable = False  # many fits share it
    return names


def bin_table(X: Any, max_bins: int = 63, n_jobs: int | None = -1, adjust_for: Any = None) -> BinnedTable:
    """Bin a table once, to fit it many times. `adjust_for` is the fits' own."""
    if not isinstance(max_bins, Integral) or not 2 <= max_bins <= MAX_BINS:
        raise ValueError(f"max_bins must be a whole number from 2 to {MAX_BINS}, not {max_bins}.")
    binned = bin_matrix(as_matrix(X), column_labels(X), max_bins, n_jobs, adjust_for)
    return replace(binned, index=row_index(X))


def bin_matrix(
    matrix: Matrix, labels: pd.Index | None, max_bins: int, n_jobs: int | None, adjust_for: Any
) -> BinnedTable:
    positions, n_threads = np.arange(matrix.shape[1]), count_threads(n_jobs)
    conversions: list[Conversion | None] = [None] * len(positions)
    limits = np.full(len(positions), max_bins)
    if adjust_for is not None:
        # Were its bins as coarse as a mirror's, the mirror could tell apart the rows of its outermost ones.
        names = _numbered(len(positions)) if labels is None else labels
        covariates = resolve_covariates(dict(zip(names, positions.tolist(), strict=True)), adjust_for)
        limits[covariates] = np.clip(matrix.shape[0] // _ROWS_IN_A_FINE_BIN, max_bins, MAX_BINS)
    if sparse.issparse(matrix):
        matrix = _canonical(matrix)
        bins = find_sparse_bins(matrix, limits)
        table = encode_sparse(matrix, bins)
    else:
        categorical = np.zeros(len(positions), bool)
        is_mixed = isinstance(matrix, pd.DataFrame) and not is_all_floats(matrix)
        learned = learn_conversions(matrix) if is_mixed else {}
        for position, conversion in learned.items():
            conversions[position], categorical[position] = conversion, isinstance(conversion, Levels)
        codes, found = np.empty(matrix.shape[::-1], np.uint8), []
        for span, values in _blocks(matrix, positions, conversions):
            found.append(find_dense_bins(values, limits[span], categorical[span], n_threads))
            encode_dense(values, found[-1], codes[span], n_threads)
        bins = join_bins(found)
        table = dense_table(bins, codes, with_lists=True)
    return BinnedTable(table, Coding(positions, conversions, bins), labels, None, max_bins)


def as_matrix(X: Any) -> Matrix:
    """Check `X`, and give it one of the three forms that are binned, copying nothing that is dense."""
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype in (np.float32, np.float64):
        return X  # check_array would take longer than predicting a few rows
    if isinstance(X, BinnedTable):
        raise ValueError("What bin_table returns serves a plain fit alone. Pass the table itself here.")
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    if not isinstance(X, pd.DataFrame) and hasattr(X, "to_pandas"):  # Polars and Arrow tables
        X = X.to_pandas()
    if isinstance(X, pd.DataFrame):
        if 0 in X.shape:
            raise ValueError(
                f"X has {X.shape[0]} rows and {X.shape[1]} columns: it needs at least one of each."
            )
        if not isinstance(X.dtypes.to_numpy()[0], pd.SparseDtype) or not all(
            isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0 for dtype in X.dtypes
        ):
            return X
        X = X.sparse.to_coo()
    X = check_array(X, accept_sparse=True, ensure_all_finite=False, input_name="X")
    if not sparse.issparse(X):
        return X if X.dtype in (np.float32, np.float64) else pd.DataFrame(X, copy=False)
    return sparse.csc_array(X)


def _canonical(matrix: sparse.csc_array) -> sparse.csc_array:
    """With sorted rows and no entry stored twice."""
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def column_labels(X: Any) -> pd.Index | None:
    """The names of a frame's columns as text, or None if it has only their numbers."""
    if isinstance(X, BinnedTable):
        return X.labels
    if not hasattr(X, "columns"):
        return None
    labels = X.columns if isinstance(X, pd.DataFrame) else pd.Index(getattr(X, "column_names", X.columns))
    if labels.inferred_type == "integer" and labels.equals(pd.RangeIndex(len(labels))):
        return None
    if labels.inferred_type != "string":
        labels = pd.Index([str(label) for label in labels])
    if not labels.is_unique:
        raise ValueError(f'X has more than one column named "{labels[labels.duplicated()][0]}". Rename them.')
    return labels


def row_index(X: Any) -> pd.Index | None:
    return X.index if isinstance(X, pd.DataFrame | pd.Series | BinnedTable) else None


def check_rows_agree(X: Any, other: Any, name: str) -> None:
    """Refuse to pair rows by position when their labels say that they belong elsewhere."""
    ours, theirs = row_index(X), row_index(other)
    if ours is not None and theirs is not None and len(ours) == len(theirs) and not ours.equals(theirs):
        raise ValueError(
            f"The index of {name} is not that of X, so their rows may not belong together. Pass "
            f"{name}.loc[X.index] to match them by label, or {name}.to_numpy() to match them by position."
        )


def as_vector(y: Any, n_rows: int, name: str = "y") -> np.ndarray:
    if y is None:
        raise ValueError("GBFS requires y to be passed, but the target y is None.")
    values = y.to_numpy() if isinstance(y, pd.Series | pd.DataFrame) else np.asarray(y)
    if values.ndim != 1:
        values = column_or_1d(values, warn=True)
    if len(values) != n_rows:
        raise ValueError(f"X has {n_rows} rows but {name} has {len(values)}.")
    if values.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name}.")
    if gaps := np.count_nonzero(pd.isna(values)):
        raise ValueError(f"Input {name} contains NaN or another missing value in {gaps} rows. Drop them.")
    return values


def as_sampling(X: Any, groups: Any, times: Any, n_rows: int) -> tuple[Any, Any]:
    """Each row's group and its moment, as numbers. Either may be None."""
    check_rows_agree(X, groups, "groups")
    check_rows_agree(X, times, "times")
    if groups is not None:
        groups = pd.factorize(as_vector(groups, n_rows, "groups"))[0]
    if times is not None:
        if isinstance(getattr(times, "dtype", None), pd.CategoricalDtype) and times.dtype.ordered:
            times = np.where(pd.isna(times), np.nan, pd.Categorical(times).codes)
        times = as_vector(times, n_rows, "times")
        if pd.api.types.infer_dtype(times) in ("string", "bytes", "mixed", "mixed-integer"):
            raise ValueError(
                "times holds text, whose order may not be that of time. Pass numbers or dates, as "
                "pd.to_datetime(times) gives."
            )
        times = pd.factorize(times, sort=True)[0]
    return groups, times


def as_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    weights = np.full(n_rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights = check_array(weights, dtype=np.float64, ensure_2d=False, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but X has {n_rows} rows.")
    if weights.min() < 0:
        raise ValueError("sample_weight holds negative values.")
    if weights.max() == 0:
        raise ValueError("Every sample weight is zero, so there is no row to fit.")
    return weights


def as_class_weights(given: Mapping[Any, Any], labels: list[Any]) -> np.ndarray:
    """One for each label. A fold may lack a class, so an unknown label is wrong only beside one left out."""
    unknown = [label for label in given if label not in labels]
    if unknown and any(label not in given for label in labels):
        raise ValueError(f"class_weight names {unknown[0]!r}, but the labels of y are {labels!r}.")
    for label, weight in given.items():
        if not isinstance(weight, Real) or not 0 < float(weight) < np.inf:
            raise ValueError(f"class_weight gives {label!r} {weight!r}. A weight is a finite number above 0.")
    return np.array([given.get(label, 1.0) for label in labels], np.float64)


def with_mean_one(weights: np.ndarray) -> np.ndarray:
    """Prices are in nats of the rows that there are, whatever unit the weights came in."""
    weights = weights / weights.max()
    return weights / weights.mean()


def _blocks(
    matrix: Matrix, positions: np.ndarray, conversions: list[Conversion | None]
) -> Iterator[tuple[slice, np.ndarray]]:
    """The columns at `positions` as floats, a few at a time wherever that takes a copy."""
    is_whole = len(positions) == matrix.shape[1] and (np.diff(positions) > 0).all()
    is_small_frame = isinstance(matrix, pd.DataFrame) and 0 < matrix.size <= _SMALL
    if is_small_frame and not any(conversions) and is_all_floats(matrix):
        matrix = matrix.to_numpy()
    if isinstance(matrix, np.ndarray):
        if any(conversions):
            matrix = pd.DataFrame(matrix, copy=False)
        elif is_whole and matrix.flags.forc:
            yield slice(0, len(positions)), matrix
            return
    width = max(1, _CONVERTED_AT_ONCE // matrix.shape[0])
    for first in range(0, len(positions), width):
        span = slice(first, first + width)
        some = positions[span]
        if isinstance(matrix, np.ndarray):
            yield span, matrix.take(some, axis=1) if matrix.flags.c_contiguous else matrix[:, some]
        else:
            block = matrix if is_whole and len(some) == len(positions) else matrix.take(some, axis=1)
            yield span, to_floats(block, conversions[span])
