"""What a user would run in place of GBFS. Each gives its prediction and how many features it used."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from gbfs.studies.baselines.encoding import Encoder


class Job(NamedTuple):
    """Classes are numbered from 0, and `folds` cross-validate the training rows."""

    X: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray | None
    folds: list
    X_test: pd.DataFrame

    @property
    def has_classes(self):
        return self.y.dtype.kind == "i"


def losses(y, prediction):
    """Each row's log loss, or its squared error."""
    if prediction.ndim == 1:
        return (y - prediction) ** 2
    return -np.log(np.maximum(prediction[np.arange(len(y)), y], 1e-15))


def constant(job):
    answer = np.bincount(job.y) / len(job.y) if job.has_classes else job.y.mean()
    return np.array([answer] * len(job.X_test)), 0


def glmnet(job, alpha=1.0, most=None):
    """At the penalty of least cross-validated loss, or at the least one that keeps to `most` features."""
    from glmnet import ElasticNet, LogitNet

    def path(X, y, **options):
        kind, ratio = LogitNet if job.has_classes else ElasticNet, 0.01 if X.shape[1] > len(X) else 0.001
        with warnings.catch_warnings(action="ignore"):
            return kind(alpha, 50, ratio, n_splits=0, tol=1e-5, **options).fit(X, y)

    def predict(model, X, step):
        step = min(step, len(model.lambda_path_) - 1)
        scores = X @ model.coef_path_[..., step].T + model.intercept_path_[..., step]
        if not job.has_classes:
            return scores
        return softmax(scores, axis=1) if scores.shape[1] > 1 else expit(np.hstack([-scores, scores]))

    encoder = Encoder(job.X)
    X, owner = encoder.training.matrix, encoder.training.owner
    model = path(X, job.y)
    steps = range(len(model.lambda_path_))
    sizes = [len(set(owner[np.atleast_2d(model.coef_path_[..., step]).any(axis=0)])) for step in steps]
    if most:
        best = max(step for step in steps if sizes[step] <= most)
    else:
        total = np.zeros(len(steps))
        for train, test in job.folds:
            inner = path(X[train], job.y[train], lambda_path=model.lambda_path_)
            total += [losses(job.y[test], predict(inner, X[test], step)).sum() for step in steps]
        best = total.argmin()
    return predict(model, encoder.transform(job.X_test), best), sizes[best]


def lightgbm(job):
    """On all columns. A fifth of the rows says when to stop, and it is then fitted again on all."""
    import lightgbm

    X = pd.concat([job.X, job.X_test], ignore_index=True).set_axis(range(job.X.shape[1]), axis=1)
    X = X.astype(dict.fromkeys(X.select_dtypes("str"), "category"))
    kind = lightgbm.LGBMClassifier if job.has_classes else lightgbm.LGBMRegressor
    # Its usual leaf of 20 rows leaves a small table almost no split.
    leaf = int(np.clip(len(job.y) // 10, 3, 20))
    model = kind(n_estimators=500, min_child_samples=leaf, max_bin=63, n_jobs=1, verbose=-1)
    train, test = job.folds[0]
    with warnings.catch_warnings(action="ignore"):
        stop = [lightgbm.early_stopping(20, verbose=False)]
        model.fit(X.iloc[train], job.y[train], eval_set=[(X.iloc[test], job.y[test])], callbacks=stop)
        model.set_params(n_estimators=max(model.best_iteration_, 1)).fit(X[: len(job.y)], job.y)
    predict = model.predict_proba if job.has_classes else model.predict
    return predict(X[len(job.y) :]), np.count_nonzero(model.feature_importances_)


def forest(job, n_trees=200):
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    encoder = Encoder(job.X)
    X, X_test = encoder.training.matrix, encoder.transform(job.X_test)
    if not job.has_classes:
        model = RandomForestRegressor(n_trees, max_features=1 / 3, random_state=0).fit(X, job.y)
        return model.predict(X_test), job.X.shape[1]
    votes = (
        RandomForestClassifier(n_trees, random_state=0).fit(X, job.y).predict_proba(X_test) * n_trees + 0.5
    )
    return votes / votes.sum(axis=1, keepdims=True), job.X.shape[1]  # half a vote, so that no chance is 0
