"""The histogram builder: the only code that reads a column to sum gradients."""

import math

import numpy as np

from gbfs.core.gradients import count_lanes
from gbfs.core.jit import inlined, inner
from gbfs.core.table import CHUNK, Table
from gbfs.core.vectors import (
    LANES,
    WIDTH,
    Vector,
    add_lanes,
    as_byte,
    count_bits,
    counting_from,
    from_on,
    last_of,
    load,
    previous,
    repeated,
    running_sums,
    store,
    transpose,
    where,
)

MAX_BATCH = 256  # columns in one call

# For each byte, the places of its set bits and then those of the others.
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
_SET_BITS_FIRST = np.argsort(1 - _BITS, axis=1, kind="stable").astype(np.uint16).ravel()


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
    n_sources: int,
    first: int,
    last: int,
    totals: np.ndarray,
    histograms: np.ndarray,
    scratch: np.void,
    part: int,
    parts: int,
) -> None:
    """Fill the slots from `first` up to `last` with running sums over each feature's codes.

    Rows lie in `n_sources` slots. One of slot s is added to slot `scratch.destination[s]`, which is the spare
    one if it is not wanted. `totals` holds the sums that each filled slot will reach.

    It takes one `part` of the rows, and the parts' histograms add up to the whole.
    While rows are added, a slot is laid out as (code, output), so that all outputs of a row go in at once.
    """
    _, n_slots, lanes, width = histograms.shape
    cells, addends, slot_size = histograms.reshape(-1), packed.reshape(-1), lanes * width
    n_dense = 0
    for position in range(len(features)):
        column, own = table.columns[features[position]], cells[position * n_slots * slot_size :]
        for slot in range(first, last):
            for cell in range(0, lanes * _padded(column), WIDTH):
                store(own, slot * slot_size + cell, 0)
        if column["common"] < 0:
            scratch["dense"][n_dense, 0] = position * n_slots * slot_size
            scratch["dense"][n_dense, 1] = column["dense"]
            n_dense += 1
        else:
            rows = table.listed_rows[column["start"] : column["stop"]]
            codes = table.listed_codes[column["start"] :]
            for i in range(len(rows) * part // parts, len(rows) * (part + 1) // parts):
                slot = scratch["destination"][slots[rows[i]]]
                if lanes == 1 or slot < last:  # for one output, a wasted addition is cheaper than a branch
                    add_row(own, slot * slot_size + codes[i] * lanes, addends, rows[i] * lanes, lanes)
    stop = len(slots) * (part + 1) // parts if n_dense else 0
    for start in range(len(slots) * part // parts, stop, CHUNK):
        _sort_rows(slots[start : min(stop, start + CHUNK)], n_sources, first, last, scratch)
        chunk = addends[start * lanes :]
        _add_dense(table.codes, start, first, last, slot_size, n_dense, chunk, lanes, cells, scratch)
    for position in range(len(features)):
        column, own = table.columns[features[position]], cells[position * n_slots * slot_size :]
        for slot in range(first, last):
            source = target = slot * slot_size
            if lanes > 1:
                source = (n_slots - 1) * slot_size
                for code in range(0, _padded(column), WIDTH):
                    for k in range(0, lanes, LANES):
                        transpose(own, target + code * lanes + k, lanes, source + k * width + code, width)
            for k in range(totals.shape[1]):
                total = 0 if part else totals[slot, k]
                _accumulate(own, source + k * width, target + k * width, column, total)


@inlined
def add_histogram(sums: np.ndarray, other: np.ndarray, n_outputs: int, column: np.void) -> None:
    for k in range(n_outputs):
        for code in range(0, column["bins"] + 1, WIDTH):
            store(sums[k], code, load(sums[k], code) + load(other[k], code))


@inlined
def cells_from(running: np.ndarray, start: int) -> Vector:
    """The codes' own sums, from `start` on. Beyond the last code they are 0."""
    sums = load(running, start)
    return sums - previous(sums, load(running, start - WIDTH) if start else repeated(0))


@inlined
def _padded(column: np.void) -> int:
    """Its number of codes, made up to whole vectors."""
    return (column["bins"] | WIDTH - 1) + 1


@inner
def add_row(sums: np.ndarray, at: int, addends: np.ndarray, start: int, lanes: int) -> None:
    if lanes == 1:
        sums[np.uint64(at)] += addends[np.uint64(start)]
    else:
        for lane in range(0, lanes, LANES):
            add_lanes(sums, at + lane, addends, start + lane)


@inner
def _sort_rows(slots: np.ndarray, n_sources: int, first: int, last: int, scratch: np.void) -> None:
    """List a chunk's wanted rows by their destination. Comparing, unlike looking up, runs in SIMD."""
    routes, picked, count = scratch["routes"], scratch["picked"], 0
    for i in range(len(slots) + WIDTH):
        routes[i] = 255
    for source in range(n_sources):
        own, destination = np.uint8(source), np.uint8(scratch["destination"][source])
        for i in range(len(slots) if destination < last else 0):
            routes[i] = min(routes[i], destination if slots[i] == own else np.uint8(255))
    for slot in range(first, last):
        scratch["starts"][slot] = count
        for start in range(0, len(slots), WIDTH):
            wanted = as_byte(load(routes, start) == slot)
            store(picked, count, load(_SET_BITS_FIRST, WIDTH * wanted) + start)
            count += count_bits(wanted)
    scratch["starts"][last] = count


@inner
def _add_dense(
    codes: np.ndarray,
    start: int,
    first: int,
    last: int,
    slot_size: int,
    n_dense: int,
    addends: np.ndarray,
    lanes: int,
    cells: np.ndarray,
    scratch: np.void,
) -> None:
    """Add the listed rows of a chunk, for up to four columns in a pass.

    They share the loads. And where most rows have one code, an addition has to wait for the one before,
    which costs nothing if those of other columns run meanwhile.
    """
    dense, picked, starts = scratch["dense"], scratch["picked"], scratch["starts"]
    for j in range(0, n_dense, 4):
        n = min(4, n_dense - j)
        a, b, c, d = dense[j], dense[j + min(1, n - 1)], dense[j + min(2, n - 1)], dense[j + n - 1]
        columns = codes[a[1]][start:], codes[b[1]][start:], codes[c[1]][start:], codes[d[1]][start:]
        for slot in range(first, last):
            own, rows = from_on(cells, slot * slot_size), picked[starts[slot] : starts[slot + 1]]
            sums = from_on(own, a[0]), from_on(own, b[0]), from_on(own, c[0]), from_on(own, d[0])
            if lanes > 1:
                _add_outputs(n, sums, columns, rows, addends, lanes)
            elif n == 4:  # a constant gives each number of columns a loop of its own
                _add_output(4, sums, columns, rows, addends, last == 1)
            elif n == 3:
                _add_output(3, sums, columns, rows, addends, last == 1)
            elif n == 2:
                _add_output(2, sums, columns, rows, addends, last == 1)
            else:
                _add_output(1, sums, columns, rows, addends, last == 1)


@inlined
def _add_output(
    n: int, sums: tuple, codes: tuple, rows: np.ndarray, addends: np.ndarray, at_root: bool
) -> None:
    if at_root:  # it has every row, so there is nothing to look up
        for row in range(len(rows)):
            _add_addend(n, sums, codes, row, addends[row])
    else:
        for i in range(len(rows)):
            _add_addend(n, sums, codes, rows[i], addends[rows[i]])


@inlined
def _add_addend(n: int, sums: tuple, codes: tuple, row: int, addend: int) -> None:
    sums[0][codes[0][row]] += addend
    if n > 1:
        sums[1][codes[1][row]] += addend
    if n > 2:
        sums[2][codes[2][row]] += addend
    if n > 3:
        sums[3][codes[3][row]] += addend


@inlined
def _add_outputs(
    n: int, sums: tuple, codes: tuple, rows: np.ndarray, addends: np.ndarray, lanes: int
) -> None:
    for i in range(len(rows)):
        row = rows[i]
        a, b, c, d = (
            codes[0][row] * lanes,
            codes[1][row] * lanes,
            codes[2][row] * lanes,
            codes[3][row] * lanes,
        )
        for lane in range(0, lanes, LANES):
            add_lanes(sums[0], a + lane, addends, row * lanes + lane)
            if n > 1:
                add_lanes(sums[1], b + lane, addends, row * lanes + lane)
            if n > 2:
                add_lanes(sums[2], c + lane, addends, row * lanes + lane)
            if n > 3:
                add_lanes(sums[3], d + lane, addends, row * lanes + lane)


@inlined
def _accumulate(cells: np.ndarray, source: int, target: int, column: np.void, total: int) -> None:
    """Write the running sums of the cells from `source` on to those from `target` on."""
    before = repeated(0)
    for code in range(0, _padded(column), WIDTH):
        sums = running_sums(load(cells, source + code))
        store(cells, target + code, before + sums)
        before = before + last_of(sums)
    if column["common"] >= 0:  # the rows that are not listed make up the rest of the total
        for code in range(0, _padded(column), WIDTH):
            rest = where(column["common"] <= counting_from(code), total - before, 0)
            store(cells, target + code, load(cells, target + code) + rest)
