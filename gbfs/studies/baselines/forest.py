"""Random forest importance: the features that lower the trees' impurity most."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from gbfs.studies.baselines.training import Choice, Selecting, Training

MOST_ROWS = 20_000  # that one tree draws
_VALUES_AT_ONCE = 2_000_000  # trees × rows × columns tried at a split, between two chances to stop


def tree_count(n_rows: int) -> int:
    """Few rows give noisy importances and cheap trees, so they get more."""
    return int(np.clip(100_000 // n_rows, 100, 500))


def new_forest(is_regression: bool, n_rows: int, n_trees: int, seed: int = 0) -> Any:
    """With Breiman's numbers of columns to try at a split, and for regression his leaves of 5 rows."""
    settings = {"n_estimators": n_trees, "max_samples": min(n_rows, MOST_ROWS), "random_state": seed}
    if is_regression:
        return RandomForestRegressor(max_features=1 / 3, min_samples_leaf=5, n_jobs=1, **settings)
    return RandomForestClassifier(n_jobs=1, **settings)


def forest(training: Training) -> Selecting:
    matrix = training.encoded.matrix.astype(np.float32)
    if sparse.issparse(matrix):  # scikit-learn's trees take no other index type
        matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    n_rows, n_columns = matrix.shape
    tried = n_columns / 3 if training.is_regression else n_columns**0.5
    at_once = int(np.clip(_VALUES_AT_ONCE // (min(n_rows, MOST_ROWS) * tried), 1, 50))
    importance, n_trees = np.zeros(n_columns), tree_count(n_rows)
    for first in range(0, n_trees, at_once):
        count = min(at_once, n_trees - first)
        trees = new_forest(training.is_regression, n_rows, count, seed=first).fit(
            matrix, training.y, training.weights
        )
        importance += count * trees.feature_importances_
        yield None
    importance = training.encoded.by_feature(importance)
    yield from training.along_path(iter([importance]))
    candidates = np.flatnonzero(~training.is_covariate)
    ranked = candidates[np.argsort(-importance[candidates], kind="stable")]
    yield Choice(ranked[importance[ranked] >= importance[ranked].mean()])
