"""Gradients and hessians as whole numbers.

A row's pair shares one int64, gradient above hessian. A histogram then takes one addition for each
row, and its sums are exact, whatever the order of the rows or the number of threads.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gbfs.core.jit import inlined, inner, inner_sum
from gbfs.core.vectors import LANES, as_float

UNIT = np.dtype(
    [
        ("g_scale", np.float64),  # whole numbers to one unit of gradient
        ("h_scale", np.float64),
        ("ridge", np.float64),  # the +1 of the gain formula, counted in whole hessians
        ("worth", np.float64),  # nats to one whole G² / H
        ("leaf", np.float64),  # change of score to one whole G / H
        ("toll", np.float64),  # min_split_gain: it comes off the gain of every split
        ("total", np.int64),  # of all rows, packed
    ]
)


class Gradients(NamedTuple):
    packed: np.ndarray  # int64 (rows, lanes)
    units: np.ndarray  # a UNIT record for each output: there is one, or one for each of several classes


def count_lanes(n_outputs: int) -> int:
    """Several outputs are padded with zeros, to be added a whole vector at a time."""
    return 1 if n_outputs == 1 else -(-n_outputs // LANES) * LANES


@inlined
def gradient_of(packed: Any) -> Any:
    """Of one number or of a vector, as is `hessian_of`."""
    return as_float(packed >> 32)


@inlined
def hessian_of(packed: Any) -> Any:
    return as_float(packed & 0x7FFFFFFF)


@inner_sum
def pack(g: np.ndarray, h: np.ndarray, unit: np.void, packed: np.ndarray) -> tuple[float, float, int]:
    """Round and pack rows. Return the sums of |g| and h, which judge the scales, and the packed sum."""
    g_scale, h_scale = unit["g_scale"], unit["h_scale"]
    g_total, h_total, total = 0.0, 0.0, 0
    for i in range(len(packed)):
        g_total += abs(g[i])
        h_total += h[i]
        whole_g, whole_h = np.int32(np.rint(g[i] * g_scale)), np.int32(np.rint(h[i] * h_scale))
        packed[i] = both = (np.int64(whole_g) << 32) + whole_h
        total += int(both)
    return g_total, h_total, total


@inner
def scale_for(total: float) -> float:
    """A power of two that brings `total` near 2³⁰: no sum overflows, and rare classes keep their digits."""
    return math.ldexp(1.0, 30 - math.frexp(max(total, 1e-30))[1])


@inner
def scale_suits(scale: float, total: float) -> bool:
    """A scale that is near enough is kept, since a new one means packing the rows again."""
    return 2.0**28 <= max(total, 1e-30) * scale <= 1.5 * 2.0**30


@inner
def set_unit(unit: np.void, curvature: float, precision: float) -> None:
    """Real hessians are `curvature` times the packed ones, and gains are multiplied by `precision`."""
    unit["ridge"] = unit["h_scale"] / curvature
    unit["leaf"] = -unit["ridge"] / unit["g_scale"]
    unit["worth"] = 0.5 * precision * unit["ridge"] / (unit["g_scale"] * unit["g_scale"])
