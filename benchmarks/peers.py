"""GBFS and its peers, set up for the same job: 200 trees of depth 4 on 63 bins."""

import catboost
import lightgbm
import numpy as np
import pandas as pd
import xgboost
from joblib import cpu_count
from sklearn.metrics import log_loss

from gbfs import GBFSClassifier, GBFSRegressor

THREADS = cpu_count()
TREES, DEPTH, BINS, RATE = 200, 4, 63, 0.1


def leaf_rows(job):
    """The least rows in a leaf, for GBFS and LightGBM alike."""
    return max(1, min(20, len(job.y) // 20))


def gbfs_model(job, **settings):
    return (GBFSClassifier if job.n_classes else GBFSRegressor)(n_jobs=THREADS, **settings)


def fit_gbfs(job, mu):
    trees = {"lam": 0, "slopes": False, "min_split_gain": 0}  # so that every round is a whole tree
    model = gbfs_model(job, mu=mu, **trees, bags=job.bags, min_samples_leaf=leaf_rows(job)).fit(job.X, job.y)
    return model.predict_proba if job.n_classes else model.predict


def lightgbm_settings(job, mu, **settings):
    """LightGBM's gain is twice ours, and for regression it is in the target's squared unit."""
    penalty = 2 * mu * (1 if job.n_classes else np.var(job.y))
    objective = {0: "regression", 2: "binary"}.get(job.n_classes, "multiclass")
    settings |= {
        "objective": objective,
        "num_class": job.n_classes if job.n_classes > 2 else 1,
        "max_depth": DEPTH,
        "num_leaves": 2**DEPTH,
        "max_bin": BINS,
        "learning_rate": RATE,
        "lambda_l2": 1,
        "min_data_in_leaf": leaf_rows(job),
        "num_threads": THREADS,
        "verbose": -1,
    }
    if mu:
        settings["cegb_penalty_feature_coupled"] = [penalty] * job.X.shape[1]
    return settings


def fit_lightgbm(job, mu, **settings):
    return lightgbm.train(
        lightgbm_settings(job, mu, **settings), lightgbm.Dataset(job.X, job.y), TREES
    ).predict


def fit_xgboost(job, _):
    objective = {0: "reg:squarederror", 2: "binary:logistic"}.get(job.n_classes, "multi:softprob")
    settings = {"objective": objective, "max_depth": DEPTH, "max_bin": BINS, "eta": RATE, "nthread": THREADS}
    if job.n_classes > 2:
        settings["num_class"] = job.n_classes
    rows = xgboost.QuantileDMatrix(job.X, job.y, max_bin=BINS, enable_categorical=True, nthread=THREADS)
    return xgboost.train(settings, rows, TREES).inplace_predict


def fit_catboost(job, _):
    categories = list(job.X.select_dtypes("category")) if isinstance(job.X, pd.DataFrame) else []

    def filled(X):  # CatBoost takes no gap in a category
        return X.assign(**{name: X[name].cat.codes for name in categories}) if categories else X

    model = (catboost.CatBoostClassifier if job.n_classes else catboost.CatBoostRegressor)(
        iterations=TREES,
        depth=DEPTH,
        border_count=BINS - 1,
        learning_rate=RATE,
        thread_count=THREADS,
        verbose=False,
        allow_writing_files=False,
    ).fit(filled(job.X), job.y, cat_features=categories)
    return lambda X: (model.predict_proba if job.n_classes else model.predict)(filled(X))


PEERS = {
    "LightGBM columns": lambda job, mu: fit_lightgbm(job, mu, force_col_wise=True),
    "LightGBM rows": lambda job, mu: fit_lightgbm(job, mu, force_row_wise=True),
    "LightGBM quantized": lambda job, _: fit_lightgbm(job, 0, use_quantized_grad=True),
    "XGBoost": fit_xgboost,
    "CatBoost": fit_catboost,
}


def held_out_loss(job, prediction):
    if job.n_classes:
        return log_loss(job.y_test, prediction, labels=range(job.n_classes))
    return float(np.mean((job.y_test - prediction) ** 2))


def error_rate(job, prediction):
    """In percent: wrong labels, or for regression the variance left unexplained."""
    if not job.n_classes:
        return 100 * held_out_loss(job, prediction) / np.var(job.y_test)
    return 100 * float(
        np.mean((prediction > 0.5 if prediction.ndim == 1 else prediction.argmax(axis=1)) != job.y_test)
    )
