import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from gbfs import GBFSClassifier, GBFSRegressor


def gaussian(seed, n_rows, n_columns):
    random = np.random.default_rng(seed)
    return random, random.normal(size=(n_rows, n_columns))


@pytest.mark.parametrize("settings", [{}, {"step": "gradient", "search": "exhaustive", "find_pairs": False}])
@pytest.mark.parametrize("seed", range(3))
def test_the_paper_s_square_takes_x_and_y_where_a_linear_model_fails(seed, settings):
    X = pd.DataFrame(np.random.default_rng(seed).uniform(-1, 1, (2000, 2)), columns=["x", "y"])
    inside = X.abs().max(axis=1) < 0.7
    X["z"] = 0.6 * X["x"] + 0.4 * X["y"]
    model = GBFSClassifier(**settings).fit(X[:1000], inside[:1000])
    assert sorted(model.selected_) == ["x", "y"]
    assert model.score(X[1000:], inside[1000:]) > 0.97
    linear = LogisticRegression(l1_ratio=1, solver="saga", random_state=0).fit(X[:1000], inside[:1000])
    assert linear.score(X[1000:], inside[1000:]) < 0.6


UNRELATED_TARGETS = {
    "two classes": lambda random, n: random.random(n) < 0.5,
    "a rare class": lambda random, n: np.arange(n) < n // 50,
    "ten classes": lambda random, n: random.integers(10, size=n),
    "heavy tails": lambda random, n: random.standard_cauchy(n),
}


@pytest.mark.parametrize("kind", UNRELATED_TARGETS)
def test_the_noise_floor_keeps_unrelated_columns_out(kind):
    admitted = []
    for seed in range(40):
        random, X = gaussian(seed, 400, 100)
        estimator = GBFSRegressor if kind == "heavy tails" else GBFSClassifier
        admitted.append(len(estimator().fit(X, UNRELATED_TARGETS[kind](random, 400)).selected_))
    assert np.mean(admitted) <= 0.25


def test_many_levels_do_not_buy_admission_but_a_real_effect_does():
    random, X = gaussian(0, 6000, 1)
    levels = random.integers(200, size=(6000, 10))
    frame = pd.DataFrame(levels).astype("category").add_prefix("code").assign(number=X[:, 0])
    assert GBFSClassifier().fit(frame, X[:, 0] + random.normal(size=6000) > 0).selected_ == ["number"]
    effects = random.normal(size=200)[levels[:, 3]]
    y = effects + random.normal(size=6000) > 0
    assert GBFSClassifier().fit(frame.drop(columns="number"), y).selected_ == ["code3"]


def test_outlying_residuals_let_no_noise_in():
    random, X = gaussian(0, 2000, 300)
    assert sorted(GBFSRegressor().fit(X, X[:, 0] + X[:, 1] + random.standard_t(1.5, 2000)).selected_) == [
        "x0",
        "x1",
    ]


@pytest.mark.parametrize("settings", [{}, {"max_features": 1}])
def test_a_column_that_multiplies_a_mostly_zero_target_is_found(settings):
    random, X = gaussian(1, 1500, 30)
    y = (random.random(1500) < 0.15) * random.exponential(size=1500) * np.where(X[:, 4] > 0, 20, 1)
    assert GBFSRegressor(**settings).fit(X, y).selected_ == ["x4"]


def test_a_weak_trend_over_forty_ordered_bands_is_found():
    found = 0
    for seed in range(10):
        random, X = gaussian(seed, 400, 20)
        bands = pd.qcut(X[:, 0], 40)
        frame = pd.DataFrame(X[:, 1:]).assign(band=bands)
        found += "band" in GBFSRegressor().fit(frame, bands.codes / 40 + random.normal(size=400)).selected_
    assert found >= 8


@pytest.mark.parametrize("slopes", [False, True])
@pytest.mark.parametrize("known", [["poor", "fair", "good"], ["poor", "fair", "good", "best"]])
def test_an_unseen_top_grade_is_predicted_like_the_one_below_it(known, slopes):
    def graded(grades, levels):
        return pd.DataFrame({"grade": pd.Categorical(grades, levels, ordered=True)})

    X = graded(["poor"] * 200 + ["fair"] * 60 + ["good"] * 40, known)
    model = GBFSRegressor(slopes=slopes).fit(X, X["grade"].cat.codes * 1.0)
    levels = ["poor", "fair", "good", "best"]
    assert model.predict(graded(levels, levels)) == pytest.approx([0, 1, 2, 2], abs=0.05)
    assert set(model.nodes_["rule"].dropna()) == (set() if slopes else {"≤ poor", "≤ fair"})


def test_colon_selects_something(load_set):
    assert GBFSClassifier().fit(*load_set("colon")).selected_


@pytest.mark.parametrize("settings", [{}, {"mu": 0}, {"epsilon": np.inf}, {"max_features": 5}])
def test_of_exact_copies_only_the_first_is_selected(settings):
    random, X = gaussian(0, 1500, 3)
    y = 2 * X[:, 0] * X[:, 1] + X[:, 2] + random.normal(size=1500) > 0
    assert sorted(GBFSClassifier(**settings).fit(np.tile(X, 30), y).selected_) == ["x0", "x1", "x2"]


@pytest.mark.parametrize("settings", [{}, {"mu": 0}, {"max_features": 4}])
def test_constant_and_empty_columns_are_never_selected(settings):
    x = gaussian(0, 300, 1)[1][:, 0]
    X = pd.DataFrame({"one": 1, "gap": np.nan, "x": x, "word": "a", "none": None})
    assert GBFSClassifier(**settings).fit(X, x > 0).selected_ == ["x"]
    model = GBFSClassifier(**settings).fit(X.drop(columns="x"), x > 0)
    assert (model.selected_, model.closest_) == ([], None)
    assert len(set(model.predict(X.drop(columns="x")))) == 1


@pytest.mark.parametrize("n_columns", [300, 2500])
def test_reordering_the_columns_selects_the_same_features(n_columns):
    random, X = gaussian(0, 1500, n_columns)
    frame = pd.DataFrame(X).add_prefix("c")
    y = X[:, :6] @ np.geomspace(2, 0.3, 6) + 2 * X[:, 6] * X[:, 7] + random.normal(size=1500) > 0
    straight, shuffled = (
        GBFSClassifier().fit(f, y) for f in (frame, frame.sample(frac=1, axis=1, random_state=0))
    )
    assert len(straight.selected_) >= 5
    assert (straight.mu_, straight.selected_) == (pytest.approx(shuffled.mu_), shuffled.selected_)


@pytest.mark.parametrize("seed", range(3))
def test_an_xor_among_two_thousand_columns_is_admitted_as_a_pair(seed):
    random, X = gaussian(seed, 2000, 2000)
    y = (X[:, 17] > 0) ^ (X[:, 1234] > 0) ^ (random.random(2000) < 0.1)
    model = GBFSClassifier().fit(X, y)
    pair = model.admissions_[:2]
    assert set(zip(pair["feature"], pair["partner"], strict=True)) == {("x17", "x1234"), ("x1234", "x17")}
    assert pair["iteration"].tolist() == [1, 1]
    assert pair["price"].tolist() == [model.mu_] * 2
    assert "x17" not in GBFSClassifier(find_pairs=False).fit(X, y).selected_


def test_a_product_term_is_found_beside_ordinary_effects():
    random, X = gaussian(0, 2000, 1000)
    y = X[:, 0] * X[:, 1] + 2 * X[:, 2] + 2 * X[:, 3] + random.normal(size=2000)
    assert {"x0", "x1", "x2", "x3"} <= set(GBFSRegressor().fit(X, y).selected_)


@pytest.mark.parametrize("k", [1, 4, 30, 500])
def test_max_features_returns_that_many_and_the_strongest_among_them(k):
    random, X = gaussian(0, 1000, 120)
    model = GBFSClassifier(max_features=k).fit(X, X[:, -4:] @ [1, 1.5, 2, 4] + random.normal(size=1000) > 0)
    assert len(model.selected_) == model.get_support().sum() == len(model.admissions_) == min(k, 120)
    assert {f"x{119 - j}" for j in range(min(k, 4))} <= set(model.selected_)


def test_costs_and_bags_shape_the_best_k():
    random, X = gaussian(0, 3000, 40)
    y = X.sum(axis=1) + random.normal(size=3000) > 0  # every column is as good as any other

    def best_ten(**settings):
        return GBFSClassifier(max_features=10, **settings).fit(X, y).get_support(indices=True)

    assert best_ten(feature_costs={j: 1 if j < 20 else 10 for j in range(40)}).max() < 20 <= best_ten().max()
    bags = {j: range(5 * j, 5 * j + 5) for j in range(8)}
    assert len(set(best_ten(bags=bags) // 5)) < len(set(best_ten() // 5))


def test_the_best_k_hold_one_of_each_group_of_near_copies():
    random, X = gaussian(0, 3000, 30)
    y = X[:, :4] @ [3, 3, 1, 1] + random.logistic(size=3000) > 0
    X[:, 4:10] = X[:, [0, 1] * 3] + 0.1 * X[:, 4:10]
    assert {"x2", "x3"} <= set(GBFSClassifier(max_features=4).fit(X, y).selected_)


def test_a_strong_feature_stays_in_the_best_k_beside_a_paid_bag_of_weak_ones():
    random, X = gaussian(0, 500, 8)
    y = X @ [2, 2, *[0.3] * 6] + random.normal(size=500)
    assert sorted(GBFSRegressor(max_features=2, bags={"panel": range(1, 8)}).fit(X, y).selected_) == [
        "x0",
        "x1",
    ]


def test_a_flag_that_marks_a_class_of_eight_rows_is_found():
    X, y = gaussian(0, 500, 10)[1], np.arange(500) < 8
    X[:, 3] = y
    assert GBFSClassifier().fit(X, y).selected_ == ["x3"]
