import numpy as np
import pandas as pd
import pytest

from gbfs import GBFSClassifier, GBFSClassifierCV, GBFSRegressor
from gbfs.bags import BagSet
from gbfs.studies import fit, recipe_for

X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)), columns=list("abcd"))
y = (X["a"] + X["b"] > 0).astype(int)
GIVEN = {
    "mu": "auto",
    "epsilon": 0.3,
    "min_samples_leaf": 7,
    "max_depth": np.int64(3),
    "n_estimators": 2000,
    "bags": {"first": ["a", 2]},
    "bag_costs": {"first": 2},
    "feature_costs": pd.Series({"b": 1, "d": 3}),
    "scoring": "roc_auc",
    "pos_label": 0,
    "n_jobs": 1,
}


def test_a_model_and_its_parameters_by_name_give_that_models_fit():
    model = GBFSClassifier(**GIVEN)
    recipe = recipe_for(X, y, model=model)
    assert recipe.key == recipe_for(X, y, task="classification", **GIVEN).key
    train, valid = recipe.dataset.train, recipe.dataset.valid
    model.fit(X.iloc[train], y.iloc[train], eval_set=(X.iloc[valid], y.iloc[valid]))
    pd.testing.assert_frame_equal(fit(recipe).history_, model.history_)


def test_names_overrule_the_model():
    model = GBFSClassifier(mu=3, lam=1, bags={"one": ["a"]}, random_state=None)
    recipe = recipe_for(X, y, {"other": ["b"]}, model=model, lam=5)
    assert (recipe.settings.mu, recipe.settings.lam, recipe.bags) == (3, 5, BagSet({"other": ("b",)}))


def test_the_model_decides_the_task_and_a_rare_class_the_default_score():
    assert recipe_for(X, y, model=GBFSRegressor()).dataset.task == "regression"
    assert recipe_for(X, X["a"] > 1.4, model=GBFSClassifier()).dataset.scoring == "roc_auc"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"depth": 3}, 'no parameter "depth"'),
        ({"model": GBFSClassifierCV()}, "not GBFSClassifierCV"),
        ({"bags": {"one": [4]}}, "not a column"),
        ({"bags": {"one": "ab"}}, "list of columns"),
        ({"bags": ["a"]}, "list of columns"),
        ({"feature_costs": {"a": "dear"}}, "dear"),
        ({"bag_costs": {"one": 1}}, 'no bag "one"'),
        ({"epsilon": 0.01}, "at least the step size"),
    ],
)
def test_a_bad_parameter_names_the_cause(given, cause):
    with pytest.raises(ValueError, match=cause):
        recipe_for(X, y, **given)


def test_covariates_and_weights_reach_the_data_set_and_its_key():
    weights = np.arange(200) % 4
    recipe = recipe_for(X, y, adjust_for=["a", 2], sample_weight=weights, class_weight={0: 1, 1: 3})
    dataset, expected = recipe.dataset, (weights * (1 + 2 * y))[weights > 0]
    assert (dataset.covariates, dataset.X["a"].tolist()) == (("a", "c"), X["a"][weights > 0].tolist())
    np.testing.assert_allclose(dataset.weights, expected / expected.mean())
    others = recipe_for(X, y), recipe_for(X, y, adjust_for="a"), recipe_for(X, y, sample_weight=weights + 1)
    assert len({one.key for one in (recipe, *others)}) == 4


def test_a_y_of_times_and_events_is_survival():
    follow_up = pd.DataFrame({"event": X["b"] > -0.5, "time": np.exp(X["a"])})
    for given in (follow_up, follow_up.to_records(index=False)):
        dataset = recipe_for(X, given).dataset
        shown = dataset.task.columns(dataset.y)
        pd.testing.assert_frame_equal(shown, follow_up[["time", "event"]].astype({"event": int}))
