"""Sparse linear models: ℓ1 (logistic regression or the Lasso), capped ℓ1, and LARS."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit, logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso, LogisticRegression, lars_path

from gbfs.studies.baselines.training import Selecting, Training, penalties

# The solvers penalise every column alike, so a column is freed by stretching it this much.
_STRETCH = 100.0
_MOST_REWEIGHTINGS = 10


@dataclass(frozen=True, eq=False)
class LinearModel:
    weights: np.ndarray
    intercept: float
    logistic: bool

    def predict(self, X: Any) -> np.ndarray:
        """The probability that y is 1, or for a regression its value."""
        scores = X @ self.weights + self.intercept
        return expit(scores) if self.logistic else scores


def l1_model(X: Any, y: Any, lam: float, *, logistic: bool = True) -> LinearModel:
    """Lower mean loss + lam · Σ |w|. The loss is log loss for a y of 0 and 1, or half the squared error.

    X is a matrix, taken as it is: scale its columns first.
    """
    return capped_l1_model(X, y, lam, math.inf, logistic=logistic)


def capped_l1_model(X: Any, y: Any, lam: float, epsilon: float, *, logistic: bool = True) -> LinearModel:
    """`l1_model` with the penalty lam · Σ min(|w|, epsilon): past epsilon, a weight grows for free.

    This is not convex. It is solved as ℓ1, again and again, with the weights past epsilon set free.
    """
    X, y = X if sparse.issparse(X) else np.asarray(X, float), np.asarray(y, float)
    if not (lam > 0 and epsilon > 0):
        raise ValueError(f"lam and epsilon must be above 0, not {lam:g} and {epsilon:g}.")
    if logistic and np.unique(y).tolist() != [0, 1]:
        raise ValueError("A logistic model needs a y of 0 and 1, with some of each.")
    return _capped(X, y, lam, epsilon, _weighted_l1(X, y, lam, _constant(X, y, logistic)))


def l1(training: Training) -> Selecting:
    return training.along_path(_path(training, math.inf))


def capped_l1(training: Training) -> Selecting:
    return training.along_path(_path(training, training.epsilon))


def lars(training: Training) -> Selecting:
    """Features in the order in which least angle regression takes them, for any of the targets."""
    encoded = training.encoded
    X, entry = encoded.dense(), np.zeros(encoded.n_features)
    steps = training.ks[-1] + len(encoded.owner) - len(np.unique(encoded.owner))
    for y in training.centred_targets:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of copied columns
            levels, taken, _ = lars_path(X, y, max_iter=min(steps, len(y) - 1))
        # A column is taken when its covariance with the residual reaches the falling level.
        for column, level in zip(taken, np.minimum.accumulate(levels), strict=False):
            entry[encoded.owner[column]] = max(entry[encoded.owner[column]], level)
        yield None
    yield from training.along_path(iter([entry]))


def _path(training: Training, epsilon: float) -> Iterator[np.ndarray | None]:
    X, targets = training.encoded.matrix, training.targets
    models = [_constant(X, y, not training.is_regression) for y in targets]
    for lam in penalties(np.abs(training.covariances).max()):
        squares = np.zeros(X.shape[1])
        for place, y in enumerate(targets):
            models[place] = _weighted_l1(X, y, lam, models[place])
            yield None
            squares += _capped(X, y, lam, epsilon, models[place]).weights ** 2
        yield training.encoded.by_feature(squares)


def _constant(X: Any, y: np.ndarray, logistic: bool) -> LinearModel:
    return LinearModel(np.zeros(X.shape[1]), float(logit(y.mean()) if logistic else y.mean()), logistic)


def _capped(X: Any, y: np.ndarray, lam: float, epsilon: float, model: LinearModel) -> LinearModel:
    free = np.zeros(X.shape[1], bool)
    for _ in range(_MOST_REWEIGHTINGS):
        if np.array_equal(past := np.abs(model.weights) > epsilon, free):
            break
        free = past
        model = _weighted_l1(X, y, lam, model, np.where(free, _STRETCH, 1.0))
    return model


def _weighted_l1(
    X: Any, y: np.ndarray, lam: float, model: LinearModel, stretch: np.ndarray | None = None
) -> LinearModel:
    """Solve on the columns that `model` uses, adding those that pull harder than `lam` until none does."""
    stretch = np.ones(X.shape[1]) if stretch is None else stretch
    working, is_solved = model.weights != 0, False
    while True:
        pull = np.where(working, 0, stretch * np.abs(X.T @ (y - model.predict(X))) / len(y))
        hardest = np.argsort(-pull)[: max(20, 2 * np.count_nonzero(working))]
        joining = hardest[pull[hardest] > lam]
        working[joining] = True
        if not working.any() or (is_solved and not len(joining)):
            return model
        columns, weights = np.flatnonzero(working), np.zeros(X.shape[1])
        solver = _solve(X[:, columns] @ sparse.diags(stretch[columns]), y, lam, model.logistic)
        weights[columns] = solver.coef_.ravel() * stretch[columns]
        model, is_solved = LinearModel(weights, np.asarray(solver.intercept_).item(), model.logistic), True


def _solve(X: Any, y: np.ndarray, lam: float, logistic: bool) -> Any:
    solver = (
        LogisticRegression(
            C=1 / (lam * len(y)),
            l1_ratio=1,
            solver="liblinear",
            intercept_scaling=_STRETCH,
            tol=1e-5,
            max_iter=30,
            random_state=0,
        )
        if logistic
        else Lasso(lam, precompute=not sparse.issparse(X) and X.shape[0] > X.shape[1])
    )
    # Where the classes are separable the weights never settle, but which of them are 0 does.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return solver.fit(X, y)
