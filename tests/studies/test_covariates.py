import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from gbfs.studies.covariates import iter_added
from gbfs.studies.estimate import HeldOut
from gbfs.validation.progress import last


def added(dataset, ours, alone):
    """Both models predict every row, as one split."""

    def steps():
        rows = [np.arange(len(dataset.y))]
        yield (yield from iter_added(HeldOut(dataset, rows, ours), HeldOut(dataset, rows, alone)))

    return last(steps())


def guesses(y, right):
    return pd.get_dummies(np.where(right, y, ~y)).astype(float)


@pytest.fixture
def labels():
    random = np.random.default_rng(0)
    y, hard = random.random((2, 2000))
    return y > 0.5, hard < 0.75, hard + random.normal(0, 0.02, 2000) < 0.78


def test_the_difference_is_paired_by_row(make_dataset, labels):
    y, alone, ours = labels
    estimate = added(make_dataset(np.zeros((2000, 1)), y), guesses(y, ours), guesses(y, alone))
    assert estimate.value == pytest.approx(ours.mean() - alone.mean())
    assert estimate.interval == pytest.approx(
        ttest_rel(1.0 * ours, 1.0 * alone).confidence_interval(), abs=0.004
    )
    assert estimate.beats_guessing


def test_models_that_agree_on_every_row_are_not_known_to_be_equal(make_dataset, labels):
    y, alone, _ = labels
    low, high = added(make_dataset(np.zeros((2000, 1)), y), guesses(y, alone), guesses(y, alone)).interval
    assert -0.002 < low < 0 < high < 0.002


def test_copies_of_a_row_are_no_more_evidence(make_dataset, labels):
    y, alone, ours = (np.repeat(values[:200], 10) for values in labels)
    datasets = (
        make_dataset(np.zeros((2000, 1)), y, groups=groups) for groups in (None, np.arange(2000) // 10)
    )
    by_row, by_group = (np.ptp(added(one, guesses(y, ours), guesses(y, alone)).interval) for one in datasets)
    assert by_group > 2 * by_row
