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
