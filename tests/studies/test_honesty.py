"""No reported score comes from rows that had a say in the choice."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score

from gbfs import GBFSClassifierCV
from gbfs.studies import best_set, drop_each, final_result, mu_path, recipe_for
from gbfs.studies.folds import fold_recipes, on_rows

QUICK = {"n_estimators": 4, "learning_rate": 0.5, "max_depth": 2, "max_bins": 8, "find_pairs": False}


def test_on_noise_every_reported_accuracy_averages_to_chance():
    reported, tempted = [], 0
    for seed in range(4):
        X, y = np.random.default_rng(seed).normal(size=(60, 5000)), np.arange(60) % 2
        recipe = recipe_for(X, y, mu=1.0, **QUICK)
        path, drops, found = (
            mu_path(recipe, [3, 1], 3),
            drop_each(recipe, n_folds=3),
            best_set(recipe, 2, n_folds=2),
        )
        cv = GBFSClassifierCV(mus=[3, 1], cv=2, n_jobs=1, **QUICK)
        reported.append(
            {
                **dict(enumerate(path.table["score"])),
                "nothing dropped": drops.score,
                "best set": found.estimate.value,
                "everything": found.everything,
                "final": final_result(recipe, [3, 1], 2).verdict.estimate.value,
                "estimator": cross_val_score(cv, X, y, cv=2).mean(),
            }
        )
        tempted += len(found.kept)
        assert path.table["n_features"].iloc[-1] > 0
    assert tempted  # there was noise to be fooled by
    # The mean of 240 coin tosses has a standard deviation of 0.032.
    means = pd.DataFrame(reported).mean()
    assert means.to_dict() == pytest.approx(dict.fromkeys(means.index, 0.5), abs=0.1)


def with_other_values(recipe, rows):
    X = recipe.dataset.X.copy()
    X.iloc[rows] = np.random.default_rng(1).normal(size=(len(rows), X.shape[1]))
    return replace(recipe, dataset=replace(recipe.dataset, X=X))


def test_a_folds_held_out_rows_have_no_say_in_its_price(recipe):
    spoiled = with_other_values(recipe, recipe.dataset.folds(3)[0][1])
    before, after = (final_result(each, 5, 3).folds.iloc[0] for each in (recipe, spoiled))
    assert before[["mu", "n_features"]].tolist() == after[["mu", "n_features"]].tolist()
    assert before["score"] > 0.8 > 0.65 > after["score"]


def test_the_validation_rows_have_no_say_in_the_best_set(table):
    X, y = (pd.concat([part] * 3, ignore_index=True) for part in table)
    recipe = recipe_for(X, y, **QUICK)
    before, after = (
        best_set(each, 2, n_folds=2) for each in (recipe, with_other_values(recipe, recipe.dataset.valid))
    )
    assert before.kept == after.kept and before.trials.equals(after.trials)
    assert before.estimate.value > 0.75 > 0.6 > after.estimate.value


def test_the_final_list_is_fitted_on_all_rows(priced):
    final = final_result(priced, 5, 3)
    assert final.model.record_.n_rows == final.verdict.estimate.rows == 800
    assert set(final.features["bag"]) == {"swab", "blood"}
    assert final.verdict.estimate.value == pytest.approx(
        np.average(final.folds["score"], weights=final.folds["rows"])
    )


def test_a_patient_who_can_be_recognised_earns_nothing_when_folds_follow_groups():
    random = np.random.default_rng(0)
    patient = np.repeat(np.arange(60), 10)
    X, y = random.normal(size=(60, 4))[patient], patient % 2
    scores = [
        final_result(
            recipe_for(X, y, groups=groups, random_split=groups is None, n_estimators=20, learning_rate=0.5),
            [1],
            3,
        ).verdict.estimate.value
        for groups in (None, patient)
    ]
    assert scores[0] > 0.85 > 0.65 > scores[1]


def test_inner_folds_follow_time_too(table):
    for outer in fold_recipes(recipe_for(*table, times=np.arange(800)[::-1])):
        inner = on_rows(outer, outer.dataset.train).dataset
        for train, test in inner.folds():
            assert inner.y.index[train].min() > inner.y.index[test].max()
            assert inner.y.index[test].min() > outer.dataset.valid.max()
