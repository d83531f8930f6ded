import numpy as np
import pandas as pd
import pytest

from benchmarks.mirrors import TASKS, estimator_for, target
from gbfs import GBFSRegressor

TENS = {f"bag{bag}": list(range(10 * bag, 10 * bag + 10)) for bag in range(12)}


def table(n_columns=120, n_rows=300):
    return np.split(np.random.default_rng(0).normal(size=(n_rows, n_columns + 1)), [n_columns], axis=1)


@pytest.mark.parametrize("task", TASKS)
def test_the_planted_bags_are_the_best(task):
    X, _ = table()
    y = target(task, X[:, [3, 4, 51, 57, 95]].sum(axis=1), 1.0, np.random.default_rng(1))
    model = estimator_for(task)(bags=TENS, max_bags=3).fit(X, y)
    assert sorted(model.selected_bags_) == ["bag0", "bag5", "bag9"]


@pytest.mark.parametrize("k", [1, 5, 50])
def test_there_are_k_bags_even_if_none_helps(k):
    X, noise = table()
    model = GBFSRegressor(bags=TENS, max_bags=k).fit(X, noise[:, 0])
    assert len(model.selected_bags_) == min(k, 12)
    assert {f"bag{int(name[1:]) // 10}" for name in model.selected_} == set(model.selected_bags_)


def test_size_alone_does_not_help_a_bag():
    X, noise = table(1002, 150)
    bags = {"large": list(range(2, 1002)), "small": [0, 1]}
    model = GBFSRegressor(bags=bags, max_bags=1).fit(X, 0.4 * X[:, 0] + noise[:, 0])
    assert model.selected_bags_ == ["small"]


def test_one_bag_that_holds_both_features_beats_two_that_hold_one_each():
    X, noise = table()
    bags = {"first": [0], "second": [1], "both": list(range(10)), "third": [20, 21]}
    model = GBFSRegressor(bags=bags, max_bags=2).fit(X, X[:, 0] + X[:, 1] + 0.5 * X[:, 20] + noise[:, 0])
    assert sorted(model.selected_bags_) == ["both", "third"]


def test_one_hot_columns_count_as_one_feature_and_so_does_a_column_in_no_bag():
    X, noise = table(20)
    site = np.arange(300) % 5
    frame = pd.DataFrame(X).add_prefix("x").join(dummies := pd.get_dummies(site, prefix="site"))
    model = GBFSRegressor(bags={"site": list(dummies)}, max_bags=2).fit(frame, site + X[:, 7] + noise[:, 0])
    assert model.selected_bags_ == ["site"]
    assert set(model.selected_) - set(dummies) == {"x7"}
    assert len(model.selected_) > 3


def test_covariates_are_not_counted_and_max_features_narrows_the_members():
    X, noise = table()
    y = 3 * X[:, 0] + X[:, 50] + 0.5 * X[:, 51] + noise[:, 0]
    model = GBFSRegressor(bags=TENS, max_bags=1, adjust_for=[0])
    assert model.fit(X, y).selected_bags_ == ["bag5"]
    assert model.set_params(max_features=1).fit(X, y).selected_ == ["x50"]
