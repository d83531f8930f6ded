from itertools import islice

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from gbfs.data import DEMOS
from gbfs.figures.learned import effect_figure, surface_figure
from gbfs.figures.tree import hidden_branches, tree_figure
from gbfs.model.parameters import Settings
from gbfs.model.truncated import Truncated
from gbfs.studies.fit import Recipe, fit
from gbfs.studies.learned import MISSING, Learned


@pytest.mark.parametrize("demo", ["breast_cancer", "wine", "diabetes"])
def test_a_model_cut_off_at_a_tree_predicts_as_that_stage_does(demo):
    recipe = Recipe(dataset := DEMOS[demo].load())
    model = fit(recipe)
    cut = Truncated(model.record_, 3)
    stages = model.staged_decision_function if dataset.task.has_classes else model.staged_predict
    staged = next(islice(stages(dataset.X), 2, None))
    centre = 0 if dataset.task.has_classes else dataset.y.iloc[dataset.train].mean()
    assert centre + cut.scores(cut.binned(dataset.X[cut.names])).T.squeeze() == pytest.approx(staged)


def test_a_curve_is_the_mean_prediction_with_the_feature_set_to_each_value():
    recipe = Recipe(dataset := DEMOS["wine"].load())
    model, X = fit(recipe), dataset.X.iloc[dataset.train]
    learned = Learned(recipe, model, label="cultivar 2")
    sweep = learned.sweep(model.selected_[0])
    plain = [model.predict_proba(X.assign(**{sweep.feature: value}))[:, 1].mean() for value in sweep.values]
    assert learned.curve(sweep) == pytest.approx(plain)


def test_the_surface_has_its_rows_along_the_upright_feature(make_dataset):
    x, y = np.random.default_rng(0).uniform(-1, 1, (2, 1000))
    recipe = Recipe(make_dataset({"x": x, "y": y}, (x > 0.5) & (y < 0)))
    learned = Learned(recipe, fit(recipe), label=True)
    across, up = learned.sweep("x"), learned.sweep("y")
    inside = np.outer(up.stops < 0, across.stops > 0.5)
    assert ((learned.surface(across, up) > 0.5) == inside).mean() > 0.97


def test_text_gaps_dates_flags_and_sparse_columns_are_swept_and_drawn(make_dataset):
    rng = np.random.default_rng(0)
    days, flag, count = rng.integers(0, 900, 800), rng.random(800) < 0.5, rng.poisson(0.5, 800)
    kind, size = pd.Series(rng.choice(["<b>a", "b", None], 800)), rng.normal(size=800)
    X = {
        "kind": kind,
        "day": pd.Timestamp("2020-01-01", tz="UTC") + pd.to_timedelta(days, "D"),
        "wait": pd.to_timedelta(wait := rng.integers(0, 90, 800), "h"),
        "flag": flag,
        "count": pd.arrays.SparseArray(count, fill_value=0),
        "size": pd.Series(size, dtype="Float64").mask(rng.random(800) < 0.1).mask(size > 2, np.inf),
    }
    y = 3 * kind.isna() + days / 300 + wait / 30 + 2 * flag + count + size
    recipe = Recipe(make_dataset(X, y, "regression"))
    learned = Learned(recipe, fit(recipe))
    sweeps = {name: learned.sweep(name) for name in X}
    assert sweeps["kind"].levels == (MISSING, "<b>a", "b")
    assert learned.curve(sweeps["kind"]) @ [1, -1, 0] == pytest.approx(3, abs=0.3)
    for name, sweep in list(sweeps.items())[1:]:
        curve, heights = learned.curve(sweep), learned.surface(sweeps["kind"], sweep)
        assert curve[-1] > curve[0] + 1, name
        assert go.Figure(effect_figure(sweep, curve, False)).to_json()
        figure = go.Figure(surface_figure(sweeps["kind"], sweep, heights, learned.targets, None))
        assert figure.layout.xaxis.ticktext[1] == "&lt;b&gt;a"
        assert figure.to_json()


def test_a_drawn_tree_marks_the_splits_that_paid_and_folds_its_deep_levels(sensors):
    nodes = fit(Recipe(sensors.dataset, settings=Settings(max_depth=6, n_estimators=1, mu=1.0))).nodes_
    figure = go.Figure(tree_figure(nodes, {}))
    heavy = [box.text for box in figure.layout.annotations if box.borderwidth == 3]
    assert len(heavy) == len(nodes.query("price > 0 and depth < 4")) > 1
    assert all("pays" in text for text in heavy)
    folded = [node for node in figure.data[1].customdata if node is not None]
    assert sorted(folded) == nodes.query("depth == 4 and left > 0")["node"].tolist() != []
    assert list(hidden_branches(nodes)) == sorted(folded)
    root = go.Figure(tree_figure(nodes, {}, root=folded[0])).data[1].hovertext[-1]
    assert nodes.set_index("node")["feature"][folded[0]] in root


def test_a_slope_is_drawn_as_what_its_round_adds_to_the_predictions():
    recipe = Recipe(DEMOS["diabetes"].load())
    model = fit(recipe)
    slope = model.nodes_.query("kind == 'slope' and feature == 'body mass index'").iloc[0]
    before, after = (Learned(recipe, model, slope["iteration"] + step) for step in (-1, 0))
    sweep = after.sweep("body mass index")
    (line,) = after.slope(sweep)
    assert line == pytest.approx(after.curve(sweep) - before.curve(sweep))
    per_deviation = np.polyfit(sweep.stops / sweep.places.std(), line, 1)[0]
    assert per_deviation == pytest.approx(slope["value"], rel=0.05)


def test_on_a_small_table_a_straight_effect_does_not_zigzag_as_the_papers_trees_make_it(make_dataset):
    def share_going_back(seed, **settings):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(200, 3))
        recipe = Recipe(make_dataset(X, X.sum(axis=1) + rng.normal(size=200), "regression"))
        learned = Learned(recipe, fit(recipe.with_settings(**settings)))
        steps = np.diff([learned.curve(learned.sweep(name)) for name in "012"])
        return -steps[steps < 0].sum() / np.abs(steps).sum()

    papers = {"slopes": False, "min_split_gain": 0, "lam": 2}
    assert np.mean([share_going_back(seed) for seed in range(3)]) < 0.03
    assert np.mean([share_going_back(seed, **papers) for seed in range(3)]) > 0.06
