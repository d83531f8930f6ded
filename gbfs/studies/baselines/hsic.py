"""HSIC Lasso (Yamada et al., 2014), and its block form (Climente-González et al., 2019).

It explains the target's kernel matrix as a sparse, non-negative sum of the features' kernel matrices.
"""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lars_path

from gbfs.studies.baselines.encoding import Numbers, check_size, medians
from gbfs.studies.baselines.training import Selecting, Training

BLOCK = 20  # rows
ROUNDS = 3  # the most times that the rows are dealt into blocks
ROOMY = 30_000_000  # kernel entries: under this it may be exact, or deal the rows more than once
MOST_ENTRIES = 120_000_000  # over this it samples rows
_ENTRIES_AT_ONCE = 1 << 19


def hsic_lasso(training: Training) -> Selecting:
    numbers = Numbers.learn(training.X)
    values, is_text = numbers.read(training.X), numbers.is_text
    blocks = deal_blocks(*values.shape)
    n_entries = blocks.size * (blocks.shape[1] + 1) // 2
    check_size(n_entries, values.shape[1])
    values = np.where(np.isnan(values), np.where(is_text, -1, np.nan_to_num(medians(values))), values).T
    kernels = np.empty((len(values), n_entries), np.float32)
    step = max(1, _ENTRIES_AT_ONCE // n_entries)
    for first in range(0, len(values), step):
        span = slice(first, first + step)
        kernels[span] = feature_kernels(values[span], is_text[span], blocks)
        yield None
    target = target_kernel(training.y, training.is_regression, blocks)
    alone = kernels @ target
    yield from training.along_path(weight_path(kernels, target, training.ks[-1]), alone)


def deal_blocks(n_rows: int, n_features: int) -> np.ndarray:
    """The rows of each block. A small table is one block, which is the exact method."""
    if n_rows < 2 * BLOCK or (n_rows <= 500 and n_features * n_rows * (n_rows + 1) // 2 <= ROOMY):
        return np.arange(n_rows)[None]
    entries, per_round = n_features * BLOCK * (BLOCK + 1) // 2, n_rows // BLOCK
    rounds = np.clip(ROOMY // (entries * per_round), 1, ROUNDS)
    random = np.random.default_rng(0)
    rows = np.concatenate([random.permutation(n_rows)[: per_round * BLOCK] for _ in range(rounds)])
    return rows.reshape(-1, BLOCK)[: max(2, MOST_ENTRIES // entries)]


def feature_kernels(values: np.ndarray, is_text: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """A row for each row of `values`: Gaussian, one standard deviation wide, or for text "is the same"."""
    spread = values.std(axis=1, keepdims=True)
    # Levels are whole numbers, so under a kernel this narrow two that differ have nothing in common.
    width = np.where(is_text[:, None], 0.1, np.where(np.ptp(values, axis=1, keepdims=True) > 0, spread, 1))
    scaled = ((values - values.mean(axis=1, keepdims=True)) / width).astype(np.float32)[:, blocks]
    kernel = scaled[..., None] - scaled[..., None, :]
    kernel *= kernel
    kernel *= -0.5
    return _flattened(np.exp(np.maximum(kernel, -50, out=kernel), out=kernel))


def target_kernel(y: np.ndarray, is_regression: bool, blocks: np.ndarray) -> np.ndarray:
    """For classes it is "is the same", divided by the size of the class."""
    if is_regression:
        return feature_kernels(y[None], np.array([False]), blocks)[0]
    same = (y[blocks][:, :, None] == y[blocks][:, None, :]).astype(np.float32)
    return _flattened((same / same.sum(axis=2, keepdims=True))[None])[0]


def weight_path(kernels: np.ndarray, target: np.ndarray, k: int) -> Iterator[np.ndarray]:
    """The features' weights at each knot of the non-negative Lasso, until about k are in."""
    # scikit-learn divides by the number of entries and stops at a fixed small level, so undo that.
    scale = len(target)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of copied features
        path = lars_path(kernels.T, scale * target, method="lasso", positive=True, max_iter=3 * k // 2 + 5)[2]
    yield from np.maximum(path.T, 0) / scale


def _flattened(kernel: np.ndarray) -> np.ndarray:
    """Centre each block, and give each feature's blocks as one row of length 1.

    Only the upper triangle is kept, with its off-diagonal entries counting twice in any dot product.
    """
    means = kernel.mean(axis=3, keepdims=True)
    kernel -= means
    kernel -= means.swapaxes(2, 3) - means.mean(axis=2, keepdims=True)
    size = kernel.shape[2]
    rows, columns = np.triu_indices(size)
    flat = kernel.reshape(*kernel.shape[:2], -1).take(rows * size + columns, axis=2)
    flat *= np.where(rows == columns, 1, 2**0.5).astype(np.float32)
    flat = flat.reshape(len(kernel), -1)
    return flat / np.maximum(np.linalg.norm(flat, axis=1, keepdims=True), 1e-12)
