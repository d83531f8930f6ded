"""The recommended price."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import log_loss

from gbfs import GBFSClassifier, GBFSRegressor, bin_table
from gbfs.model import rehearsal
from gbfs.model.tuning import Grid, recommend

GRID = Grid([1000, 32, 16, 8, 4, 2, 1, 0.5], 8)
WOBBLE = np.array([0.01, -0.01, 0.02, -0.02, 0])


def places(*means):
    losses = np.add.outer(means, WOBBLE)
    return recommend(GRID, losses, np.ones(5))


def test_the_highest_price_near_the_least_loss_is_recommended():
    assert places(1, 0.9, 0.52, 0.508, 0.5, 0.505, 0.6, 0.7) == (4, 3)
    assert places(1, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5).recommended == 1


def test_a_better_price_above_the_floor_is_not_missed():
    assert places(1, 0.7, 0.5, 0.6, 0.58, 0.55, 0.6, 0.7) == (2, 2)


def test_a_weak_signal_is_not_given_up_as_a_rounding_of_the_loss():
    assert places(1, 1, 1, 0.999, 0.99, 1, 1.1, 1.2) == (4, 4)


def test_no_price_is_asked_for_once_the_loss_has_turned():
    known = {place: mean + WOBBLE for place, mean in {0: 1, 2: 0.8, 3: 0.7, 4: 0.5, 5: 0.6, 6: 0.7}.items()}
    assert recommend(GRID, known, np.ones(5)) == (4, 4)


def test_on_many_rows_a_level_loss_ends_the_way_down_and_on_few_it_does_not():
    losses = np.add.outer([1, 0.9, 0.7, 0.5, 0.5, 0.5, 0.4, 0.4], WOBBLE)
    assert recommend(GRID, losses, np.full(5, 100)).recommended == 3
    assert recommend(GRID, losses, np.full(5, 20)).recommended == 6


@given(st.integers(1, 12))
def test_long_strides_up_a_level_loss_find_its_highest_price(highest):
    grid = Grid([2.0**power for power in range(15, 0, -1)], 8)
    means = np.where(np.arange(15) < highest, 1 - 0.01 * np.arange(15), 0.5)
    assert recommend(grid, np.add.outer(means, WOBBLE), np.full(5, 1000)).recommended == highest


def test_folds_side_by_side_choose_as_one_thread_does_and_a_pool_finds_a_hidden_feature():
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 1500))
    y = X[:, 0] + 0.2 * random.normal(size=300)
    X[:, 0] += X[:, 1]  # the second says nothing of y until the first is in
    one, two = (GBFSRegressor("best", n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 2))
    assert one.tuning_.table.equals(two.tuning_.table)
    assert one.tuning_.table["loss"].min() < 0.25


def test_a_lead_within_the_folds_scatter_recommends_nothing():
    losses = np.ones((8, 5))
    losses[4] -= 0.005 + 5 * WOBBLE
    assert recommend(GRID, losses, np.ones(5)) == (4, 0)


@pytest.mark.parametrize("case", ["plain", "costs", "groups", "times"])
def test_an_unrelated_target_selects_nothing_in_nine_tables_of_ten(case):
    def selects(seed):
        random = np.random.default_rng(seed)
        values, related = random.normal(size=(120, 16)), {}
        if case == "groups":
            related = {"groups": np.arange(120) // 4}
            values = values[related["groups"]] + 0.3 * random.normal(size=values.shape)
        elif case == "times":
            values, related = values.cumsum(axis=0), {"times": np.arange(120)}
        costs = dict(enumerate([1, 10] * 7)) if case == "costs" else None
        model = GBFSRegressor("best", feature_costs=costs, learning_rate=0.3, n_estimators=30)
        return bool(model.fit(values[:, 1:], values[:, 0], **related).selected_)

    assert sum(map(selects, range(20))) <= 2


def test_on_a_small_wide_table_it_keeps_more_and_predicts_better_than_the_floor():
    random = np.random.default_rng(0)
    X = random.normal(size=(2200, 300))
    y = random.logistic(size=len(X)) < 0.9 * X[:, :10].sum(axis=1)
    floor, best = (GBFSClassifier(mu).fit(X[:200], y[:200]) for mu in ("auto", "best"))
    assert len({f"x{k}" for k in range(10)} & set(best.selected_)) >= 7
    assert log_loss(y[200:], best.predict_proba(X[200:])) < log_loss(y[200:], floor.predict_proba(X[200:]))


@pytest.mark.parametrize("many_rows", [500, rehearsal.MANY_ROWS])
def test_it_is_the_plain_fit_at_what_it_chose_whatever_the_validation_rows(monkeypatch, many_rows):
    monkeypatch.setattr(rehearsal, "MANY_ROWS", many_rows)
    X = np.random.default_rng(0).normal(size=(900, 8))
    y = np.sin(3 * X[:, 0] * X[:, 1]) + X[:, 2]
    best = GBFSRegressor("best", n_estimators=40).fit(X, y, eval_set=(X, -y))
    plain = GBFSRegressor(best.mu_, min_split_gain=best.min_split_gain_, n_estimators=40).fit(X, y)
    assert set(best.selected_) == {"x0", "x1", "x2"}
    np.testing.assert_array_equal(best.predict(X), plain.predict(X))


@pytest.mark.parametrize(("share_of_first", "held_out"), [(0.1, 800), (0.95, 2000)])
def test_many_even_classes_need_fewer_folds_and_rare_ones_all_five(share_of_first, held_out):
    random = np.random.default_rng(0)
    y = random.choice(10, 2000, p=[share_of_first, *[(1 - share_of_first) / 9] * 9])
    model = GBFSClassifier("best", n_estimators=5).fit(np.c_[y + random.normal(size=2000)], y)
    assert model.tuning_.sizes.sum() == held_out
    assert len(model.tuning_.sizes) >= 5


def test_on_too_few_rows_for_folds_it_takes_the_floor():
    model = GBFSClassifier("best").fit([[0.0], [1.0]], [0, 1])
    assert model.tuning_ is None
    assert model.mu_ == model.noise_floor([[0.0], [1.0]], [0, 1])


@given(st.integers(0, 999), st.booleans())
def test_some_rows_of_a_binned_table_have_the_codes_that_they_had(seed, is_sparse):
    random = np.random.default_rng(seed)
    X = random.normal(size=(60, 6)) * (random.random((60, 6)) < [0.05, 0.1, 0.5, 1, 0.1, 0])
    table, rows = (
        bin_table(sparse.csc_array(X) if is_sparse else X).table,
        np.flatnonzero(random.random(60) < 0.6),
    )

    def codes(table):
        spelled = np.repeat(table.columns["common"][:, None], table.n_rows, axis=1)
        for own, column in zip(spelled, table.columns, strict=True):
            listed = slice(column["start"], column["stop"])
            own[table.listed_rows[listed]] = table.listed_codes[listed]
            if column["common"] < 0:
                own[:] = table.codes[column["dense"]]
        return spelled

    np.testing.assert_array_equal(codes(table.of_rows(rows)), codes(table)[:, rows])
