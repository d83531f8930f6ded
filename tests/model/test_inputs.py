import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from gbfs import GBFSClassifier, GBFSRegressor, bin_table


@pytest.fixture
def table():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)), columns=["ALT", "b", "c"])
    return X, X["ALT"] + X["c"] > 0


STEPS = np.random.default_rng(0).integers(40, size=400)
COLUMNS = {
    "text": pd.Series(np.array(list("abcd"))[STEPS // 10]),
    "objects": pd.Series([[None, 1, "x", 2.5][step] for step in STEPS // 10]),
    "category": pd.Series(pd.Categorical(STEPS // 10, categories=[3, 0, 2, 1, 9])),
    "boolean": pd.Series(STEPS >= 20),
    "nullable boolean": pd.Series(STEPS >= 20, dtype="boolean").mask(STEPS == 0),
    "nullable integers": pd.Series(STEPS, dtype="Int64").mask(STEPS < 5),
    "arrow floats": pd.Series(STEPS, dtype="double[pyarrow]").mask(STEPS < 5),
    "only the gaps": pd.Series(np.where(STEPS < 20, np.nan, 1)),
    "infinities": pd.Series(np.where(STEPS < 20, -np.inf, np.where(STEPS < 30, 1, np.inf))),
    "seconds": pd.Series(1.7e9 + STEPS / 1000),
    "huge integers": pd.Series(2**62 + STEPS),
    "huge unsigned integers": pd.Series(np.uint64(2**63) + STEPS.astype(np.uint64)),
    "nanoseconds": pd.Series(pd.to_datetime(1_700_000_000 * 10**9 + STEPS, utc=True)).mask(STEPS == 0),
    "days": pd.Series(pd.to_datetime(STEPS, unit="D").date).mask(STEPS == 0),
    "arrow days": pd.Series(pd.to_datetime(STEPS, unit="D"), dtype="date32[pyarrow]"),
    "periods": pd.Series(pd.to_datetime(STEPS, unit="D").to_period("D")),
    "durations": pd.Series(pd.to_timedelta(STEPS, "D")),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_every_kind_of_column_can_carry_the_signal(table, kind):
    X, y = table[0].assign(signal=COLUMNS[kind]), STEPS >= 20
    model = GBFSClassifier().fit(X, y)
    assert model.selected_ == ["signal"]
    np.testing.assert_array_equal(model.predict(X[::-3]), y[::-3])
    assert model.set_params(slopes=False).fit(X, y).nodes_["rule"][0].startswith(("is ", "≤ "))


@pytest.mark.parametrize("kind", ["days", "arrow days", "periods"])
def test_a_day_that_training_lacks_is_placed_in_time(kind):
    X, seen = COLUMNS[kind].to_frame("day"), (STEPS > 4) & (STEPS < 35)
    model = GBFSClassifier().fit(X[seen], STEPS[seen] >= 20)
    np.testing.assert_array_equal(model.predict(X[STEPS > 0]), STEPS[STEPS > 0] >= 20)


def test_masked_values_are_gaps():
    X = np.ma.masked_array(np.ones((400, 1)), STEPS < 20)
    assert GBFSClassifier().fit(X, STEPS < 20).nodes_["rule"][0] == "is not missing"


def test_levels_are_matched_by_name_and_a_new_one_breaks_nothing():
    model = GBFSClassifier().fit(COLUMNS["text"].to_frame("code"), np.isin(STEPS // 10, [0, 2]))
    new = pd.DataFrame({"code": pd.Categorical(["d", "c", "b", "a", "z", None], categories=list("zdcba"))})
    assert model.predict(new)[:4].tolist() == [False, True, False, True]
    assert np.isfinite(model.predict_proba(new)).all()


def test_a_flag_too_rare_for_the_binning_sample_is_still_found():
    X, y = np.zeros((300_000, 2), np.float32), np.zeros(300_000, bool)
    X[:, 0], y[1000:1025] = np.arange(300_000) % 7, True
    X[y, 1] = 1
    assert GBFSClassifier(n_estimators=3).fit(X, y).selected_ == ["x1"]


def test_a_weight_of_zero_drops_a_row_and_the_weights_unit_changes_nothing(table):
    X, y = table
    weights = np.arange(400) % 3
    kept = weights > 0
    dropped = GBFSClassifier().fit(X[kept], y[kept], 1024 * weights[kept])
    assert GBFSClassifier().fit(X, y, weights).history_.equals(dropped.history_)


def test_a_binned_table_gives_the_model_of_its_source(table):
    X, y = table
    binned = bin_table(X).take(["c", "ALT"])
    X = X[["c", "ALT"]]
    np.testing.assert_array_equal(
        GBFSClassifier().fit(binned, y).predict_proba(X), GBFSClassifier().fit(X, y).predict_proba(X)
    )


def test_any_layout_gives_the_same_model(table):
    X, y = table[0].to_numpy(), table[1].to_numpy()
    forms = [
        np.ascontiguousarray(X),
        np.asfortranarray(X),
        np.repeat(X, 2, axis=1)[:, ::2],
        X.tolist(),
        X.astype(object),
    ]
    first, *others = (GBFSClassifier().fit(form, y).predict_proba(form) for form in forms)
    for other in others:
        np.testing.assert_array_equal(other, first)


@pytest.mark.parametrize("as_frame", [False, True])
def test_a_sparse_table_is_never_made_dense(as_frame):
    X = sparse.random_array((40_000, 5000), density=0.001, rng=0, format="csc")
    y = X[:, :20].sum(axis=1) > 0
    GBFSClassifier(n_estimators=1).fit(X[:, :30], y)  # compiling takes memory too
    if as_frame:
        X = pd.DataFrame(
            {j: pd.arrays.SparseArray(X[:, [j]].toarray()[:, 0], fill_value=0) for j in range(2000)}
        )
    tracemalloc.start()
    model = GBFSClassifier(n_estimators=40).fit(X, y)
    accuracy, peak = model.score(X, y), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert accuracy > 1 - y.mean()
    assert peak < X.shape[0] * X.shape[1] / 3


@pytest.mark.parametrize("names", [["温度 (°C)", 'a"b,[c]', "<b>x</b>"], [7, 3, 5], ["a", 2, ("t", 1)]])
def test_any_column_name_works_and_another_order_is_refused(table, names):
    X = table[0].set_axis(pd.Index(names, tupleize_cols=False), axis=1)
    model = GBFSClassifier(bags={"both": [names[0], names[2]]}).fit(X, table[1])
    assert sorted(model.selected_) == sorted([str(names[0]), str(names[2])])
    assert model.transform(X).shape == (400, 2)
    for method in (model.predict, model.transform):
        with pytest.raises(ValueError, match="same order"):
            method(X.iloc[:, ::-1])


def test_numbered_columns_in_another_order_are_refused(table):
    X = pd.DataFrame(table[0].to_numpy())
    with pytest.raises(ValueError, match="another order"):
        GBFSClassifier().fit(X, table[1]).predict(X[[2, 1, 0]])


def test_an_index_that_disagrees_is_refused(table):
    X, y = table
    model = GBFSClassifier().fit(X, y)
    for call in (
        lambda: GBFSClassifier().fit(X, y[::-1]),
        lambda: GBFSClassifier().fit(bin_table(X), y[::-1]),
        lambda: GBFSClassifier().fit(X, y, y[::-1] + 1),
        lambda: GBFSClassifier().fit(X, y, eval_set=(X, y[::-1])),
        lambda: model.score(X, y[::-1]),
    ):
        with pytest.raises(ValueError, match=r"index of \w+ is not that of X"):
            call()


def test_a_class_with_one_row_or_none_in_training_does_not_stop_a_fit(table):
    X, y = table[0], np.where(table[1], "yes", "no").astype(object)
    y[0], y[399] = "maybe", "never"
    model = GBFSClassifier().fit(X[:300], y[:300], eval_set=(X[300:], y[300:]))
    assert model.history_["valid_score"].iloc[-1] == pytest.approx(model.score(X[300:], y[300:]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"bags": {"liver": ["ALT2"]}},
            'Bag "liver" lists "ALT2", which is not a column. Did you mean "ALT"',
        ),
        ({"bags": {"liver": "ALT"}}, "must be a list"),
        ({"bags": {"liver": [3]}}, "positions 0 to 2"),
        ({"bag_costs": {"liver": 1}}, "not a bag"),
        ({"feature_costs": {"b": -1}}, 'cost of "b" is -1'),
        ({"epsilon": 0.05}, "below learning_rate"),
        ({"pos_label": "ill"}, "not a label"),
    ],
)
def test_a_bad_setting_is_named_and_the_fitted_model_stays(table, change, message):
    model = GBFSClassifier().fit(*table)
    with pytest.raises(ValueError, match=message):
        model.set_params(**change).fit(*table)
    assert sorted(model.selected_) == ["ALT", "c"]


@pytest.mark.parametrize(
    ("estimator", "y", "message"),
    [
        (GBFSClassifier, ["a"] * 400, "only one class"),
        (GBFSClassifier, np.arange(400), "400 classes, and the limit is 200"),
        (GBFSClassifier, np.arange(400) / 7, "use GBFSRegressor"),
        (GBFSClassifier, pd.cut(STEPS, 3), "Make the labels text"),
        (GBFSClassifier, pd.Series(["a", None] * 200), "missing value in 200 rows"),
        (GBFSRegressor, ["a", "b"] * 200, "use GBFSClassifier"),
        (GBFSRegressor, [1, np.inf] * 200, "infinity"),
        (GBFSRegressor, [1, 2], "400 rows but y has 2"),
    ],
)
def test_a_bad_target_is_named(table, estimator, y, message):
    with pytest.raises(ValueError, match=message):
        estimator().fit(table[0], y)


def test_a_column_of_lists_is_named(table):
    with pytest.raises(ValueError, match='Column "b" must hold one value'):
        GBFSClassifier().fit(table[0].assign(b=[[1, 2]] * 400), table[1])


def test_a_binned_table_is_refused_for_prediction(table):
    with pytest.raises(ValueError, match="Pass the table itself"):
        GBFSClassifier().fit(*table).predict(bin_table(table[0]))


def test_text_where_numbers_were_is_named(table):
    with pytest.raises(ValueError, match='Column "ALT" holds'):
        GBFSClassifier().fit(*table).predict(table[0].assign(ALT="high"))
