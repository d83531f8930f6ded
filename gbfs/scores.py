"""The scores that a fit can be judged by. Higher is better for all of them."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from gbfs.data.choices import SCORINGS


def score(
    scoring: str,
    y_true: Any,
    prediction: np.ndarray,
    classes: Any = None,
    pos_label: Any = None,
    weights: np.ndarray | None = None,
) -> float:
    """Score `predict_proba`'s matrix, whose columns are `classes`, or for "r2" the predicted values.

    AUC and average precision rank `pos_label` against the rest. Without one, they take the second of two
    classes, or the mean over several. They are NaN where the rows do not hold both sides.
    """
    if scoring == "r2":
        y = np.asarray(y_true, np.float64)
        errors = np.average((y - prediction) ** 2, weights=weights)
        return r_squared(errors, np.average((y - np.average(y, weights=weights)) ** 2, weights=weights))
    labels = pd.Index(np.unique(y_true) if classes is None else classes)
    truth, seen = pd.factorize(np.asarray(y_true))
    numbers = labels.get_indexer(seen)
    numbers[numbers < 0] = len(labels) + np.arange(np.count_nonzero(numbers < 0))  # classes never trained on
    positive = None if pos_label is None else int(labels.get_loc(pos_label))
    return score_numbered(scoring, numbers[truth], prediction, positive, weights)


def class_chances(outputs: np.ndarray) -> np.ndarray:
    """`predict_proba`'s matrix, from a row of the trees' sums for each class, or one of log odds."""
    if len(outputs) > 1:
        return softmax(outputs.T, axis=1)
    return expit(np.column_stack([-outputs[0], outputs[0]]))


def r_squared(squared_error: float, variance: float) -> float:
    return float(1 - squared_error / variance) if variance > 0 else float(squared_error == 0)


def score_numbered(
    scoring: str, truth: np.ndarray, chances: np.ndarray, positive: int | None, weights: np.ndarray | None
) -> float:
    """`score` for classes that are numbered as the columns of `chances`.

    This runs after every tree, where scikit-learn's checks alone would take longer than the tree.
    """
    if scoring not in SCORINGS:
        raise ValueError(f'There is no score "{scoring}". Choose from {", ".join(SCORINGS)}, or r2.')
    weights = np.ones(len(truth)) if weights is None else weights
    if scoring in ("accuracy", "balanced_accuracy"):
        hits = weights * (chances.argmax(axis=1) == truth)
        if scoring == "accuracy":
            return float(hits.sum() / weights.sum())
        sizes = np.bincount(truth, weights)
        return float(np.mean(np.bincount(truth, hits)[sizes > 0] / sizes[sizes > 0]))
    n_classes = chances.shape[1]
    ranked = [positive] if positive is not None else [1] if n_classes == 2 else range(n_classes)
    each = [_ranking_score(scoring, truth == k, chances[:, k], weights) for k in ranked]
    defined = [value for value in each if not np.isnan(value)]
    return float(np.mean(defined)) if defined else np.nan


def _ranking_score(scoring: str, positive: np.ndarray, chance: np.ndarray, weights: np.ndarray) -> float:
    if positive.all() or not positive.any():
        return np.nan
    order = np.argsort(-chance)
    thresholds = np.append(np.flatnonzero(np.diff(chance[order])), len(order) - 1)
    found = np.cumsum((weights * positive)[order])[thresholds]
    flagged = np.cumsum(weights[order])[thresholds]
    newly_found = np.diff(found, prepend=0)
    if scoring == "average_precision":
        return float((newly_found * found / flagged).sum() / found[-1])
    false = flagged - found
    return float((np.diff(false, prepend=0) * (found - newly_found / 2)).sum() / (found[-1] * false[-1]))
