import numpy as np
import pytest
from sklearn.model_selection import GroupKFold

from gbfs import GBFSClassifier, GBFSClassifierCV, GBFSRegressorCV, bin_table
from gbfs.studies import mu_path

pytestmark = pytest.mark.filterwarnings("ignore:No features were selected")


def test_it_chooses_as_the_path_does_and_is_then_the_plain_model(table, recipe):
    trees, prices = {"n_estimators": 30, "learning_rate": 0.3, "max_depth": 3}, [90, 20, 2]
    model, path = GBFSClassifierCV(mus=prices, **trees).fit(*table), mu_path(recipe, prices)
    assert (model.mu_, model.best_mu_) == (path.mu, path.best_mu)
    # The path bins each fold by itself.
    np.testing.assert_allclose(model.cv_results_["loss"], path.table["loss"], rtol=0.03)
    plain = GBFSClassifier(model.mu_, min_split_gain=model.min_split_gain_, **trees).fit(*table)
    np.testing.assert_array_equal(model.predict_proba(table[0]), plain.predict_proba(table[0]))


@pytest.mark.parametrize("estimator", [GBFSClassifierCV, GBFSRegressorCV])
def test_on_noise_it_takes_the_constant_model(estimator):
    X = np.random.default_rng(0).normal(size=(200, 30))
    model = estimator(mus=5, n_estimators=20).fit(X, np.arange(200) % 2)
    assert model.selected_ == [] and model.mu_ == model.cv_results_["mu"].max()


@pytest.mark.parametrize("cv", [4, GroupKFold(4)])
def test_groups_stay_in_one_fold(cv):
    patient = np.repeat(np.arange(60), 10)
    X, y = np.random.default_rng(0).normal(size=(60, 4))[patient], patient % 2
    trees = {"mus": [1], "n_estimators": 20, "learning_rate": 0.5}
    assert GBFSClassifierCV(**trees).fit(X, y).selected_
    assert not GBFSClassifierCV(cv=cv, **trees).fit(X, y, groups=patient).selected_


def test_rows_of_weight_zero_have_no_say(table):
    X, y = table
    weights = np.arange(800) % 3
    model = GBFSClassifierCV(mus=3, n_estimators=10, cv=GroupKFold(3))
    groups = np.arange(800) // 10
    honest = model.fit(X, y, weights, groups=groups).cv_results_
    assert model.fit(X, y ^ (weights == 0), weights, groups=groups).cv_results_.equals(honest)


def test_it_is_the_plain_estimator_at_best_on_a_binned_table_too(table):
    model, plain = GBFSClassifierCV(n_estimators=20), GBFSClassifier("best", n_estimators=20)
    assert model.fit(bin_table(table[0]), table[1]).history_.equals(plain.fit(*table).history_)
