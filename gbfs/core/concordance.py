"""Harrell's concordance index, in n log n steps."""

import numpy as np

from gbfs.core.jit import inner, kernel
from gbfs.core.losses.cox import exits_of


class ComparablePairs:
    """The pairs of rows in which one is known to have had its event first. Each weighs their product."""

    def __init__(self, signed_times: np.ndarray, weights: np.ndarray | None = None) -> None:
        self._exits = exits = exits_of(signed_times)
        self._weights = (
            np.ones(len(exits)) if weights is None else np.require(weights, np.float64, ["C", "W"])
        )
        by_exit = np.bincount(exits, self._weights, 1)
        later = np.append(np.cumsum(by_exit[:0:-1])[::-1], 0.0)
        self.total, self._n_exits = float(by_exit[::2] @ later[::2]), len(by_exit)

    def concordance(self, risks: np.ndarray) -> float:
        """The share in which that row has the higher risk. A tie counts half. NaN if there is no pair."""
        if not self.total:
            return np.nan
        risks, tree = np.require(risks, np.float64, ["C", "W"]), np.zeros(self._n_exits + 1)
        return min(1.0, _concordant(np.argsort(risks), risks, self._exits, self._weights, tree) / self.total)


@kernel
def _concordant(
    order: np.ndarray, risks: np.ndarray, exits: np.ndarray, weights: np.ndarray, tree: np.ndarray
) -> float:
    """Rows enter a Fenwick tree of exits by rising risk. Events look before and after their ties enter."""
    total, first = 0.0, 0
    while first < len(order):
        last = first + 1
        while last < len(order) and risks[order[last]] == risks[order[first]]:
            last += 1
        before = _outlived(order[first:last], exits, weights, tree)
        for row in order[first:last]:
            place = np.int64(exits[row])
            while place > 0:
                tree[place] += weights[row]
                place &= place - 1
        after = _outlived(order[first:last], exits, weights, tree) if last > first + 1 else before
        total, first = total + (before + after) / 2, last
    return total


@inner
def _outlived(rows: np.ndarray, exits: np.ndarray, weights: np.ndarray, tree: np.ndarray) -> float:
    """The weight of the pairs of an event among `rows` and a later exit in the tree."""
    total = 0.0
    for row in rows:
        if exits[row] % 2 == 0:
            place, later = np.int64(exits[row]) + 1, 0.0
            while place < len(tree):
                later += tree[place]
                place += place & -place
            total += weights[row] * later
    return total
