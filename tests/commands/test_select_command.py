import argparse
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from gbfs.commands.data_options import load_source
from gbfs.commands.main import main
from gbfs.commands.select import add_arguments
from gbfs.commands.setting_options import flag_of, settings_from
from gbfs.data import Choices, Reading, load_dataset
from gbfs.model.parameters import Settings
from gbfs.studies.final import final_result
from gbfs.studies.fit import Recipe

QUICK = {"n_estimators": 8, "learning_rate": 0.5}
FLAGS = [f"{flag_of(name)}={value}" for name, value in QUICK.items()]


@pytest.fixture
def table(saved):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 4)), columns=["λ max", "=1+1", 'a"b', "noise"])
    frame["y"] = np.where(frame["λ max"] + frame["=1+1"] > 0, "up", "down")
    frame.loc[:2, "y"] = None
    return str(saved(frame.to_csv(index_label="id")))


@pytest.fixture
def select(capsys):
    def run(*arguments):
        assert main(["select", *map(str, arguments), *FLAGS, "--json"]) == 0
        printed = capsys.readouterr()
        assert printed.err == ""
        return json.loads(printed.out)

    return run


def test_json_gives_the_result_that_the_app_shows(select, table):
    result = select(table, "--target", "Y", "--seed", 2)
    final = final_result(Recipe(load_dataset(table, Choices("y", seed=2)), settings=Settings(**QUICK)))
    assert (result["rows"], result["columns"], result["task"]) == (397, 4, "classification")
    assert (result["train_rows"], result["valid_rows"], result["folds"]) == (397, 397, 5)
    assert result["selected"] == final.model.selected_ and set(result["selected"]) == {"λ max", "=1+1"}
    assert result["ignored"] == {"id": "a running number"}
    assert (result["summary"], result["valid_score"]) == (str(final.finding), final.nested.value)
    assert {row["direction"] for row in result["admissions"]} == {'Low values favour "down"'}


def test_a_given_share_or_price_is_used(select, table):
    result = select(table, "--target", "y", "--valid-share", 0.5, "--mu", 3)
    assert (result["folds"], result["mu"], abs(result["valid_rows"] - 198.5) < 1) == (0, 3, True)


def test_the_text_and_the_json_give_the_price_and_each_features_q(select, table, saved, capsys):
    bags = saved(json.dumps({"first": ["λ max"]}), "bags.json")
    result = select(table, "--target", "y", "--max-features", 3, "--bags", bags)
    assert [row["q"] <= 0.1 for row in result["admissions"]] == [True, True, False]
    assert result["well_supported"] == result["selected"][:2] and result["bag_q"]["first"] < 0.001
    assert main(["select", table, "--target", "y", *FLAGS]) == 0
    text = capsys.readouterr().out
    assert "which predicts best" in text and "no claim of cause" in text
    assert "< 0.001  well supported   100%  λ max" in text


def test_a_target_that_nothing_predicts_gets_no_price(select, saved):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 6)), columns=list("abcdey"))
    result = select(saved(frame.to_csv(index=False)), "--target", "y")
    assert (result["selected"], result["mu"], result["well_supported"]) == ([], None, [])
    assert (result["has_evidence"], result["methods"]) == (False, "")
    assert result["price"].startswith("No price predicted clearly better than guessing")


def test_options_reach_the_fit(select, table, saved):
    assert "=1+1" not in select(table, "--target", "y", "--ignore", "=1+1", "noise")["selected"]
    assert len(select(table, "--target", "y", "--max-features", 3)["selected"]) == 3
    nothing = select(table, "--target", "y", "--mu", 1e6, "--epsilon", "inf")
    assert (nothing["selected"], "came closest" in " ".join(nothing["notes"])) == ([], True)
    bags = saved(json.dumps({"first": ["λ max", "noise"]}), "bags.json")
    result = select(table, "--target", "y", "--bags", bags, "--only-bagged")
    assert (result["selected_bags"], result["columns"]) == (["first"], 2)


def parsed(*arguments):
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    return parser.parse_args(map(str, arguments))


def test_every_setting_has_a_flag():
    settings = Settings(
        3, epsilon=0.6, learning_rate=0.2, min_samples_leaf=4, step="gradient", find_pairs=False, lam=0
    )
    given = {name: value for name, value in vars(settings).items() if value is not None}
    flags = [
        flag_of(name if value else f"no_{name}") if isinstance(value, bool) else f"{flag_of(name)}={value}"
        for name, value in given.items()
    ]
    assert settings_from(parsed("a.csv", "--target", "y", *flags)) == settings
    assert settings_from(parsed("a.csv", "--target", "y", "--mu", "AUTO", "--epsilon", 0.1)) == Settings()


def test_every_choice_about_the_data_has_a_flag(table):
    reading = "--sheet s --encoding utf-8 --separator , --decimal . --header-row 1 --day-first --missing x"
    reading += " --as-category NOISE"
    rest = "--target y --turn --ignore id --task classification --positive up --score roc_auc --group-by id"
    rest += " --event died --no-scale"
    flags = f"{reading} {reading.replace('--', '--samples-')} {rest} --valid-share 0.4 --seed 3".split()
    choices = load_source(parsed(table, "--samples", table, *flags)).choices
    assert (choices.valid_share, choices.seed, choices.reading.kinds) == (0.4, 3, {"noise": "category"})
    for given, usual in (choices, Choices()), (choices.reading, Reading()):
        assert [name for name, value in vars(given).items() if value == getattr(usual, name)] == []


def test_help_waits_for_no_numerical_library():
    code = "import sys, gbfs.commands.select; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("y", ["abbab", "aaaab", "abcab", [1.5, 2, 7, 3, 4]])
def test_five_rows_can_be_fitted(select, saved, y):
    path = saved(pd.DataFrame({"x": [0.3, 0.1, 0.9, 0.5, 0.2], "y": list(y)}).to_csv(index=False))
    assert select(path, "--target", "y")["rows"] == 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--target", "nois"], 'Did you mean "noise"'),
        (["--target", "y", "--mu", "-1"], "Price of a feature"),
        (["--target", "y", "--mu", "cheap"], "cheap"),
        (["--target", "y", "--epsilon", "0.01"], "at least the step size"),
        (["--target", "y", "--bags", "absent.gmt"], "absent.gmt"),
        (["--target", "y", "--only-bagged"], "--bags"),
        (["--target", "y", "--as-category", "nois"], 'Did you mean "noise"'),
        (["--target", "y", "--max-depth", "9"], "1 to 8"),
        ([], "--target"),
    ],
)
def test_bad_input_gets_one_line(capsys, table, arguments, cause):
    with pytest.raises(SystemExit) as ended:
        sys.exit(main(["select", table, *arguments]))
    printed = capsys.readouterr()
    assert ended.value.code
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert cause in printed.err


def test_progress_is_shown_on_a_terminal(capsys, monkeypatch, table):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    main(["select", table, "--target", "y", *FLAGS])
    assert "Fitting: 1 of 6 models" in capsys.readouterr().err


def test_text_survives_a_cp1252_pipe(table):
    command = [sys.executable, "-m", "gbfs", "select", table, "--target", "y", *FLAGS]
    done = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, check=True
    )
    assert b"2 of 4 features" in done.stdout
