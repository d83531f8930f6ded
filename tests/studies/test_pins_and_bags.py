import json
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from gbfs.bags import BagSet
from gbfs.figures.colors import MUTED, bag_colors
from gbfs.model.story import Story
from gbfs.studies.bag_ladder import bag_ladder
from gbfs.studies.bags_alone import bags_alone
from gbfs.studies.fit import fit
from gbfs.studies.pins import Pin
from gbfs.studies.recovery import recovery
from gbfs.studies.shuffled_bags import ShuffleTest, _until_settled, shuffle_test
from gbfs.ui.views.bag_map import bags_in_order
from gbfs.ui.views.chips import card, chip, chip_row
from gbfs.validation.progress import Progress, finish


@pytest.fixture(scope="module")
def pin(sensors):
    return Pin.of(sensors, fit(sensors))


def test_a_pin_survives_strict_json_even_with_an_undefined_score(pin):
    undefined = replace(pin, score=(math.nan, *pin.score[1:]))
    back = Pin.from_dict(json.loads(json.dumps(undefined.to_dict(), allow_nan=False)))
    assert back.is_same(undefined)
    assert not back.is_same(pin)
    assert Pin.from_dict(pin.to_dict()) == pin


@pytest.mark.parametrize("damage", [{"loss": []}, {"trees": "x"}, {"features": None}, {"trees": [1]}])
def test_a_damaged_pin_is_refused(pin, damage):
    with pytest.raises(ValueError, match="pinned run is damaged"):
        Pin.from_dict(pin.to_dict() | damage)


def test_a_pin_names_its_settings_and_the_features_that_went(sensors, pin):
    dearer = sensors.with_settings(mu=50.0, epsilon=math.inf, max_depth=3)
    other = Pin.of(dearer, fit(dearer))
    assert other.name == "μ = 50.0, no bags, ε = ∞, tree depth = 3"
    came, went, stayed = pin.changes_to(other)
    assert (came, stayed) == ([], list(other.features))
    assert went and sorted(went + stayed) == sorted(pin.features)


def test_free_riders_cost_precision_until_members_pay_a_share(bagged_sensors):
    truth = bagged_sensors.dataset.truth
    papers = bagged_sensors.with_settings(slopes=False, min_split_gain=0, lam=2)
    free, sharing = (fit(papers.with_settings(member_share=share)) for share in (0.0, 0.7))
    table = recovery(Story.of(free), truth)
    found = len(set(free.selected_) & set(truth))
    assert table.iloc[-1][["precision", "recall"]].tolist() == [
        found / len(free.selected_),
        found / len(truth),
    ]
    assert table["selected"].tolist() == free.history_["n_features"].tolist()
    assert table["precision"].iloc[-1] < 0.5 < recovery(Story.of(sharing), truth)["precision"].iloc[-1]


def test_the_map_has_every_feature_and_the_opened_bags_first(bagged_sensors):
    bags = bagged_sensors.bags
    recipe = replace(bagged_sensors, bags=bags.with_members(dict(list(bags.members.items())[1:])))
    model = fit(recipe)
    story, opened = Story.of(model), model.selected_bags_
    groups = bags_in_order(recipe, story, [])
    assert list(groups)[: len(opened) + 1] == [*opened, None]
    assert sorted(member for members in groups.values() for member in members) == sorted(recipe.columns)
    first_with = model.history_["n_bags"].searchsorted(range(1, len(opened) + 1)).tolist()
    assert list(story.openings.values()) == first_with


def test_the_ladder_climbs_from_the_constant_model_in_the_order_of_opening(bagged_sensors):
    recipe = replace(bagged_sensors, bags=replace(bagged_sensors.bags, bag_costs={"pump": 1, "valve": 3}))
    model = fit(recipe)
    table = bag_ladder(recipe, model)
    assert table["bag"][1:].tolist() == model.selected_bags_
    assert table["score"][0] == model.history_["valid_score"][0]
    assert table["adds"][1:3].sum() > 0.2
    assert table["total_cost"].iloc[-1] == 2 * len(model.selected_bags_)
    assert "motor" in table.finding.detail
    bars = go.Figure(table.figures[0]).data[0]
    assert bars.base[-1] + bars.x[-1] == pytest.approx(table["score"].iloc[-1])
    nothing = recipe.with_settings(mu=1e4)
    with pytest.raises(ValueError, match="opened no bag"):
        bag_ladder(nothing, fit(nothing))


def test_the_ranking_says_how_many_bags_tie(bagged_sensors):
    held = bagged_sensors.bags.members
    bags = bagged_sensors.bags.with_members({"a": held["valve"], "b": held["valve"], "idle": held["motor"]})
    table = bags_alone(replace(bagged_sensors, bags=bags).with_settings(n_estimators=10))
    assert table.finding.headline == "No bag stands out."
    symbols = go.Figure(table.figures[0]).data[0].marker.symbol
    assert symbols == ("circle", "circle", "circle-open")


@pytest.mark.parametrize(
    ("others", "n_features", "n_bags", "words"),
    [
        (0.6, 9, 2, "helps this model predict (p = 0.05)"),
        (0.5, 1, 1, "cannot tell whether the bags mean anything"),
        (0.4, 90, 10, "nearly every bag"),
        (0.4, 9, 2, "does not make the bags meaningless"),
        (0.5, 0, 0, "admit nothing"),
    ],
)
def test_the_shuffle_test_says_what_its_p_value_means(sensors, others, n_features, n_bags, words):
    table = pd.DataFrame({"loss": [0.5, *[others] * 19], "n_features": n_features, "n_bags": n_bags})
    bags = BagSet({f"bag {number}": ("pump current",) for number in range(10)})
    test = ShuffleTest(replace(sensors, bags=bags), table, 19, 5)
    assert words in " ".join(test.finding)
    assert len(go.Figure(test.figures[0]).data[0].x) == 19


def test_names_on_chips_stay_text():
    name = '"><img src=x>'
    html = card(name, name, "#000000", [chip_row(name, [chip(name, "#000000", hint=name)] * 500)])
    assert "<img" not in html
    assert "and 100 more" in html


def test_no_two_of_many_bags_share_a_colour_and_a_new_bag_changes_none():
    few, many = (bag_colors(BagSet({f"bag {k}": ("x",) for k in range(count)})) for count in (10, 2000))
    assert len({MUTED, *many.values()}) == 2001
    assert few.items() <= many.items()


def test_ending_the_shuffles_early_keeps_the_p_value_exact():
    def settled(losses):
        tests = (ShuffleTest(None, pd.DataFrame({"loss": losses[:count]}), 19, 5) for count in range(1, 21))
        return finish(_until_settled(Progress(0, 0, test) for test in tests))

    tests = [settled(losses) for losses in np.random.default_rng(0).random((1000, 20))]  # no bags are special
    for level in (0.05, 0.25, 0.5):
        assert np.mean([test.p_value <= level for test in tests]) == pytest.approx(level, rel=0.25)
    assert np.mean([len(test.table) for test in tests]) < 10


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_bags_that_cannot_matter_need_only_three_shuffles(sensors, n_jobs):
    free = replace(sensors, bags=BagSet.natural_to(sensors.dataset)).with_settings(
        mu=0.0, n_estimators=1, max_depth=1
    )
    test = shuffle_test(free, n_shuffles=39, n_folds=2, n_jobs=n_jobs)
    assert (test.table["shuffle"].tolist(), test.p_value) == ([0, 1, 2, 3], 1)
    assert "3 of 3 shuffles did as well as yours, so no more were needed" in test.finding[1]
