import json

import numpy as np
import pandas as pd
import pytest

import gbfs.studies
from gbfs.commands.main import main
from gbfs.data import Choices, DataFile, Source
from gbfs.model.parameters import Settings
from gbfs.studies import Recipe, mu_path
from gbfs.studies.study import Study

STUDIES = {name: study for name, study in vars(gbfs.studies).items() if isinstance(study, Study)}
# What a study cannot do without, and what makes it quick.
FLAGS = {
    "n_folds": "2",
    "mus": "2",
    "n_subsamples": "2",
    "n_shuffles": "2",
    "budget": "1",
    "names": "one",
    "feature": "c",
    "methods": "mRMR",
}


@pytest.fixture
def words(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 3)), columns=["<b>a</b>", "b", "c"])
    table.assign(y=table["<b>a</b>"] > 0).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "bags.csv").write_text("bag,feature\none,<b>a</b>\ntwo,b\ntwo,c\n", encoding="utf-8")
    return [str(tmp_path / "t.csv"), "--target", "y", "--n-estimators", "3", "--learning-rate", "0.5"]


@pytest.mark.parametrize("name", STUDIES)
def test_every_study_runs_from_the_command_line_and_goes_into_the_report(name, words, tmp_path, capsys):
    study, report = STUDIES[name], tmp_path / "out.html"
    flags = [f"--{o.name.replace('_', '-')}={FLAGS[o.name]}" for o in study.options if o.name in FLAGS]
    more = ["--bags", str(tmp_path / "bags.csv"), "--json", "--report", str(report)]
    assert main(["study", name.replace("_", "-"), *words, *flags, *more]) == 0
    said = json.loads(capsys.readouterr().out)
    assert said["finding"] and isinstance(said["table"], list)
    html = report.read_text(encoding="utf-8")
    assert f"<h2>{study.answer.title}</h2>" in html or name == "final_result"  # which leads every report
    assert "<b>a</b>" not in html


def test_the_command_gives_what_python_gives(words, capsys):
    dataset = Source(DataFile.from_path(words[0]), Choices(target="y")).dataset()
    path = mu_path(Recipe(dataset, settings=Settings(n_estimators=3, learning_rate=0.5)), [1, 4.5], 3)
    command = ["study", "mu-path", *words, "--mus", "1,4.5", "--n-folds", "3"]
    assert main([*command, "--json"]) == 0
    said = json.loads(capsys.readouterr().out)
    pd.testing.assert_frame_equal(pd.DataFrame(said["table"]), path.table)
    assert said["mu"] == pytest.approx(path.mu)
    assert main(command) == 0
    assert capsys.readouterr().out.startswith(str(path.finding))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("best-set", "budget or a tolerance"),
        ("mu-path --n-folds 1", "at least 2 folds"),
        ("drop-each --n-jobs 0", "n_jobs"),
        ("drop-together --names d", '"d"'),
    ],
)
def test_a_bad_option_is_refused_by_its_cause(words, capsys, flags, cause):
    name, *options = flags.split()
    assert main(["study", name, *words, *options]) == 1
    said = capsys.readouterr()
    assert not said.out and cause in said.err.splitlines()[-1]


@pytest.mark.parametrize("is_on", [True, False])
def test_a_switch_of_a_study_can_be_turned_off(words, capsys, is_on):
    flag = "--own-size" if is_on else "--no-own-size"
    assert main(["study", "compare", *words, "--methods", "L1 logistic", "--n-folds", "2", flag]) == 0
    assert ("own size" in capsys.readouterr().out.lower()) == is_on
