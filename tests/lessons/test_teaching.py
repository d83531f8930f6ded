"""The answers in docs/teaching.md, from the addresses that its exercises give."""

import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from gbfs.bags import BagSet
from gbfs.export.links import FitLink, LessonLink
from gbfs.lessons import LESSONS
from gbfs.lessons.lesson import validation_score
from gbfs.model.parameters import Settings
from gbfs.studies.fit import Recipe, fit

PAGE = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
SENSORS, BAGGED, SWITCHES, ROWS, SLOPED = (
    dict(parse_qsl(query)) for query in re.findall(r"Open `/\w*\?(\S+)`", PAGE)
)


def fitted(query, **changes):
    link = FitLink.read(query)
    return fit(
        Recipe(link.dataset, link.bags if link.bags_on else BagSet(), link.settings).with_settings(**changes)
    )


@pytest.mark.parametrize(("mu", "features", "accuracy"), [("auto", 8, 0.86), (0, 60, 0.83), (30, 4, 0.80)])
def test_the_price_of_having_no_price(mu, features, accuracy):
    model = fitted(SENSORS, mu=mu)
    assert (len(model.selected_), round(validation_score(model), 2)) == (features, accuracy)


def test_paying_every_time():
    once, always = fitted(SENSORS), fitted(SENSORS, epsilon=float("inf"))
    assert set(always.selected_) == set(once.selected_)
    assert (len(once.history_) - 1, round(len(always.history_), -1)) == (200, 40)
    assert validation_score(always) < validation_score(once)


def test_free_riders():
    model = fitted(BAGGED)
    assert (len(model.selected_), set(model.selected_bags_)) == (24, {"valve", "pump", "fan", "tank"})
    assert model.admissions_["free_rider"].mean() > 0.5


def test_two_switches():
    model = fitted(SWITCHES, find_pairs=True)
    assert not len(fitted(SWITCHES).selected_)
    assert (set(model.selected_), round(validation_score(model), 2)) == (
        {"left switch", "right switch"},
        0.95,
    )


@pytest.mark.parametrize(
    ("method", "found"),
    [
        ("trees", {100: "a", 200: ["noise 93"], 500: "abc", 1000: "abcd"}),
        ("trees and slopes", {200: "abc", 500: "abcd"}),
    ],
)
def test_how_many_rows(method, found):
    for rows, names in found.items():
        recipe = LESSONS["generator"].recipe(
            **LessonLink.read(ROWS).values | {"rows": rows, "method": method}
        )
        assert sorted(fit(recipe).selected_) == list(names)


def test_straight_or_bent():
    model = fitted(SLOPED)
    sloped = set(model.nodes_.query("kind == 'slope'")["feature"])
    assert FitLink.read(SLOPED).settings == Settings()
    assert (len(sloped), set(model.selected_) - sloped) == (5, {"pump temp", "pump current", "fan speed"})
