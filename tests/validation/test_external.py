from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gbfs.studies import Recipe, final_result, mu_path, selection_stability
from gbfs.studies.fit import fit
from gbfs.studies.folds import on_rows
from gbfs.studies.verdict import whole_verdict


@pytest.fixture(scope="module")
def two_files(make_dataset):
    """In the 40 rows of the second file, the effect of "0" is reversed."""
    X = np.random.default_rng(0).normal(size=(160, 5))
    y = (X[:, 0] > 0) ^ (np.arange(160) >= 120)
    dataset = replace(make_dataset(X, y), train=np.arange(120), valid=np.arange(120, 160), external=True)
    return Recipe(dataset).with_settings(n_estimators=10)


@pytest.mark.parametrize("structure", [{}, {"groups": np.arange(160) // 4}, {"times": np.arange(160)}])
def test_no_fold_holds_a_row_of_the_second_file(two_files, structure):
    folds = replace(two_files.dataset, **structure).folds()
    assert len(folds) == 5 and max(rows.max() for fold in folds for rows in fold) == 119


def test_a_first_file_that_cannot_be_folded_does_not_borrow_the_second(two_files):
    with pytest.raises(ValueError, match="too few rows, groups or moments"):
        mu_path(Recipe(replace(two_files.dataset, groups=np.arange(160) // 120)), 2)


def test_all_rows_are_the_first_files(two_files):
    assert len(on_rows(two_files, np.arange(160)).dataset.y) == 120


def test_a_small_second_file_has_its_own_score(two_files):
    verdict = whole_verdict(two_files, fit(two_files))
    assert verdict.estimate.value < 0.1 and verdict.all_features < 0.2
    assert "on the second file's 40 rows. No better than guessing" in verdict.sentence


def test_the_final_result_is_tuned_on_the_first_file_and_scored_on_the_second(two_files):
    final = final_result(two_files, [3, 1], 2)
    assert final.model.record_.n_rows == final.nested.rows == 120
    assert final.nested.value > 0.9 and not final.nested.external
    assert final.verdict.estimate.value < 0.1 and final.verdict.estimate.external


@pytest.mark.parametrize("times", [None, np.arange(160)])
@pytest.mark.parametrize("study", [lambda r: mu_path(r, 3), lambda r: selection_stability(r, 4)])
def test_the_second_file_changes_no_study(two_files, study, times):
    dataset = replace(two_files.dataset, times=times)
    X, y = dataset.X.copy(), dataset.y.copy()
    X.iloc[120:], y.iloc[120:] = 7.0, True
    tables = (study(replace(two_files, dataset=d)).table for d in (dataset, replace(dataset, X=X, y=y)))
    pd.testing.assert_frame_equal(*tables)
