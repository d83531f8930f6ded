"""Sparse linear models: ℓ1 (logistic, Cox's or the Lasso), the elastic net, and capped ℓ1."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, minimize
from scipy.special import logit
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


def ridge_cox(X: np.ndarray, y: np.ndarray, sizes: Any) -> LinearModel:
    """With as light a penalty as scikit-learn's logistic regression has."""
    start = LinearModel(np.zeros(X.shape[1]), 0.0, logistic=False, cox=True)
    return _weighted_l1(X, y, 1e-3 / len(y), start, 1e3, sizes)


def l1(training: Training) -> Selecting:
    return penalised(training, partial(_path, training, math.inf, 0.0))


def elastic_net(training: Training) -> Selecting:
    """With the penalty lam · Σ (|w| + w² / 2), which is glmnet's at alpha = 0.5."""
    return penalised(training, partial(_path, training, math.inf, 1.0))


def capped_l1(training: Training) -> Selecting:
    return penalised(training, partial(_path, training, training.epsilon, 0.0))


def _path(
    training: Training, epsilon: float, ridge: float, X: Any, targets: np.ndarray, sizes: Any
) -> Iterator[Step | None]:
    """`sizes` are the rows' weights. Covariates pay next to nothing."""
    logistic, shares = training.recipe.dataset.task.has_classes, np.ones(X.shape[1])
    shares[training.is_covariate[training.encoded.owner]] = _FREED
    models = [replace(_constant(X, y, logistic), cox=training.is_censored) for y in targets]
    for lam in penalties(np.abs(training.covariances).max()):
        step = []
        for place, y in enumerate(targets):
            models[place] = _weighted_l1(X, y, lam * shares, models[place], ridge, sizes)
            yield None
            step.append(_capped(X, y, lam * shares, epsilon, models[place], sizes))
        yield step


def _constant(X: Any, y: np.ndarray, logistic: bool) -> LinearModel:
    half = 0.5 / len(y)  # a fold may lack a class
    intercept = logit(np.clip(y.mean(), half, 1 - half)) if logistic else y.mean()
    return LinearModel(np.zeros(X.shape[1]), float(intercept), logistic)


def _capped(
    X: Any, y: np.ndarray, lam: Any, epsilon: float, model: LinearModel, sizes: Any = None
) -> LinearModel:
    free = np.zeros(X.shape[1], bool)
    for _ in range(_MOST_REWEIGHTINGS):
        if np.array_equal(past := np.abs(model.weights) > epsilon, free):
            break
        free = past
        model = _weighted_l1(X, y, np.where(free, _FREED * np.max(lam), lam), model, sizes=sizes)
    return model


def _weighted_l1(
    X: Any, y: np.ndarray, lam: float | np.ndarray, model: LinearModel, ridge: float = 0.0, sizes: Any = None
) -> LinearModel:
    """Solve on the columns that `model` uses, adding those that pull past their `lam` until none does.

    A column's ridge penalty is `ridge` times its `lam`.
    """
    lams, sizes = np.broadcast_to(lam, X.shape[1]), None if sizes is None else sizes / sizes.mean()
    working, is_solved = model.weights != 0, False
    is_smooth = model.logistic or model.cox or (ridge and np.ptp(lams))  # scikit-learn has one ridge for all
    while True:
        pull = np.where(working, 0, np.abs(X.T @ model.measure_on(X, y, sizes)[1]) / len(y) / lams)
        most = max(20, 2 * np.count_nonzero(working))
        joining = np.flatnonzero(pull > 1 + 1e-9)
        joining = joining[np.argsort(-pull[joining])[:most]]
        working[joining] = True
        if not working.any() or (is_solved and not len(joining)):
            return model
        columns, weights = np.flatnonzero(working), np.zeros(X.shape[1])
        start, solve = replace(model, weights=model.weights[columns]), _smooth if is_smooth else _lasso
        weights[columns], intercept = solve(X[:, columns], y, lams[columns], ridge, start, sizes)
        model, is_solved = replace(model, weights=weights, intercept=intercept), True


def _smooth(
    X: Any, y: np.ndarray, lams: np.ndarray, ridge: float, start: LinearModel, sizes: Any
) -> tuple[np.ndarray, float]:
    """Each weight is the difference of two parts of 0 or more. So the penalty is smooth, and 0 is exact.

    scikit-learn has no quick solver for this that all its supported versions share.
    """
    k, transposed, ridges = len(lams), X.T, ridge * lams

    def loss_and_slope(parts: np.ndarray) -> tuple[float, np.ndarray]:
        up, down = parts[:k], parts[k:-1]
        weights = up - down
        loss, errors = start.measure(X @ weights + parts[-1], y, sizes)
        slope = transposed @ errors / len(y) + ridges * weights
        loss = loss / len(y) + lams @ (up + down) + ridges @ weights**2 / 2
        return loss, np.concatenate([lams + slope, lams - slope, [errors.mean()]])

    parts = minimize(
        loss_and_slope,
        np.r_[start.weights.clip(0), (-start.weights).clip(0), start.intercept],
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(np.append(np.zeros(2 * k), -np.inf), np.inf),
        options={"gtol": 1e-5 * lams.max(), "ftol": 0, "maxiter": 1000},
    ).x
    return parts[:k] - parts[k:-1], float(parts[-1])


def _lasso(
    X: Any, y: np.ndarray, lams: np.ndarray, ridge: float, start: LinearModel, sizes: Any
) -> tuple[np.ndarray, float]:
    stretch = lams.max() / lams  # it penalises every column alike, so a cheaper one is made longer
    penalty, is_tall = lams.max() * (1 + ridge), not sparse.issparse(X) and X.shape[0] > X.shape[1]
    lasso = ElasticNet(penalty, l1_ratio=lams.max() / penalty, precompute=is_tall, warm_start=True)
    lasso.coef_ = start.weights / stretch
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of near copies
        lasso.fit(X @ sparse.diags(stretch), y, sizes)
    return lasso.coef_ * stretch, float(lasso.intercept_)
