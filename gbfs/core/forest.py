"""Send rows down fitted trees."""

from typing import NamedTuple

import numpy as np

from gbfs.core.jit import Bound, brief_kernel, kernel
from gbfs.core.losses import Loss, add_leaf_values
from gbfs.core.partition import find_leaves
from gbfs.core.scratch import SCRATCH
from gbfs.core.table import CHUNK, Table
from gbfs.core.threads import count_parts, run_parts
from gbfs.core.tree import Tree, join_nodes


class Forest(NamedTuple):
    nodes: np.ndarray  # (tree, node)
    values: np.ndarray  # (tree, slot, output)

    @classmethod
    def of(cls, trees: list[Tree], max_depth: int, n_outputs: int) -> "Forest":
        nodes = join_nodes([tree.nodes for tree in trees]).reshape(len(trees), 2 ** (max_depth + 1) - 1)
        values = np.zeros((len(trees), max((len(tree.values) for tree in trees), default=1), n_outputs))
        for padded, tree in zip(values, trees, strict=True):
            padded[: len(tree.values)] = tree.values
        return cls(nodes, values)

    def add_to(self, scores: np.ndarray, table: Table, n_threads: int) -> None:
        """Add every tree's leaf values to `scores`, which is (output, row)."""
        parts = count_parts(scores.size * len(self.nodes), n_threads)
        run_parts(_add_trees, parts, table, self, scores, np.empty(parts, SCRATCH))


class Follower:
    """Follows a fit on other rows, or again on its own, a tree at a time."""

    def __init__(self, table: Table, loss: Loss) -> None:
        self.loss, self._leaves = loss, np.empty(table.n_rows, np.uint8)
        self._find = Bound(find_all_leaves, table, self._leaves, np.empty(1, SCRATCH))

    def leaves(self, tree: Tree) -> np.ndarray:
        self._find(tree.nodes)
        return self._leaves

    def add(self, tree: Tree) -> None:
        self.loss.add(self.leaves(tree), tree.values)


@brief_kernel
def find_all_leaves(table: Table, leaves: np.ndarray, scratch: np.ndarray, nodes: np.ndarray) -> None:
    for start in range(0, len(leaves), CHUNK):
        find_leaves(table, nodes, start, leaves[start : start + CHUNK], scratch[0])


@kernel
def _add_trees(
    table: Table, forest: Forest, scores: np.ndarray, scratch: np.ndarray, part: int, parts: int
) -> None:
    n_outputs, n_rows = scores.shape
    stop = n_rows * (part + 1) // parts
    for start in range(n_rows * part // parts, stop, CHUNK):
        leaves = scratch[part]["trial"][: min(CHUNK, stop - start)]
        for tree in range(len(forest.nodes)):
            find_leaves(table, forest.nodes[tree], start, leaves, scratch[part])
            for k in range(n_outputs):
                add_leaf_values(scores[k][start : start + len(leaves)], leaves, forest.values[tree], k)
