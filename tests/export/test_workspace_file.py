"""version_1/ and version_2/ hold a generated table and workspace files, never to be written again."""

import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gbfs.bags import BagSet
from gbfs.data import DEMOS, Choices, DataFile, Reading, Source
from gbfs.data.demos import scored_by
from gbfs.export.corrections import corrections
from gbfs.export.workspace_file import VERSION, SavedWork, is_workspace_file, read_workspace, shape_of
from gbfs.model.parameters import Settings
from gbfs.studies.fit import Recipe, fit
from gbfs.studies.pins import Pin

KEPT = Path(__file__).with_name("version_1")
SAVED = DataFile.from_path(KEPT / "clinic.gbfs.json")
LATEST = DataFile.from_path(KEPT.with_name("version_2") / "clinic.gbfs.json")
TABLE = DataFile.from_path(KEPT / "clinic.csv")
NO_SLOPES = {"slopes": False, "min_split_gain": 0}


def read(content):
    return read_workspace(DataFile("w.gbfs.json", content))


def changed(**parts):
    return json.dumps(json.loads(SAVED.content) | parts).encode()


def paths(value, path=()):
    """The place of every value inside JSON."""
    inside = (
        value.items() if isinstance(value, dict) else enumerate(value[:1]) if isinstance(value, list) else ()
    )
    return [place for key, held in inside for place in [(*path, key), *paths(held, (*path, key))]]


def test_a_version_1_file_still_opens():
    work = read_workspace(SAVED)
    source = work.source(work.data.find([TABLE]))
    assert source.choices == Choices(
        target="outcome",
        reading=Reading(separator=";", decimal=",", missing=("-200",), kinds={"ward": "category"}),
        roles={"bill": "ignored"},
        task="classification",
        positive="ill",
        scoring="roc_auc",
        split="group",
        split_by="patient",
    )
    dataset = source.dataset()
    assert dataset.X.columns.tolist() == ["ALT", "AST", "=1+1", "âge", "ward"]
    assert shape_of(dataset) == work.shape == (90, 30, 5)
    assert work.bags == BagSet({"liver": ("ALT", "AST")}, {"liver": 12}, {"âge": 1})
    assert work.bags_on
    assert work.settings == Settings(1.5, epsilon=math.inf, lam=0.5, max_depth=3, random_state=7, **NO_SLOPES)
    assert fit(Recipe(dataset, work.bags, work.settings)).selected_ == [
        "ALT",
        "âge",
        "AST",
        "=1+1",
    ]  # 0.2.0's
    (pin,) = work.pins_for(dataset)
    assert (pin.scoring, pin.name, pin.features[0]) == (
        "roc_auc",
        "μ = 2.0, no bags, most trees = 4",
        "ALT",
    )


def test_a_version_1_file_of_a_demo_still_opens():
    work = read_workspace(DataFile.from_path(KEPT / "sensors.gbfs.json"))
    dataset = work.load_demo()
    assert (dataset.name, dataset.scoring, dataset.positive) == ("Sensors (generated)", "roc_auc", "normal")
    assert (shape_of(dataset), work.settings) == (work.shape, Settings(max_features=5, lam=2, **NO_SLOPES))


def test_a_version_1_file_keeps_its_random_split_and_its_classes():
    random = np.random.default_rng(0)
    patient = np.arange(400) // 5
    dose = random.normal(size=80)[patient] + random.normal(size=400) / 10
    frame = pd.DataFrame({"patient_id": patient, "dose": dose, "rating": (3 + dose).round().clip(1, 5)})
    table = DataFile("t.csv", frame.to_csv(index=False).encode())
    content = json.loads(SAVED.content)
    content["data"]["choices"] = Choices("rating", split="random").to_dict()
    today = Source(table, Choices("rating")).dataset()
    assert (today.task, today.groups is None) == ("regression", False)

    work = read(json.dumps(content).encode())
    source = work.source({"table": table})
    assert (source.dataset().task, source.dataset().groups) == ("classification", None)
    again = read(SavedWork.of(source.dataset(), source, BagSet(), False, Settings(), [], {}).to_json())
    assert again.source({"table": table}).choices == source.choices
    assert read(json.dumps(content | {"version": 2}).encode()).source({"table": table}).choices.task is None


@pytest.mark.parametrize(
    ("target", "task", "other"), [("time", "regression", "died"), ("died", "classification", "time")]
)
def test_a_version_1_file_knows_no_follow_up(target, task, other):
    frame = pd.DataFrame(
        {"dose": np.arange(40) % 7, "time": np.arange(40) ** 2 % 37 + 0.5, "died": [0, 1] * 20}
    )
    content = json.loads(SAVED.content)
    content["data"]["choices"] = {"target": target, "split": "random"}
    table = DataFile("t.csv", frame.to_csv(index=False).encode())
    dataset = read(json.dumps(content).encode()).source({"table": table}).dataset()
    assert (dataset.task, dataset.X.columns.tolist()) == (task, ["dose", other])


def test_only_the_corrected_rules_that_bear_on_a_fit_are_named():
    work = read_workspace(SAVED)
    recipe = Recipe(work.source(work.data.find([TABLE])).dataset(), work.bags, work.settings)
    assert corrections(recipe) == corrections(Recipe(DEMOS["wine"].load())) == ""
    assert corrections(recipe.without_price()).endswith("the noise floor now respects costs and groups.")
    assert corrections(Recipe(DEMOS["harvest"].load())).endswith("outlying rows is gentler.")


def test_the_keys_change_only_with_the_version():
    then, now = json.loads(LATEST.content), json.loads(read_workspace(LATEST).to_json())
    assert (paths(now), now["version"]) == (paths(then), then["version"])


def test_a_version_2_file_still_opens():
    work = read_workspace(LATEST)
    dataset = work.source(work.data.find([TABLE])).dataset()
    assert (shape_of(dataset), work.options) == (work.shape, {"tune_budget_cost": 12.5})
    assert [pin.scoring for pin in work.pins_for(dataset)] == ["roc_auc"]
    assert (work.settings.mu, work.settings.slopes, work.settings.min_split_gain) == ("best", True, 1.5)


def test_all_the_work_comes_back(result, names):
    source, dataset = result.source, result.dataset
    bags = BagSet({names[4]: tuple(names)}, {names[4]: 3}, {names[3]: 0}, True, (names[4],))
    knobs = Settings(max_features=2, epsilon=math.inf, learning_rate=0.35, find_pairs=False)
    pin = Pin.of(result.recipe, result.model)
    pins = [replace(pin, scoring="average_precision"), pin]
    options = {"budget": 5.0, "shuffles": 99, "Lasso": False, "ks": "3"}
    content = SavedWork.of(dataset, source, bags, False, knobs, pins, options | {"picked": ["a"]}).to_json()
    work = read(content)
    renamed = DataFile("renamed.csv", source.file.content)
    assert work.source(work.data.find([TABLE, renamed])).dataset().key == dataset.key
    assert (work.bags, work.bags_on, work.settings, work.pins_for(dataset)) == (bags, False, knobs, pins)
    assert repr(work.options) == repr(options)
    assert b"P17" not in content


@pytest.mark.parametrize("name", DEMOS)
def test_every_demo_comes_back(name):
    dataset = DEMOS[name].load()
    assert (
        read(SavedWork.of(dataset, None, BagSet(), False, Settings(), [], {}).to_json()).load_demo()
        is dataset
    )


def test_a_score_that_a_demo_cannot_have_is_refused():
    with pytest.raises(ValueError, match='no score "accuracy"'):
        scored_by(DEMOS["harvest"].load(), "accuracy", None)


def test_a_changed_file_is_not_taken_for_the_saved_one():
    assert read_workspace(SAVED).data.find([DataFile(TABLE.name, TABLE.content + b"\n")]) == {}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_is_known_and_read(encoding):
    file = DataFile("notes.txt", SAVED.content.decode().encode(encoding))
    assert is_workspace_file(file)
    assert read_workspace(file).bags == read_workspace(SAVED).bags


def test_tables_and_bags_are_not_taken_for_a_workspace():
    assert not is_workspace_file(TABLE)
    assert not is_workspace_file(DataFile("bags.json", b'{"format": ["a", "b"]}'))
    assert is_workspace_file(DataFile("Clinic.gbfs (1).JSON", b""))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (changed(version=VERSION + 1, settings="of another kind"), "saved by a newer GBFS Explorer"),
        (changed(version="1"), "no version number"),
        (SAVED.content[:300], "damaged or cut short"),
        (b"\xff\xfe\xfa", "damaged or cut short"),
        (b"[" * 100_000, "damaged or cut short"),
        (b"[]", "not a workspace file"),
        (changed(settings={"max_depth": 99}), "Tree depth must be a whole number, 1 to 8"),
        (changed(bags={"members": {"liver": "ALT"}}), "bags.members"),
        (changed(pinned=[{"name": "x"}]), "A pinned run is damaged"),
        (SAVED.content.replace(b'"seed": 0', b'"seed": -1'), "seed must be from 0"),
        (changed(data=None), "either its files or a demo"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_opened_names_the_cause(content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)


JUNK = [None, True, -1, 0, 1e308, 10**30, math.nan, "", "x", "inf", [], [[]], ["x"], {}, {"x": 1}]


@settings(max_examples=300)
@given(st.sampled_from(paths(json.loads(LATEST.content))), st.sampled_from(JUNK))
def test_any_damage_is_either_harmless_or_a_clear_error(path, junk):
    content = place = json.loads(LATEST.content)
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = junk
    try:
        work = read(json.dumps(content).encode())
        source = work.source({"table": TABLE})
        dataset = source.dataset()
    except ValueError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert len(dataset.train) + len(dataset.valid) == len(dataset.y)
        again = SavedWork.of(dataset, source, work.bags, True, work.settings, work.pins_for(dataset), {})
        assert read(again.to_json()).settings == work.settings
