from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gbfs.bags import BagSet
from gbfs.data import DEMOS, Choices, Reading, load_dataset
from gbfs.studies import recipe_for
from gbfs.studies.fit import Recipe, fit
from gbfs.studies.leaks import MOST, find_leaks

SENSORS = DEMOS["sensors"].load()
FAULT = (SENSORS.y == "fault").to_numpy()
NOISE = np.random.default_rng(1).random(len(FAULT))


def names(dataset, bags=None):
    recipe = Recipe(dataset, bags or BagSet())
    return [leak.name for leak in find_leaks(recipe, fit(recipe) if bags else None)]


@pytest.mark.parametrize(
    "column",
    [
        FAULT + NOISE,
        np.where(FAULT, NOISE, np.nan),
        np.char.add(np.where(FAULT, "a", "b"), NOISE.round(1).astype(str)),
    ],
    ids=["a number", "its gaps", "a code"],
)
def test_a_column_that_tells_the_class_is_found(column):
    assert names(replace(SENSORS, X=SENSORS.X.assign(told=column))) == ["told"]


@pytest.mark.parametrize("demo", DEMOS)
def test_an_honest_table_has_no_leak(demo):
    assert names(DEMOS[demo].load()) == []


def test_a_bag_is_found_when_no_member_tells_alone():
    dataset = replace(SENSORS, X=SENSORS.X.assign(a=NOISE > 0.5, b=(NOISE > 0.5) ^ FAULT))
    assert names(dataset, BagSet({"audit": ("a", "b"), "pump": tuple(SENSORS.bags["pump"])})) == ["audit"]


def test_validation_rows_are_not_looked_at():
    told = FAULT.astype(float)
    told[SENSORS.valid] = NOISE[SENSORS.valid]
    assert names(replace(SENSORS, X=SENSORS.X.assign(told=told))) == ["told"]


@pytest.mark.parametrize("missing", [(), ("-200",)])
def test_the_benzene_sensor_gives_benzene_away(data_dir, missing):
    choices = Choices("C6H6(GT)", Reading(missing=missing))
    assert names(load_dataset(data_dir / "wild" / "AirQualityUCI.csv", choices)) == ["PT08.S2(NMHC)"]


def test_marker_genes_among_hundreds_of_equals_are_not_leaks_but_a_copy_of_the_label_is(load_set):
    X, y = load_set("leukemia_symbols")
    assert names(recipe_for(X, y).dataset) == []
    assert names(recipe_for(X.join((y == "ALL").rename("ward")), y).dataset) == ["ward"]


def test_an_easy_target_has_no_leak():
    random, y = np.random.default_rng(0), np.arange(80) % 2
    X = random.normal(size=(80, 400)) + np.outer(y, np.linspace(0, 6, 400))
    assert names(recipe_for(X, y).dataset, BagSet({"strong": ("x398", "x399")})) == []


def test_a_leak_is_found_among_many_strong_columns_and_among_its_own_copies():
    strong = {f"strong {i}": 3 * FAULT + np.random.default_rng(i).normal(size=len(FAULT)) for i in range(40)}
    assert names(replace(SENSORS, X=SENSORS.X.assign(**strong, told=FAULT + NOISE))) == ["told"]
    copies = {f"told {i}": FAULT + NOISE * i / 40 for i in range(40)}
    assert len(names(replace(SENSORS, X=SENSORS.X.assign(**copies)))) == MOST


def test_a_column_that_only_tells_the_groups_apart_is_no_leak():
    person = np.repeat(np.arange(60), 40)
    X = pd.DataFrame({"height": np.random.default_rng(0).normal(size=60)[person], "told": person % 2})
    assert names(recipe_for(X, person % 2, groups=person).dataset) == ["told"]


def test_how_a_steak_is_liked_gives_away_who_eats_it(data_dir):
    dataset = load_dataset(data_dir / "field" / "steak-risk-survey.csv", Choices("Do you eat steak?"))
    assert names(dataset) == ["How do you like your steak prepared?"]
