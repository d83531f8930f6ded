import json

import numpy as np
import pandas as pd
import pytest

from gbfs.commands.main import main
from gbfs.data.shift import shift_notes


def cohort(rng, rows):
    return pd.DataFrame(
        {
            "age": rng.normal(50, 10, rows),
            "count": rng.poisson(0.5, rows),
            "marker": np.where(rng.random(rows) < 0.1, np.nan, rng.lognormal(size=rows)),
            "smoker": rng.random(rows) < 0.3,
            "ward": pd.array(rng.choice(["a", "b", "c", None], rows), "string"),
            "street": pd.Categorical(rng.integers(500, size=rows).astype(str)),
            "same": 1.0,
        }
    )


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("age", lambda column: column + 10),
        ("age", lambda column: 50 + 5 * (column - 50)),
        ("marker", lambda column: column.mask(column.index % 2 == 0)),
        ("smoker", lambda column: ~column),
        ("ward", lambda column: column.str.upper()),
    ],
)
def test_the_shifted_column_is_named_alone(name, change):
    rng = np.random.default_rng(0)
    first, second = cohort(rng, 300), cohort(rng, 100)
    (note,) = shift_notes(first, second.assign(**{name: change(second[name])}))
    assert f'1 of 7 columns: "{name}".' in note


@pytest.mark.parametrize("sizes", [(4, 1), (30, 10), (300, 100)])
def test_two_files_from_one_population_get_no_note(sizes):
    rng = np.random.default_rng(0)
    assert not any(shift_notes(*(cohort(rng, rows) for rows in sizes)) for _ in range(20))


def test_a_slight_shift_in_many_rows_gets_no_note():
    rng = np.random.default_rng(0)
    first, second = cohort(rng, 5000), cohort(rng, 5000)
    assert shift_notes(first, second.assign(age=second["age"] + 2)) == []


def test_a_batch_effect_is_found_in_a_wide_table():
    rng = np.random.default_rng(0)
    first, second = (pd.DataFrame(rng.normal(size=(rows, 3000))) for rows in (60, 30))
    assert shift_notes(first, second) == []
    assert shift_notes(first, second + rng.normal(size=3000))


def test_repeated_rows_of_few_subjects_are_no_shift():
    groups = np.repeat(np.arange(16), 30)
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(16, 10))[groups])
    assert shift_notes(rows[:300], rows[300:])
    assert shift_notes(rows[:300], rows[300:], groups) == []


def test_the_command_gives_a_shifted_second_file_its_own_score_and_the_note(tmp_path, capsys):
    rng, files = np.random.default_rng(0), [tmp_path / "first.csv", tmp_path / "second.csv"]
    for file, rows, offset in zip(files, (120, 50), (0, 100), strict=True):
        ages = rng.normal(50, 10, rows)
        pd.DataFrame({"age": ages + offset, "ill": ages > 55}).to_csv(file, index=False)
    main(["select", str(files[0]), "--validation", str(files[1]), "--target", "ill", "--json"])
    result = json.loads(capsys.readouterr().out)
    assert (result["external"], result["valid_rows"], result["beats_guessing"]) == (True, 50, False)
    assert result["valid_score"] + result["chance_score"] == pytest.approx(1)
    assert any("shifted against the first in 1 of 1 column" in note for note in result["notes"])


@pytest.mark.parametrize("flag", ["--group-by", "--time-by"])
def test_a_second_file_sorted_by_class_gets_an_interval_beside_a_split_first_file(tmp_path, capsys, flag):
    rng, files = np.random.default_rng(0), [tmp_path / "first.csv", tmp_path / "second.csv"]
    for file in files:
        ill = np.arange(200) >= 100 if file == files[1] else rng.random(200) < 0.5
        table = pd.DataFrame({"marker": ill + rng.normal(size=200), "ill": ill})
        table.assign(visit=rng.integers(50, size=200)).to_csv(file, index=False)
    main(["select", str(files[0]), "--validation", str(files[1]), "--target", "ill", flag, "visit", "--json"])
    result = json.loads(capsys.readouterr().out)
    assert result["external"] and result["beats_guessing"]
    assert not any("shifted" in note for note in result["notes"])
