"""Slopes, and the least gain of a split."""

import numpy as np
import pytest

from gbfs import GBFSClassifier, GBFSRegressor, bin_table

TREES_ALONE = {"slopes": False, "min_split_gain": 0, "lam": 2}


def gaussian(seed, rows, columns):
    random = np.random.default_rng(seed)
    return random, random.normal(size=(rows, columns))


def test_a_straight_effect_is_fitted_by_slopes_and_a_step_by_trees():
    random, X = gaussian(0, 1000, 5)
    y = 2 * X[:, 0] + 2 * (np.abs(X[:, 1]) > 1) + random.normal(size=1000)
    nodes = GBFSRegressor(max_depth=1, learning_rate=0.3).fit(X, y).nodes_
    slopes, splits = (nodes[nodes["kind"] == kind] for kind in ("slope", "split"))
    assert slopes.loc[slopes["feature"] == "x0", "value"].sum() == pytest.approx(2, abs=0.15)
    assert splits["feature"].mode()[0] == "x1"


@pytest.mark.parametrize("outlier", [1e9, np.inf, -np.inf])
def test_one_far_value_does_not_flatten_a_column_s_positions(outlier):
    _, X = gaussian(0, 200, 1)
    clean = bin_table(X).table.positions
    X[X.argmax() if outlier > 0 else X.argmin()] = outlier
    np.testing.assert_allclose(bin_table(X).table.positions[1:-1], clean[1:-1], atol=0.1)


def test_a_missing_value_sits_at_the_centre_of_a_slope():
    random, X = gaussian(0, 600, 1)
    y = X[:, 0] + random.normal(size=600)
    X[::3] = np.nan
    model = GBFSRegressor(min_split_gain=1e6).fit(X, y)
    low, missing, high = model.predict(np.array([[-1], [np.nan], [1]]))
    assert missing == pytest.approx(y.mean(), abs=0.01)
    assert high - low == pytest.approx(2, abs=0.3)


def test_the_floor_finds_more_straight_effects_with_slopes_and_no_more_noise():
    true, counts = {f"x{k}" for k in range(10)}, []
    for seed in range(12):
        random, X = gaussian(seed, 500, 500)
        y, table = random.logistic(size=500) < 0.5 * X[:, :10].sum(axis=1), bin_table(X)
        new, old = (set(GBFSClassifier(**given).fit(table, y).selected_) for given in ({}, TREES_ALONE))
        counts.append((len(new & true), len(old & true), len(new - true)))
    new, old, false = np.mean(counts, axis=0)
    assert new > 1.5 * old
    assert false <= 0.25


@pytest.mark.parametrize("bags", [None, {"all": range(200)}])
def test_a_default_fit_ends_near_its_least_validation_loss(bags):
    excess = []
    for seed in range(5):
        random, X = gaussian(seed, 3000, 200)
        y = random.logistic(size=3000) < X[:, 0]
        model = GBFSClassifier(bags=bags).fit(X[:1000], y[:1000], eval_set=(X[1000:], y[1000:]))
        losses = model.history_["valid_loss"]
        assert losses.iloc[-1] < 0.92 * losses[0]
        excess.append(losses.iloc[-1] / losses.min())
    assert np.mean(excess) < (1.02 if bags else 1.01)
