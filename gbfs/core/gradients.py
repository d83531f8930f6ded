"""Gradients and hessians as whole numbers.

A row's pair shares one int64, gradient above hessian. A histogram then takes one addition for each
row, and its sums are exact, whatever the order of the rows or the number of threads.
"""

import math
from typing import NamedTuple

import numpy as np

from gbfs.core.jit import inner, inner_sum

UNIT = np.dtype(
    [
        ("g_scale", np.float64),  # whole numbers to one unit of gradient
        ("h_scale", np.float64),
        ("ridge", np.float64),  # the +1 of the gain formula, counted in whole hessians
        ("worth", np.float64),  # nats to one whole G² / H
        ("leaf", np.float64),  # change of score to one whole G / H
    ]
)


class Gradients(NamedTuple):
    packed: np.ndarray  # int64 (outputs, rows); there is one output, or one for each of several classes
    units: np.ndarray  # UNIT records, one for each output


@inner
def gradient_of(packed: int) -> float:
    return np.float64(np.int32(packed >> 32))


@inner
def hessian_of(packed: int) -> float:
    return np.float64(np.int32(packed & 0x7FFFFFFF))


@inner_sum
def pack(g: np.ndarray, h: np.ndarray, unit: np.void, packed: np.ndarray) -> tuple[float, float]:
    """Round and pack the rows. Return the sums of |g| and h, which say whether the scales still suit."""
    g_scale, h_scale = unit["g_scale"], unit["h_scale"]
    g_total = h_total = 0.0
    for i in range(len(packed)):
        g_total += abs(g[i])
        h_total += h[i]
        whole_g, whole_h = np.int32(np.rint(g[i] * g_scale)), np.int32(np.rint(h[i] * h_scale))
        packed[i] = (np.int64(whole_g) << 32) + whole_h
    return g_total, h_total


@inner
def suitable_scale(scale: float, total: float) -> float:
    """A power of two that brings `total` near 2³⁰: no sum overflows, and rare classes keep their digits.

    A scale that is still near enough is kept, since a new one means packing the rows again.
    """
    total = max(total, 1e-30)
    if 2.0**28 <= total * scale <= 1.5 * 2.0**30:
        return scale
    return math.ldexp(1.0, 30 - math.frexp(total)[1])


@inner
def set_unit(unit: np.void, curvature: float, precision: float) -> None:
    """Real hessians are `curvature` times the packed ones, and gains are multiplied by `precision`."""
    unit["ridge"] = unit["h_scale"] / curvature
    unit["leaf"] = -unit["ridge"] / unit["g_scale"]
    unit["worth"] = 0.5 * precision * unit["ridge"] / (unit["g_scale"] * unit["g_scale"])
