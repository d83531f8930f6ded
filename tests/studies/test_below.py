from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy import stats
from sklearn import metrics

from gbfs.model.tasks import SURVIVAL
from gbfs.studies import (
    against_target,
    confusion,
    curves,
    final_result,
    held_out_predictions,
    reasons,
    recipe_for,
)
from gbfs.studies.below import sections_below
from gbfs.studies.predictions import predictions_of

MARKUP = "<img src=x>"
QUICK = {"n_estimators": 10, "learning_rate": 0.5, "mu": 3.0, "random_split": True}


def result_of(kind, n=240, **more):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(n, 3)), columns=["a", MARKUP, "idle"])
    X["colour"] = random.choice(["red", "green", MARKUP], n)
    X.loc[::9, "a"] = np.nan
    signal = 1.5 * X["a"].fillna(0) + X[MARKUP] + 2 * (X["colour"] == "red") + random.normal(size=n)
    lasted, followed = np.ceil(20 * random.exponential(np.exp(-signal / 2))), random.integers(1, 60, n)
    y = {
        "two": np.where(signal > 1.5, MARKUP, "well"),
        "many": np.array(["low", MARKUP, "high"])[np.digitize(signal, [-0.5, 1.5])],
        "quantity": signal,
        "survival": np.column_stack([np.minimum(lasted, followed), lasted <= followed]),
    }[kind]
    return final_result(recipe_for(X, y, **QUICK, **more), n_folds=3, n_repeats=1, keep_mu=True)


@pytest.fixture(scope="module")
def results():
    weights = np.random.default_rng(1).uniform(0.2, 3, 240)
    found = {kind: result_of(kind) for kind in ("two", "many", "quantity", "survival")}
    return found | {
        "weighted": result_of("two", sample_weight=weights, adjust_for=["colour"], scoring="roc_auc")
    }


@pytest.mark.parametrize("kind", ["two", "weighted"])
def test_the_areas_are_scikit_learns_in_each_fold_and_those_under_the_drawn_curves(results, kind):
    result = results[kind]
    found, dataset, rows = curves(result), result.recipe.dataset, held_out_predictions(result)
    weights = np.ones(len(rows)) if dataset.weights is None else dataset.weights
    is_positive, chances = rows["actual"] == dataset.positive, rows[f"P({dataset.positive})"]
    for name, measure, drawn in (
        ("auc", metrics.roc_auc_score, found.roc),
        ("average_precision", metrics.average_precision_score, found.precision_recall),
    ):
        folds = result.held_out.tested
        each = [measure(is_positive[fold], chances[fold], sample_weight=weights[fold]) for fold in folds]
        area = np.average(each, weights=[weights[fold].sum() for fold in folds])
        assert found.table[name][0] == pytest.approx(area)
        assert np.trapezoid(drawn.iloc[:, 2], drawn.iloc[:, 1]) == pytest.approx(area, abs=1e-6)
    assert found.brier == pytest.approx(metrics.brier_score_loss(is_positive, chances, sample_weight=weights))


def test_the_area_under_the_roc_curve_is_the_score_in_the_sentence(results):
    assert curves(results["weighted"]).table["auc"][0] == pytest.approx(results["weighted"].nested.value)


@pytest.mark.parametrize("kind", ["two", "weighted"])
@pytest.mark.parametrize("threshold", [0.2, 0.7])
def test_the_calls_at_a_threshold_are_those_of_each_folds_model_with_that_threshold(results, kind, threshold):
    result = results[kind]
    dataset, called = result.recipe.dataset, pd.Series("", range(240))
    for model, rows in zip(result.fold_models, result.held_out.tested, strict=True):
        called[rows] = model.set_params(threshold=threshold).predict(dataset.X.iloc[rows])
        model.set_params(threshold=None)
    found, more = confusion(result, threshold), {"sample_weight": dataset.weights}
    assert np.allclose(found.counts, metrics.confusion_matrix(dataset.y, called, **more))
    rates, truth, said = found.table.iloc[0], dataset.y == dataset.positive, called == dataset.positive
    assert rates["sensitivity"] == pytest.approx(metrics.recall_score(truth, said, **more))
    assert rates["specificity"] == pytest.approx(metrics.recall_score(~truth, ~said, **more))
    assert rates["precision"] == pytest.approx(metrics.precision_score(truth, said, **more))


def test_with_no_threshold_the_calls_give_the_accuracy_in_the_sentence(results):
    counts = confusion(results["many"]).counts.to_numpy()
    assert np.trace(counts) / counts.sum() == pytest.approx(results["many"].nested.value)


def test_what_does_not_apply_is_refused_by_its_cause(results):
    for call, cause in (
        (lambda: confusion(results["many"], 0.3), "needs two classes"),
        (lambda: confusion(results["two"], 30), "from 0 to 1"),
        (lambda: confusion(results["survival"]), "a target with classes"),
        (lambda: curves(results["two"], second=True), "no second file"),
        (lambda: reasons(results["two"], 240), "never held out"),
        (lambda: against_target(results["two"], ["color"]), 'Did you mean "colour"'),
    ):
        with pytest.raises(ValueError, match=cause):
            call()


@pytest.mark.parametrize("kind", ["two", "weighted", "quantity", "survival"])
def test_a_rows_reasons_add_up_to_its_held_out_prediction(results, kind):
    result = results[kind]
    rows, positive = held_out_predictions(result), result.recipe.dataset.positive
    predicted = rows[{"quantity": "predicted", "survival": "risk"}.get(kind, f"P({positive})")]
    expected = np.log(predicted / (1 - predicted)) if positive else predicted
    assert np.allclose(rows.filter(like="part of").sum(axis="columns"), expected)
    one = reasons(result, 18)
    assert one.baseline + one.table["contribution"].sum() == pytest.approx(expected[18])


def test_the_reasons_for_each_of_many_classes_give_the_rows_chances(results):
    result = results["many"]
    each = [reasons(result, 5, label) for label in result.model.classes_]
    odds = np.exp([one.baseline + one.table["contribution"].sum() for one in each])
    assert np.allclose(odds / odds.sum(), held_out_predictions(result).filter(like="P(").loc[5])


def test_the_risk_groups_have_scipys_kaplan_meier_curves_and_the_high_one_falls_first(results):
    found = curves(results["survival"])
    times, events = SURVIVAL.unpack(results["survival"].recipe.dataset.y)
    for group, curve in found.curves.groupby("group"):
        inside = (found.groups == group).to_numpy()
        theirs = stats.ecdf(stats.CensoredData.right_censored(times[inside], ~events[inside])).sf
        assert np.allclose(curve["survival"], theirs.evaluate(curve["time"]))
        with pytest.warns(RuntimeWarning) if curve["low"][1:].isna().any() else np.errstate():
            low = theirs.confidence_interval(method="log-log").low
        assert np.allclose(curve["low"][1:], low.evaluate(curve["time"][1:]), equal_nan=True)
    assert found.table["events"].is_monotonic_increasing and found.table["rows"].between(70, 90).all()


@pytest.mark.parametrize("kind", ["two", "many", "quantity", "survival"])
def test_every_figure_is_valid_and_names_stay_text(results, kind):
    sections = [*sections_below(results[kind]), reasons(results[kind], 0).section]
    assert any("Each feature" in section.title for section in sections)
    for section in sections:
        assert section.figures and MARKUP not in section.html()
        assert all(MARKUP not in str(go.Figure(figure).to_dict()) for figure in section.figures)


def test_groups_widen_an_interval_only_as_far_as_their_rows_err_together(results):
    tested = predictions_of(results["two"])
    rows, everyone = tested.rows, np.ones(240, bool)

    def width(groups, hits):
        recipe = replace(tested.recipe, dataset=replace(tested.recipe.dataset, groups=groups))
        return np.ptp(replace(tested, recipe=recipe).share(hits, everyone)[1:])

    apart = width(None, rows % 2 == 0)
    assert width(rows // 12, rows % 2 == 0) < 1.2 * apart < 0.5 * width(rows % 20, rows % 2 == 0)
    assert np.isnan(width(rows % 4, rows % 2 == 0))
