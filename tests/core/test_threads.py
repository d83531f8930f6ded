from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from gbfs import GBFSClassifier, GBFSRegressor, bin_table


@pytest.fixture(scope="module")
def table():
    """Large enough for every stage to be spread over threads."""
    random = np.random.default_rng(0)
    X = random.normal(size=(100_000, 40))
    return X, X[:, :20].sum(axis=1) + 3 * X[:, 20] * X[:, 21] + random.normal(size=len(X))


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_any_number_of_threads_gives_the_same_model(table, n_classes):
    X, y = table
    y = np.digitize(y, [-1, 2][: n_classes - 1]) if n_classes else y
    one, *others = (
        (GBFSClassifier if n_classes else GBFSRegressor)(n_estimators=15, n_jobs=n_jobs).fit(X, y)
        for n_jobs in (1, 2, 7)
    )
    for other in others:
        assert other.history_.equals(one.history_)
        assert other.nodes_.equals(one.nodes_)
        np.testing.assert_array_equal(other.predict(X), one.predict(X))


@pytest.mark.parametrize("n_rows, n_columns", [(100_003, 24), (12_000, 150)])
def test_threads_may_share_the_rows_or_the_features_of_any_kind(n_rows, n_columns):
    random = np.random.default_rng(1)
    X = random.normal(size=(n_rows, n_columns))
    X[:, ::3] *= random.random((n_rows, n_columns // 3)) < 0.03
    y = np.digitize(X[:, :9] @ np.tile([6, 1, 1], 3) + random.normal(size=n_rows), [-1, 1])
    frame = pd.DataFrame(np.where(random.random(X.shape) < 0.01, np.nan, X)).add_prefix("x")
    frame["x1"] = frame["x1"].round().astype("category")
    one, other = (GBFSClassifier(mu=0, n_estimators=8, slopes=False, n_jobs=n).fit(frame, y) for n in (1, 3))
    assert {"x0", "x1", "x2"} <= set(one.selected_)
    assert other.nodes_.equals(one.nodes_)


def test_eight_threads_can_fit_one_binned_table_at_once(table):
    binned, y = bin_table(table[0]), table[1] > 0

    def fit(mu):
        return GBFSClassifier(mu=mu, n_estimators=8).fit(binned, y).history_

    prices = [5, 50, 200, 1000] * 2
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(fit, prices))
    assert all(history.equals(fit(mu)) for history, mu in zip(together, prices, strict=True))


def test_a_fit_that_is_left_early_keeps_its_trees(table):
    X, y = table[0][:2000], table[1][:2000]
    model = GBFSRegressor()
    for _ in model.iter_fit(X, y):
        if hasattr(model, "history_") and len(model.history_) == 6:
            break
    assert model.stop_reason_ == "cancelled"
    np.testing.assert_array_equal(model.predict(X), GBFSRegressor(n_estimators=5).fit(X, y).predict(X))
