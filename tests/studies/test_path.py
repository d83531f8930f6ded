import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import sem
from sklearn.model_selection import cross_val_score

from gbfs import GBFSClassifierCV
from gbfs.bags import BagSet
from gbfs.data import DEMOS
from gbfs.studies import Recipe, mu_path, recipe_for
from gbfs.studies.bill import Bill
from gbfs.studies.path import iter_mu_path


@pytest.fixture(scope="module")
def path(recipe):
    return mu_path(recipe, 8)


def test_the_path_runs_from_the_constant_model_to_under_the_noise_floor(path):
    table = path.table
    assert 5 < len(table) <= 8 and table["mu"].is_monotonic_decreasing
    assert table["n_features"].iloc[0] == 0 < table["n_features"].iloc[1] < table["n_features"].iloc[-1]
    assert path.noise_floor in table["mu"].tolist()[:-1]


def test_the_recommended_price_keeps_the_causes_alone(path):
    kept = path.selection[path.selection["mu"] == path.mu].set_index("name")["share"]
    assert kept["b"] == 1 and set(kept.index) <= {"a", "a copy", "b"}
    assert path.mu >= path.best_mu


def test_a_point_of_the_path_is_scikit_learns_cross_validation(recipe, path):
    point, dataset = path.table.iloc[3], recipe.dataset
    model = recipe.with_settings(mu=point["mu"]).new_model()
    losses = -cross_val_score(model, dataset.X, dataset.y, cv=dataset.folds(), scoring="neg_log_loss")
    assert (point["loss"], point["loss_se"]) == pytest.approx(
        (losses.mean(), 1.5 * sem(losses))
    )  # for the overlap


def test_the_grid_reaches_the_price_of_a_pair_that_no_single_column_shows():
    path = mu_path(Recipe(DEMOS["xor"].load()).with_settings(n_estimators=10), 4, n_folds=2)
    assert path.table["mu"].iloc[1] > 5 * path.noise_floor


def test_the_path_recommends_what_the_estimators_do_from_the_same_folds():
    recipe = Recipe(DEMOS["square"].load()).with_settings(
        n_estimators=20, learning_rate=0.3, min_split_gain=60
    )
    dataset, path = recipe.dataset, mu_path(recipe, 4)
    model = GBFSClassifierCV(n_estimators=20, learning_rate=0.3, min_split_gain=60, cv=dataset.folds())
    model.set_params(mus=path.table["mu"].tolist()[1:]).fit(dataset.X, dataset.y)
    assert (path.mu, path.min_split_gain) == (model.mu_, model.min_split_gain_) == (path.mu, 10)
    assert "least split gain of 10" in path.finding.detail


def test_no_point_is_marked_before_every_price_is_tried(recipe):
    first = next(step.result for step in iter_mu_path(recipe, 8) if step.result)
    assert len(first.table) == 1 and first.mu is None and first.best_mu is None


def test_the_path_adds_up_costs_in_the_users_unit(priced):
    assert mu_path(priced, [40]).table["cost"].tolist() == [0, 10 + 30]


def test_a_bill_pays_each_bag_once_and_each_member_on_top():
    bill = Bill(BagSet({"draw": ("x", "y"), "kit": ("y", "z")}, {"draw": 20, "kit": 4}, {"x": 3, "w": 7}))
    assert bill.total(["x", "y"], ["draw"]) == 23
    assert bill.total(["y"]) == 4
    assert bill.total(["w", "unpriced"]) == 7 + 5


def test_a_bag_costs_what_its_members_do_where_only_they_are_priced():
    assert Bill(BagSet({"panel": ("x", "y")}, {}, {"x": 3, "y": 4})).total(["x", "y"], ["panel"]) == 7


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_recipe_takes_arrays_dense_or_sparse(table, form):
    X, y = table
    path = mu_path(recipe_for(form(X.clip(lower=0)), y.to_numpy(), n_estimators=10), [20], n_folds=2)
    assert "x1" in path.selection["name"].tolist()


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda X, y: mu_path(recipe_for(X, y), 1), "at least 2"),
        (lambda X, y: mu_path(recipe_for(X, y), [3, -1]), "0 or more"),
        (lambda X, y: mu_path(recipe_for(X, y), n_folds=1), "at least 2 folds"),
        (lambda X, y: recipe_for(X, y, {"bag": ["c"]}), '"c", which is not a column'),
        (lambda X, y: recipe_for(X, y[::-1]), "index of y"),
        (lambda X, y: recipe_for(X, y, times=pd.Series(0, X.index)), "fewer than two different values"),
    ],
)
def test_bad_input_names_its_cause(table, attempt, cause):
    with pytest.raises(ValueError, match=cause):
        attempt(*table)
