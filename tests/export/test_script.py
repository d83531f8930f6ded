"""The script is run, and its model is compared with the one that it was written for."""

import math
import os
import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gbfs.bags import BagSet
from gbfs.data import DEMOS, Choices, DataFile, Reading, Source
from gbfs.data.demos import scored_by
from gbfs.export.script import python_script
from gbfs.studies.fit import iter_fit


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Put a result's script and data files in the current folder."""
    monkeypatch.chdir(tmp_path)

    def write(result):
        for file in result.source.files.values() if result.source else ():
            (tmp_path / file.name).write_bytes(file.content)
        (tmp_path / "again.py").write_text(python_script(result), encoding="utf-8")
        return "again.py"

    return write


@pytest.fixture
def source(source):
    return replace(source, file=DataFile("it's {a} lab.csv", source.file.content))


def assert_same_fit(script, result):
    model = runpy.run_path(script)["model"]
    assert len(result.model.history_) > 3
    for table in ("history_", "admissions_", "nodes_"):
        pd.testing.assert_frame_equal(getattr(model, table), getattr(result.model, table), check_exact=True)


def test_the_script_runs_by_itself_into_a_narrow_pipe(write, result_of, source, pytestconfig):
    result = result_of(source)
    env = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(pytestconfig.rootpath)}
    done = subprocess.run([sys.executable, write(result)], capture_output=True, env=env, check=True)
    assert done.stderr == b""
    assert done.stdout.decode("cp1252").splitlines()[-2:] == [
        f"Validation accuracy: {result.model.history_['valid_score'].iloc[-1]}",
        "The same features as then: True",
    ]


def test_choices_bags_costs_and_knobs_are_all_repeated(write, result_of, source, names):
    reading = Reading(missing=("0.105",), kinds={"noise 1": "category"})
    chosen = {"split": "group", "split_by": "patient", "scoring": "average_precision", "positive": "=well"}
    source = source.choosing(reading=reading, roles={names[3]: "ignored"}, seed=4, **chosen)
    members = {names[4]: (names[4], names[0]), "b": (names[1], names[2], "noise 2", names[0])}
    bags = BagSet(members, {names[4]: 2, "b": 1}, {names[0]: 0.5, "twin": 9}, only_bagged=True)
    result = result_of(source, bags, mu=1.5, epsilon=math.inf, max_bins=20, step="gradient", lam=0)
    assert_same_fit(write(result), result)


def test_the_recommended_price_is_chosen_again_on_the_same_groups(write, result_of, source):
    result = result_of(source.choosing(split="group", split_by="patient"), mu="best", n_estimators=10)
    assert_same_fit(write(result), result)


def test_a_semicolon_file_with_its_validation_file_and_the_best_k(write, result_of, table):
    first, second = (part.to_csv(index=False, sep=";", decimal=",") for part in (table[:400], table[400:]))
    files = DataFile("a.csv", first.encode("utf-16")), DataFile("b.csv", second.encode())
    result = result_of(Source(files[0], Choices("twin"), None, files[1]), max_features=3, epsilon=0.3)
    assert_same_fit(write(result), result)


def test_a_matrix_with_its_samples(write, result_of):
    samples = pd.DataFrame({"name": [f"S{k}" for k in range(60)], "kind": [0, 1, 2] * 20})
    values = np.random.default_rng(0).normal(size=(9, 60)) + samples["kind"].to_numpy()
    matrix = pd.DataFrame(values, [f"gene {k}" for k in range(9)], samples["name"])
    files = (
        DataFile("m.csv", matrix.to_csv().encode()),
        DataFile("s.csv", samples.to_csv(index=False).encode()),
    )
    result = result_of(Source(files[0], Choices("kind"), files[1]), mu=1)
    assert_same_fit(write(result), result)


def test_survival_with_covariates_weights_and_only_bagged_columns(write, result_of, table, names):
    study = table[names].assign(time=np.exp(table[names].sum(axis=1)), status=np.arange(600) % 3 // 2 + 1)
    file = DataFile("s.csv", study.assign(w=np.arange(600) % 4).to_csv(index=False).encode())
    source = Source(file, Choices("time", roles={names[0]: "always", "w": "weight"}))
    result = result_of(source, BagSet({"some": tuple(names[1:4])}, only_bagged=True), mu=1)
    assert (result.dataset.task, result.model.adjust_for) == ("survival", [names[0]])
    assert_same_fit(write(result), result)


def test_a_demo_with_another_score(write, result_of):
    result = result_of(scored_by(DEMOS["breast_cancer"].load(), "average_precision", "benign"))
    assert_same_fit(write(result), result)


def test_a_fit_that_was_stopped_is_repeated_as_far_as_it_went(write, result_of, source):
    whole = result_of(source)
    steps = iter_fit(whole.recipe)
    model = next(model for model in steps if len(getattr(model, "history_", ())) > 7)
    steps.close()
    result = replace(whole, model=model)
    assert_same_fit(write(result), result)


def test_the_script_says_when_the_file_has_changed(write, result_of, source, tmp_path):
    script = write(result_of(source))
    (tmp_path / source.file.name).write_bytes(source.file.content.replace(b"P7,", b"P8,"))
    with pytest.warns(UserWarning, match="is not the file that the fit was made from"):
        runpy.run_path(script)
