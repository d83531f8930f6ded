"""Choose where a column's bins begin and end."""

import math
from typing import NamedTuple

import numpy as np

from gbfs.core.jit import inner, inner_sum, kernel
from gbfs.core.table import COLUMN

MAX_BINS = 255  # the gap takes the last of a byte's 256 codes

# With no more than this share of its rows away from the common code, a column is quicker as a list.
_LISTED_SHARE = 0.15
_HUGE = 1e290  # infinite values count as this, so that sums stay finite
_TAIL = 0.05
_REACH = 0.26  # beyond each tail, as a share of the span between them: 2.5 standard deviations if Gaussian


class Bins(NamedTuple):
    """A value's code is the number of its column's edges that lie below it."""

    columns: np.ndarray  # COLUMN records, without their storage
    edges: np.ndarray  # float64: one above each bin, though a column's last is not used
    positions: np.ndarray  # float32: where each bin lies along a slope

    def edges_of(self, column: int) -> np.ndarray:
        return self.edges[self.columns["first"][column] :][: self.columns["bins"][column] - 1]

    def take(self, columns: np.ndarray) -> "Bins":
        """A copy that holds some of the columns and nothing of the others."""
        taken = self.columns[columns]
        counts = taken["bins"].astype(np.int64)
        first = np.cumsum(counts) - counts
        source = np.arange(counts.sum()) + np.repeat(taken["first"] - first, counts)
        taken["first"] = first
        return Bins(taken, self.edges[source], self.positions[source])


def join_bins(parts: list[Bins]) -> Bins:
    if len(parts) == 1:
        return parts[0]
    columns, edges, positions = zip(*parts, strict=True)
    joined = np.concatenate(columns, dtype=COLUMN)
    joined["first"] += np.repeat(np.cumsum([0, *map(len, edges[:-1])]), [*map(len, columns)])
    return Bins(joined, np.concatenate(edges), np.concatenate(positions))


def room_for_bins(limits: np.ndarray, lengths: np.ndarray | int) -> Bins:
    """For columns with so many stored values, and at most `limits` bins."""
    room = np.minimum(limits, lengths + 1)
    bins = Bins(np.zeros(len(limits), COLUMN), np.zeros(room.sum()), np.zeros(room.sum(), np.float32))
    bins.columns["first"] = np.cumsum(room) - room
    return bins


def choose_bins(ordered: np.ndarray, starts: np.ndarray, n_rows: int, limits: np.ndarray, bins: Bins) -> None:
    """Fill in the bins of columns of `n_rows` values.

    Column j's values are `ordered[starts[j]:starts[j + 1]]`, sorted with gaps last. Any that it
    lacks are zeros.
    """
    longest = np.diff(starts).max(initial=0) + 1
    scratch = np.empty(longest), np.empty(longest, np.int64)
    _choose_bins(ordered.astype(np.float64, copy=False), starts, n_rows, limits, bins, *scratch)


@kernel
def _choose_bins(
    ordered: np.ndarray,
    starts: np.ndarray,
    n_rows: int,
    limits: np.ndarray,
    bins: Bins,
    values: np.ndarray,
    counts: np.ndarray,
) -> None:
    for j in range(len(limits)):
        stored = ordered[starts[j] : starts[j + 1]]
        distinct = _tally(stored, n_rows - len(stored), values, counts)
        first = bins.columns[j]["first"]
        n_bins = _merge(values, counts[:distinct], limits[j], bins.edges[first:])
        _place(values, counts[: min(n_bins, distinct)], bins.positions[first:])
        _describe(counts[: min(n_bins, distinct)], n_rows, bins.columns[j])


@inner
def _tally(stored: np.ndarray, zeros: int, values: np.ndarray, counts: np.ndarray) -> int:
    """Write the distinct values and how often each occurs. Return how many there are."""
    distinct = 0
    last = np.nan
    for i in range(len(stored)):
        value = stored[i]
        if zeros > 0 and not value < 0:
            last = values[distinct] = 0.0
            counts[distinct] = zeros
            distinct += 1
            zeros = 0
        if value == last:
            counts[distinct - 1] += 1
        elif value == value:
            last = values[distinct] = value
            counts[distinct] = 1
            distinct += 1
    if zeros > 0:
        values[distinct] = 0.0
        counts[distinct] = zeros
        distinct += 1
    return distinct


@inner
def _merge(values: np.ndarray, counts: np.ndarray, limit: int, edges: np.ndarray) -> int:
    """Merge neighbours into bins of about equal size, whose means and sizes replace `values` and `counts`.

    A value that would fill a bin alone gets one, so a run of zeros does not use up the other bins.
    """
    total = 0
    for i in range(len(counts)):
        total += counts[i]
    heavy = max(2, (total + limit - 1) // limit)
    light_rows, light_bins = total, limit
    for i in range(len(counts)):
        light_rows -= counts[i] * (counts[i] >= heavy)
        light_bins -= counts[i] >= heavy
    n_edges = size = 0
    summed, last = 0.0, len(counts) - 1
    for i in range(len(counts)):
        count, value = counts[i], values[i]
        size += count
        summed += count * min(max(value, -_HUGE), _HUGE)
        if i < last:
            following = counts[np.uint64(i + 1)]
            ends = (last - i < limit - n_edges) | (max(count, following) >= heavy)
            if not ((ends | (size * light_bins >= light_rows)) & (n_edges + 1 < limit)):
                continue
            halfway = value / 2 + values[i + 1] / 2
            edges[n_edges] = halfway if halfway < values[i + 1] else value
        counts[n_edges], values[n_edges] = size, summed / size
        n_edges += 1
        if count < heavy:
            light_rows -= size
            light_bins -= 1
        size, summed = 0, 0.0
    return max(n_edges, 1)


@inner_sum
def _place(means: np.ndarray, sizes: np.ndarray, positions: np.ndarray) -> None:
    """A bin's position is its mean, standardised. Far ones are drawn in first, so that none sets a slope."""
    if len(sizes) < 2:
        return
    total = 0
    for code in range(len(sizes)):
        total += sizes[code]
    low, below, high, up_to = 0, sizes[0], len(sizes) - 1, total - sizes[-1]
    while below <= _TAIL * total:
        low += 1
        below += sizes[low]
    while up_to >= (1 - _TAIL) * total:
        high -= 1
        up_to -= sizes[high]
    if low == high:  # one value fills nearly all rows
        low, high = max(low - 1, 0), min(high + 1, len(sizes) - 1)
    start, span = means[low], means[high] - means[low]
    mean = square = 0.0
    for code in range(len(sizes)):
        drawn = min(max((means[code] - start) / span, -_REACH), 1 + _REACH) if span > 0 else 0.0
        means[code], mean, square = drawn, mean + drawn * sizes[code], square + drawn * drawn * sizes[code]
    mean /= total
    scale = 1 / math.sqrt(max(square / total - mean * mean, 1e-30))
    for code in range(len(sizes)):
        positions[code] = (means[code] - mean) * scale


@inner
def _describe(sizes: np.ndarray, n_rows: int, column: np.void) -> None:
    column["bins"] = max(1, len(sizes))
    below = largest = 0
    nearest = 2 * n_rows
    for code in range(len(sizes)):
        below += sizes[code]
        if abs(2 * below - n_rows) < nearest:
            nearest = abs(2 * below - n_rows)
            column["middle"] = code
        if sizes[code] > largest:
            largest = sizes[code]
            column["common"] = code
    if n_rows - below > largest:
        largest = n_rows - below
        column["common"] = column["bins"]
    column["uncommon"] = (n_rows - largest) / n_rows
    if column["uncommon"] > _LISTED_SHARE:
        column["common"] = -1
