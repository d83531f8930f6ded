import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from gbfs import GBFSClassifier, GBFSClassifierCV, GBFSRegressor, GBFSRegressorCV

# HistGradientBoosting fails these too: bins and leaf sizes count rows, not weights.
EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": "a weight is not a repeated row",
    "check_sample_weight_equivalence_on_sparse_data": "a weight is not a repeated row",
}
SMALL = {"mus": 2, "cv": 2, "n_estimators": 8, "learning_rate": 0.5, "n_jobs": 1}
ESTIMATORS = [GBFSClassifier(), GBFSRegressor(), GBFSClassifierCV(**SMALL), GBFSRegressorCV(**SMALL)]

pytestmark = pytest.mark.filterwarnings("ignore:No features were selected")


@estimator_checks.parametrize_with_checks(ESTIMATORS, expected_failed_checks=lambda _: EXPECTED_FAILURES)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_param_validation,
    ],
)
def test_checks_on_names_and_parameters(estimator, check):
    check(type(estimator).__name__, estimator)


@pytest.fixture(scope="module")
def table():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 8)), columns=list("abcdefgh"))
    return X, X["f"] + X["b"] > 0


def test_it_selects_for_the_next_step_of_a_pipeline(table):
    pipeline = (
        make_pipeline(GBFSClassifier(), LogisticRegression()).set_output(transform="pandas").fit(*table)
    )
    assert list(pipeline[-1].feature_names_in_) == ["b", "f"]
    assert pipeline.score(*table) > 0.97


@pytest.mark.parametrize("unrelated", [pd.Timestamp("2020"), "text"])
def test_a_column_that_is_dropped_leaves_the_array_numeric(table, unrelated):
    X, y = table[0].assign(unrelated=unrelated), table[1]
    np.testing.assert_array_equal(GBFSClassifier().fit_transform(X, y), X[["b", "f"]].to_numpy(), strict=True)


def test_a_grid_search_rejects_a_price_that_admits_nothing(table):
    assert GridSearchCV(GBFSClassifier(), {"mu": [1e6, 8]}, cv=3).fit(*table).best_params_ == {"mu": 8}


def test_select_from_model_reads_its_importances(table):
    assert list(SelectFromModel(GBFSClassifier()).fit(*table).get_feature_names_out()) == ["b", "f"]


def test_select_from_model_keeps_no_column_when_none_is_admitted(table):
    assert not SelectFromModel(GBFSClassifier(mu=1e6)).fit(*table).get_support().any()


def test_select_from_model_keeps_a_weak_feature_beside_a_strong_one():
    X = np.random.default_rng(0).normal(size=(1000, 4))
    selector = SelectFromModel(GBFSRegressor()).fit(X[:, :3], X @ [10, 1, 0, 0.3])
    assert selector.get_support().tolist() == [True, True, False]


def test_score_takes_booleans_that_are_held_as_objects(table):
    X, y = table[0], table[0]["b"] > 0
    assert GBFSClassifier().fit(X, y.astype(object)).score(X, y.astype(object)) > 0.98


def test_the_last_stage_is_the_model(table):
    X, y = table
    model = GBFSClassifier(n_estimators=7).fit(X, y)
    stages = list(model.staged_predict_proba(X))
    assert len(stages) == 7
    np.testing.assert_array_equal(stages[-1], model.predict_proba(X))


def test_a_model_does_not_carry_the_columns_that_it_passed_over():
    X = np.random.default_rng(0).normal(size=(200, 3000))
    model = GBFSClassifier(n_estimators=5).fit(X, X[:, 0] > 0)
    assert len(pickle.dumps(model)) < X.nbytes / 20
