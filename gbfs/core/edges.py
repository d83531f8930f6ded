"""Choose where a column's bins begin and end."""

from typing import NamedTuple

import numpy as np

from gbfs.core.jit import inner, kernel
from gbfs.core.table import COLUMN

MAX_BINS = 255  # the gap takes the last of a byte's 256 codes

# With no more than this share of its rows away from the common code, a column is quicker as a list.
_LISTED_SHARE = 0.15


class Bins(NamedTuple):
    """A value's code is the number of its column's edges that lie below it."""

    columns: np.ndarray  # COLUMN records, without their storage
    edges: np.ndarray  # float64
    first_edge: np.ndarray  # int64, one per column

    def edges_of(self, column: int) -> np.ndarray:
        first = self.first_edge[column]
        return self.edges[first : first + self.columns["bins"][column] - 1]

    def take(self, positions: np.ndarray) -> "Bins":
        """A copy that holds some of the columns and nothing of the others."""
        counts = self.columns["bins"][positions].astype(np.int64) - 1
        first_edge = np.cumsum(counts) - counts
        source = np.arange(counts.sum()) + np.repeat(self.first_edge[positions] - first_edge, counts)
        return Bins(self.columns[positions], self.edges[source], first_edge)


def join_bins(parts: list[Bins]) -> Bins:
    if len(parts) == 1:
        return parts[0]
    offsets = np.cumsum([0] + [len(part.edges) for part in parts[:-1]])
    return Bins(
        np.concatenate([part.columns for part in parts], dtype=COLUMN),
        np.concatenate([part.edges for part in parts]),
        np.concatenate([part.first_edge + offset for part, offset in zip(parts, offsets, strict=True)]),
    )


def choose_bins(ordered: np.ndarray, starts: np.ndarray, n_rows: int, limits: np.ndarray) -> Bins:
    """Bins for columns of `n_rows` values, at most `limits` for each.

    Column j's values are `ordered[starts[j]:starts[j + 1]]`, sorted with gaps last. Any that it
    lacks are zeros.
    """
    lengths = np.diff(starts)
    room = np.minimum(limits - 1, lengths)
    bins = Bins(np.zeros(len(limits), COLUMN), np.empty(room.sum()), np.cumsum(room) - room)
    longest = lengths.max(initial=0) + 1
    scratch = np.empty(longest), np.empty(longest, np.int64)
    _choose_bins(ordered.astype(np.float64, copy=False), starts, n_rows, limits, bins, *scratch)
    return bins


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
        n_bins = _merge(values, counts[:distinct], limits[j], bins.edges[bins.first_edge[j] :])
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
    """Merge neighbouring values into bins of about equal size, whose sizes then replace `counts`.

    A value that would fill a bin alone gets one, so a run of zeros does not use up the other bins.
    """
    total = 0
    for count in counts:
        total += count
    heavy = max(2, (total + limit - 1) // limit)
    light_rows, light_bins = total, limit
    for count in counts:
        if count >= heavy:
            light_rows -= count
            light_bins -= 1
    n_edges = size = 0
    for i in range(len(counts)):
        count = counts[i]
        size += count
        counts[n_edges] = size
        if i + 1 == len(counts) or n_edges + 1 == limit:
            continue
        enough_bins = len(counts) - i <= limit - n_edges
        if enough_bins or max(count, counts[i + 1]) >= heavy or size * light_bins >= light_rows:
            halfway = values[i] / 2 + values[i + 1] / 2
            edges[n_edges] = halfway if halfway < values[i + 1] else values[i]
            n_edges += 1
            if count < heavy:
                light_rows -= size
                light_bins -= 1
            size = 0
    return n_edges + 1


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
