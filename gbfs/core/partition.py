"""The row partitioner: the only code that reads a column to send rows down a tree."""

import numpy as np

from gbfs.core.jit import inner
from gbfs.core.table import Table


@inner
def send_right(
    table: Table, node: np.void, new_slot: int, start: int, slots: np.ndarray, scratch: np.void
) -> int:
    """Give `new_slot` to the node's rows that go right, and count them.

    `slots` belongs to one chunk of rows, from row `start` on.
    """
    column = table.columns[node["feature"]]
    if column["dense"] >= 0:
        codes = table.codes[column["dense"]][start:]
    else:
        codes = scratch["codes"][: len(slots)]
        copy_codes(table, column, start, codes)
    old, new, moved = np.uint8(node["slot"]), np.uint8(new_slot), np.uint16(0)
    if column["categorical"]:
        for word in range(column["bins"] // 64 + 1):  # a shift, unlike a look-up, runs in SIMD
            right_levels, high_bits = ~node["left_levels"][word], np.uint8(word << 6)
            for i in range(len(slots)):
                is_right = np.uint8(right_levels >> np.uint64(codes[i] & 63)) & 1
                goes = (slots[i] == old) & (np.uint8(codes[i] & 192) == high_bits) & (is_right != 0)
                slots[i] += goes * (new - old)
                moved = np.uint16(moved + goes)
    else:
        cut, stays = node["cut"], np.uint8(column["bins"] if node["missing_left"] else 0)
        for i in range(len(slots)):
            goes = (slots[i] == old) & (codes[i] > cut) & (codes[i] != stays)
            slots[i] += goes * (new - old)
            moved = np.uint16(moved + goes)
    return int(moved)


@inner
def find_leaves(table: Table, nodes: np.ndarray, start: int, slots: np.ndarray, scratch: np.void) -> None:
    """Write the slot of the leaf that each row of one chunk reaches."""
    if nodes[0]["sloped"]:
        copy_codes(table, table.columns[nodes[0]["feature"]], start, slots)
        return
    for i in range(len(slots)):
        slots[i] = 0
    for index in range(len(nodes) // 2):
        if nodes[index]["feature"] >= 0:
            send_right(table, nodes[index], nodes[2 * index + 2]["slot"], start, slots, scratch)


@inner
def copy_codes(table: Table, column: np.void, start: int, codes: np.ndarray) -> None:
    """Fill `codes` with the column's, from row `start` on."""
    if column["dense"] >= 0:
        stored = table.codes[column["dense"]][start:]
        for i in range(len(codes)):
            codes[i] = stored[i]
        return
    common = column["common"]
    for i in range(len(codes)):
        codes[i] = common
    low, high = column["start"], column["stop"]
    while low < high:
        halfway = (low + high) // 2
        if table.listed_rows[halfway] < start:
            low = halfway + 1
        else:
            high = halfway
    while low < column["stop"] and table.listed_rows[low] < start + len(codes):
        codes[table.listed_rows[low] - start] = table.listed_codes[low]
        low += 1
