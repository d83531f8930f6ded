"""The histogram builder: the only code that reads a column to sum gradients."""

import numpy as np

from gbfs.core.jit import inner
from gbfs.core.table import CHUNK, Table

MAX_BATCH = 256  # columns in one call


def new_histograms(table: Table, n_columns: int, n_slots: int, n_outputs: int) -> np.ndarray:
    """Room for (column, slot, output, code). One more slot takes the rows that nobody asked for."""
    width = int(table.columns["bins"].max()) + 1
    width = (width + 7) // 8 * 8 | 8  # an odd number of cache lines, so that slots do not evict each other
    shape = n_columns, n_slots + 1, n_outputs, width
    room = np.empty(np.prod(shape) + 8, np.int64)
    start = -room.ctypes.data % 64 // 8
    return room[start : start + np.prod(shape)].reshape(shape)


@inner
def build_histograms(
    table: Table,
    features: np.ndarray,
    packed: np.ndarray,
    slots: np.ndarray,
    first: int,
    last: int,
    totals: np.ndarray,
    histograms: np.ndarray,
    scratch: np.void,
) -> None:
    """Fill the slots from `first` up to `last` with running sums over each feature's codes.

    A row of slot s is added to slot `scratch.destination[s]`, which is the spare one if it is not wanted.
    `totals` holds the sums that each filled slot will reach.
    """
    n_dense = 0
    for position in range(len(features)):
        column = table.columns[features[position]]
        for slot in range(first, last):
            for k in range(len(packed)):
                cells = histograms[position, slot, k]
                for code in range(column["bins"] + 1):
                    cells[code] = 0
        if column["common"] < 0:
            scratch["dense"][n_dense] = position
            n_dense += 1
        else:
            rows = table.listed_rows[column["start"] : column["stop"]]
            codes = table.listed_codes[column["start"] :]
            _add_listed(rows, codes, packed, slots, scratch["destination"], histograms[position])
    if n_dense:
        _add_dense(table, features, n_dense, packed, slots, first, last, histograms, scratch)
    for position in range(len(features)):
        column = table.columns[features[position]]
        for slot in range(first, last):
            for k in range(len(packed)):
                _accumulate(
                    histograms[position, slot, k], column["bins"] + 1, column["common"], totals[slot, k]
                )


@inner
def _add_listed(
    rows: np.ndarray,
    codes: np.ndarray,
    packed: np.ndarray,
    slots: np.ndarray,
    destination: np.ndarray,
    histogram: np.ndarray,
) -> None:
    for k in range(len(packed)):
        for i in range(len(rows)):
            histogram[np.uint64(destination[slots[rows[i]]]), k, codes[i]] += packed[k, rows[i]]


@inner
def _add_dense(
    table: Table,
    features: np.ndarray,
    n_dense: int,
    packed: np.ndarray,
    slots: np.ndarray,
    first: int,
    last: int,
    histograms: np.ndarray,
    scratch: np.void,
) -> None:
    _, _, n_outputs, width = histograms.shape
    dense, picked = scratch["dense"], scratch["picked"]
    offsets, addends = scratch["offsets"], scratch["addends"]
    columns, codes = table.columns, table.codes
    for start in range(0, len(slots), CHUNK):
        chunk = slots[start : start + CHUNK]
        count = _pick_rows(chunk, first, last, n_outputs * width, scratch)
        for k in range(n_outputs):
            source = packed[k][start:]
            for i in range(count):
                addends[i] = source[picked[i]]
            # Four columns to a pass share the loads, and their additions overlap in the processor.
            for group in range(0, n_dense - 3, 4):
                a, b, c, d = dense[group], dense[group + 1], dense[group + 2], dense[group + 3]
                _add_four(
                    (histograms[a, 0, k], histograms[b, 0, k], histograms[c, 0, k], histograms[d, 0, k]),
                    (
                        codes[columns[features[a]]["dense"]][start:],
                        codes[columns[features[b]]["dense"]][start:],
                        codes[columns[features[c]]["dense"]][start:],
                        codes[columns[features[d]]["dense"]][start:],
                    ),
                    count,
                    scratch,
                )
            for position in dense[n_dense - n_dense % 4 : n_dense]:
                cells, own = histograms[position, 0, k], codes[columns[features[position]]["dense"]][start:]
                for i in range(count):
                    cells[offsets[i] + own[picked[i]]] += addends[i]


@inner
def _pick_rows(slots: np.ndarray, first: int, last: int, stride: int, scratch: np.void) -> np.uint64:
    """List a chunk's wanted rows, and where the histogram of each one's destination begins."""
    destination, picked, offsets = scratch["destination"], scratch["picked"], scratch["offsets"]
    count = np.uint64(0)
    if first == 0:  # the root's slot is filled only when every row is wanted
        count = np.uint64(len(slots))
        for i in range(len(slots)):
            picked[i], offsets[i] = i, 0
    else:
        for i in range(len(slots)):
            picked[count] = i
            count += np.uint64(destination[slots[i]] < last)
    for i in range(count if last > 1 else np.uint64(0)):
        offsets[i] = destination[slots[picked[i]]] * stride
    return count


@inner
def _add_four(cells: tuple, codes: tuple, count: np.uint64, scratch: np.void) -> None:
    picked, offsets, addends = scratch["picked"], scratch["offsets"], scratch["addends"]
    for i in range(count):
        row, offset, addend = picked[i], offsets[i], addends[i]
        a, b, c, d = codes[0][row], codes[1][row], codes[2][row], codes[3][row]
        cells[0][offset + a] += addend
        cells[1][offset + b] += addend
        cells[2][offset + c] += addend
        cells[3][offset + d] += addend


@inner
def _accumulate(cells: np.ndarray, n_codes: int, common: int, total: int) -> None:
    running = 0
    for code in range(n_codes):
        running += cells[code]
        cells[code] = running
    if common >= 0:  # the rows that are not listed make up the rest of the total
        for code in range(np.uint64(common), np.uint64(n_codes)):
            cells[code] += total - running
