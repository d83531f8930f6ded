"""Run many quiet rounds in one call. A round is quiet if no scout is due, and it buys nothing.

Most rounds are, and on a small table the Python between their kernels would take as long as the kernels.
It also holds the GIL, so that fits side by side would only take turns.
"""

from typing import Any, NamedTuple

import numpy as np

from gbfs.core.forest import find_all_leaves
from gbfs.core.gradients import Gradients
from gbfs.core.growth import NOTHING_GIVEN, Grower, Growth, grow_stages
from gbfs.core.jit import kernel
from gbfs.core.losses import Loss, LossRows, add_to_rows, settle
from gbfs.core.losses.gaussian import EXACT_FIT
from gbfs.core.prices import Prices, opens_account
from gbfs.core.settings import EngineSettings
from gbfs.core.slopes import best_slope
from gbfs.core.table import Table
from gbfs.core.tree import NODE, Tree

_MOST_STEPS = 20_000_000  # in one call: some milliseconds, so that a fit still reports and stops at once


class Added(NamedTuple):
    """A round whose tree is in the scores already."""

    tree: Tree
    settled: tuple[float, float, bool]  # for `Loss.take_note`


def coast(grower: Grower, loss: Loss, most: int, least_fall: float, settings: EngineSettings) -> list[Added]:
    """Add up to `most` rounds, and charge none. Only the last may lower the mean loss by too little."""
    if (most := min(most, _MOST_STEPS // grower.steps)) < 2 or not (grower.is_serial and loss.can_coast):
        return []
    n_slots, n_codes = 2**settings.max_depth, grower.n_codes
    nodes = np.empty((most, 2 * n_slots - 1), NODE)
    values, results = np.empty((most, max(n_slots, n_codes), len(loss.scores))), np.empty((most, 5))
    rules = settings.max_depth, settings.lam, least_fall, loss.mean
    job: Any = *grower.state, *loss.state, NOTHING_GIVEN, *rules, nodes, values, results
    count = _coast(*job)
    return [
        Added(
            Tree(nodes[at], values[at, : n_codes if is_slope else n_slots], gain, 0.0),
            (mean, score, bool(rescaled)),
        )
        for at, (gain, is_slope, mean, score, rescaled) in enumerate(results[:count].tolist())
    ]


@kernel
def _coast(
    table: Table,
    gradients: Gradients,
    prices: Prices,
    growth: Growth,
    rows: LossRows,
    n_classes: int,
    flat_hessian: bool,
    given: np.ndarray,
    max_depth: int,
    lam: float,
    least_fall: float,
    mean: float,
    nodes: np.ndarray,
    values: np.ndarray,
    results: np.ndarray,
) -> int:
    """Return how many rounds were added. It stops before one that is not quiet, and after any surprise."""
    zero: Any = np.int64(0)  # a literal would compile each kernel once more
    one = zero + 1
    for at in range(len(nodes)):
        tree, leaves = nodes[at], values[at]
        gain, price = grow_stages(
            table, gradients, prices, growth, given, tree, leaves, zero, 2 * max_depth, zero, one
        )
        offers = growth.features, growth.slopes, growth.check_ranks, growth.learning_rate, growth.scratch
        slope = best_slope(table, gradients, prices, *offers, max(gain - price, 0.0), tree, leaves)
        if slope[0]:
            gain, price = slope
            find_all_leaves(table, growth.slots, growth.scratch, tree)
        if price or gain <= lam or opens_account(prices, tree):
            return at
        highest = mean - least_fall
        add_to_rows(rows, gradients, n_classes, flat_hessian, growth.slots, leaves, zero, one)
        mean, score, rescaled = settle(rows, gradients, n_classes, flat_hessian)
        result = results[at]
        result[0], result[1], result[2], result[3], result[4] = gain, slope[0], mean, score, rescaled
        if rescaled or not mean <= highest or (n_classes == 0 and score <= EXACT_FIT):
            return at + 1
    return len(nodes)
