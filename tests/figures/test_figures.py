import json
import math

import numpy as np
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbfs.data import DEMOS
from gbfs.figures.by_tree import TreeAxis, loss_figure, score_figure
from gbfs.figures.colors import bag_colors
from gbfs.figures.market import ROWS, market_figure
from gbfs.figures.timeline import MOST_ROWS, timeline_figure
from gbfs.model.replay import MarketDay, Offer
from gbfs.model.story import Story
from gbfs.studies.fit import Recipe, fit, training_rows
from gbfs.studies.market import market


def figures(recipe):
    model, settings, colors = fit(recipe), recipe.settings, bag_colors(recipe.bags)
    story, days = Story.of(model), list(market(model, *training_rows(recipe), top=ROWS))
    axis = TreeAxis.for_story(story, settings.n_estimators)
    return story, {
        "loss": loss_figure(story, axis),
        "score": score_figure(
            story, axis, recipe.dataset.scoring, recipe.dataset.chance([recipe.dataset.valid])
        ),
        "timeline": timeline_figure(story, axis, colors),
        "market": market_figure(days, story.mu, settings.times_paid, colors),
    }


def trace(figure, name):
    return next(each for each in figure["data"] if each.get("name") == name)


@pytest.mark.parametrize("changes", [{}, {"mu": 1e4}, {"mu": 0}, {"epsilon": math.inf}, {"max_features": 3}])
def test_plotly_accepts_every_figure(bagged_sensors, changes):
    for figure in figures(bagged_sensors.with_settings(n_estimators=6, **changes))[1].values():
        assert len(go.Figure(figure).data) == len(figure["data"])


def test_the_curves_are_the_history_with_the_majority_line_and_the_stop(sensors):
    story, drawn = figures(sensors.with_settings(lam=30))
    data = sensors.dataset
    assert trace(drawn["loss"], "training")["y"] == pytest.approx(story.history["train_loss"], abs=1e-5)
    assert trace(drawn["score"], "validation")["y"] == pytest.approx(story.history["valid_score"], abs=1e-5)
    majority = (data.y.iloc[data.valid] == data.y.iloc[data.train].mode()[0]).mean()
    assert trace(drawn["score"], "guessing")["y"] == pytest.approx([majority] * 2, abs=1e-5)
    assert f"stops at {story.trees}: another round" in drawn["loss"]["layout"]["annotations"][-1]["text"]


def test_the_timeline_marks_each_admission_in_its_bags_colour(bagged_sensors):
    story, drawn = figures(bagged_sensors.with_settings(n_estimators=30))
    marks, colors = trace(drawn["timeline"], "admissions"), bag_colors(bagged_sensors.bags)
    assert [round(x**2) for x in marks["x"]] == [entry.tree for entry in story.admissions]
    assert marks["marker"]["color"] == [colors[entry.feature.split()[0]] for entry in story.admissions]


def test_a_slopes_stroke_leans_and_a_trees_is_upright():
    story, drawn = figures(Recipe(DEMOS["diabetes"].load()))
    x = drawn["timeline"]["data"][0]["x"]
    uses = [tree for entry in story.admissions for tree in entry.used_in[1:]]
    assert [top > foot for foot, top in zip(x[::3], x[1::3], strict=True)] == [
        use in story.slopes for use in uses
    ]
    assert 0 < len(story.slopes) < story.trees


def test_the_timeline_joins_a_pair():
    timeline = figures(Recipe(DEMOS["xor"].load()).with_settings(n_estimators=3))[1]["timeline"]
    assert trace(timeline, "pairs")["y"] == [0, -1, None]


def test_of_hundreds_of_features_the_timeline_keeps_the_strongest(make_dataset):
    X = np.random.default_rng(0).normal(size=(800, 300))
    recipe = Recipe(make_dataset(X, X[:, 7] + np.arange(800) % 3, "regression"))
    story = Story.of(fit(recipe.with_settings(mu=0, lam=0, n_estimators=60)))
    layout = timeline_figure(story, TreeAxis(60), {})["layout"]
    assert len(story.admissions) > 100
    assert len(layout["yaxis"]["ticktext"]) == MOST_ROWS
    assert "7" in layout["yaxis"]["ticktext"]
    assert f"{MOST_ROWS} of {len(story.admissions)}" in layout["title"]["text"]


def test_a_bar_is_past_its_price_at_the_tree_that_admits_it(sensors):
    story, drawn = figures(sensors.with_settings(n_estimators=40))
    for entry in story.admissions:
        frame = drawn["market"]["frames"][entry.tree - 1]
        row = frame["layout"]["yaxis"]["ticktext"].index(entry.feature)
        bars, prices, _ = frame["data"]
        assert bars["x"][row] > prices["x"][row]
        assert frame["layout"]["yaxis2"]["ticktext"][row].endswith(
            (", admitted</b>", ", joins free</b>", ", joins a pair</b>")
        )


def test_the_market_shows_free_members_and_the_share_of_a_cap_that_is_paid(bagged_sensors):
    frames = figures(bagged_sensors.with_settings(epsilon=0.3, n_estimators=20))[1]["market"]["frames"]
    words = " ".join(text for frame in frames for text in frame["layout"]["yaxis2"]["ticktext"])
    assert all(word in words for word in ("paid 1/3", "paid 2/3", "free"))


@given(st.lists(st.permutations("abcdefghijk"), min_size=2, max_size=2))
def test_a_feature_that_stays_in_the_market_keeps_its_row(orders):
    days = [
        MarketDay(
            tree, tuple(Offer(name, None, 20 - k, 30, 0, "under price") for k, name in enumerate(order))
        )
        for tree, order in enumerate(orders, 1)
    ]
    before, after = (
        frame["layout"]["yaxis"]["ticktext"] for frame in market_figure(days, 30, 1, {})["frames"]
    )
    assert set(after) == set(orders[1][:ROWS])
    assert all(before.index(name) == after.index(name) for name in set(before) & set(after))


def test_a_name_stays_text_in_every_figure(make_dataset):
    y = np.arange(300) % 3 == 0
    drawn = json.dumps(figures(Recipe(make_dataset({"<i>x</i>": y}, y)))[1])
    assert "&lt;i&gt;x" in drawn
    assert "<i>" not in drawn


@pytest.mark.parametrize(("mu", "is_no_better"), [(30, False), (1e6, True)])
def test_the_scores_curve_says_when_the_fit_is_no_better_than_guessing(sensors, mu, is_no_better):
    notes = figures(sensors.with_settings(mu=mu))[1]["score"]["layout"]["annotations"]
    assert any("no better than guessing" in note["text"] for note in notes) == is_no_better
