"""The models that score a choice of features: fitted on a fold's training rows, tried on its other rows."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC, SVR

from gbfs.studies.baselines import boosted
from gbfs.studies.baselines.encoding import Encoder
from gbfs.studies.baselines.forest import new_forest, tree_count
from gbfs.studies.baselines.linear import ridge_cox
from gbfs.studies.baselines.methods import Size, forest_seconds
from gbfs.studies.baselines.training import Training
from gbfs.studies.estimate import units_of
from gbfs.studies.fit import Recipe

JUDGES = {"trees": "plain boosting", "svm": "an RBF SVM", "own": "each method's own model"}
SVM_ROWS = 3_000  # the most that it is trained on, since its time grows with their square
_ROWS_AT_ONCE = 2_000


class Judgement(NamedTuple):
    score: float
    parts: tuple[tuple[float, int], ...]  # what each part of the held-out rows scores, and its size


def judged(
    fold: Recipe, features: Sequence[str], judge: str, n_parts: int = 1
) -> Generator[None, None, Judgement]:
    """The held-out score of "trees", "svm", "linear", "forest" or "lightgbm" on these and the covariates."""
    dataset = fold.dataset
    # In the table's order, so that the same set gets the same score whoever chose it.
    features = [*features, *dataset.covariates]
    X = dataset.X.iloc[:, np.sort(dataset.X.columns.get_indexer(features))]
    sizes = dataset.weights_of(train := _sample(fold, SVM_ROWS) if judge == "svm" else dataset.train)
    X_train, y, X_test = X.iloc[train], dataset.y.iloc[train], X.iloc[dataset.valid]
    encoder = None if judge == "trees" or not len(features) else Encoder(X_train)
    if encoder and len(encoder.training.owner) and judge == "lightgbm":
        prediction = yield from boosted.predicted(Training(Recipe(replace(dataset, X=X)), ()), X_test)
    elif encoder and len(encoder.training.owner) and dataset.task.is_censored:
        cox = ridge_cox(encoder.training.matrix, y.to_numpy(), sizes)
        prediction = pd.DataFrame(cox.predict(encoder.transform(X_test)))
    elif encoder and len(encoder.training.owner):
        prediction = yield from _predict_encoded(judge, encoder, y, sizes, X_test, dataset.task.is_quantity)
    else:
        if not len(features):
            X_train, X_test = X_train.assign(nothing=0), X_test.assign(nothing=0)
        model: Any = Recipe(dataset, settings=fold.settings).with_everything_free().new_model()
        yield from model.set_params(n_jobs=1).iter_fit(X_train, y, sizes, **dataset.structure(train))
        prediction = dataset.task.predict(model, X_test)
    return (yield from scored(fold, prediction, n_parts))


def scored(fold: Recipe, prediction: pd.DataFrame, n_parts: int) -> Generator[None, None, Judgement]:
    dataset = fold.dataset
    truth, places = dataset.y.iloc[dataset.valid], units_of(dataset, dataset.valid, n_parts)

    def score(kept: np.ndarray) -> float:
        return dataset.metric.score(
            truth[kept], prediction[kept], dataset.positive, dataset.weights_of(dataset.valid[kept])
        )

    whole, parts = score(places >= 0), []
    for kept in (places != place for place in np.unique(places)):
        # The jackknife's pseudo-value: a part's own accuracy, and defined where it is too small for an AUC.
        rest, size = int(kept.sum()), int((~kept).sum())
        without = rest and score(kept)
        parts.append((whole + (whole - without) * rest / size, size))
        yield
    return Judgement(whole, tuple(parts))


def judge_seconds(size: Size, judge: str) -> float:
    """A rough forecast for one fold and every k."""
    if judge == "forest":
        return sum(forest_seconds(replace(size, columns=k)) for k in size.ks)
    if judge == "svm":
        trained = min(size.rows, SVM_ROWS)
        return len(size.ks) * 2e-8 * trained * (trained + size.rows / 3)
    return sum(0.02 + size.models * size.rows * (2e-6 + 1e-7 * k) for k in size.ks)


def _predict_encoded(
    judge: str, encoder: Encoder, y: pd.Series, sizes: Any, X_test: pd.DataFrame, is_regression: bool
) -> Generator[None, None, pd.DataFrame]:
    if is_regression:
        centre, spread = y.mean(), y.std() or 1
        target = ((y - centre) / spread).to_numpy(float)
    else:
        target = np.unique(y, return_inverse=True)[1]
    X = encoder.training.matrix
    if judge == "forest":
        model = new_forest(is_regression, len(y), 0).set_params(warm_start=True)
        for n_trees in range(20, tree_count(len(y)) + 1, 20):
            model.set_params(n_estimators=n_trees).fit(X, target, sizes)
            yield
    elif judge == "svm":
        model = (SVR() if is_regression else SVC()).fit(X, target, sizes)
    else:
        model = (Ridge() if is_regression else LogisticRegression(max_iter=1000)).fit(X, target, sizes)
    answer = "predict" if is_regression else "decision_function" if judge == "svm" else "predict_proba"
    parts = []
    for first in range(0, len(X_test), _ROWS_AT_ONCE):
        yield
        parts.append(getattr(model, answer)(encoder.transform(X_test.iloc[first : first + _ROWS_AT_ONCE])))
    prediction = np.concatenate(parts)
    if is_regression:
        return pd.DataFrame(centre + spread * prediction)
    # The scores need only the order of the rows and of the classes, which an SVM's margins give.
    by_class = prediction if prediction.ndim == 2 else np.column_stack([-prediction, prediction])
    return pd.DataFrame(by_class, columns=np.unique(y))


def _sample(fold: Recipe, most: int) -> np.ndarray:
    """About `most` training rows at random, with a row of every class among them."""
    rows = fold.dataset.train
    if len(rows) <= most:
        return rows
    rows = np.random.default_rng(0).permutation(rows)
    kept = np.arange(len(rows)) < most
    if fold.dataset.task.has_classes:
        kept |= ~fold.dataset.y.iloc[rows].duplicated().to_numpy()
    return np.sort(rows[kept])
