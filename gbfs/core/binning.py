"""Turn numbers into a binned table."""

import numpy as np
from scipy import sparse

from gbfs.core.edges import MAX_BINS, Bins, choose_bins, join_bins, room_for_bins
from gbfs.core.jit import inner, kernel
from gbfs.core.table import Table
from gbfs.core.threads import count_parts, run_parts
from gbfs.core.vectors import WIDTH, count_true, counting_from, load, load_floats, store, where

_SAMPLE_ROWS = 8192  # over a hundred for each of the usual 63 bins
_SORTED_AT_ONCE = 1 << 17  # values
_TILE = 512  # rows
_RUNGS = 256 + 32  # every edge, and then every eighth


def find_dense_bins(
    values: np.ndarray, max_bins: int | np.ndarray, categorical: np.ndarray, n_threads: int
) -> Bins:
    """Bins for a float matrix, from a sample of its rows where that is safe.

    A `categorical` column holds the numbers of its levels, and each level gets a bin.
    """
    n_rows, n_columns = values.shape
    columns, limits = np.arange(n_columns), np.where(categorical, MAX_BINS, max_bins)
    if n_rows <= _SAMPLE_ROWS:
        bins = _bins_of(values, None, columns, limits, n_threads)
    else:
        sample = np.sort(np.random.default_rng(0).choice(n_rows, _SAMPLE_ROWS, replace=False))
        bins = _bins_of(values, sample, columns, limits, n_threads)
        # Where one value or a few fill the sample, the rare values that it missed may be what matters.
        thin = np.flatnonzero(
            categorical | (2 * bins.columns["bins"] <= limits) | (bins.columns["common"] >= 0)
        )
        if len(thin):
            columns[thin] = n_columns + np.arange(len(thin))
            bins = join_bins([bins, _bins_of(values, None, thin, limits, n_threads)]).take(columns)
    bins.columns["categorical"] = categorical & (bins.columns["bins"] > 2)  # two levels are in order anyway
    return bins


def _bins_of(
    values: np.ndarray, rows: np.ndarray | None, columns: np.ndarray, limits: np.ndarray, n_threads: int
) -> Bins:
    n_rows = len(values if rows is None else rows)
    width = max(1, _SORTED_AT_ONCE // n_rows)
    firsts, limits = range(0, len(columns), width), limits[columns]
    bins, waiting = room_for_bins(limits, n_rows), iter(firsts)

    def work(*_: int) -> None:
        for first in waiting:
            batch = columns[places := slice(first, first + width)]
            span = values[:, batch[0] : batch[-1] + 1]
            span = span if rows is None else span[rows]
            span = span if span.shape[1] == len(batch) else span[:, batch - batch[0]]
            # Drawn together first, the rows are transposed within the processor's cache.
            block = np.array((span if span.flags.forc else span.copy("K")).T, order="C")
            block.sort(axis=1)
            starts, own = np.arange(len(batch) + 1) * n_rows, bins._replace(columns=bins.columns[places])
            choose_bins(block.ravel(), starts, n_rows, limits[places], own)

    run_parts(work, min(n_threads, len(firsts)))
    return bins


def find_sparse_bins(values: sparse.csc_array, max_bins: int | np.ndarray) -> Bins:
    """Bins for a sparse matrix, whose absent entries are zeros."""
    order = np.argsort(values.data)
    column_of = np.repeat(np.arange(values.shape[1]), np.diff(values.indptr))
    # With one entry to a row, in ascending order, the change of format sorts every column.
    ranked = sparse.csr_array(
        (values.data[order], column_of[order], np.arange(len(order) + 1)), (len(order), values.shape[1])
    )
    limits = np.full(values.shape[1], max_bins)
    bins = room_for_bins(limits, np.diff(values.indptr))
    choose_bins(ranked.tocsc().data, values.indptr.astype(np.int64), values.shape[0], limits, bins)
    return bins


def encode_dense(values: np.ndarray, bins: Bins, codes: np.ndarray, n_threads: int) -> None:
    """Write the codes of a float matrix into `codes`, which is (column, row), and its ranges into `bins`."""
    bins.columns["least"], bins.columns["greatest"] = np.inf, -np.inf
    parts = count_parts(4 * values.size, n_threads)
    run_parts(_encode_dense, parts, *_strided(values), bins, codes, np.empty((parts, _RUNGS)))


def dense_table(bins: Bins, codes: np.ndarray, with_lists: bool) -> Table:
    """The table that keeps these codes in full. Lists of the uncommon rows speed up histograms alone."""
    columns = bins.columns.copy()
    columns["dense"] = np.arange(len(columns))
    if not with_lists:
        columns["common"] = -1
    n_listed = _count_uncommon(columns, codes)
    # The last entry is room for writing a row before knowing whether it stays.
    table = Table(
        columns, codes, np.empty(n_listed + 1, np.uint32), np.empty(n_listed + 1, np.uint8), bins.positions
    )
    _list_uncommon(table)
    return table


def encode_sparse(values: sparse.csc_array, bins: Bins) -> Table:
    """The table for a sparse matrix with sorted indices. Only its well-filled columns are kept in full."""
    columns = bins.columns.copy()
    columns["start"], columns["stop"] = values.indptr[:-1], values.indptr[1:]
    columns["least"], columns["greatest"] = np.inf, -np.inf
    full = np.flatnonzero(columns["common"] < 0)
    table = Table(
        columns,
        np.empty((len(full), values.shape[0]), np.uint8),
        values.indices.astype(np.uint32),
        np.empty(values.nnz, np.uint8),
        bins.positions,
    )
    stored = np.append(values.data.astype(np.float64), 0.0)
    _encode_sparse(stored, bins._replace(columns=columns), table, np.empty(1, np.uint8), np.empty(_RUNGS))
    columns["dense"] = -1
    columns["dense"][full] = np.arange(len(full))
    for codes, column in zip(table.codes, columns[full], strict=True):
        span = slice(column["start"], column["stop"])
        codes[:] = column["common"]
        codes[table.listed_rows[span]] = table.listed_codes[span]
    columns["common"][full] = -1
    return table


def _strided(block: np.ndarray) -> tuple[np.ndarray, int, int]:
    """A matrix as one read-only run of values and two strides, so that every layout shares a kernel."""
    if not block.flags.f_contiguous:
        block = np.ascontiguousarray(block)
    flat = block.ravel(order="K").view()
    flat.flags.writeable = False
    return (flat, 1, block.shape[0]) if block.flags.f_contiguous else (flat, block.shape[1], 1)


@kernel
def _count_uncommon(columns: np.ndarray, codes: np.ndarray) -> int:
    """Give each column with a common code its stretch of the lists, and return their length."""
    stop = 0
    for j in range(len(columns)):
        if columns[j]["common"] >= 0:
            columns[j]["start"], common = stop, np.uint8(columns[j]["common"])
            for i in range(codes.shape[1]):
                stop += codes[j, i] != common
            columns[j]["stop"] = stop
    return stop


@kernel
def _list_uncommon(table: Table) -> None:
    for j in range(len(table.columns)):
        column, codes = table.columns[j], table.codes[j]
        place, common = np.uint64(column["start"]), column["common"]
        for i in range(len(codes) if common >= 0 else 0):
            table.listed_rows[place], table.listed_codes[place] = i, codes[i]
            place += np.uint64(codes[i] != common)


@kernel
def _encode_dense(
    flat: np.ndarray,
    row_stride: int,
    column_stride: int,
    bins: Bins,
    codes: np.ndarray,
    ladders: np.ndarray,
    part: int,
    parts: int,
) -> None:
    n_columns, n_rows = codes.shape
    for first in range(0, n_rows, _TILE):
        for j in range(n_columns * part // parts, n_columns * (part + 1) // parts):
            corner = first * row_stride + j * column_stride
            _locate(flat, corner, row_stride, bins, j, ladders[part], codes[j][first : first + _TILE])


@kernel
def _encode_sparse(
    stored: np.ndarray, bins: Bins, table: Table, code: np.ndarray, ladder: np.ndarray
) -> None:
    """`stored` ends with one more zero, whose code is that of the absent entries."""
    for j in range(len(table.columns)):
        column = table.columns[j]
        start, stop = column["start"], column["stop"]
        _locate(stored, start, 1, bins, j, ladder, table.listed_codes[start:stop])
        code[0] = 0
        _locate(stored, len(stored) - 1, 1, bins, j, ladder, code[: int(stop - start < table.codes.shape[1])])
        column["common"] = code[0]


@inner
def _locate(
    values: np.ndarray, start: int, step: int, bins: Bins, column: int, ladder: np.ndarray, codes: np.ndarray
) -> None:
    """Write the code of every `step`th value from `start` on, with no branch that depends on the value.

    A value is compared with every eighth edge, and then with the eight that it lies among. It also widens
    the column's range.
    """
    n_bins = bins.columns[column]["bins"]
    edges = bins.edges[bins.columns[column]["first"] :][: n_bins - 1]
    size = WIDTH if n_bins <= WIDTH else WIDTH**2 if n_bins <= WIDTH**2 else 256
    for k in range(0, size, WIDTH):
        store(ladder, k, where(counting_from(k) < len(edges), load_floats(edges, k), np.inf))
        ladder[256 + k // WIDTH] = ladder[k + WIDTH - 1]
    least, greatest = bins.columns[column]["least"], bins.columns[column]["greatest"]
    for i in range(len(codes)):
        value, stretch = np.float64(values[np.uint64(start + i * step)]), 0
        least, greatest = value if value < least else least, value if value > greatest else greatest
        if size > WIDTH:
            stretch = count_true(load(ladder, 256) < value)
        if size > WIDTH**2:
            for k in range(256 + WIDTH, _RUNGS, WIDTH):
                stretch += count_true(load(ladder, k) < value)
        code = WIDTH * stretch + count_true(load(ladder, WIDTH * stretch) < value)
        codes[i] = code if value == value else n_bins
    bins.columns[column]["least"], bins.columns[column]["greatest"] = least, greatest
