"""GBFS beside the models that it should agree with, on the public sets."""

import lightgbm
import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from gbfs import GBFSClassifier, GBFSRegressor


@pytest.mark.parametrize("name", ["spambase", "adult", "thyroid", "california_housing", "ames"])
def test_with_free_features_it_predicts_as_well_as_hist_gradient_boosting(load_set, name):
    X, y = load_set(name)
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    X, X_test, y, y_test = train_test_split(X, y, random_state=0)
    regression = name in ("california_housing", "ames")
    ours = (GBFSRegressor if regression else GBFSClassifier)(mu=0, lam=0).fit(X, y)
    theirs = (HistGradientBoostingRegressor if regression else HistGradientBoostingClassifier)(
        max_iter=200, max_depth=4, max_bins=63, l2_regularization=1, early_stopping=False
    )
    with threadpool_limits(1):
        assert ours.score(X_test, y_test) > theirs.fit(X, y).score(X_test, y_test) - 0.01


@pytest.mark.parametrize(
    ("name", "mu"), [("spambase", 20), ("madelon", 15), ("pcmac", 10), ("heart_cleveland", 5)]
)
def test_the_selection_is_close_to_that_of_lightgbm_s_coupled_penalty(load_set, name, mu):
    X, y = load_set(name)
    X, y = X.to_numpy(float), y.factorize()[0]
    trees = {"slopes": False, "min_split_gain": 0, "find_pairs": False}
    ours = GBFSClassifier(mu=mu, lam=0, n_estimators=100, min_samples_leaf=20, **trees).fit(X, y)
    settings = {
        "objective": "binary",
        "max_depth": 4,
        "max_bin": 63,
        "lambda_l2": 1,
        "cegb_penalty_feature_coupled": [2 * mu] * X.shape[1],
        "num_threads": 1,
        "verbose": -1,
    }
    theirs = lightgbm.train(settings, lightgbm.Dataset(X, y), 100).feature_importance() > 0
    assert np.sum(ours.get_support() & theirs) / np.sum(ours.get_support() | theirs) >= 0.7
