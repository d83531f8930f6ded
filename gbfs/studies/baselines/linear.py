"""Sparse linear models: ℓ1 (logistic regression or the Lasso), capped ℓ1, and LARS."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso, lars_path

from gbfs.studies.baselines.training import Selecting, Training, penalties

# A freed weight keeps this share of its penalty, or it would grow for ever where the classes are separable.
_FREED = 0.01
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
        model = _weighted_l1(X, y, np.where(free, _FREED * lam, lam), model)
    return model


def _weighted_l1(X: Any, y: np.ndarray, lam: float | np.ndarray, model: LinearModel) -> LinearModel:
    """Solve on the columns that `model` uses, adding those that pull past their `lam` until none does."""
    lams = np.broadcast_to(lam, X.shape[1])
    working, is_solved = model.weights != 0, False
    while True:
        pull = np.where(working, 0, np.abs(X.T @ (y - model.predict(X))) / len(y) / lams)
        hardest = np.argsort(-pull)[: max(20, 2 * np.count_nonzero(working))]
        joining = hardest[pull[hardest] > 1]
        working[joining] = True
        if not working.any() or (is_solved and not len(joining)):
            return model
        columns, weights = np.flatnonzero(working), np.zeros(X.shape[1])
        start, solve = replace(model, weights=model.weights[columns]), _logistic if model.logistic else _lasso
        weights[columns], intercept = solve(X[:, columns], y, lams[columns], start)
        model, is_solved = LinearModel(weights, intercept, model.logistic), True


def _logistic(X: Any, y: np.ndarray, lams: np.ndarray, start: LinearModel) -> tuple[np.ndarray, float]:
    """Each weight is the difference of two parts of 0 or more. So the penalty is smooth, and 0 is exact.

    scikit-learn has no quick solver for this that all its supported versions share.
    """
    k, transposed = len(lams), X.T

    def loss_and_slope(parts: np.ndarray) -> tuple[float, np.ndarray]:
        up, down = parts[:k], parts[k:-1]
        scores = X @ (up - down) + parts[-1]
        errors = (expit(scores) - y) / len(y)
        slope = transposed @ errors
        loss = np.mean(np.logaddexp(0, scores) - y * scores) + lams @ (up + down)
        return loss, np.concatenate([lams + slope, lams - slope, [errors.sum()]])

    parts = minimize(
        loss_and_slope,
        np.r_[start.weights.clip(0), (-start.weights).clip(0), start.intercept],
        jac=True,
        method="L-BFGS-B",
        bounds=[(0, None)] * 2 * k + [(None, None)],
        options={"gtol": 1e-5 * lams.max(), "ftol": 0, "maxiter": 1000},
    ).x
    return parts[:k] - parts[k:-1], float(parts[-1])


def _lasso(X: Any, y: np.ndarray, lams: np.ndarray, _start: LinearModel) -> tuple[np.ndarray, float]:
    stretch = lams.max() / lams  # it penalises every column alike, so a cheaper one is made longer
    lasso = Lasso(lams.max(), precompute=not sparse.issparse(X) and X.shape[0] > X.shape[1])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of near copies
        lasso.fit(X @ sparse.diags(stretch), y)
    return lasso.coef_ * stretch, float(lasso.intercept_)
