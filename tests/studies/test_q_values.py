from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.discoveries import CASES, HARD_CASES, by_q_values, measure
from gbfs.data import DEMOS
from gbfs.studies import Recipe, final_result, q_values, recipe_for
from gbfs.studies.q_values import q_text


@pytest.fixture(scope="module")
def table():
    """x0 has a straight effect and x1 a U-shaped one, and "copy" is nearly x0."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(300, 40))).add_prefix("x")
    X["copy"] = X["x0"] + 0.2 * random.normal(size=300)
    return X, X["x0"] + 0.5 * X["x1"] ** 2 + random.normal(size=300)


def test_most_planted_columns_are_found_and_few_others():
    names = "straight", "curved", "correlated blocks"
    found = pd.DataFrame(measure(CASES[name], by_q_values, range(6)) for name in names)
    assert (found["true"] >= [7, 5, 7]).all() and found["false share"].mean() <= 0.12


@pytest.mark.parametrize("name", ["unrelated, 12 groups", "unrelated, time"])
def test_related_rows_do_not_make_an_unrelated_column_well_supported(name):
    assert measure(HARD_CASES[name], by_q_values, range(5))["false"] <= 0.2


def test_of_near_copies_one_gets_the_credit(table):
    assert q_values(recipe_for(*table)).well_supported == ["x0", "x1"]


def test_a_listed_feature_does_not_lose_its_credit_to_a_copy_outside_the_list(table):
    result = q_values(recipe_for(*table), ["x5", "copy", "x1"])
    assert result.well_supported == ["copy", "x1"] and len(result.table) == 3


def test_of_near_copies_in_a_list_the_first_keeps_the_credit(table):
    assert q_values(recipe_for(*table), ["copy", "x0"]).of(["copy"]) < 1e-9


def test_a_list_that_was_picked_from_noise_is_judged_as_the_pick_of_all_columns():
    random = np.random.default_rng(0)
    X, y = pd.DataFrame(random.normal(size=(60, 1000))).add_prefix("x"), random.normal(size=60)
    luckiest = X.corrwith(pd.Series(y)).abs().nlargest(5).index.tolist()
    assert q_values(recipe_for(X, y), luckiest).well_supported == []


def test_two_features_that_matter_only_together_are_well_supported(table):
    X, _ = table
    assert set(q_values(recipe_for(X, (X["x3"] > 0) ^ (X["x4"] > 0))).well_supported) == {"x3", "x4"}


def test_no_price_cost_or_bag_changes_a_features_q(table):
    plain = q_values(recipe_for(*table))
    knobs = {"mu": 50, "lam": 9, "slopes": False, "min_split_gain": 0, "feature_costs": {"x0": 1000, "x2": 1}}
    priced = q_values(recipe_for(*table, {"signal": ["x1", "x2"], "noise": ["x3", "x4"]}, **knobs))
    assert priced.table.equals(plain.table)
    assert priced.bags.set_index("bag")["q"].le(0.1).to_dict() == {"signal": True, "noise": False}


def test_a_second_file_changes_no_q(table):
    recipe = recipe_for(*table)
    first = replace(recipe.dataset, train=np.arange(200), valid=np.arange(200, 300), external=True)
    other = replace(first, y=first.y.where(np.arange(300) < 200, 0.0))
    before, after = (q_values(replace(recipe, dataset=dataset)).table for dataset in (first, other))
    assert before.equals(after)


def test_a_table_with_one_useful_column_or_none_gets_its_q():
    X, y = pd.DataFrame({"flat": 0.0, "x": np.arange(40.0)}), np.arange(40) >= 20
    assert q_values(recipe_for(X, y, random_split=True)).well_supported == ["x"]
    assert q_values(recipe_for(X[["flat"]], y, random_split=True)).table["q"].tolist() == [1]


def test_an_unknown_feature_is_named(table):
    with pytest.raises(ValueError, match='no feature "x99"'):
        q_values(recipe_for(*table), ["x99"])


def test_no_q_is_rounded_into_support():
    assert [q_text(q) for q in (1e-9, 0.004, 0.1, 0.1001)] == ["< 0.001", "0.004", "0.10", "0.11"]


def test_the_final_list_is_that_of_mu_best_on_all_rows_with_its_q(table):
    recipe = recipe_for(*table, n_estimators=20, learning_rate=0.3)
    final = final_result(recipe)
    assert final.model.selected_ == recipe.with_settings(mu="best").new_model().fit(*table).selected_
    assert final.table.query("q <= 0.1")["feature"].tolist() == ["x0", "x1"]
    assert "no claim of cause" in " ".join(final.notes)


def test_what_a_model_leaves_of_a_bend_is_not_credited_to_near_copies():
    found = q_values(Recipe(DEMOS["copies"].load())).well_supported
    assert sorted(name.split()[0] for name in found) == ["damp", "heat", "strain", "wear"]
