"""Log loss of two classes, whose one score is the log odds of the second."""

import numpy as np

from gbfs.core.elementary import exp_negative, log
from gbfs.core.jit import inner_sum


@inner_sum
def logistic(
    scores: np.ndarray, target: np.ndarray, weights: np.ndarray, g: np.ndarray, h: np.ndarray
) -> tuple[float, float]:
    loss = hits = 0.0
    for i in range(len(target)):
        score, weight = scores[i], weights[i]
        odds = exp_negative(-abs(score))  # of the less likely class
        likelier = 1 / (1 + odds)
        hit = (score > 0) == (target[i] > 0)
        g[i] = weight * (1 - 2 * target[i]) * (odds * likelier if hit else likelier)
        h[i] = weight * odds * likelier * likelier
        loss += weight * (log(1 + odds) + (0.0 if hit else abs(score)))
        hits += weight if hit else 0.0
    return loss, hits
