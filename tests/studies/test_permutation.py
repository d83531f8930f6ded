import numpy as np
import pandas as pd
import pytest

from gbfs.studies import final_result, permutation_test, recipe_for

QUICK = {"n_estimators": 5, "learning_rate": 0.5, "mu": 2.0}


@pytest.fixture(scope="module")
def batches():
    """The batch decides the target, and a gene mirrors the batch."""
    random = np.random.default_rng(0)
    batch = random.integers(2, size=240)
    X = pd.DataFrame({"batch": batch, "gene": 2 * batch + random.normal(size=240)})
    return X, random.random(240) < 0.15 + 0.7 * batch


def test_a_real_signal_beats_every_shuffle_and_has_the_final_results_score(batches):
    recipe = recipe_for(batches[0][["gene"]], batches[1], **QUICK)
    test = permutation_test(recipe, 19, n_folds=2)
    assert test.p_value == 0.05 and test.finding.headline.startswith("The features predict")
    assert test.table["score"][0] == final_result(recipe, n_folds=2, n_repeats=1, keep_mu=True).nested.value


def test_a_mirror_of_a_covariate_is_no_sign_and_the_test_ends_early(batches):
    test = permutation_test(recipe_for(*batches, adjust_for=["batch"], **QUICK), n_folds=2)
    assert test.p_value > 0.2 and len(test.table) < 30 and "beyond the covariates" in test.finding.headline
    assert test.table["score"].min() > 0.75  # every shuffle still has the batch
