import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.coverage import Case, summary, trials
from gbfs.studies import final_result, mu_path, recipe_for
from gbfs.studies.estimate import pooled
from gbfs.studies.fit import fit
from gbfs.studies.verdict import whole_verdict


def verdict(X, y, **more):
    recipe = recipe_for(X, y, **{"n_estimators": 20} | more)
    return whole_verdict(recipe, fit(recipe))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("scoring", "peer"), [("roc_auc", roc_auc_score), ("average_precision", average_precision_score)]
)
def test_a_ranking_score_is_the_mean_over_the_folds(make_dataset, rng, scoring, peer):
    y, tested = np.tile([0, 1, 0], 20), np.split(np.arange(60), 3)
    chances = [0.3 * rng.random(20) + 0.3 * fold for fold in range(3)]
    predictions = [pd.DataFrame({0: 1 - chance, 1: chance}) for chance in chances]
    held_out = pooled(make_dataset({"x": y}, y, scoring=scoring, positive=1), tested, predictions)
    expected = np.mean([peer(y[rows], chance) for rows, chance in zip(tested, chances, strict=True)])
    assert held_out.score() == pytest.approx(expected)


@pytest.mark.parametrize("scoring", ["roc_auc", "balanced_accuracy"])
def test_a_drifting_class_rate_is_no_signal(rng, scoring):
    y = rng.random(600) < np.linspace(0.1, 0.9, 600)
    recipe = recipe_for(rng.normal(size=(600, 5)), y, times=np.arange(600), scoring=scoring)
    assert final_result(recipe, [500]).verdict.estimate.value == 0.5


def test_few_positives_are_cross_validated_and_no_feature_scores_chance(rng):
    found = verdict(rng.normal(size=(200, 10)), np.arange(200) < 7, mu=100)
    assert (found.estimate.value, found.estimate.rows, found.estimate.folds) == (0.5, 200, 5)
    assert "No better than guessing (0.50)." in found.sentence


@pytest.mark.parametrize(("groups", "folds", "has_interval"), [(4, 4, False), (40, 5, True), (200, 0, True)])
def test_few_groups_are_cross_validated_and_four_get_no_interval(rng, groups, folds, has_interval):
    X = rng.normal(size=(800, 3))
    found = verdict(X, X[:, 0] + rng.normal(size=800) > 0, groups=np.arange(800) % groups)
    assert (found.estimate.folds, found.estimate.interval is not None) == (folds, has_interval)
    assert ("may be luck: it rests on only 4 groups" in found.sentence) != has_interval


def test_groups_that_happen_to_score_alike_still_leave_doubt(rng):
    y = np.arange(1800) % 3 == 0
    low, high = verdict(
        rng.normal(size=(1800, 2)), y, groups=np.arange(1800) // 300, mu=100
    ).estimate.interval
    assert low < 0.6 and high > 0.73


def test_subjects_of_one_class_each_are_folded_so_that_they_can_be_ranked(rng):
    groups = np.arange(120) // 20
    y = groups < 3
    found = verdict(
        y[:, None] + 0.1 * rng.normal(size=(120, 1)), y, groups=groups, scoring="roc_auc", mu=2
    ).estimate
    assert (found.value, found.folds) == (1, 3) and found.interval[0] < 0.6


def test_random_walks_get_no_interval_and_an_explained_trend_gets_one(rng):
    walks = rng.normal(size=(600, 4)).cumsum(axis=0)
    found = verdict(walks[:, 1:], walks[:, 0], times=np.arange(600))
    assert found.estimate.interval is None and "the errors drift over time" in found.sentence
    season = np.sin(np.arange(600) / 20)
    assert verdict(season[:, None], season + rng.normal(size=600), times=np.arange(600)).estimate.interval


def test_a_class_that_comes_in_few_spells_gets_no_interval_and_a_scattered_one_does(rng):
    X, times = rng.normal(size=(600, 3)), np.arange(600)
    spells, scattered = (
        verdict(X, y, times=times, scoring="accuracy") for y in (times % 150 < 6, times % 25 == 0)
    )
    assert spells.estimate.interval is None and "too seldom" in spells.estimate.basis
    assert scattered.estimate.interval


def test_a_path_says_whether_it_beats_guessing(rng):
    X = rng.normal(size=(300, 5))
    noise, signal = (
        mu_path(recipe_for(X, y, n_estimators=20), 4) for y in (np.arange(300) < 84, X[:, 0] > 0)
    )
    assert noise.chance == 0.72 and not noise.beats_guessing and signal.beats_guessing


@pytest.mark.parametrize(
    "case",
    [
        Case("rare", 500, rate=0.02, scores=("roc_auc",)),
        Case("groups", 200, groups=10, shared=0.6, scores=("accuracy", "r2")),
        Case("near copies", 240, effect=10, groups=30, shared=0.99, scores=("r2",)),
        Case("time", 600, memory=0.7, scores=("accuracy", "r2")),
    ],
    ids=lambda case: case.name,
)
def test_intervals_hold_the_score_on_fresh_rows(case):
    table = summary(case, trials(case, 20, seed=0))
    assert (table["holds the procedure's"] >= 85).all() and (table["none given"] <= 10).all()


def test_a_model_that_admits_nothing_is_as_doubtful_as_its_groups_are_few(rng):
    groups = np.arange(300) // 10
    found = verdict(rng.normal(size=(300, 2)), groups % 2, groups=groups, scoring="roc_auc", mu=100).estimate
    assert found.value == 0.5 and np.ptp(found.interval) > 0.45


def test_folds_that_admit_nothing_among_twenty_subjects_leave_room_for_a_missed_column(rng):
    groups = np.arange(200) // 10
    found = verdict(rng.normal(size=(200, 2)), rng.normal(size=20)[groups], groups=groups, mu=500).estimate
    assert found.value < 0 and found.interval[1] > 0.33
