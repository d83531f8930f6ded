"""The studies and Compare, with covariates, weights and survival times."""

import numpy as np
import pandas as pd
import pytest

from gbfs.bags import BagSet
from gbfs.model.tasks import SURVIVAL
from gbfs.studies import (
    bag_ladder,
    bags_alone,
    best_set,
    compare,
    drop_each,
    fit,
    mu_path,
    recipe_for,
    selection_stability,
    shuffle_test,
)
from gbfs.studies.baselines.linear import ridge_cox
from gbfs.studies.baselines.methods import GBFS, methods_for
from gbfs.studies.baselines.training import Training
from gbfs.studies.bench import Bench
from gbfs.studies.folds import bin_fold, fold_recipes
from gbfs.validation.progress import last

QUICK = {"n_estimators": 8, "learning_rate": 0.5, "random_split": True}
BAGS = {"real": ["gene"], "other": ["mirror", "idle"]}
KINDS = ["classes", "quantity", "survival"]


def designed(kind, bags=None):
    """Age counts most, and has a mirror. The gene counts in the heavy rows, and the decoy in the others."""
    random, n = np.random.default_rng(0), 400
    X = pd.DataFrame(random.normal(size=(n, 5)), columns=["mirror", "age", "idle", "gene", "decoy"])
    X["mirror"] = X["age"] + 0.3 * X["mirror"]
    is_heavy = np.arange(n) % 2 == 0
    signal = 2 * X["age"] + np.where(is_heavy, 1.5 * X["gene"], 4 * X["decoy"])
    lasted, followed = random.exponential(np.exp(-signal)), random.exponential(5, n)
    y = {
        "classes": signal > 0.5 * random.logistic(size=n),
        "quantity": signal + random.normal(size=n),
        "survival": np.column_stack([np.minimum(lasted, followed), lasted < followed]),
    }[kind]
    return recipe_for(X, y, bags, adjust_for=["age"], sample_weight=np.where(is_heavy, 50, 1), **QUICK)


@pytest.mark.parametrize("kind", KINDS)
def test_every_study_finds_what_counts_beyond_the_covariates_in_the_heavy_rows(kind):
    plain, bagged = designed(kind), designed(kind, BAGS)
    stable, drops = selection_stability(plain, 4).table, drop_each(plain, n_folds=3).table
    assert stable["name"][0] == drops["name"][0] == "gene" and "age" not in {*stable["name"], *drops["name"]}
    assert best_set(plain, 1, n_folds=2).kept == ["gene"]
    assert bags_alone(bagged, 2)["bag"][0] == bag_ladder(bagged, fit(bagged))["bag"][1] == "real"
    for answer in (mu_path(plain, 4, 2), shuffle_test(bagged, 2, 2)):
        assert answer.section.html()


@pytest.mark.parametrize("kind", KINDS)
def test_a_refit_on_the_bench_is_the_estimators(kind):
    fold = bin_fold(next(fold_recipes(designed(kind).with_settings(mu=2.0))), 1)
    theirs = last(fold.iter_outcome(BagSet(), None, ["gene", "idle"]))
    steps = Bench.of(fold, fold.held_out.settings).without(["mirror", "decoy"]).iter_outcome()
    with pytest.raises(StopIteration) as end:
        while True:
            next(steps)
    ours = end.value.value
    assert (ours.loss, ours.score, ours.rows) == pytest.approx((theirs.loss, theirs.score, theirs.rows))
    assert ours.selected == theirs.selected


@pytest.mark.parametrize("kind", KINDS)
def test_every_method_that_runs_heeds_the_covariates_and_the_weights(kind):
    recipe = designed(kind)
    for method in methods_for(recipe):
        steps = (step for step in method.choose(Training(recipe, [2 if "forest" in method.name else 1])))
        chosen = [recipe.columns[place] for place in next(step for step in steps if step is not None)]
        assert "gene" in chosen and not {"age", "decoy"} & set(chosen), method.name


@pytest.mark.parametrize(("kind", "judge"), [("classes", "svm"), ("quantity", "trees"), ("survival", "own")])
def test_a_comparison_scores_the_covariates_with_the_features(kind, judge):
    recipe = designed(kind)
    result = compare(recipe, methods_for(recipe)[1:2], k=[1], n_folds=1, judge=judge)
    assert not result.failures and result.finished[0] == GBFS.name
    assert (
        pd.concat([result.scores, result.own_size])["score"] > (0.6 if kind == "quantity" else 0.75)
    ).all()
    assert "age" not in set(result.at_own_size.features["feature"])


def test_a_method_with_no_form_for_the_design_says_so():
    with pytest.raises(ValueError, match="mRMR has no form that takes covariates or weights"):
        compare(designed("classes"), ["mRMR"])
    with pytest.raises(ValueError, match="Random forest has no form that takes survival times"):
        compare(designed("survival"), ["Random forest"])
    with pytest.raises(ValueError, match="An SVM has no form"):
        compare(designed("survival"), judge="svm")


def test_coxs_model_finds_the_true_coefficients():
    random = np.random.default_rng(0)
    X = random.normal(size=(4000, 2))
    lasted, followed = random.exponential(np.exp(-X @ [1.0, -0.5])), random.exponential(2, 4000)
    y = SURVIVAL.pack(pd.Series(np.minimum(lasted, followed)), pd.Series(lasted < followed))
    assert ridge_cox(X, y.to_numpy(), None).weights == pytest.approx([1.0, -0.5], abs=0.06)


def test_with_a_number_of_bags_dropping_and_the_budget_refit_at_the_noise_floor():
    floor = designed("quantity", BAGS)
    counted = floor.with_settings(max_bags=1)
    for study in (lambda recipe: drop_each(recipe, n_folds=2), lambda recipe: best_set(recipe, 1, n_folds=2)):
        ours, theirs = (
            study(recipe).table.drop(columns="in_fit", errors="ignore") for recipe in (counted, floor)
        )
        pd.testing.assert_frame_equal(ours, theirs)
