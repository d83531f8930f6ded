"""Find one feature's best split of one node, from its histogram.

gain = ½ [G_L² / (H_L + 1) + G_R² / (H_R + 1) − G² / (H + 1)], summed over the outputs, less min_split_gain
"""

from typing import Any, NamedTuple

import numpy as np

from gbfs.core.gradients import gradient_of, hessian_of
from gbfs.core.histograms import cells_from
from gbfs.core.jit import inlined, inner
from gbfs.core.vectors import (
    WIDTH,
    Vector,
    bits_of,
    count_true,
    counting_from,
    float_of,
    highest_of,
    load,
    repeated,
    store,
    sum_of,
    where,
)

ANY_CUT = -1

# A subset of levels can be fitted to noise. Each level beyond two is a free parameter, and a free
# parameter gains half a nat by chance, so that much is taken off.
_CHANCE_PER_LEVEL = 0.5


class Terms(NamedTuple):
    """What a node's splits have in common."""

    own: float  # its own term of the gain, and the toll
    least: float  # the least hessian that its left child may take
    most: float


class Split(NamedTuple):
    gain: float  # -inf if no split is allowed
    cut: int  # for a categorical feature, a place in `scratch.order`, which lists its levels in this node
    missing_left: bool
    n_levels: int  # 0 for a numeric feature


@inner
def node_terms(totals: np.ndarray, units: np.ndarray, rows: int, min_leaf: int, scratch: np.void) -> Terms:
    """Begin on a node. What its splits share for each output is left in `scratch`.

    Histograms hold no counts, so a child's rows are judged by its share of the node's hessian.
    """
    own, mass = units[0]["toll"], 0.0
    for k in range(len(units)):
        g, h, weight = gradient_of(totals[k]), hessian_of(totals[k]), 1 / units[k]["ridge"]
        scratch["g"][k], scratch["h"][k], scratch["weights"][k] = g, h, weight
        own += units[k]["worth"] * g * g / (h + units[k]["ridge"])
        mass += h * weight
    least = max(mass * (min_leaf - 0.5) / rows, 1e-300)
    return Terms(own, least, mass - least)


@inlined
def best_split(
    histogram: np.ndarray,
    column: np.void,
    units: np.ndarray,
    terms: Terms,
    only_cut: int,
    spare: np.ndarray,
    scratch: np.void,
) -> Split:
    if terms.least > terms.most:  # too few rows for two leaves
        return Split(-np.inf, 0, False, 0)
    n_codes, n_levels, has_gaps = column["bins"] + 1, 0, False
    if column["categorical"]:
        n_codes = n_levels = _order_levels(histogram, n_codes, units, spare, scratch)
        histogram = spare
        if n_levels < 2:
            return Split(-np.inf, 0, False, 0)
    elif only_cut == ANY_CUT:
        for k in range(len(units)):
            has_gaps |= histogram[k, n_codes - 1] != histogram[k, n_codes - 2]
    first, last = (0, n_codes) if only_cut == ANY_CUT else (only_cut, only_cut + 1)
    best, cut, missing_left = 0, 0, False
    for side in range(1 + has_gaps):
        key = _scan(histogram, n_codes, first, last - side, side, units, terms, scratch)
        if key >> 8 > best:
            best, cut, missing_left = key >> 8, 255 - (key & 255), side == 1
    if best == 0:
        return Split(-np.inf, 0, False, 0)
    return Split(float_of(best << 8) - terms.own - chance_gain(n_levels), cut, missing_left, n_levels)


@inner
def chance_gain(n_levels: int) -> float:
    return _CHANCE_PER_LEVEL * max(0, n_levels - 2)


@inlined
def _scan(
    histogram: np.ndarray,
    n_codes: int,
    first: int,
    last: int,
    gaps_left: int,
    units: np.ndarray,
    terms: Terms,
    scratch: np.void,
) -> int:
    """The bits of the children's best two terms, with the lowest byte given over to the cut.

    Positive floats sort as their bits do, so one integer maximum, which runs in SIMD, finds both.
    """
    best = repeated(0)
    for start in range(0, last, WIDTH):
        score, mass = _children(histogram, np.uint64(0), start, n_codes, gaps_left, units, scratch)
        for k in range(np.uint64(1), np.uint64(len(units))):
            terms_of_k, mass_of_k = _children(histogram, k, start, n_codes, gaps_left, units, scratch)
            score, mass = score + terms_of_k, mass + mass_of_k
        cuts = counting_from(start)
        key = bits_of(score) & ~255 | 255 - cuts
        allowed = (terms.least <= mass) & (mass <= terms.most) & (first <= cuts) & (cuts < last)
        best = where(allowed & (best < key), key, best)
    return highest_of(best)


@inlined
def _children(
    histogram: np.ndarray,
    k: Any,
    start: int,
    n_codes: int,
    gaps_left: int,
    units: np.ndarray,
    scratch: np.void,
) -> tuple[Vector, Vector]:
    """For one output and the cuts from `start` on: the children's two terms, and the left one's hessian."""
    running, ridge = histogram[k], units[k]["ridge"]
    left = load(running, start)
    if gaps_left:
        left = left + (running[n_codes - 1] - running[n_codes - 2])
    g_left, h_left = gradient_of(left), hessian_of(left)
    g_right, h_right, mass = (
        scratch["g"][k] - g_left,
        scratch["h"][k] - h_left + ridge,
        scratch["weights"][k] * h_left,
    )
    h_left = h_left + ridge
    both = (g_left * g_left * h_right + g_right * g_right * h_left) / (h_left * h_right)
    return units[k]["worth"] * both, mass


@inner
def _cell_of(histogram: np.ndarray, output: int, code: int) -> int:
    """One code's own sum."""
    return histogram[output, np.uint64(code)] - (code > 0) * histogram[output, np.uint64(max(code - 1, 0))]


@inner
def _order_levels(
    histogram: np.ndarray, n_codes: int, units: np.ndarray, ordered: np.ndarray, scratch: np.void
) -> int:
    """Sort the levels that are present by their leaf values, and write running sums in that order.

    With several outputs, the order follows the one in which the levels differ most.
    """
    leader, widest = 0, -np.inf
    for k in range(len(units) if len(units) > 1 else 0):
        total, ridge, terms = histogram[k, n_codes - 1], units[k]["ridge"], repeated(0.0)
        for start in range(0, n_codes, WIDTH):
            cells = cells_from(histogram[k], start)
            terms = terms + gradient_of(cells) * gradient_of(cells) / (hessian_of(cells) + ridge)
        spread = sum_of(terms) - gradient_of(total) * gradient_of(total) / (hessian_of(total) + ridge)
        if spread * units[k]["worth"] > widest:
            leader, widest = k, spread * units[k]["worth"]
    keys, order, n_levels = scratch["keys"], scratch["order"], 0
    for start in range(0, n_codes, WIDTH):
        cells = held = cells_from(histogram[leader], start)
        for k in range(len(units)):
            held = held | cells_from(histogram[k], start)
        values = gradient_of(cells) / (hessian_of(cells) + units[leader]["ridge"])
        store(keys, start, where(held != 0, values, np.inf))
        n_levels += count_true(held != 0)
    for code in range(n_codes):  # counting those that come before, unlike a sort, runs in SIMD
        key, place = keys[code], 0
        for start in range(0, n_codes, WIDTH):
            others = load(keys, start)
            place += count_true((others < key) | (others == key) & (counting_from(start) < code))
        order[np.uint64(place)] = code
    for k in range(len(units)):
        running = 0
        for place in range(n_levels):
            running += _cell_of(histogram, k, order[place])
            ordered[k, place] = running
    return n_levels


@inner
def record_split(
    histogram: np.ndarray,
    column: np.void,
    split: Split,
    units: np.ndarray,
    spare: np.ndarray,
    scratch: np.void,
    node: np.void,
    left: np.ndarray,
) -> None:
    """Write what `best_split` has just returned into `node`, and the left child's sums into `left`.

    Gaps and levels that the node has not seen will go with its heavier child.
    """
    node["gain"], cut, missing_left, n_levels = split
    gap, lead, has_gaps = column["bins"], 0.0, False
    for k in range(len(units)):
        has_gaps |= _cell_of(histogram, k, gap) != 0
        left[k] = (
            spare[k, cut] if n_levels else histogram[k, cut] + missing_left * _cell_of(histogram, k, gap)
        )
        lead += (2 * hessian_of(left[k]) - hessian_of(histogram[k, gap])) / units[k]["ridge"]
    node["cut"], node["missing_left"] = cut, missing_left if has_gaps else lead > 0 and cut < gap - 1
    if n_levels:
        for word in range(4):
            node["left_levels"][word] = ~np.uint64(0) if lead > 0 else np.uint64(0)
        for place in range(n_levels):
            if (place <= cut) != (lead > 0):
                code = scratch["order"][place]
                node["left_levels"][code >> 6] ^= np.uint64(1) << np.uint64(code & 63)
