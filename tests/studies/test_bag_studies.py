from dataclasses import replace
from itertools import combinations, islice

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import log_loss

from gbfs import GBFSClassifier, read_bags
from gbfs.bags import BagSet, by_correlation, by_separator
from gbfs.data import Dataset
from gbfs.model.parameters import Settings
from gbfs.studies import bins, folds, recipe_for
from gbfs.studies.bags_alone import bags_alone, iter_bags_alone
from gbfs.studies.fit import Recipe, fit
from gbfs.studies.shuffled_bags import ShuffleTest, shuffle_test, shuffled
from gbfs.studies.stand_ins import stand_ins

QUICK = Settings(n_estimators=25, learning_rate=0.3, max_depth=2)


def planted(task="classification", rows=400, bags=8):
    """Six columns to a bag. All of bag b0 matter, and no other does."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        rng.normal(size=(rows, 6 * bags)), columns=[f"b{i // 6}_{i % 6}" for i in range(6 * bags)]
    )
    signal = X.iloc[:, :6].sum(axis=1) + rng.normal(size=rows) / 2
    y, scoring = (
        (signal, "r2") if task == "regression" else (signal.gt(0).map({True: "y", False: "n"}), "accuracy")
    )
    every = np.arange(rows)
    dataset = Dataset("planted", task, X, y.rename("y"), task, every[100:], every[:100], scoring)
    return Recipe(dataset, by_separator(list(X.columns)), QUICK)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_bag_with_the_signal_ranks_first_and_alone(task):
    table = bags_alone(planted(task))
    assert table["bag"][table["tied"]].tolist() == ["b0"]
    assert table["score"][0] > table["score"][1:].max() + 0.2
    assert table.finding.headline == "b0 predicts best."


def test_on_noise_no_bag_does_better_than_guessing():
    recipe = planted()
    coin = pd.Series(np.random.default_rng(1).random(400) < 0.3)
    table = bags_alone(replace(recipe, dataset=replace(recipe.dataset, y=coin)).with_settings(mu=1.0))
    headline, sentence = table.finding
    assert table["opened"].any() and headline == "No bag alone clearly does better than guessing."
    assert f"{1 - coin.mean():.1%}" in sentence


@pytest.mark.slow
def test_no_hallmark_stands_out_in_leukemia_but_a_planted_bag_does(load_set, data_dir):
    def stands_out(recipe):
        return not stand_ins(recipe, fit(recipe)).no_bag_stands_out

    X, y = load_set("leukemia_symbols")
    sets = read_bags(data_dir / "wild" / "h.all.v7.0.symbols.gmt")
    recipe = recipe_for(X, y, BagSet(sets, only_bagged=True).within(X.columns))
    assert not stands_out(recipe) and stands_out(planted())
    assert bags_alone(recipe).finding.headline == "No bag stands out."


def test_a_bag_with_the_same_signal_ties():
    recipe = planted()
    twin = BagSet({**recipe.bags.members, "twin": recipe.bags.members["b0"]})
    table = bags_alone(replace(recipe, bags=twin))
    assert set(table["bag"][table["tied"]]) == {"b0", "twin"}


def test_a_bags_loss_is_that_of_the_estimator_fitted_fold_by_fold():
    recipe = planted(rows=403, bags=2)
    members, y = list(recipe.bags.members["b0"]), recipe.dataset.y
    X, chances = recipe.dataset.X[members], np.empty((len(y), 2))
    for train, test in recipe.dataset.folds():
        model = GBFSClassifier(**QUICK.parameters(), bags={"b0": members}).fit(X.iloc[train], y.iloc[train])
        chances[test] = model.predict_proba(X.iloc[test])
    assert bags_alone(recipe)["loss"][0] == pytest.approx(log_loss(y, chances))


def test_each_fold_is_binned_once_on_its_own_training_rows(monkeypatch):
    recipe, binned, bin_table = planted(), [], bins.bin_table
    monkeypatch.setattr(
        bins, "bin_table", lambda X, *options: binned.append(list(X.index)) or bin_table(X, *options)
    )
    bags_alone(recipe)
    bags_alone(recipe.with_settings(mu=3.0))
    assert binned == [list(train) for train, _ in recipe.dataset.folds()]


def test_learned_bags_are_learned_from_each_folds_training_rows():
    recipe = planted()
    X = recipe.dataset.X
    for fold in folds.fold_recipes(replace(recipe, bags=by_correlation(X, 4))):
        assert set(fold.bags.members.values()) == set(
            by_correlation(X.iloc[fold.dataset.train], 4).members.values()
        )


def test_threads_give_the_same_table():
    pd.testing.assert_frame_equal(bags_alone(planted(), n_jobs=2), bags_alone(planted()))


def test_a_study_reports_the_bags_so_far_and_can_be_left():
    partial = (step for step in iter_bags_alone(planted()) if step.result is not None)
    [step] = islice(partial, 1)
    assert (step.done, step.total, step.result["bag"].tolist()) == (10, 45, ["b0"])


def test_a_class_with_one_row_does_not_stop_a_study():
    recipe = planted(bags=2)
    y = recipe.dataset.y.mask(recipe.dataset.y.index == 0, "lone")
    table = bags_alone(replace(recipe, dataset=replace(recipe.dataset, y=y, scoring="roc_auc")))
    assert table["bag"][0] == "b0"
    assert table[["score", "loss"]].notna().all(axis=None)


@given(
    st.lists(st.lists(st.sampled_from("abcdefgh"), min_size=1), min_size=1, max_size=5), st.integers(0, 99)
)
def test_shuffling_keeps_sizes_overlaps_and_costs(lists, seed):
    def shape(bags):
        sets = list(map(set, bags.members.values()))
        return [
            len(set.intersection(*some)) for n in (1, 2, 3) for some in combinations(sets, n)
        ], bags.bag_costs

    bags = BagSet({f"bag {i}": tuple(held) for i, held in enumerate(lists)}, {"bag 0": 3})
    assert shape(shuffled(bags, "abcdefgh", seed)) == shape(bags)


def test_true_bags_beat_every_shuffle_and_arbitrary_ones_do_not():
    recipe = planted(rows=150)  # on more, each cause gets in without its bag's help
    assert shuffle_test(recipe, n_shuffles=19, n_folds=3).p_value == 1 / 20
    arbitrary = [replace(recipe, bags=shuffled(recipe.bags, recipe.columns, seed)) for seed in range(4)]
    assert np.mean([shuffle_test(other, n_shuffles=9, n_folds=3).p_value for other in arbitrary]) > 0.25


def test_shuffles_that_tie_count_against_the_real_bags():
    assert ShuffleTest(planted(), pd.DataFrame({"loss": [0.5, 0.5, 0.4, 0.6]}), 3, 5).p_value == 3 / 4


def test_bags_that_no_shuffle_can_change_are_refused():
    recipe = replace(planted(), bags=BagSet({"only": ("b0_0", "b0_1")}, only_bagged=True))
    with pytest.raises(ValueError, match="nothing to shuffle"):
        shuffle_test(recipe)
