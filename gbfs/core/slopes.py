"""A slope: one feature's straight-line effect on all rows, from its histogram.

Each bin has a position s, centred by the hessians, and a row with a missing value sits at the centre.

gain = ½ (Σ s·G)² / (Σ s²·H + 1), summed over the outputs
"""

import numpy as np

from gbfs.core.gradients import Gradients, gradient_of, hessian_of
from gbfs.core.histograms import cells_from
from gbfs.core.jit import brief_kernel, inlined, inner
from gbfs.core.prices import Prices, hurdle_of, precedence, price_of
from gbfs.core.ranks import slope_rank_gain
from gbfs.core.table import Table
from gbfs.core.tree import LEAST_GAIN, clear
from gbfs.core.vectors import WIDTH, load_floats, repeated, sum_of


@inner
def slope_gain(
    histogram: np.ndarray, column: np.void, positions: np.ndarray, units: np.ndarray, lines: np.ndarray
) -> float:
    """Write each output's centre and Newton step into `lines`. Categories are in no order, and gain 0."""
    if column["categorical"]:
        return 0.0
    own, gain = positions[column["first"] :][: column["bins"]], 0.0
    for k in range(len(units)):
        pull, mass, spread = _moments(histogram[k], own)
        known = histogram[k, len(own) - 1]
        centre = mass / max(hessian_of(known), 1.0)
        pull -= centre * gradient_of(known)
        step = pull / (max(spread - centre * mass, 0.0) + units[k]["ridge"])
        gain += units[k]["worth"] * pull * step
        lines[2 * k], lines[2 * k + 1] = centre, units[k]["leaf"] * step
    return gain


@inlined
def _moments(running: np.ndarray, positions: np.ndarray) -> tuple[float, float, float]:
    """Σ s·G, Σ s·H and Σ s²·H."""
    pull = mass = spread = repeated(0.0)
    for start in range(0, len(positions), WIDTH):
        cells, position = cells_from(running, start), load_floats(positions, start)
        moment = position * hessian_of(cells)
        pull, mass, spread = pull + position * gradient_of(cells), mass + moment, spread + position * moment
    return sum_of(pull), sum_of(mass), sum_of(spread)


@brief_kernel
def best_slope(
    table: Table,
    gradients: Gradients,
    prices: Prices,
    features: np.ndarray,
    offers: np.ndarray,
    check_ranks: bool,
    learning_rate: float,
    scratch: np.ndarray,
    to_beat: float,
    nodes: np.ndarray,
    values: np.ndarray,
) -> tuple[float, float]:
    """If a slope nets more than `to_beat`, write it over the tree. Return its gain and price, or zeros.

    `offers` has a row for each of `features`: the gain, and then the lines.
    """
    units, gains = gradients.units, offers[:, 0]
    while True:
        net, place = _best_offer(prices, features, gains, -1)
        if net <= to_beat + LEAST_GAIN:
            return 0.0, 0.0
        feature, lines = features[place], offers[place, 1:]
        column, hurdle = table.columns[feature], hurdle_of(prices, feature, False)
        if not check_ranks or hurdle == 0:
            break
        packed = gradients.packed.reshape(-1)
        by_rank = slope_rank_gain(table, column, lines[0], packed, units[0]["total"], scratch[0])
        if by_rank / units[0]["ridge"] > hurdle:
            break
        gains[place] = 0.0
    clear(nodes, values)
    node = nodes[0]
    node["feature"], node["sloped"], node["rows"] = feature, True, len(gradients.packed)
    node["gain"], node["rival"] = gains[place], net
    node["runner_up"] = max(to_beat, _best_offer(prices, features, gains, place)[0])
    node["price"], node["bag"] = price_of(prices, feature)
    positions = table.positions[column["first"] :]
    for k in range(len(units)):
        # Like a tree's leaves, the values also move the mean of all rows.
        total = units[k]["total"]
        mean = units[k]["leaf"] * gradient_of(total) / (hessian_of(total) + units[k]["ridge"])
        for code in range(column["bins"]):
            values[code, k] = learning_rate * (mean + (positions[code] - lines[2 * k]) * lines[2 * k + 1])
        values[column["bins"], k] = learning_rate * mean
    return node["gain"], node["price"]


@inner
def _best_offer(prices: Prices, features: np.ndarray, gains: np.ndarray, without: int) -> tuple[float, int]:
    """The highest net gain that clears its hurdle, and its place."""
    best, best_place = 0.0, 0
    for place in range(len(gains)):
        feature = features[place]
        if place != without and gains[place] >= best and gains[place] > hurdle_of(prices, feature, False):
            net = gains[place] - price_of(prices, feature)[0]
            if net > best or (
                net == best and precedence(prices, feature) < precedence(prices, features[best_place])
            ):
                best, best_place = net, place
    return best, best_place
