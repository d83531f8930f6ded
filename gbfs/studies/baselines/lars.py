"""Least angle regression (Efron, Hastie, Johnstone and Tibshirani, 2004).

scikit-learn's leaves the path once a weight crosses 0, as soon happens among correlated columns.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from gbfs.studies.baselines.encoding import centred
from gbfs.studies.baselines.penalised import LinearModel, Step, penalised
from gbfs.studies.baselines.training import Selecting, Training, penalties

_MOST_STEPS = 500  # of a path that is cross-validated
_SPANNED = 1e-8  # a column with less variance outside those taken adds nothing


class Stretch(NamedTuple):
    """Up to the next column's entry. The level is each taken column's covariance with the residual."""

    column: int
    start: float
    end: float
    weights: np.ndarray  # at the start
    direction: np.ndarray

    def weights_at(self, level: float) -> np.ndarray:
        return self.weights + (self.start - np.clip(level, self.end, self.start)) * self.direction


def lars(training: Training) -> Selecting:
    return penalised(training, partial(_path, training), _ranking(training))


def least_angles(X: np.ndarray, y: np.ndarray) -> Iterator[Stretch]:
    """For centred columns and target."""
    n_rows, n_columns = X.shape
    pulls, outside = X.T @ y / n_rows, np.einsum("ij,ij->j", X, X) / n_rows
    weights, direction, falls = np.zeros((3, n_columns))
    # Each taken column adds a vector to an orthonormal basis, kept as weights and as covariances with X.
    basis, covariances = np.empty((2, 0, n_columns))
    taken, column = [], int(np.abs(pulls).argmax())
    level = abs(pulls[column])
    while level > 0 and outside[column] > _SPANNED:
        taken.append(column)
        new = -covariances[:, column] @ basis
        new[column] += 1
        new /= np.sqrt(outside[column])
        shared = X.T @ (X[:, taken] @ new[taken]) / n_rows
        basis, covariances = np.vstack([basis, new]), np.vstack([covariances, shared])
        outside = outside - shared**2
        amount = (np.sign(pulls[column]) - falls[column]) / shared[column]
        direction, falls = direction + amount * new, falls + amount * shared
        with np.errstate(divide="ignore", invalid="ignore"):
            reach = np.array([(level - pulls) / (1 - falls), (level + pulls) / (1 + falls)])
        reach = np.where((reach >= 0) & (outside > _SPANNED), reach, np.inf).min(axis=0)
        step = min(reach.min(), level)
        yield Stretch(column, level, level - step, weights, direction)
        weights, pulls = weights + step * direction, pulls - step * falls
        level, column = level - step, int(reach.argmin())


def _ranking(training: Training) -> Selecting:
    """Features in the order in which they are taken, for any of the targets."""
    encoded = training.encoded
    X, entry = encoded.dense(), np.zeros(encoded.n_features)
    steps = training.ks[-1] + len(encoded.owner) - len(np.unique(encoded.owner))
    for y in training.centred_targets:
        for stretch in islice(least_angles(X, y), steps):
            feature = encoded.owner[stretch.column]
            entry[feature] = max(entry[feature], stretch.start)
            yield None
    yield from training.along_path(iter([entry]))


def _path(training: Training, matrix: Any, targets: np.ndarray, _: None) -> Iterator[Step | None]:
    X, means = centred(matrix)
    paths = [islice(least_angles(X, y - y.mean()), _MOST_STEPS) for y in targets]
    reached = [Stretch(0, 1e300, 1e300, *np.zeros((2, X.shape[1])))] * len(targets)
    for lam in penalties(np.abs(training.covariances).max()):
        step = []
        for place, y in enumerate(targets):
            while reached[place].end > lam and (stretch := next(paths[place], None)):
                reached[place] = stretch
                yield None
            weights = reached[place].weights_at(lam)
            step.append(LinearModel(weights, y.mean() - means @ weights, logistic=False))
        yield step
