"""Exact SHAP values of a forest: each feature's part in each row's scores.

A feature that is held back sends a row both ways, in the shares in which the training rows went. So a leaf
counts for a product over the features on its path: 1 or 0 for one that is known, as the row passes its
splits or not, and its share z for one that is not. The Shapley value of feature i in such a product is

(passes_i − z_i) ∫₀¹ Π_{j≠i} (z_j + (passes_j − z_j)·t) dt

The integrand has a degree below 8, so four Gauss-Legendre points give it exactly.
"""

import numpy as np

from gbfs.core.forest import Forest
from gbfs.core.jit import inner, kernel
from gbfs.core.partition import copy_codes, send_right
from gbfs.core.scratch import SCRATCH
from gbfs.core.table import Table
from gbfs.core.threads import count_parts, run_parts
from gbfs.core.tree import MAX_DEPTH

_ROWS = 2048  # at a time
_POINTS, _WEIGHTS = np.polynomial.legendre.leggauss(MAX_DEPTH // 2)
_POINTS, _WEIGHTS = (_POINTS + 1) / 2, _WEIGHTS / 2

_DESK = np.dtype(
    [
        ("went_right", np.uint8, (2**MAX_DEPTH, _ROWS)),  # at each split, were the row to reach it
        ("failed", np.uint8, _ROWS),  # a bit for each feature on a leaf's path
        ("features", np.int64, MAX_DEPTH),
        ("shares", np.float64, MAX_DEPTH),
        ("parts", np.float64, (MAX_DEPTH, 2**MAX_DEPTH)),  # of a leaf's value, by `failed`
        ("is_known", np.uint8, 2**MAX_DEPTH),
    ]
)


def shapley_values(
    forest: Forest, table: Table, counts: list[np.ndarray], n_threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """(output, feature, row), and what the forest adds on average. `counts` are training rows by code."""
    nodes, values = forest
    slots = np.zeros(values.shape[:2])
    trees, places = np.nonzero((nodes["rows"] > 0) & (nodes["feature"] < 0))
    slots[trees, nodes["slot"][trees, places]] = nodes["rows"][trees, places]
    for tree in np.flatnonzero(nodes["sloped"][:, 0]):
        by_code = counts[nodes["feature"][tree, 0]]
        slots[tree, : len(by_code)] = by_code
    means = np.einsum("ts,tsk->tk", slots / slots.sum(axis=1, keepdims=True), values)
    found = np.zeros((values.shape[2], len(table.columns), table.n_rows))
    parts = count_parts(table.n_rows * nodes.size, n_threads)
    run_parts(
        _share_out, parts, table, forest, means, found, np.empty(parts, SCRATCH), np.empty(parts, _DESK)
    )
    return found, means.sum(axis=0)


@kernel
def _share_out(
    table: Table,
    forest: Forest,
    means: np.ndarray,
    found: np.ndarray,
    scratch: np.ndarray,
    desks: np.ndarray,
    part: int,
    parts: int,
) -> None:
    desk, stop = desks[part], found.shape[2] * (part + 1) // parts
    for start in range(found.shape[2] * part // parts, stop, _ROWS):
        n_rows = min(_ROWS, stop - start)
        codes = desk["failed"][:n_rows]
        for tree in range(len(forest.nodes)):
            nodes, values = forest.nodes[tree], forest.values[tree]
            if nodes[0]["sloped"]:
                copy_codes(table, table.columns[nodes[0]["feature"]], start, codes)
                for k in range(len(found)):
                    own = found[k, nodes[0]["feature"]][start:]
                    for i in range(n_rows):
                        own[i] += values[codes[i], k] - means[tree, k]
                continue
            for index in range(len(nodes)):
                node = nodes[index]
                if node["feature"] >= 0:
                    slots, slot = desk["went_right"][index][:n_rows], node["slot"]
                    for i in range(n_rows):
                        slots[i] = slot
                    send_right(table, node, slot + 1, start, slots, scratch[part])
                    for i in range(n_rows):
                        slots[i] = slots[i] != slot
                elif node["rows"]:
                    n_features = _follow_path(nodes, index, n_rows, desk)
                    for place in range(n_features):
                        shares = desk["parts"][place]
                        for k in range(len(found)):
                            own, value = found[k, desk["features"][place]][start:], values[node["slot"], k]
                            for i in range(n_rows):
                                own[i] += value * shares[codes[i]]


@inner
def _follow_path(nodes: np.ndarray, leaf: int, n_rows: int, desk: np.void) -> int:
    """Fill the desk for one leaf, and return the number of features on its path."""
    failed, features, shares = desk["failed"], desk["features"], desk["shares"]
    for i in range(n_rows):
        failed[i] = 0
    n_features, child = 0, leaf
    while child:
        parent, place = (child - 1) // 2, 0
        while place < n_features and features[place] != nodes[parent]["feature"]:
            place += 1
        if place == n_features:
            features[place], shares[place] = nodes[parent]["feature"], 1.0
            n_features += 1
        shares[place] *= nodes[child]["rows"] / nodes[parent]["rows"]
        went_right, is_right, bit = desk["went_right"][parent], np.uint8(child % 2 == 0), np.uint8(1 << place)
        for i in range(n_rows):
            failed[i] |= bit * (went_right[i] != is_right)
        child = parent
    is_known = desk["is_known"]
    for pattern in range(1 << n_features):
        is_known[pattern] = False
    for i in range(n_rows):
        if not is_known[failed[i]]:
            is_known[failed[i]] = True
            for place in range(n_features):
                desk["parts"][place, failed[i]] = _part(shares, n_features, np.int64(failed[i]), place)
    return n_features


@inner
def _part(shares: np.ndarray, n_features: int, failed: np.int64, own: int) -> float:
    integral = 0.0
    for point in range(len(_POINTS)):
        product = _WEIGHTS[point]
        for other in range(n_features):
            if other != own:
                product *= shares[other] + (1 - (failed >> other & 1) - shares[other]) * _POINTS[point]
        integral += product
    return float((1 - (failed >> own & 1) - shares[own]) * integral)
