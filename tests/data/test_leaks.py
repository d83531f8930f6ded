from dataclasses import replace

import numpy as np
import pytest

from gbfs.bags import BagSet
from gbfs.data import DEMOS, Choices, Reading, load_dataset
from gbfs.studies.fit import Recipe, fit
from gbfs.studies.leaks import find_leaks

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
