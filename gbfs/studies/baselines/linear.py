"""Sparse linear models: ℓ1 (logistic regression or the Lasso), the elastic net, and capped ℓ1."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNet

from gbfs.studies.baselines.penalised import LinearModel, Step, penalised
from gbfs.studies.baselines.training import Selecting, Training, penalties

# A freed weight keeps this share of its penalty, or it would grow for ever where the classes are separable.
_FREED = 0.01
_MOST_REWEIGHTINGS = 10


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
    return penalised(training, partial(_path, training, math.inf, 0.0))


def elastic_net(training: Training) -> Selecting:
    """With the penalty lam · Σ (|w| + w² / 2), which is glmnet's at alpha = 0.5."""
    return penalised(training, partial(_path, training, math.inf, 1.0))


def capped_l1(training: Training) -> Selecting:
    return penalised(training, partial(_path, training, training.epsilon, 0.0))


def _path(
    training: Training, epsilon: float, ridge: float, X: Any, targets: np.ndarray
) -> Iterator[Step | None]:
    models = [_constant(X, y, not training.is_regression) for y in targets]
    for lam in penalties(np.abs(training.covariances).max()):
        step = []
        for place, y in enumerate(targets):
            models[place] = _weighted_l1(X, y, lam, models[place], ridge * lam)
            yield None
            step.append(_capped(X, y, lam, epsilon, models[place]))
        yield step


def _constant(X: Any, y: np.ndarray, logistic: bool) -> LinearModel:
    half = 0.5 / len(y)  # a fold may lack a class
    intercept = logit(np.clip(y.mean(), half, 1 - half)) if logistic else y.mean()
    return LinearModel(np.zeros(X.shape[1]), float(intercept), logistic)


def _capped(X: Any, y: np.ndarray, lam: float, epsilon: float, model: LinearModel) -> LinearModel:
    free = np.zeros(X.shape[1], bool)
    for _ in range(_MOST_REWEIGHTINGS):
        if np.array_equal(past := np.abs(model.weights) > epsilon, free):
            break
        free = past
        model = _weighted_l1(X, y, np.where(free, _FREED * lam, lam), model)
    return model


def _weighted_l1(
    X: Any, y: np.ndarray, lam: float | np.ndarray, model: LinearModel, ridge: float = 0.0
) -> LinearModel:
    """Solve on the columns that `model` uses, adding those that pull past their `lam` until none does."""
    lams = np.broadcast_to(lam, X.shape[1])
    working, is_solved = model.weights != 0, False
    while True:
        pull = np.where(working, 0, np.abs(X.T @ (y - model.predict(X))) / len(y) / lams)
        hardest = np.argsort(-pull)[: max(20, 2 * np.count_nonzero(working))]
        joining = hardest[pull[hardest] > 1 + 1e-9]
        working[joining] = True
        if not working.any() or (is_solved and not len(joining)):
            return model
        columns, weights = np.flatnonzero(working), np.zeros(X.shape[1])
        start, solve = replace(model, weights=model.weights[columns]), _logistic if model.logistic else _lasso
        weights[columns], intercept = solve(X[:, columns], y, lams[columns], ridge, start)
        model, is_solved = LinearModel(weights, intercept, model.logistic), True


def _logistic(
    X: Any, y: np.ndarray, lams: np.ndarray, ridge: float, start: LinearModel
) -> tuple[np.ndarray, float]:
    """Each weight is the difference of two parts of 0 or more. So the penalty is smooth, and 0 is exact.

    scikit-learn has no quick solver for this that all its supported versions share.
    """
    k, transposed = len(lams), X.T

    def loss_and_slope(parts: np.ndarray) -> tuple[float, np.ndarray]:
        up, down = parts[:k], parts[k:-1]
        scores = X @ (up - down) + parts[-1]
        errors = (expit(scores) - y) / len(y)
        slope = transposed @ errors + ridge * (up - down)
        loss = np.mean(np.logaddexp(0, scores) - y * scores) + lams @ (up + down)
        loss += ridge / 2 * (up - down) @ (up - down)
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


def _lasso(
    X: Any, y: np.ndarray, lams: np.ndarray, ridge: float, start: LinearModel
) -> tuple[np.ndarray, float]:
    stretch = lams.max() / lams  # it penalises every column alike, so a cheaper one is made longer
    penalty, is_tall = lams.max() + ridge, not sparse.issparse(X) and X.shape[0] > X.shape[1]
    lasso = ElasticNet(penalty, l1_ratio=lams.max() / penalty, precompute=is_tall, warm_start=True)
    lasso.coef_ = start.weights / stretch
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of near copies
        lasso.fit(X @ sparse.diags(stretch), y)
    return lasso.coef_ * stretch, float(lasso.intercept_)
