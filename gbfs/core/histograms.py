"""The histogram builder: the only code that reads a column to sum gradients."""

import math

import numpy as np

from gbfs.core.gradients import count_lanes
from gbfs.core.instructions import LANES, add_lanes
from gbfs.core.jit import inlined, inner
from gbfs.core.table import CHUNK, Table

MAX_BATCH = 256  # columns in one call


def new_histograms(table: Table, n_columns: int, n_slots: int, n_outputs: int) -> np.ndarray:
    """Room for (column, slot, output, code). One more slot takes the rows that nobody asked for."""
    width = int(table.columns["bins"].max()) + 1
    width = (width + 7) // 8 * 8 | 8  # an odd number of cache lines, so that slots do not evict each other
    shape = n_columns, n_slots + 1, count_lanes(n_outputs), width
    room = np.empty(math.prod(shape) + 8, np.int64)
    start = -room.ctypes.data % 64 // 8
    return room[start : start + math.prod(shape)].reshape(shape)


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

    While rows are added, a slot is laid out as (code, output), so that all outputs of a row go in at once.
    """
    _, n_slots, lanes, width = histograms.shape
    cells, addends, slot_size = histograms.reshape(-1), packed.reshape(-1), lanes * width
    n_dense = 0
    for position in range(len(features)):
        column, own = table.columns[features[position]], cells[position * n_slots * slot_size :]
        for slot in range(first, last):
            used = own[slot * slot_size :][: lanes * (column["bins"] + 1)]
            for cell in range(len(used)):
                used[cell] = 0
        if column["common"] < 0:
            scratch["dense"][n_dense, 0] = position * n_slots * slot_size
            scratch["dense"][n_dense, 1] = column["dense"]
            n_dense += 1
        else:
            rows = table.listed_rows[column["start"] : column["stop"]]
            codes = table.listed_codes[column["start"] :]
            for i in range(len(rows)):
                slot = scratch["destination"][slots[rows[i]]]
                if lanes == 1 or slot < last:  # for one output, a wasted addition is cheaper than a branch
                    add_row(own, slot * slot_size + codes[i] * lanes, addends, rows[i] * lanes, lanes)
    for start in range(0, len(slots) if n_dense else 0, CHUNK):
        count = _pick_rows(slots[start : start + CHUNK], first, last, slot_size, scratch)
        chunk = addends[start * lanes :]
        _add_dense(table.codes, start, count, last == 1, n_dense, chunk, lanes, cells, scratch)
    for position in range(len(features)):
        column, own = table.columns[features[position]], cells[position * n_slots * slot_size :]
        for slot in range(first, last):
            sums = own[slot * slot_size :]
            if lanes > 1:  # the layout is about to change, so move them to the spare slot
                sums = own[(n_slots - 1) * slot_size :]
                for cell in range(np.uint64(lanes * (column["bins"] + 1))):
                    sums[cell] = own[np.uint64(slot * slot_size) + cell]
            for k in range(totals.shape[1]):
                _accumulate(sums[k:], lanes, column, totals[slot, k], histograms[position, slot, k])


@inner
def add_row(sums: np.ndarray, at: int, addends: np.ndarray, start: int, lanes: int) -> None:
    if lanes == 1:
        sums[np.uint64(at)] += addends[np.uint64(start)]
    else:
        for lane in range(0, lanes, LANES):
            add_lanes(sums, at + lane, addends, start + lane)


@inner
def _pick_rows(slots: np.ndarray, first: int, last: int, slot_size: int, scratch: np.void) -> np.uint64:
    """List a chunk's wanted rows, and where each one's destination begins."""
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
        offsets[i] = destination[slots[picked[i]]] * slot_size
    return count


@inner
def _add_dense(
    codes: np.ndarray,
    start: int,
    count: np.uint64,
    at_root: bool,
    n_dense: int,
    addends: np.ndarray,
    lanes: int,
    cells: np.ndarray,
    scratch: np.void,
) -> None:
    """Add the picked rows of a chunk. Four columns to a pass share the loads, and their additions overlap."""
    dense, picked, offsets = scratch["dense"], scratch["picked"], scratch["offsets"]
    for j in range(0, n_dense - 3, 4):
        a, a_codes = cells[dense[j, 0] :], codes[dense[j, 1]][start:]
        b, b_codes = cells[dense[j + 1, 0] :], codes[dense[j + 1, 1]][start:]
        c, c_codes = cells[dense[j + 2, 0] :], codes[dense[j + 2, 1]][start:]
        d, d_codes = cells[dense[j + 3, 0] :], codes[dense[j + 3, 1]][start:]
        if lanes > 1:
            for i in range(count):
                row, at = picked[i], offsets[i]
                a_at, b_at = at + a_codes[row] * lanes, at + b_codes[row] * lanes
                c_at, d_at = at + c_codes[row] * lanes, at + d_codes[row] * lanes
                for lane in range(0, lanes, LANES):
                    add_lanes(a, a_at + lane, addends, row * lanes + lane)
                    add_lanes(b, b_at + lane, addends, row * lanes + lane)
                    add_lanes(c, c_at + lane, addends, row * lanes + lane)
                    add_lanes(d, d_at + lane, addends, row * lanes + lane)
        elif at_root:  # every row goes to the first slot, so there is nothing to look up
            for i in range(count):
                addend = addends[i]
                a[a_codes[i]] += addend
                b[b_codes[i]] += addend
                c[c_codes[i]] += addend
                d[d_codes[i]] += addend
        else:
            for i in range(count):
                row, at = picked[i], offsets[i]
                addend = addends[row]
                a[at + a_codes[row]] += addend
                b[at + b_codes[row]] += addend
                c[at + c_codes[row]] += addend
                d[at + d_codes[row]] += addend
    for j in range(n_dense - n_dense % 4, n_dense):
        a, a_codes = cells[dense[j, 0] :], codes[dense[j, 1]][start:]
        for i in range(count):
            add_row(a, offsets[i] + a_codes[picked[i]] * lanes, addends, picked[i] * lanes, lanes)


@inlined
def _accumulate(sums: np.ndarray, step: int, column: np.void, total: int, running_sums: np.ndarray) -> None:
    n_codes, running = column["bins"] + 1, 0
    for code in range(n_codes):
        running += sums[np.uint64(code * step)]
        running_sums[code] = running
    if column["common"] >= 0:  # the rows that are not listed make up the rest of the total
        for code in range(np.uint64(column["common"]), np.uint64(n_codes)):
            running_sums[code] += total - running
