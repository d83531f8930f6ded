"""A tree, as an array of nodes in heap order: node i has the children 2i + 1 and 2i + 2.

A slope is kept as a tree too: a root without children, and a value for each of its feature's codes.
"""

from dataclasses import dataclass

import numpy as np

from gbfs.core.jit import inner

MAX_DEPTH = 8  # a row's slot is one byte
LEAST_GAIN = 1e-9  # below this a net gain is rounding

NODE = np.dtype(
    [
        ("rows", np.int64),  # 0: the tree has no such node
        ("gain", np.float64),
        ("price", np.float64),
        ("rival", np.float64),  # the net gain that another feature had to reach to change the tree here
        ("runner_up", np.float64),  # the best net gain of any other feature in the working set, or 0
        ("feature", np.int32),  # -1 at a leaf
        ("bag", np.int32),  # the bag that this use was charged to, or -1
        # Rows carry the slot of their node. A left child inherits its parent's, and a right child takes
        # the next free one, so the right children's slots also give the order of the splits.
        ("slot", np.int64),
        ("cut", np.uint8),  # codes up to this one go left
        ("sloped", np.bool_),
        ("missing_left", np.bool_),
        ("left_levels", np.uint64, 4),  # of a categorical feature: one bit for each code
    ],
    align=True,
)


@dataclass(frozen=True, slots=True)
class Tree:
    nodes: np.ndarray
    values: np.ndarray  # (slots, outputs): what each leaf adds to the scores
    gain: float
    price: float
    pair: tuple[int, int] | None = None  # the two features of its first levels, if they came as a pair
    inflation: np.ndarray | None = None  # of each feature's hurdle when it was grown, if rows are related
    mirror: int | None = None  # turned away, after which only the root could be a new feature
    refits_levels: bool = False  # of a covariate; it is kept as a slope is

    @property
    def is_slope(self) -> bool:
        return bool(self.nodes[0]["sloped"])

    @property
    def net_gain(self) -> float:
        return self.gain - self.price


def unsplit(n_nodes: int, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The nodes and leaves of a tree that is only a root."""
    nodes = np.zeros(n_nodes, NODE)
    nodes["feature"], nodes["rows"][0] = -1, n_rows
    return nodes, np.zeros(n_rows, np.uint8)


@inner
def clear(nodes: np.ndarray, values: np.ndarray) -> None:
    """Make it a tree without nodes."""
    raw, cells = nodes.view(np.uint8), values.reshape(-1)
    for byte in range(len(raw)):
        raw[byte] = 0
    for cell in range(len(cells)):
        cells[cell] = 0.0
    for index in range(len(nodes)):
        nodes[index]["feature"] = nodes[index]["bag"] = -1


def join_nodes(arrays: list[np.ndarray]) -> np.ndarray:
    """One after another. `np.concatenate` would compare the arrays' types field by field, which is slow."""
    return np.frombuffer(bytearray().join([nodes.tobytes() for nodes in arrays]), NODE)
