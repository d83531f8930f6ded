"""The most that any split of a node could gain. On few rows that is often less than a feature's price.

No split does better than to part the positive gradients from the negative. For each of those sides, Cauchy
and Schwarz give H ≥ G² / Σ(g² / h), and so G² / (H + 1) ≤ 1 / (1 / Σ(g² / h) + 1 / G²).
"""

import numpy as np

from gbfs.core.gradients import Gradients, gradient_of, hessian_of
from gbfs.core.jit import inner


@inner
def sum_sides(gradients: Gradients, leaves: np.ndarray, nodes: np.ndarray, sides: np.ndarray) -> None:
    """Write G and Σ(g² / h). `sides` is (node and then slot, output, sign, those two)."""
    cells, size = sides.reshape(-1), sides[0].size
    for cell in range(len(cells)):
        cells[cell] = 0.0
    for i in range(len(leaves)):
        for k in range(len(gradients.units)):
            g, h = gradient_of(gradients.packed[i, k]), hessian_of(gradients.packed[i, k])
            side = sides[len(nodes) + leaves[i], k, int(g > 0)]
            side[0] += g
            side[1] += g * g / max(h, 1e-9)
    for index in range(len(nodes) - 1, -1, -1):
        is_leaf = nodes[index]["feature"] < 0
        first = len(nodes) + nodes[index]["slot"] if is_leaf else 2 * index + 1
        for source in range(first, first + 2 - is_leaf):
            for cell in range(size):
                cells[index * size + cell] += cells[source * size + cell]


@inner
def most_of_children(sides: np.ndarray, units: np.ndarray) -> float:
    """The ceiling on the children's two terms of the gain, from one node's `sides`."""
    most = 0.0
    for k in range(len(units)):
        for side in sides[k]:
            if side[0]:
                most += units[k]["worth"] / (1 / side[1] + units[k]["ridge"] / (side[0] * side[0]))
    return most
