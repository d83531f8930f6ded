"""Rows that are copies of each other, exactly or nearly. The target has no say in which they are."""

import numpy as np
import pandas as pd
from scipy import sparse

from gbfs.data.likeness import Points
from gbfs.validation.splits import Rows

MOST_ROWS = 50_000  # for near copies, whose search takes every pair of rows

_BUNDLES = 12  # of columns
_NEIGHBOURS = 30
_PROBES = 300
_BLOCK_CELLS = 1 << 20
_GAP = 6.0  # chance leaves a gap this wide once in e⁶


def exact_copies(X: pd.DataFrame) -> Rows | None:
    """Each row's set of equal rows, unless there are none or chance explains them.

    Rows that repeat by chance have few values to take. So they still repeat when the columns are shuffled,
    and many more rows are equal in all but a third of the columns.
    """
    random = np.random.default_rng(0)
    n_bundles = min(_BUNDLES, X.shape[1])
    prints = np.array([_fingerprints(X.iloc[:, k::n_bundles]) for k in range(n_bundles)])
    prints *= 2 * random.integers(2**62, size=(n_bundles, 1), dtype=np.uint64) + 1
    codes, distinct = pd.factorize(prints.sum(axis=0))
    repeated = 1 - len(distinct) / len(X)
    if not repeated:
        return None
    shuffled = 1 - len(pd.unique(random.permuted(prints, axis=1).sum(axis=0))) / len(X)
    fewer = (prints[random.permutation(n_bundles)[n_bundles // 3 :]].sum(axis=0) for _ in range(3))
    nearly = 1 - np.mean([len(pd.unique(some)) for some in fewer]) / len(distinct)
    return codes if repeated > 3 * max(shuffled, nearly) else None


def repeated_rows(X: pd.DataFrame, n_first: int) -> int:
    """How many of the rows after the first `n_first` are copies of one of those."""
    codes = exact_copies(X)
    return 0 if codes is None else int(np.isin(codes[n_first:], codes[:n_first]).sum())


def _fingerprints(X: pd.DataFrame) -> np.ndarray:
    if all(isinstance(dtype, pd.SparseDtype) for dtype in X.dtypes):
        return pd.util.hash_array(X.sparse.to_coo() @ np.random.default_rng(0).random(X.shape[1]))
    return pd.util.hash_pandas_object(X, index=False).to_numpy()


def near_copies(points: Points) -> Rows | None:
    """Each row's set of near copies, if many rows have a few neighbours and then a gap before the rest."""
    if len(points.values) > MOST_ROWS or len(points.names) < 3:
        return None
    codes = points.distinct
    values = points.values[np.unique(codes, return_index=True)[1]]
    if len(values) < 12:
        return None
    random = np.random.default_rng(0)
    probes = random.permutation(len(values))[:_PROBES]
    found = _before_gaps(values, probes)[1].any(axis=1).mean()
    # Columns of few values leave gaps of their own, which are still there when each column is shuffled.
    if (
        found < 0.15
        or found < 0.15 + 2 * _before_gaps(random.permuted(values, axis=0), probes)[1].any(axis=1).mean()
    ):
        return None
    neighbours, linked = _before_gaps(values, np.arange(len(values)))
    links = sparse.coo_array(
        (linked[linked], (np.nonzero(linked)[0], neighbours[linked])), (len(values),) * 2
    )
    return sparse.csgraph.connected_components(links.minimum(links.T), directed=False)[1][codes].astype(
        np.intp
    )


def _before_gaps(values: np.ndarray, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """The nearest neighbours of `rows`, and which of them come before a gap.

    Among independent rows, k times the log ratio of the distances to neighbours k + 1 and k is exponential,
    with a mean that depends only on the dimension of the data.
    """
    count = min(_NEIGHBOURS, len(values) - 1)
    distances, neighbours = (found[:, 1:] for found in _nearest(values, rows, count + 1))
    steps = np.diff(np.log(np.maximum(distances, 1e-3)))
    spacings = np.arange(1, count) * steps
    is_gap = (spacings > _GAP * np.median(spacings) / np.log(2)) & (steps > 0.2)
    widest = np.where(is_gap, steps, 0).argmax(axis=1)
    return neighbours, is_gap.any(axis=1)[:, None] & (np.arange(count) <= widest[:, None])


def _nearest(values: np.ndarray, rows: Rows, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Distances and rows, nearest first. The OpenMP in scikit-learn's search hangs in a forked process."""
    halves, distances, neighbours = np.einsum("ij,ij->i", values, values) / 2, [], []
    step = max(1, _BLOCK_CELLS // max(len(values), count * values.shape[1]))
    for some in np.split(rows, range(step, len(rows), step)):
        far = values[some] @ values.T
        near = np.argpartition(np.subtract(halves, far, out=far), count - 1)[:, :count]
        exact = np.linalg.norm(values[near] - values[some, None], axis=2)  # the product loses small distances
        order = np.argsort(exact, kind="stable")
        distances.append(np.take_along_axis(exact, order, 1))
        neighbours.append(np.take_along_axis(near, order, 1))
    return np.concatenate(distances), np.concatenate(neighbours)


def merged(groups: Rows, others: Rows) -> Rows:
    """The smallest groups that keep both groupings whole."""
    size = groups.max() + others.max() + 2
    links = sparse.coo_array((np.ones(len(groups), bool), (groups, groups.max() + 1 + others)), (size, size))
    return pd.factorize(sparse.csgraph.connected_components(links, directed=False)[1][groups])[0]
