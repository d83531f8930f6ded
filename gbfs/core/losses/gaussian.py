"""The Gaussian likelihood, with its variance re-estimated after every tree. Its hessians are the weights."""

import math

import numpy as np

from gbfs.core.jit import inner, inner_sum

EXACT_FIT = 1e-6  # a fit ends when the residual variance is this share of the target's
_LOG_2_PI_E = math.log(2 * math.pi * math.e)


@inner_sum
def squared_error(scores: np.ndarray, target: np.ndarray, weights: np.ndarray, g: np.ndarray) -> float:
    loss = 0.0
    for i in range(len(target)):
        residual = scores[i] - target[i]
        g[i] = weights[i] * residual
        loss += weights[i] * residual * residual
    return loss


@inner
def profiled(variance: float) -> tuple[float, float]:
    """The loss of an average row at this variance, and the precision, which turns squares into nats."""
    precision = 1 / max(variance, 1e-30)
    return 0.5 * (_LOG_2_PI_E - math.log(precision)), precision
