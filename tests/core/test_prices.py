import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from gbfs import GBFSClassifier, GBFSRegressor
from gbfs.studies.market import market


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(1500, 8)), columns=list("abcdefgh"))
    return X, 3 * X["a"] + 2 * X["b"] + 1.5 * X["c"] + random.logistic(size=1500) > 0


def paid_by_tree(model, feature):
    return model.nodes_.query("feature == @feature").groupby("iteration")["price"].sum().tolist()


def test_a_feature_pays_once_and_is_then_free(table):
    paid = paid_by_tree(GBFSClassifier(mu=10).fit(*table), "a")
    assert paid[0] == 10
    assert set(paid[1:]) == {0}


def test_an_epsilon_of_three_steps_charges_three_trees(table):
    assert paid_by_tree(GBFSClassifier(mu=10, epsilon=0.3).fit(*table), "a")[:5] == [10, 10, 10, 0, 0]


def test_infinite_epsilon_charges_every_tree(table):
    assert set(paid_by_tree(GBFSClassifier(mu=10, epsilon=np.inf).fit(*table), "a")) == {10}


def test_lambda_stops_the_fit_at_the_first_tree_that_does_not_clear_it(table):
    model = GBFSClassifier(mu=10, lam=30).fit(*table)
    assert model.stop_reason_ == "lambda"
    assert model.history_.eval("gain - paid")[1:].min() > 30 >= model.record_.refused.net_gain


def test_a_paid_bag_makes_its_other_members_free(table):
    model = GBFSClassifier(mu=15, bags={"panel": ["a", "b", "h"]}).fit(*table)
    admitted = model.admissions_.set_index("feature")
    assert admitted["price"].to_dict() == {"a": 15, "b": 0, "c": 15, "h": 0}
    assert admitted.index[admitted["free_rider"]].tolist() == ["h"]
    assert model.selected_bags_ == ["panel"]
    assert model.history_["n_bags"].tolist()[:2] == [0, 1]


def test_a_member_share_of_one_is_no_bags(table):
    bagged = GBFSClassifier(mu=15, bags={"panel": ["a", "b", "h"]}, member_share=1).fit(*table)
    np.testing.assert_array_equal(
        bagged.predict_proba(table[0]), GBFSClassifier(mu=15).fit(*table).predict_proba(table[0])
    )


def test_of_overlapping_bags_the_cheaper_is_charged_then_the_one_with_the_better_members(table):
    bags = {"weak": ["a", "g", "h"], "strong": ["a", "b", "c"]}
    assert GBFSClassifier(mu=15, bags=bags).fit(*table).selected_bags_ == ["strong"]
    costs = {"weak": 1, "strong": 2}
    assert GBFSClassifier(mu=15, bags=bags, bag_costs=costs).fit(*table).selected_bags_ == ["weak", "strong"]


@pytest.mark.parametrize("unit", [1, 250])
def test_costs_add_up_and_their_unit_changes_nothing(table, unit):
    X, y = table
    costs = {"feature_costs": {"a": 1 * unit, "c": 5 * unit}, "bag_costs": {"draw": 6 * unit}}
    model = GBFSClassifier(mu=21, bags={"draw": ["a", "b"]}, **costs).fit(X[list("abcd")], y)
    # First uses cost 1 + 6, 0 + 6, 5, and the mean 3 for d: 21 / 4 on average.
    assert model.admissions_.set_index("feature")["price"].to_dict() == pytest.approx(
        {"a": 28, "b": 0, "c": 20}
    )


def test_a_bag_adds_nothing_when_only_its_members_have_costs(table):
    X, y = table
    model = GBFSClassifier(mu=20, bags={"panel": ["a", "b"]}, feature_costs={"a": 1, "b": 3, "c": 2})
    prices = model.fit(X[list("abc")], y).admissions_.set_index("feature")["price"]
    assert prices.to_dict() == pytest.approx({"a": 10, "b": 30, "c": 20})


CHEAP_AND_DEAR = {
    "features": {"feature_costs": {j: 10 if j % 2 else 1 for j in range(100)}},
    "free features": {"feature_costs": {j: j % 2 for j in range(100)}},
    "bags": {
        "bags": {j: range(10 * j, 10 * j + 10) for j in range(10)},
        "bag_costs": {j: 10 * (j % 2) for j in range(10)},
    },
}


@pytest.mark.parametrize("priced", CHEAP_AND_DEAR)
def test_the_noise_floor_bars_unrelated_columns_however_cheap(priced):
    admitted = 0
    for random in map(np.random.default_rng, range(20)):
        X, y = random.normal(size=(400, 100)), random.random(400) < 0.5
        model = GBFSClassifier(**CHEAP_AND_DEAR[priced]).fit(X, y)
        admitted += len(model.selected_bags_ or model.selected_)
    assert admitted / 20 <= 0.25


def test_the_floor_stays_a_barrier_when_it_is_passed_on_and_a_plain_number_is_a_price_alone():
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 100))
    y = X[:, 0] + random.normal(size=400) > 0
    model = GBFSClassifier(**CHEAP_AND_DEAR["features"])
    floor = model.fit(X, y).mu_
    assert model.selected_ == clone(model.set_params(mu=floor)).fit(X, y).selected_ == ["x0"]
    assert len(model.set_params(mu=float(floor)).fit(X, y).selected_) > 10


def test_above_the_floor_the_cheaper_of_two_copies_wins(table):
    X, y = table[0].assign(copy=table[0]["a"]), table[1]
    model = GBFSClassifier(feature_costs={"a": 2, "copy": 1}).fit(X, y)
    assert sorted(model.selected_) == ["b", "c", "copy"]


def test_under_the_floor_a_paid_bag_s_members_are_free_unless_they_have_a_cost_of_their_own(table):
    model = GBFSClassifier(
        bags={"panel": ["a", "g", "h"]}, bag_costs={"panel": 5}, feature_costs={"g": 0.01, "b": 3}
    )
    assert sorted(model.fit(*table).selected_) == ["a", "b", "c", "h"]


@pytest.mark.parametrize(
    "costs",
    [{"feature_costs": {"a": 0}}, {"bags": {"one": ["a"], "two": ["b"]}, "bag_costs": {"one": 0}}],
)
def test_one_cost_of_zero_leaves_the_other_features_their_price(table, costs):
    prices = GBFSClassifier(mu=14, **costs).fit(*table).admissions_.set_index("feature")["price"]
    assert prices.to_dict() == pytest.approx({"a": 0, "b": 16, "c": 16})


def test_the_unit_of_a_regression_target_changes_nothing(table):
    X = table[0]
    y = X["a"] ** 2 + X["b"] + np.random.default_rng(1).normal(size=len(X))
    small, large = (GBFSRegressor().fit(X, y * unit + 5 * unit) for unit in (1e-200, 1e200))
    assert small.selected_ == large.selected_ == GBFSRegressor().fit(X, y).selected_
    assert small.selected_[:2] == ["a", "b"]
    np.testing.assert_allclose(small.predict(X) * 1e200, large.predict(X) * 1e-200, rtol=1e-6)


def test_regression_stops_when_nothing_is_left_to_explain(table):
    model = GBFSRegressor().fit(table[0], np.full(1500, 3.0))
    assert (model.stop_reason_, model.selected_, set(model.predict(table[0]))) == ("exact", [], {3})
    steps = table[0].round()
    assert GBFSRegressor().fit(steps, steps["a"] > 0).stop_reason_ == "exact"


@pytest.mark.parametrize("estimator", [GBFSClassifier, GBFSRegressor])
def test_with_nothing_admitted_the_model_names_the_closest_feature_and_a_price_that_admits_it(
    table, estimator
):
    model = estimator(mu=5000).fit(*table)
    assert (model.selected_, model.stop_reason_, len(model.history_)) == ([], "no_split", 1)
    assert (model.closest_.feature, model.closest_.price) == ("a", 5000)
    assert 0.7 * model.closest_.gain < model.closest_.mu
    assert estimator(mu=model.closest_.mu).fit(*table).selected_[0] == "a"


def test_the_market_shows_each_admission_and_no_better_offer_passed_over(table):
    model = GBFSClassifier(mu=30, search="exhaustive", find_pairs=False).fit(*table)
    days = list(market(model, *table))
    assert len(days) == len(model.history_)  # the refused tree has one too
    admitted = {o.feature: (day.iteration, o.gain, o.price) for day in days for o in day.offers if o.admitted}
    assert admitted == {
        row.feature: (row.iteration, row.gain, row.price) for row in model.admissions_.itertuples()
    }
    assert all(o.gain <= o.price + o.rival for day in days[:-1] for o in day.offers if not o.admitted)
    assert any(o.gain > 0 for o in days[0].offers if not o.admitted)


def test_the_market_shows_a_bag_being_paid_off(table):
    model = GBFSClassifier(mu=30, epsilon=0.2, max_depth=1, bags={"panel": ["a", "h"]}).fit(*table)
    days = list(market(model, *table, top=0, features=["h"]))
    assert [(day.offers[0].price, day.offers[0].paid) for day in days[:3]] == [(30, 0), (30, 0.5), (0, 1)]
