"""The noise floor where rows come in groups, or in order of time."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from benchmarks.trust import related_cases
from gbfs import GBFSClassifier, GBFSClassifierCV, GBFSRegressor, GBFSRegressorCV

PEOPLE = np.arange(240) // 8


def visits(seed):
    """30 people × 8 visits, and a label for each person that no column is related to."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(30, 20))[PEOPLE] + 0.3 * random.normal(size=(240, 20))
    return X, random.permutation(30)[PEOPLE] < 15


def walks(seed):
    """Twenty random walks, and a target that is the eighth plus one more."""
    X = np.random.default_rng(seed).normal(size=(600, 21)).cumsum(axis=0)
    return X[:, :20], X[:, 7] + X[:, 20]


def mean_counts(case):
    return np.mean([related_cases()[case](np.random.default_rng(seed)) for seed in range(20)], axis=0)


@pytest.mark.parametrize(
    "case",
    [
        "30 × 8 visits",
        "30 × 8 visits, a group effect",
        "uneven groups",
        "86 pairs, 200 columns",
        "random walks",
        "random walks, two classes",
        "curved trends",
        "columns whose spread wanders",
        "12 rows a moment",
        "12 subjects through time",
    ],
)
def test_related_rows_let_no_unrelated_column_in(case):
    assert mean_counts(case)[0] <= 0.25


@pytest.mark.parametrize(
    "case",
    [
        "30 × 8 visits, a driver",
        "86 pairs, 200 columns, a driver",
        "three rows copied up to 3,000 times, a driver",
        "a group effect behind a driver",
        "random walks, a driver",
        "a random walk behind a driver",
    ],
)
def test_a_driver_is_found_among_related_rows_and_brings_no_noise_along(case):
    unrelated, found = mean_counts(case)
    assert unrelated <= 0.25
    assert found >= 0.9


def test_near_copies_find_a_driver_as_often_as_their_subjects_means_do():
    model, of_means, of_copies = GBFSClassifier(n_estimators=10), 0, 0
    for seed in range(30):
        random = np.random.default_rng(seed)
        means = random.normal(size=(30, 10))
        X, y = means[PEOPLE] + 0.1 * random.normal(size=(240, 10)), means[:, 0] + means[:, 1] > 0
        of_means += model.fit(means, y).get_support()[:2].any()
        of_copies += model.fit(X, y[PEOPLE], groups=PEOPLE).get_support()[:2].any()
    assert of_copies >= of_means >= 15


def test_groups_raise_the_floor_and_pairs_lower_it():
    X, y = visits(0)
    floor = GBFSClassifier().noise_floor
    assert floor(X, y, groups=PEOPLE) > 3 * floor(X, y)
    assert floor(X, np.arange(240) % 2, groups=np.arange(240) // 2) < floor(X, np.arange(240) % 2) / 3


def test_a_group_for_every_row_or_one_for_all_changes_nothing():
    X, y = visits(0)
    plain = GBFSClassifier().fit(X, y)
    for groups in (np.arange(240), ["all"] * 240):
        model = GBFSClassifier().fit(X, y, groups=groups)
        assert (model.mu_, model.selected_) == (plain.mu_, plain.selected_)


@pytest.mark.parametrize("settings", [{}, {"mu": 8}, {"max_features": 1}])
def test_times_count_at_any_price_and_in_any_order_of_rows(settings):
    (X, y), rows = walks(0), np.random.default_rng(0).permutation(600)
    days = pd.date_range("2020", periods=600)[rows]
    assert GBFSRegressor(**settings).fit(X[rows], y[rows], times=days).selected_ == ["x7"]


def test_a_sparse_matrix_has_the_floor_of_the_dense_one():
    X, y = visits(0)
    X *= X > 1.2
    floor = GBFSClassifier().noise_floor
    assert floor(sparse.csr_array(X), y, groups=PEOPLE) == pytest.approx(floor(X, y, groups=PEOPLE))


def test_rows_of_no_weight_leave_with_their_groups():
    (X, y), kept = visits(0), np.arange(240) % 7 > 0
    floor = GBFSClassifier().noise_floor
    assert floor(X, y, kept * 1.0, groups=PEOPLE) == pytest.approx(
        floor(X[kept], y[kept], groups=PEOPLE[kept])
    )


def test_cross_validation_holds_out_whole_groups_and_later_times():
    assert GBFSClassifierCV(mus=4, n_estimators=30).fit(*visits(0), groups=PEOPLE).selected_ == []
    X, y = walks(0)
    model = GBFSRegressorCV(mus=[1], n_estimators=30)
    at_random, on_later_rows = (
        model.fit(X, y, times=t).cv_results_["loss"].min() for t in (None, range(600))
    )
    assert on_later_rows > 5 * at_random


@pytest.mark.parametrize(
    ("sampling", "message"),
    [
        ({"groups": PEOPLE[1:]}, "240 rows but groups has 239"),
        ({"groups": np.where(PEOPLE, PEOPLE, np.nan)}, "groups contains NaN"),
        ({"times": PEOPLE.astype(str)}, "times holds text"),
    ],
)
def test_unusable_groups_and_times_are_refused(sampling, message):
    with pytest.raises(ValueError, match=message):
        GBFSClassifier().fit(*visits(0), **sampling)


def test_a_marker_of_parkinson_s_is_found_among_32_people(load_set):
    X, y = load_set("parkinsons")
    assert GBFSClassifier().fit(X.drop(columns="subject"), y, groups=X["subject"]).selected_ == ["PPE"]
