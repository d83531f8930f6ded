"""Log loss of several classes, with a score for each."""

import numpy as np

from gbfs.core.elementary import exp_negative, log
from gbfs.core.jit import inner_sum


@inner_sum
def softmax(
    scores: np.ndarray, first: int, target: np.ndarray, weights: np.ndarray, scratch: np.ndarray
) -> tuple[float, float]:
    """Write class k's gradients to `scratch[k]` and its hessians to `scratch[n_classes + k]`."""
    n_classes, n_rows = len(scores), len(target)
    highest, total, winner = scratch[2 * n_classes], scratch[2 * n_classes + 1], scratch[n_classes]
    for i in range(n_rows):
        highest[i], total[i], winner[i] = -np.inf, 0.0, 0.0
    for k in range(n_classes):
        own = scores[k][first:]
        for i in range(n_rows):
            winner[i] = max(winner[i], k * (own[i] > highest[i]))  # no branch, so it runs in SIMD
            highest[i] = max(highest[i], own[i])
    loss = hits = 0.0
    for k in range(n_classes):
        own, odds = scores[k][first:], scratch[k]
        for i in range(n_rows):
            below = own[i] - highest[i]
            odds[i] = exp_negative(below)
            total[i] += odds[i]
            loss -= weights[i] * below * (target[i] == k)
    for i in range(n_rows):
        loss += weights[i] * log(total[i])
        hits += weights[i] * (winner[i] == target[i])
        total[i] = 1 / total[i]
    for k in range(n_classes):
        g, h = scratch[k], scratch[n_classes + k]
        for i in range(n_rows):
            chance = g[i] * total[i]
            g[i] = weights[i] * (chance - (target[i] == k))
            h[i] = weights[i] * chance * (1 - chance)
    return loss, hits
