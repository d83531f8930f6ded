from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, log_loss, r2_score

from gbfs.bags import BagSet
from gbfs.model.metrics import METRICS
from gbfs.model.tasks import SURVIVAL
from gbfs.studies.estimate import iter_interval, pooled, predict_valid
from gbfs.studies.fit import Recipe, fit, training_rows
from gbfs.studies.folds import bin_fold, bin_training, keeping, on_rows
from gbfs.validation.progress import last


@pytest.fixture(scope="module")
def surveyed(make_dataset):
    """The few rows that carry most of the weight follow column 1, and the many others follow column 0."""
    random = np.random.default_rng(0)
    X, heavy = random.normal(size=(800, 4)), random.random(800) < 0.25
    weights = np.where(heavy, 60.0, 1.0)
    y = np.where(heavy, X[:, 1], X[:, 0]) + 0.3 * random.normal(size=800)
    return {
        task: Recipe(make_dataset(X, target, task, weights=weights / weights.mean()))
        for task, target in (("classification", y > 0.5), ("regression", y))
    }


def test_every_way_to_a_fit_carries_the_weights(surveyed):
    recipe = surveyed["classification"]
    assert fit(recipe).selected_[0] == "1"
    assert fit(Recipe(replace(recipe.dataset, weights=None))).selected_[0] == "0"
    for rows in (training_rows(recipe), bin_training(on_rows(recipe, np.arange(100, 800)))):
        assert recipe.new_model().fit(*rows).selected_[0] == "1"


@pytest.mark.parametrize(("task", "score"), [("classification", accuracy_score), ("regression", r2_score)])
def test_every_held_out_score_is_weighted(surveyed, task, score):
    recipe = surveyed[task]
    dataset, model = recipe.dataset, fit(recipe)
    X, y, weights = (
        dataset.X.iloc[dataset.valid],
        dataset.y.iloc[dataset.valid],
        dataset.weights[dataset.valid],
    )
    expected = pytest.approx(score(y, model.predict(X), sample_weight=weights))
    outcome = last(bin_fold(recipe, 1).iter_outcome(BagSet()))
    assert outcome.score == expected
    assert model.history_["valid_score"].iloc[-1] == expected
    assert pooled(dataset, [dataset.valid], [predict_valid(recipe, model)]).estimate.value == expected
    if dataset.task.has_classes:
        assert outcome.loss == pytest.approx(log_loss(y, model.predict_proba(X), sample_weight=weights))


@pytest.mark.parametrize("name", ["accuracy", "average_precision"])
def test_guessing_follows_the_weights(name):
    y, weights = pd.Series([0, 0, 0, 1]), np.array([1.0, 1, 1, 9])
    assert METRICS[name].chance(y, 1, weights) == 0.75


def test_uneven_weights_widen_the_interval_as_fewer_rows_would(surveyed):
    dataset = surveyed["classification"].dataset
    coin = pd.DataFrame(np.random.default_rng(1).dirichlet([1, 1], len(dataset.valid)), columns=[False, True])
    weighted, even = (
        np.ptp(last(iter_interval(pooled(one, [dataset.valid], [coin]))).interval)
        for one in (dataset, replace(dataset, weights=None))
    )
    assert 1.7 < weighted / even < 2.5


def test_covariates_stay_in_however_the_columns_are_narrowed(surveyed):
    recipe = Recipe(replace(surveyed["regression"].dataset, covariates=("1",)))
    bagged = replace(recipe, bags=BagSet({"bag": ("2", "3")}, only_bagged=True))
    assert (bagged.columns, bagged.candidates) == (["1", "2", "3"], ["2", "3"])
    assert bagged.with_everything_free().columns == bagged.columns
    assert keeping(recipe, ["3"]).columns == ["1", "3"]
    alone = last(bin_fold(recipe, 1).iter_outcome(BagSet(), columns=[]))
    assert alone.selected == ()
    assert alone.score > 0.7


@pytest.mark.parametrize("spread", [0, 1])
def test_the_interval_of_concordance_holds_under_heavy_censoring(make_dataset, spread):
    random = np.random.default_rng(0)

    def held_out(n_rows):
        risks, lost = random.normal(size=n_rows), random.exponential(0.12, n_rows)
        due = random.exponential(size=n_rows) / np.exp(risks)
        y = SURVIVAL.pack(pd.Series(np.minimum(due, lost)), pd.Series(due < lost))
        weights = np.exp(random.normal(0, spread, n_rows)) if spread else None
        dataset = make_dataset(risks[:, None], y, "survival", scoring="concordance", weights=weights)
        return pooled(dataset, [np.arange(n_rows)], [pd.DataFrame({"risk": risks})])

    truth = held_out(50_000).score()
    low, high = np.transpose([last(iter_interval(held_out(200))).interval for _ in range(40)])
    assert np.mean((low < truth) & (truth < high)) >= 0.9
    assert np.median(high - low) < (0.4 if spread else 0.3)
