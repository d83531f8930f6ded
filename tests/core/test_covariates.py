import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from benchmarks.mirrors import CASES, TASKS, measure, simulate
from gbfs import GBFSClassifier, GBFSRegressor, bin_table, load_model

ADJUSTED = {"adjust_for": ["covariate0"]}


@pytest.mark.parametrize("task", TASKS)
def test_a_mirror_gets_into_one_table_of_ten_at_most(task):
    cases = [CASES[name] for name in ("strong", "U", "step", "skewed", "30 batches")]
    shares = sum(measure(case, task, range(2), ["auto", "q"], 0.0)["any"] for case in cases) / len(cases)
    assert (shares <= 0.1).all()


def test_mirrors_get_in_without_the_covariate():
    X, y, _ = simulate(CASES["strong"], "two classes", 0)
    assert GBFSClassifier().fit(X.drop(columns="covariate0"), y).selected_[0].startswith("mirror")


def test_the_recommended_price_must_beat_the_covariates_alone():
    X, y, _ = simulate(CASES["strong"], "two classes", 0)
    model = GBFSClassifier(mu="best", **ADJUSTED).fit(X, y)
    assert model.stop_reason_ == "no_evidence"
    assert len(model.history_) == 1
    assert model.tuning_.n_features[0] == 0
    assert model.tuning_.table["loss"][0] < 0.4


def test_a_true_feature_that_goes_with_a_covariate_is_found_in_every_way():
    found = measure(CASES["straight"], "regression", range(1), ["auto", "best", "q", "k=1"], 1.0)
    assert (found["true"] == 1).all()


@pytest.mark.parametrize("case", ["strong", "30 batches"])
def test_no_mirror_gives_back_what_a_true_feature_takes_from_a_covariate(case):
    found = measure(CASES[case], "regression", range(3), ["auto", "q"], 1.0)
    assert found[["true", "any"]].to_numpy().tolist() == [[1, 0], [1, 0]]


def test_a_feature_that_matters_only_beside_another_is_still_admitted_below_the_root():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 12))).add_prefix("x")
    y = X["x0"] + 3 * (X["x1"] > 1) * (1 + X["x2"]) + X.pop("x11")
    assert GBFSRegressor(adjust_for=["x0"], find_pairs=False).fit(X, y).selected_[:2] == ["x1", "x2"]


def test_covariates_with_straight_effects_are_fitted_as_by_logistic_regression():
    random, differences = np.random.default_rng(0), []
    for _ in range(5):
        X = pd.DataFrame({"age": random.uniform(-2, 2, 2000), "site": random.choice(list("abcd"), 2000)})
        y, dummies = X["age"] + 2 * (X["site"] == "b") > random.logistic(size=2000), pd.get_dummies(X)
        ours = GBFSClassifier(adjust_for=["age", "site"]).problem(X, y).new_loss().scores[0]
        theirs = LogisticRegression(C=1e6).fit(dummies, y).decision_function(dummies)
        differences.append(np.abs(ours - theirs).mean())
    assert np.median(differences) < 0.05


def test_a_covariate_gives_back_what_a_correlated_feature_explains():
    random = np.random.default_rng(0)
    age, own, noise = random.normal(size=(3, 1000))
    X = pd.DataFrame({"age": age, "gene": age + own})
    model = GBFSRegressor(adjust_for=["age"]).fit(X, X["gene"] + 0.3 * noise)
    assert model.history_["train_score"].iloc[0] < 0.55
    assert model.history_["train_score"].iloc[-1] > 0.94


def test_a_feature_whose_effect_turns_with_a_covariate_is_found():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(600, 20))).add_prefix("x").assign(arm=random.integers(2, size=600))
    y = X["x3"] * (2 * X["arm"] - 1) + random.normal(size=600)
    assert "x3" in GBFSRegressor(adjust_for=["arm"]).fit(X, y).selected_


def test_covariates_change_no_price():
    X, y, _ = simulate(CASES["straight"], "regression", 0)
    bags, costs = {"a": ["covariate0", "noise50"]}, {"covariate0": 1000}
    record = GBFSRegressor(bags=bags, feature_costs=costs, **ADJUSTED).fit(X, y).record_
    assert record.costs.first_use.tolist() == [1] * 100 + [0]


def test_an_unknown_covariate_and_too_many_are_refused():
    X, y, _ = simulate(CASES["straight"], "regression", 0)
    with pytest.raises(ValueError, match=r'adjust_for names "covariate".*Did you mean "covariate0"'):
        GBFSRegressor(adjust_for=["covariate"]).fit(X, y)
    with pytest.raises(ValueError, match="101 covariates, and the limit is 100"):
        GBFSRegressor(adjust_for=list(X)).fit(X, y)


@pytest.mark.parametrize("case", ["30,000 rows", "skewed, 30,000 rows"])
def test_on_many_rows_no_mirror_tells_apart_the_rows_of_a_covariates_outermost_bin(case):
    assert measure(CASES[case], "regression", range(2), ["auto"], 0.0)["any"].item() == 0


def test_only_covariates_get_finer_bins_and_a_fit_on_binned_rows_is_the_same():
    X, y, _ = simulate(CASES["5,000 rows"], "regression", 0, 1.0)
    binned = bin_table(X, **ADJUSTED)
    assert binned.table.columns["bins"][-3:].tolist() == [63, 5000 // 32, 63]
    one, other = (GBFSRegressor(**ADJUSTED).fit(table, y).predict(X) for table in (X, binned))
    assert (one == other).all()


@pytest.mark.parametrize("task", TASKS)
def test_no_mirror_of_the_product_of_two_covariates_gets_in(task):
    assert measure(CASES["product of two"], task, range(5), ["auto"], 0.0)["any"].item() == 0


@pytest.mark.parametrize("n_classes", [0, 3])
def test_a_product_of_covariates_with_gaps_holds_on_new_rows_and_is_saved(n_classes, tmp_path):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(2300, 4)), columns=list("abcd")).assign(
        site=["x", "y", "z", "z"] * 575
    )
    X.loc[::20, "b"] = np.nan
    y = (X["b"] * X["d"]).fillna(0) + 0.1 * random.normal(size=2300)
    y = pd.qcut(y, n_classes, labels=False) if n_classes else y
    model = (GBFSClassifier if n_classes else GBFSRegressor)(adjust_for=["b", "c", "d", "site"]).fit(
        X[:300], y[:300]
    )
    assert model.score(X[300:], y[300:]) > (0.7 if n_classes else 0.93)
    model.save(tmp_path / "model.json")
    assert (load_model(tmp_path / "model.json").predict(X) == model.predict(X)).all()
