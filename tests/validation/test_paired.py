import numpy as np
import pytest

from gbfs.validation.paired import fold_mean, mean_and_error, paired_interval


def test_folds_count_by_their_rows_and_one_without_a_score_is_left_out():
    assert fold_mean([[1.0, 2.0, np.nan], [0.0, 0.0, 6.0]], [1, 3, 2]) == pytest.approx([1.75, 2])


def test_the_interval_is_the_corrected_paired_t():
    interval = paired_interval(np.array([[1.0, 2, 3, 4, 5]]), np.ones(5))
    assert interval["high"] == pytest.approx([3 + 2.776445 * (2.5 * (1 / 5 + 1 / 4)) ** 0.5])


def test_one_fold_has_no_error():
    mean, error = mean_and_error(np.array([[2.0], [np.nan]]), [10])
    assert mean[0] == 2 and np.isnan([mean[1], *error]).all()


def test_parts_give_one_split_an_interval_but_never_hide_the_folds_own_spread():
    parts = np.array([1.0, 2, 3, 4, 5]), np.ones(5)
    assert paired_interval(np.array([3.0]), [5], parts=parts)["high"] == pytest.approx(
        3 + 2.776445 * 0.5**0.5
    )
    steady = np.full(5, 3.0), np.ones(5)
    assert paired_interval(*parts, parts=steady) == paired_interval(*parts)


def test_many_intervals_all_hold_at_once():
    differences = np.random.default_rng(0).normal(size=(2000, 35, 5))
    alone, together = (paired_interval(differences, np.ones(5), count) for count in (1, 35))
    assert (alone["low"] > 0).any(axis=1).mean() > 0.15
    assert ((together["low"] > 0) | (together["high"] < 0)).any(axis=1).mean() < 0.05
