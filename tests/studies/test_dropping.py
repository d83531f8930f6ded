import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_score

from gbfs import read_bags
from gbfs.bags import BagSet
from gbfs.studies import best_set, drop_each, drop_together, recipe_for
from gbfs.studies.fit import fit
from gbfs.studies.refits import Items
from gbfs.studies.subsets import Goal, SubsetSearch, Trial


def test_a_bag_is_missed_only_if_no_other_covers_for_it(priced):
    table = drop_each(priced).table.set_index("name")
    assert table.index[0] == "blood" and table.loc["blood", "reading"] == "needed"
    assert table.loc[["scan", "swab"], "lost"].abs().max() < 0.02
    assert table.loc["urine", ["cost", "lost", "reading"]].tolist() == [5, 0, "never used"]


def test_two_that_cover_for_each_other_are_missed_together(priced):
    both = drop_together(priced, ["Scan", "swab"]).table.iloc[0]
    assert both["low"] > 0.05 and both["cost"] == 110


def test_the_loss_is_that_of_a_real_refit(recipe):
    fixed, dataset = recipe.with_settings(mu=2.0, search="exhaustive"), recipe.dataset
    table = drop_each(fixed).table.set_index("name")

    def score(X):
        return cross_val_score(fixed.new_model(), X, dataset.y, cv=dataset.folds()).mean()

    for name in ("b", "idle 3"):
        assert table.loc[name, "lost"] == pytest.approx(
            score(dataset.X) - score(dataset.X.drop(columns=name))
        )


def test_dropping_everything_leaves_the_constant_model(priced):
    drops = drop_together(priced, list(priced.bags.members))
    majority = priced.dataset.y.value_counts(normalize=True).max()
    assert drops.score - drops.table["lost"].iloc[0] == pytest.approx(majority, abs=0.01)


def test_the_most_useful_source_comes_first_where_accuracy_cannot_see_it():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(3000, 3)), columns=["idle", "billing", "support"])
    churns = random.random(3000) < 0.02 + 0.3 * (X["support"] > 0.3) + 0.08 * (X["billing"] > 0)
    drops = drop_each(recipe_for(X, churns, scoring="accuracy", n_estimators=20, max_depth=2))
    first = drops.table.iloc[0]
    assert (first["name"], first["reading"]) == ("support", "needed")
    assert abs(first["lost"]) < 0.005
    assert f"no better than guessing ({1 - churns.mean():.1%})" in drops.finding[1]


@pytest.fixture
def heart(load_set, data_dir):
    """Each test costs 1 on top of its bag."""
    members = read_bags(data_dir / "sets" / "heart_cleveland.bags.json")
    costs = json.loads((data_dir / "sets" / "heart_cleveland.costs.json").read_text(encoding="utf-8"))
    shared = {name: min(costs[test] for test in held) - 1 for name, held in members.items()}
    return recipe_for(*load_set("heart_cleveland"), BagSet(members, shared, dict.fromkeys(costs, 1)))


def test_nothing_that_the_fit_keeps_is_called_never_used(heart):
    table = drop_each(heart, "feature").table.set_index("name")
    assert set(table.index[table["in_fit"]]) == set(fit(heart).selected_)
    assert "never used" not in set(table["reading"][table["in_fit"]])
    assert table.loc[["thal", "ca"], "cost"].tolist() == pytest.approx([1, 100.9])


def test_a_bags_cost_is_saved_only_with_its_last_member(table):
    bags = BagSet({"draw": ("a", "b"), "kit": ("b", "a copy")}, {"draw": 100, "kit": 10}, {"a": 1, "b": 2})
    by_feature, by_bag = (Items(recipe_for(*table, bags), by) for by in ("feature", "bag"))
    assert [by_feature.saved(names) for names in (["a"], ["a", "b"], ["a copy"])] == [1, 103, 0]
    assert [by_bag.saved(names) for names in (["draw"], ["kit"], ["draw", "kit"])] == [101, 10, 113]


def test_a_second_file_has_no_say_in_what_is_dropped_or_kept(recipe):
    dataset = replace(recipe.dataset, external=True)
    spoiled = replace(dataset, y=dataset.y ^ dataset.y.index.isin(dataset.valid))
    both = [replace(recipe, dataset=each).with_settings(n_estimators=8) for each in (dataset, spoiled)]
    pd.testing.assert_frame_equal(*(drop_each(each, n_folds=2).table for each in both))
    before, after = (best_set(each, 2, n_folds=2) for each in both)
    assert before.trials.equals(after.trials)
    assert before.estimate.rows == len(dataset.valid)
    assert before.estimate.value == pytest.approx(1 - after.estimate.value)


def test_a_column_stays_while_another_bag_holds_it(table):
    items = Items(recipe_for(*table, {"one": ["a", "b"], "idle 0": ["b"]}), "bag")
    assert items.lost_with(["one"]) == {"a"}
    assert items.lost_with(["one", "idle 0"]) == {"a", "b"}
    assert items.lost_with(["idle 0 (feature)"]) == {"idle 0"}


@pytest.mark.parametrize("goal", [{"budget": 45}, {"tolerance": 0.03}])
def test_the_cheap_copy_replaces_the_dear_original(priced, goal):
    found = best_set(priced, **goal, n_folds=2)
    assert (found.kept, found.cost, found.full_cost) == (["swab", "blood"], 40, 145)
    assert found.estimate.value == pytest.approx(found.everything, abs=0.03)


def test_a_member_of_a_bag_that_the_set_has_paid_for_adds_only_its_own_cost(recipe):
    bags = BagSet({"draw": ("a", "b", "idle 0")}, {"draw": 100}, dict.fromkeys(["a", "b", "idle 0"], 1), True)
    found = best_set(replace(recipe, bags=bags).with_settings(n_estimators=8), 102, by="feature", n_folds=2)
    assert (found.kept, found.cost, found.table["cost"].tolist()) == (["a", "b"], 102, [1, 1, 1])


def test_a_budget_that_buys_nothing_gives_the_empty_set(priced):
    found = best_set(priced, budget=1, n_folds=2)
    assert found.kept == [] and found.estimate.value < 0.6


def test_the_heart_tests_are_chosen_within_a_budget(load_set, data_dir):
    costs = json.loads((data_dir / "sets" / "heart_cleveland.costs.json").read_text(encoding="utf-8"))
    bags = BagSet(read_bags(data_dir / "sets" / "heart_cleveland.bags.json"), feature_costs=costs)
    found = best_set(recipe_for(*load_set("heart_cleveland"), bags, n_estimators=40), budget=30, n_folds=2)
    assert "cp" in found.kept and found.cost <= 30
    assert found.full_cost == pytest.approx(sum(costs.values()))


@pytest.mark.parametrize(
    ("goal", "cause"),
    [({}, "either"), ({"budget": 1, "tolerance": 1}, "either"), ({"budget": -1}, "0 or more")],
)
def test_a_bad_goal_names_its_cause(priced, goal, cause):
    with pytest.raises(ValueError, match=cause):
        best_set(priced, **goal)


@given(
    st.lists(st.tuples(st.integers(0, 9), st.frozensets(st.integers(0, 7))), min_size=1, max_size=7),
    st.one_of(st.builds(Goal, budget=st.integers(0, 25)), st.builds(Goal, tolerance=st.integers(0, 4))),
)
def test_the_search_meets_its_limit_and_no_single_move_improves_it(offers, goal):
    """Each item has a cost and covers some of eight facts."""
    names = [str(place) for place in range(len(offers))]

    def cost(subset):
        return sum(offers[int(name)][0] for name in subset)

    def loss(subset):
        return 9 - len(set().union(*(offers[int(name)][1] for name in subset)))

    def attempt(subset):
        yield
        return Trial(loss(subset), loss(subset) - loss(names))

    def is_allowed(subset):
        return (
            cost(subset) <= goal.budget
            if goal.tolerance is None
            else loss(subset) - loss(names) <= goal.tolerance
        )

    search = SubsetSearch(names, cost, attempt, goal)
    list(search)
    best, aim = search.best, loss if goal.tolerance is None else cost
    moves = [{name} for name in names] + [
        {a, b} for a, b in combinations(names, 2) if (a in best) != (b in best)
    ]
    assert is_allowed(best)
    assert all(aim(best) <= aim(best ^ move) for move in moves if is_allowed(best ^ move))
