import copy
import csv
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gbfs import GBFSClassifier, GBFSRegressor, GBFSSurvival, load_model, predict_file, read_table
from gbfs.commands.main import main
from gbfs.data import Choices, DataFile, Reading, Source
from gbfs.data.model_file import for_new_rows
from gbfs.model.parameters import Settings
from gbfs.studies.fit import Recipe

EUROPEAN = {"sep": ";", "decimal": ",", "date_format": "%d/%m/%Y"}
CHANCES = ["P(ill)", "P(well)"]


def saved(folder, table, choices, samples=None, **how):
    """The model as it comes back from its file, and what it predicted for its own rows before."""
    table.to_csv(folder / "train.csv", index=False, **how)
    source = Source(
        DataFile.from_path(folder / "train.csv"), choices, samples and DataFile.from_path(samples)
    )
    dataset = source.dataset()
    model = Recipe(dataset, settings=Settings(n_estimators=30, learning_rate=0.4)).new_model()
    for_new_rows(model.fit(dataset.X, dataset.y), dataset, source).save(folder / "model.json")
    loaded = load_model(folder / "model.json")
    made = dataset.task.predict(model, dataset.X)
    assert loaded.task.predict(loaded, dataset.X).equals(made)
    return loaded, made.to_numpy()


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    rng, n = np.random.default_rng(0), 900
    table = pd.DataFrame(
        {
            "patient id": [f"P{k:04}" for k in range(n)],
            "blood-ALT": rng.normal(4, 0.9, n).round(3),
            "region": rng.choice(["EU", "NA", "APAC"], n),
            "ward": rng.choice(["1.50", "2", "X"], n),
            "smokes": rng.random(n) < 0.5,
            "seen": pd.Timestamp("2021") + pd.to_timedelta(rng.integers(0, 1000, n), "D"),
            "noise": rng.random(n),
        }
    )
    signs = [
        table["region"] == "NA",
        table["ward"] == "1.50",
        table["smokes"],
        table["seen"].dt.day_of_week > 4,
    ]
    risk = table["blood-ALT"] + 2 * sum(signs) + rng.normal(size=n) / 2
    table["outcome"] = np.where(risk > 7, "ill", "well")
    table.loc[::10, "blood-ALT"] = -200
    choices = Choices("outcome", Reading(missing=["-200"]), split="random")
    model, chances = saved(tmp_path_factory.mktemp("clinic"), table, choices, **EUROPEAN)
    assert {"blood-ALT", "region", "ward", "smokes", "seen (weekday)"} == set(model.columns_)
    return table, model, chances


@pytest.fixture
def score(tmp_path):
    def score(model, table, **how):
        table.to_csv(tmp_path / "new.csv", index=False, **how)
        return predict_file(model, tmp_path / "new.csv")

    return score


WAYS = {
    "as it was": lambda t, path: t.to_csv(path, index=False, **EUROPEAN),
    "American": lambda t, path: t.to_csv(path, index=False, date_format="%m/%d/%Y"),
    "UTF-16": lambda t, path: t.to_csv(path, sep="\t", encoding="utf-16"),
    "Parquet": lambda t, path: t.iloc[:, ::-1].to_parquet(path),
    "Excel": lambda t, path: t.to_excel(path, index=False, engine="openpyxl"),
    "lower case": lambda t, path: path.write_text(t.to_csv(index=False).lower()),
    "names from R": lambda t, path: t.rename(columns={"blood-ALT": "blood.ALT"}).to_csv(path, index=False),
    "flags as numbers": lambda t, path: t.astype({"smokes": int}).to_csv(path, index=False),
    "serial dates": lambda t, path: t.assign(seen=(t["seen"] - pd.Timestamp("1899-12-30")).dt.days).to_csv(
        path
    ),
}


@pytest.mark.parametrize("write", WAYS.values(), ids=WAYS)
def test_a_file_gives_the_same_predictions_however_it_was_saved(tmp_path, clinic, write):
    table, model, chances = clinic
    write(table[:60], tmp_path / "new.xlsx")
    scored = predict_file(model, tmp_path / "new.xlsx")
    assert np.array_equal(scored.table[CHANCES], chances[:60]) and not scored.doubts
    assert scored.score.estimate.value == np.mean((chances[:60, 0] > 0.5) == (table["outcome"][:60] == "ill"))


def test_one_row_is_read_as_the_training_file_was(clinic, score):
    table, model, chances = clinic
    is_unclear = (table["region"] == "NA") & (table["ward"] == "1.50") & (table["seen"].dt.day <= 12)
    for row in np.flatnonzero(is_unclear)[:6]:
        scored = score(model, table.iloc[[row]].drop(columns=["outcome", "noise"]), **EUROPEAN)
        assert np.array_equal(scored.table[CHANCES], chances[[row]]) and scored.score is None
        assert scored.table.columns.tolist() == ["row", "patient id", "predicted", *CHANCES]


def test_a_loaded_model_takes_a_frame_as_the_file_had_it(clinic):
    table, model, chances = clinic
    as_text = table.astype(str).assign(region=table["region"].str.lower())
    for frame in (table, as_text):
        assert np.array_equal(model.predict_proba(frame), chances)


def test_what_is_unlike_the_training_rows_is_reported_and_marked(clinic, score):
    table, model, _ = clinic
    new = table[1:9].reset_index(drop=True)
    new.loc[[0, 1], "region"], new.loc[2, "blood-ALT"], new.loc[3, "ward"] = "Mars", 4100.0, "?"
    scored = score(model, new)
    far, unseen, missing = scored.doubts
    assert "far outside" in far and "in 1 row, as far as 4,100" in far
    assert '"region" has 1 level unseen in training, in 2 rows: "Mars"' in unseen
    assert missing == '"ward" is missing in 1 row, and never was in training.'
    assert scored.table["doubtful"].dropna().tolist() == ["region", "region", "blood-ALT", "ward"]


def test_missing_columns_and_words_for_numbers_are_refused_by_name(clinic, score):
    table, model, _ = clinic
    with pytest.raises(
        ValueError, match=r'new.csv: The table lacks 2 columns .*("seen".*"ward"|"ward".*"seen")'
    ):
        score(model, table.drop(columns=["seen", "ward"]))
    with pytest.raises(ValueError, match=r'"blood-ALT" held numbers .* but here holds "high"'):
        score(model, table.assign(**{"blood-ALT": "high"}))


def test_the_score_counts_the_rows_with_a_target_at_the_saved_threshold(clinic, score):
    table, model, chances = clinic
    model = copy.copy(model).set_params(threshold=0.9, pos_label="ill")
    scored = score(model, table.assign(outcome=table["outcome"].str.upper().mask(table.index >= 500)))
    called, ill = chances[:500, 0] >= 0.9, table["outcome"][:500] == "ill"
    assert (scored.table["predicted"] == "ill").tolist() == (chances[:, 0] >= 0.9).tolist()
    assert (scored.score.estimate.rows, scored.score.estimate.value) == (500, np.mean(called == ill))
    assert scored.score.at_threshold == (0.9, called[ill].mean(), 1 - called[~ill].mean())
    other = score(model, table.assign(outcome="unknown"))
    assert other.score is None and "There is no score" in other.notes[-1]


def test_the_training_file_is_known_and_its_score_not_passed_off_as_new(clinic, score):
    table, model, _ = clinic
    assert "file that the model was fitted on" in score(model, table, **EUROPEAN).notes[0]


def test_text_in_the_output_stays_text(clinic, score):
    table, model, chances = clinic
    content = score(model, table[:3].assign(**{"patient id": ["=1+1", "007", "-x"]})).to_csv()
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert header == ["row", "patient id", "outcome", "predicted", *CHANCES]
    assert [row[1] for row in rows] == ["'=1+1", "007", "'-x"] and float(rows[0][4]) == chances[0, 0]


def test_unnamed_columns_keep_their_places_without_the_target(tmp_path, score):
    X = np.random.default_rng(0).normal(size=(200, 3))
    table = pd.DataFrame(np.c_[3 * X[:, 1], X])
    model, predicted = saved(tmp_path, table, Choices("1", split="random"), header=False)
    assert np.array_equal(score(model, table.iloc[:, 1:], header=False).table[["predicted"]], predicted)
    with pytest.raises(ValueError, match="go by place"):
        score(model, table.iloc[:, 2:], header=False)


def test_a_turned_matrix_of_counts_needs_each_samples_total_and_its_covariate(tmp_path, score):
    rng, n = np.random.default_rng(0), 120
    names, age = [f"S{k}" for k in range(n)], rng.integers(20, 80, n)
    means = rng.gamma(4, 30, (30, n))
    counts = pd.DataFrame(rng.poisson(means * rng.uniform(1, 9, n)), [f"g{k}" for k in range(30)], names)
    samples = pd.DataFrame({"sample": names, "age": age, "dose": (means[7] / 30 + age / 20).round(2)})
    samples.to_csv(tmp_path / "samples.csv", index=False)
    choices = Choices("dose", roles={"age": "always"}, scale=True, split="random")
    model, predicted = saved(tmp_path, counts.reset_index(names="gene"), choices, tmp_path / "samples.csv")
    assert "needs each sample's total" in json.loads((tmp_path / "model.json").read_text())["needs"]

    counts[["S5"]][::-1].to_csv(tmp_path / "one.csv", index_label="gene")
    scored = predict_file(model, tmp_path / "one.csv", tmp_path / "samples.csv")
    assert scored.table[["sample", "predicted"]].to_numpy().tolist() == [["S5", predicted[5, 0]]]
    short = counts.T[model.selected_].assign(age=age)
    with pytest.raises(ValueError, match="each sample's total"):
        score(model, short)
    scored = score(model, short.assign(**{"total counts": counts.sum()}))
    assert np.array_equal(scored.table[["predicted"]], predicted)


def test_a_model_from_python_predicts_and_is_scored_on_a_file(score):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"dose": rng.random(400), "job": rng.choice([" ?", " Clerk"], 400)})
    time = pd.Series(rng.exponential(np.exp(3 * X["dose"] + 2 * (X["job"] == " ?"))), name="days")
    follow_up = pd.DataFrame({"died": rng.random(400) < 0.7, "days": time})
    for estimator, y in [
        (GBFSSurvival, follow_up),
        (GBFSRegressor, np.log(time)),
        (GBFSClassifier, time > 9),
    ]:
        model = estimator().fit(X, y)
        scored = score(model, pd.concat([X, y], axis=1))
        assert len(model.selected_) == 2 and not scored.doubts
        assert scored.score.estimate.value == pytest.approx(model.score(X, y))


def test_the_commands_save_a_model_of_all_rows_and_predict_with_it(tmp_path, capsys, clinic):
    table, model, out = (str(tmp_path / name) for name in ("t.csv", "m.json", "out.csv"))
    clinic[0][:200].to_csv(table, index=False)
    flags = ["--target", "outcome", "--mu", "auto", "--n-estimators", "10", "--valid-share", "0.3"]
    assert main(["select", table, *flags, "--save-model", model]) == 0
    assert "It needs" in capsys.readouterr().out
    assert sum(json.loads((tmp_path / "m.json").read_text())["features"][0]["rows"]) == 200
    assert main(["predict", model, table, "--output", out, "--json"]) == 0
    answer, written = json.loads(capsys.readouterr().out), pd.read_csv(out)
    assert answer["rows"] == 200 and answer["score"] == np.mean(written["predicted"] == written["outcome"])
    for arguments, cause in [
        ([model, table, "--output", table], "overwrite"),
        ([table, model, "--output", out], "not a model"),
    ]:
        assert main(["predict", *arguments]) == 1 and cause in capsys.readouterr().err


def test_a_stata_file_is_scored_by_its_labels(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"job": pd.Categorical(rng.choice(["clerk", "cook", "nurse"], 200))})
    table["wage"] = (table["job"] == "cook") + rng.random(200) / 9
    table.to_stata(tmp_path / "new.dta", write_index=False)
    model, predicted = saved(tmp_path, table, Choices("wage", split="random"))
    assert np.array_equal(predict_file(model, tmp_path / "new.dta").table[["predicted"]], predicted)


def test_the_training_range_tells_thousands_from_decimals(tmp_path):
    table = pd.DataFrame({"pay": np.arange(2000, 9000, 50), "rich": np.arange(140) > 69})
    model, _ = saved(tmp_path, table, Choices("rich", roles={"pay": "feature"}, split="random"))
    (tmp_path / "new.csv").write_text("name;pay\nAl;2.500\nBo;8.250\n")
    assert predict_file(model, tmp_path / "new.csv").table["predicted"].tolist() == [False, True]


@pytest.mark.parametrize("coding", [{"dead": "Dead.", "alive": "alive"}, {"dead": 1, "alive": 0}])
def test_an_event_may_be_spelt_or_coded_in_another_way(score, coding):
    folder = Path(__file__).parents[1] / "model" / "version_1"
    model, table = load_model(folder / "survival.json"), read_table(folder / "survival.rows.csv")
    recoded = table.assign(status=table["status"].map(coding))
    assert score(model, recoded).score == score(model, table).score is not None


def test_a_matrix_is_turned_though_the_model_needs_only_a_phenotype(tmp_path):
    rng, names = np.random.default_rng(0), [f"S{k}" for k in range(40)]
    matrix = pd.DataFrame(rng.normal(size=(3, 40)), ["a", "b", "c"], names).reset_index(names="gene")
    samples = pd.DataFrame({"sample": names, "batch": ["x", "y"] * 20, "ill": ["no", "yes"] * 20})
    samples.to_csv(path := tmp_path / "samples.csv", index=False)
    model, chances = saved(tmp_path, matrix, Choices("ill", roles={"batch": "always"}, split="random"), path)
    assert model.columns_ == ["batch"]
    assert np.array_equal(predict_file(model, tmp_path / "train.csv", path).table.iloc[:, -2:], chances)
