from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import r2_score, roc_auc_score

from gbfs import GBFSClassifier
from gbfs.bags import BagSet
from gbfs.data import DEMOS, Choices, load_dataset
from gbfs.studies.estimate import Estimate
from gbfs.studies.fit import Recipe, fit, noise_floor
from gbfs.studies.verdict import Verdict, iter_estimate, whole_verdict
from gbfs.validation.intervals import wilson_interval
from gbfs.validation.progress import last


def estimate(recipe):
    return last(iter_estimate(recipe, fit(recipe)))


def test_the_verdict_holds_what_the_plain_estimator_gives(sensors):
    data = sensors.dataset
    train, valid = ((data.X.iloc[rows], data.y.iloc[rows]) for rows in (data.train, data.valid))
    plain, verdict = GBFSClassifier().fit(*train), whole_verdict(sensors, fit(sensors))
    assert (verdict.selected, verdict.columns) == (len(plain.selected_), 60)
    assert (verdict.estimate.value, verdict.estimate.rows) == (plain.score(*valid), 750)
    assert verdict.all_features == pytest.approx(GBFSClassifier(mu=0).fit(*train).score(*valid))
    assert noise_floor(sensors) == plain.mu_


def test_other_scores_agree_with_scikit_learn_and_lie_in_their_interval(sensors):
    ranked, harvest = Recipe(replace(sensors.dataset, scoring="roc_auc")), Recipe(DEMOS["harvest"].load())
    X, y = ranked.dataset.X.iloc[ranked.dataset.valid], ranked.dataset.y.iloc[ranked.dataset.valid]
    expected = {ranked: roc_auc_score(y, fit(ranked).predict_proba(X)[:, 1])}
    X, y = harvest.dataset.X.iloc[harvest.dataset.valid], harvest.dataset.y.iloc[harvest.dataset.valid]
    expected[harvest] = r2_score(y, fit(harvest).predict(X))
    for recipe, value in expected.items():
        found = estimate(recipe)
        assert found.value == pytest.approx(value)
        assert found.interval[0] < value < found.interval[1]


def test_columns_in_no_bag_can_be_left_out(sensors):
    recipe = Recipe(sensors.dataset, BagSet({"fan": sensors.dataset.bags["fan"]}, only_bagged=True))
    verdict = whole_verdict(recipe, fit(recipe))
    assert (verdict.columns, verdict.bags) == (6, 1)
    assert verdict.all_features < 0.7


def test_few_rows_are_cross_validated_and_noise_scores_chance(make_dataset):
    rng, found = np.random.default_rng(0), []
    for _ in range(4):
        dataset = make_dataset(rng.normal(size=(60, 300)), rng.permutation([0, 1] * 30))
        found.append(estimate(Recipe(dataset).with_settings(mu=1, n_estimators=10)))
    assert {(each.rows, each.folds) for each in found} == {(60, 5)}
    assert np.mean([each.value for each in found]) == pytest.approx(0.5, abs=0.1)


def test_a_class_that_a_fold_never_trained_on_is_its_only_miss(make_dataset):
    y = np.array(["b", "c"] * 90)
    y[100] = "a"
    found = estimate(Recipe(make_dataset({"x": y == "c"}, y, times=np.arange(180))))
    assert found.value == (found.rows - 1) / found.rows


def test_a_perfect_score_still_has_an_interval(make_dataset):
    y = np.arange(400) % 3 == 0
    found = estimate(Recipe(make_dataset({"x": y}, y, scoring="roc_auc")))
    assert found.interval[0] < found.value == 1


def test_repeated_rows_of_a_group_do_not_narrow_the_interval(make_dataset):
    rng = np.random.default_rng(0)
    x, groups = rng.normal(size=100), np.tile(np.arange(100), 20)
    dataset = make_dataset({"x": x[groups]}, (x + rng.normal(size=100) > 0)[groups])
    by_row, by_group = (np.ptp(estimate(Recipe(replace(dataset, groups=g))).interval) for g in (None, groups))
    assert by_group > 3 * by_row


@given(st.integers(1, 5000), st.floats(0, 1))
def test_the_wilson_interval_is_scipys(rows, share):
    hits = round(share * rows)
    expected = binomtest(hits, rows).proportion_ci(method="wilson")
    assert wilson_interval(hits / rows, rows) == pytest.approx(tuple(expected), abs=1e-9)


@pytest.mark.parametrize(
    ("verdict", "sentence"),
    [
        (
            Verdict(8, 60, 0, "accuracy", Estimate(0.871, 750, 0, (0.84, 0.893), 0.5), 0.86),
            "8 of 60 features: 87% accuracy (84 to 89) on 750 validation rows. Guessing gives 50%. "
            "All 60 give 86%.",
        ),
        (
            Verdict(3, 2000, 1, "r2", Estimate(-0.124, 62, 5, chance=0)),
            "3 of 2,000 features in 1 bag: R² −0.12, cross-validated on 62 rows. "
            "No better than guessing (0.00).",
        ),
        (
            Verdict(2, 9, 0, "accuracy", Estimate(0.99999, 100_000, chance=0.99)),
            "2 of 9 features: 99.99% accuracy on 100,000 validation rows. Guessing gives 99.0%.",
        ),
        (
            Verdict(2, 9, 0, "accuracy", Estimate(0.75, 60, 0, (0.63, 0.84), 0.72, external=True)),
            "2 of 9 features: 75% accuracy (63 to 84) on the second file's 60 rows. "
            "Not clearly better than guessing (72%).",
        ),
        (
            Verdict(1, 9, 0, "average_precision", Estimate(0.2, 900, 4, None, 0.004, basis="of this")),
            "1 of 9 features: average precision 0.20, cross-validated on 900 rows. Guessing gives 0.0040. "
            "No interval, so this may be luck: of this.",
        ),
    ],
)
def test_the_sentence(verdict, sentence):
    assert verdict.sentence == sentence


def test_parkinsons_is_scored_on_new_subjects_with_no_option_set(data_dir):
    found = estimate(Recipe(load_dataset(data_dir / "sets" / "parkinsons.parquet", Choices(target="target"))))
    assert found.chance == pytest.approx(147 / 195) and found.value < 0.85
    assert np.ptp(found.interval) > 0.25 and found.beats_guessing is False
