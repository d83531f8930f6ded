"""The scores that a fit can be judged by. Higher is better for all of them."""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from gbfs.data.choices import RANKING_SCORES, SCORINGS

Scorer = Callable[[np.ndarray], float]  # of a row of chances for each class, or one row of log odds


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
    positive = None if pos_label is None else int(labels.get_loc(pos_label))
    truth = class_numbers(y_true, labels)
    return class_scorer(scoring, truth, prediction.shape[1], positive, weights)(prediction.T)


def class_numbers(y: Any, classes: pd.Index) -> np.ndarray:
    """Each row's place among `classes`. Classes that were never trained on are numbered after them."""
    truth, seen = pd.Series(y).factorize()
    numbers = classes.get_indexer(seen)
    numbers[numbers < 0] = len(classes) + np.arange(np.count_nonzero(numbers < 0))
    return numbers[truth]


def class_chances(outputs: np.ndarray) -> np.ndarray:
    """`predict_proba`'s matrix, from a row of the trees' sums for each class, or one of log odds."""
    if len(outputs) > 1:
        return softmax(outputs.T, axis=1)
    return expit(np.column_stack([-outputs[0], outputs[0]]))


def r_squared(squared_error: float, variance: float) -> float:
    return float(1 - squared_error / variance) if variance > 0 else float(squared_error == 0)


def class_scorer(
    scoring: str, truth: np.ndarray, n_classes: int, positive: int | None, weights: np.ndarray | None
) -> Scorer:
    """`score` for numbered classes, with all that does not depend on the prediction done beforehand.

    It runs after every tree, where scikit-learn's checks alone would take longer than the tree.
    """
    if scoring not in SCORINGS:
        raise ValueError(f'There is no score "{scoring}". Choose from {", ".join(SCORINGS)}, or r2.')
    if scoring not in RANKING_SCORES:
        groups = truth if scoring == "balanced_accuracy" else np.zeros_like(truth)
        return _accuracy(truth, n_classes, groups, weights)
    ranked = [positive] if positive is not None else [1] if n_classes == 2 else range(n_classes)
    sides = {k: (np.flatnonzero(truth == k), np.flatnonzero(truth != k)) for k in ranked}

    def mean(chances: np.ndarray) -> float:
        each = []
        for k, (members, others) in sides.items():
            if len(members) and len(others):
                chance = chances[k] if len(chances) == n_classes else chances[0] if k else -chances[0]
                rankings = _ranking(chance, members, weights), _ranking(chance, others, weights)
                each.append(_auc(*rankings) if scoring == "roc_auc" else _average_precision(*rankings))
        return float(np.mean(each)) if each else np.nan

    return mean


def _accuracy(truth: np.ndarray, n_classes: int, groups: np.ndarray, weights: np.ndarray | None) -> Scorer:
    """The mean over the groups of rows."""
    sizes = np.bincount(groups, weights)

    def mean(chances: np.ndarray) -> float:
        predicted = chances.argmax(axis=0) if len(chances) == n_classes else chances[0] > 0
        wrong = np.flatnonzero(predicted != truth)
        missed = np.bincount(groups[wrong], None if weights is None else weights[wrong], len(sizes))
        return float(np.mean((sizes - missed)[sizes > 0] / sizes[sizes > 0]))

    return mean


class _Ranking(NamedTuple):
    chances: np.ndarray  # ascending
    weight_before: np.ndarray | None  # each of them, and then the total; None if every row weighs 1

    def below(self, chances: np.ndarray, side: Literal["left", "right"] = "left") -> np.ndarray:
        """The weight of the rows with a lower chance; from the right, with an equal one too."""
        places = np.searchsorted(self.chances, chances, side)
        return places if self.weight_before is None else self.weight_before[places]

    @property
    def total(self) -> float:
        return len(self.chances) if self.weight_before is None else self.weight_before[-1]

    def mean(self, values: np.ndarray) -> float:
        return np.average(values, weights=None if self.weight_before is None else np.diff(self.weight_before))


def _ranking(chance: np.ndarray, rows: np.ndarray, weights: np.ndarray | None) -> _Ranking:
    if weights is None:  # sorting values is several times quicker than finding their order
        return _Ranking(np.sort(chance[rows]), None)
    rows = rows[np.argsort(chance[rows])]
    return _Ranking(chance[rows], np.append(0, np.cumsum(weights[rows])))


def _auc(members: _Ranking, others: _Ranking) -> float:
    """The chance that a member ranks above one of the others. A tie counts half."""
    if len(members.chances) > len(others.chances):  # the smaller side has fewer to look up
        return 1 - _auc(others, members)
    beaten = others.below(members.chances) + others.below(members.chances, "right")
    return members.mean(beaten) / (2 * others.total)


def _average_precision(members: _Ranking, others: _Ranking) -> float:
    found, false = (side.total - side.below(members.chances) for side in (members, others))
    return members.mean(np.divide(found, found + false, np.zeros(len(found)), where=found > 0))


SCORE_NAMES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "roc_auc": "AUC",
    "average_precision": "average precision",
    "r2": "R²",
}
PERCENT_SCORES = ("accuracy", "balanced_accuracy")


def score_title(scoring: str) -> str:
    name = SCORE_NAMES[scoring]
    return name[0].upper() + name[1:]


def score_format(scoring: str) -> str:
    """Python and Plotly both understand it."""
    return ".1%" if scoring in PERCENT_SCORES else ".3f"


def score_text(value: float, scoring: str) -> str:
    if math.isnan(value):  # such as the AUC of a fold that holds one class
        return "none"
    return f"{value:z{score_format(scoring)}}".replace("-", "−")


def gap_scale(scoring: str) -> int:
    """A difference between two percentages is given in points."""
    return 100 if scoring in PERCENT_SCORES else 1


def gap_number(gap: float, scoring: str) -> str:
    return (f"{100 * gap:z.1f}" if scoring in PERCENT_SCORES else f"{gap:z.3f}").replace("-", "−")


def gap_unit(scoring: str) -> str:
    return f"points of {SCORE_NAMES[scoring]}" if scoring in PERCENT_SCORES else SCORE_NAMES[scoring]
