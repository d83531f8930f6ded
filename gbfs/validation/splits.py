"""Which rows train and which are held out: at random, by group, or in order of time."""

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]

VALID_SHARE = 0.25


def random_holdout(strata: Rows, share: float = VALID_SHARE, seed: int = 0) -> tuple[Rows, Rows]:
    """Hold out `share` of each stratum, always leaving one of its rows to train on."""
    order = _shuffled_by_stratum(strata, seed)
    sizes = np.bincount(strata)
    # Rounding the running total, not each stratum, keeps the overall share exact.
    wanted = np.diff(np.round(np.cumsum(sizes) * share), prepend=0)
    wanted = np.minimum(np.maximum(wanted, sizes >= 4), sizes - 1)
    if not wanted.any() and sizes.max() > 1:
        wanted[sizes.argmax()] = 1
    place = np.arange(len(strata)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    held = np.empty(len(strata), bool)
    held[order] = place < np.repeat(wanted, sizes)
    return _parts(held)


def group_holdout(strata: Rows, groups: Rows, share: float = VALID_SHARE, seed: int = 0) -> tuple[Rows, Rows]:
    """Hold out whole groups, about `share` of the rows of each stratum."""
    return _parts(_deal_groups(strata, groups, np.array([1 - share, share]), seed) == 1)


def time_holdout(times: Rows, share: float = VALID_SHARE) -> tuple[Rows, Rows]:
    """Hold out the latest rows. Rows of one moment stay on one side."""
    return _parts(times >= _moment_at(times, 1 - share))


def make_folds(
    strata: Rows, groups: Rows | None, times: Rows | None, n: int, seed: int
) -> list[tuple[Rows, Rows]]:
    """Up to `n` (train, test) pairs, which follow the times or else keep the groups whole."""
    if times is not None:
        return time_folds(times, n) if times.any() else []
    if groups is not None:
        fold = _deal_groups(strata, groups, np.full(n, 1 / n), seed)
        return [_parts(fold == k) for k in np.unique(fold)]
    fold = np.empty(len(strata), np.intp)
    fold[_shuffled_by_stratum(strata, seed)] = np.arange(len(strata)) % n
    tested = np.bincount(strata)[strata] > 1
    return [_parts(tested & (fold == k)) for k in np.unique(fold[tested])]


def time_folds(times: Rows, n: int) -> list[tuple[Rows, Rows]]:
    """Each fold is tested on a stretch of time and trained on all that came before it."""
    starts = sorted({_moment_at(times, k / (n + 1)) for k in range(1, n + 1)})
    return [
        (np.flatnonzero(times < start), np.flatnonzero((times >= start) & (times < end)))
        for start, end in zip(starts, [*starts[1:], times.max() + 1], strict=True)
    ]


def _parts(held: NDArray[np.bool_]) -> tuple[Rows, Rows]:
    return np.flatnonzero(~held), np.flatnonzero(held)


def _shuffled_by_stratum(strata: Rows, seed: int) -> Rows:
    order = np.random.default_rng(seed).permutation(len(strata))
    return order[np.argsort(strata[order], kind="stable")]


def _moment_at(times: Rows, share: float) -> int:
    """The moment, never the first, before which the nearest to `share` of the rows lie."""
    before = np.cumsum(np.bincount(times))[:-1]
    return 1 + int(np.abs(before - share * len(times)).argmin())


def _deal_groups(strata: Rows, groups: Rows, shares: NDArray[np.float64], seed: int) -> Rows:
    """Each row's part. Groups go, largest first, to the part that most lacks their rarest stratum."""
    sizes = np.bincount(groups)
    stratum_sizes = np.bincount(strata)
    rarest = np.empty(len(sizes), np.intp)
    common_first = np.argsort(-stratum_sizes[strata], kind="stable")
    rarest[groups[common_first]] = strata[common_first]
    order = np.random.default_rng(seed).permutation(len(sizes))
    order = order[np.argsort(-sizes[order], kind="stable")]

    parts = range(len(shares))
    wanted = shares.tolist()
    filled = [[0] * len(shares) for _ in stratum_sizes]
    total = [0] * len(shares)
    part_of = np.empty(len(sizes), np.intp)
    for group, size, stratum in zip(
        order.tolist(), sizes[order].tolist(), rarest[order].tolist(), strict=True
    ):
        has = filled[stratum]
        part = min(parts, key=lambda p: ((has[p] + size / 2) / wanted[p], total[p] / wanted[p]))
        has[part] += size
        total[part] += size
        part_of[group] = part
    if total.count(0) == len(shares) - 1:
        part_of[order[-1]] = total.index(0)
    return part_of[groups]
