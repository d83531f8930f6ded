"""A second opinion on a paying split in regression.

A few large residuals can give an unrelated column a large gain. Ranks have no outliers and no scale,
so a split must also earn its price on them. They are blind to an effect on the few large values alone,
as when most of a target is zero, so it may earn it by `tail_gain` instead.
"""

import math

import numpy as np

from gbfs.core.gradients import gradient_of, hessian_of
from gbfs.core.jit import inner
from gbfs.core.partition import copy_codes, send_right
from gbfs.core.scratch import RANK_BUCKETS
from gbfs.core.table import CHUNK, Table
from gbfs.core.vectors import bits_of, float_of

_HALF = RANK_BUCKETS // 2
_SMALLEST = (1023 - 16) << 4  # the leading bits of the least residual that has a bucket of its own
_SECOND_CHANCE = 3.0  # nats: the second test lets in a twentieth as many by chance as the first
_NEWTON_STEPS = 5


@inner
def rank_gain(
    table: Table, node: np.void, packed: np.ndarray, total: int, slots: np.ndarray, scratch: np.void
) -> float:
    """z² / 2 of the rank-sum test between the residuals on the two sides of the node's split."""
    tally = scratch["tally"]  # weight by (bucket of residual, side)
    for cell in range(len(tally)):
        tally[cell] = 0.0
    centre = gradient_of(total) / hessian_of(total)
    for start in range(0, len(slots), CHUNK):
        chunk, rows = slots[start : start + CHUNK], packed[start:]
        trial = scratch["trial"][: len(chunk)]
        for i in range(len(chunk)):
            trial[i] = chunk[i]
        send_right(table, node, node["slot"] ^ 1, start, trial, scratch)
        count = np.uint64(0)
        for i in range(len(chunk)):
            scratch["picked"][count] = i
            count += np.uint64(chunk[i] == node["slot"])
        for i in scratch["picked"][:count]:
            weight = hessian_of(rows[i])
            bucket = _bucket(gradient_of(rows[i]) / max(weight, 1.0) - centre)
            tally[2 * bucket + (trial[i] != chunk[i])] += weight
    weight = hessian_of(total)
    below = right = right_ranks = squares = 0.0
    for bucket in range(RANK_BUCKETS):
        tied = tally[2 * bucket] + tally[2 * bucket + 1]
        rank = (below + tied / 2) / weight - 0.5
        below += tied
        right += tally[2 * bucket + 1]
        right_ranks += rank * tally[2 * bucket + 1]
        squares += rank * rank * tied
    spread = squares * right * (weight - right) / (weight * weight)
    return 0.5 * right_ranks * right_ranks / spread if spread > 0 else 0.0


@inner
def slope_rank_gain(
    table: Table, column: np.void, centre: float, packed: np.ndarray, total: int, scratch: np.void
) -> float:
    """z² / 2 of the correlation between a column's positions and the ranks of the residuals."""
    tally, positions = scratch["tally"], table.positions[column["first"] :]
    for cell in range(len(tally)):
        tally[cell] = 0.0
    mean, spread = gradient_of(total) / hessian_of(total), 0.0
    for start in range(0, len(packed), CHUNK):
        rows = packed[start : start + CHUNK]
        codes = scratch["codes"][: len(rows)]
        copy_codes(table, column, start, codes)
        for i in range(len(rows)):
            weight = hessian_of(rows[i])
            position = positions[codes[i]] - centre if codes[i] < column["bins"] else 0.0
            bucket = _bucket(gradient_of(rows[i]) / max(weight, 1.0) - mean)
            tally[2 * bucket] += weight
            tally[2 * bucket + 1] += weight * position
            spread += weight * position * position
    weight, below, product, squares = hessian_of(total), 0.0, 0.0, 0.0
    for bucket in range(RANK_BUCKETS):
        rank = (below + tally[2 * bucket] / 2) / weight - 0.5
        below += tally[2 * bucket]
        product += rank * tally[2 * bucket + 1]
        squares += rank * rank * tally[2 * bucket]
    return 0.5 * product * product * weight / (squares * spread) if squares * spread > 0 else 0.0


@inner
def tail_gain(tally: np.ndarray, row: float) -> float:
    """Chernoff's bound, in nats, on sides that are dealt at random differing as much as these do.

    It is the gain where residuals are Gaussian, but a row adds at most the surprise of its side, however
    far out it lies. `tally` is as `rank_gain` leaves it, and `row` is the weight of one row there.
    """
    weight = right = mean = right_sum = 0.0
    for bucket in range(RANK_BUCKETS):
        tied = tally[2 * bucket] + tally[2 * bucket + 1]
        weight, mean = weight + tied, mean + tied * _residual(bucket)
        right, right_sum = (
            right + tally[2 * bucket + 1],
            right_sum + tally[2 * bucket + 1] * _residual(bucket),
        )
    share, mean = right / weight, mean / weight
    observed, tilt, best = right_sum - right * mean, 0.0, 0.0
    for _ in range(_NEWTON_STEPS):
        bound, slope, curvature = tilt * observed, observed, 1e-300
        for bucket in range(RANK_BUCKETS):
            tied, residual = tally[2 * bucket] + tally[2 * bucket + 1], _residual(bucket) - mean
            if tied > 0:
                lead = max(tilt * residual, 0.0)  # taken out, so that nothing overflows
                to_right = share * math.exp(tilt * residual - lead)
                both = to_right + (1 - share) * math.exp(-lead)
                bound -= tied * (lead + math.log(both))
                slope -= tied * residual * to_right / both
                curvature += tied * residual * residual * to_right / both * (1 - to_right / both)
        if bound > best:
            best = bound
        tilt += slope / curvature
    return best / row - _SECOND_CHANCE


@inner
def _residual(bucket: int) -> float:
    """The one nearest to 0 in the bucket."""
    if bucket >= _HALF:
        return float_of(bucket - _HALF + _SMALLEST << 48)
    return -float_of(_HALF - 1 - bucket + _SMALLEST << 48)


@inner
def _bucket(residual: float) -> int:
    """Residuals within 4% of each other tie. Reading the bucket off the float's bits saves a sort."""
    size = (bits_of(abs(residual)) >> 48) - _SMALLEST
    size = min(max(size, 0), _HALF - 1)
    return _HALF + size if residual >= 0 else _HALF - 1 - size
