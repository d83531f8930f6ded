"""From a table to features, target and split."""

import json

import numpy as np
import pandas as pd
import pytest

from gbfs.data import Choices, DataFile, Reading, Source, load_dataset

ROWS = 120


def file_of(table, name="t.csv", **options):
    return DataFile(name, table.to_csv(**{"index": False, **options}).encode())


def source(choices=None, **columns):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=ROWS), "y": np.repeat(["no", "yes"], ROWS // 2), **columns})
    return Source(file_of(table), Choices("y", **(choices or {})))


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("n", np.arange(ROWS), "a running number"),
        ("n", np.random.default_rng(0).permutation(ROWS), "a running number"),
        ("n", np.sort(np.random.default_rng(0).permutation(400)[:ROWS]), "a running number"),
        ("code", [f"K{k * 7919 % 1000}" for k in range(ROWS)], "an identifier"),
        ("patient_id", np.arange(ROWS) * 31 % 40, "an identifier"),
        ("remark", [f"seen on day {k}" for k in range(ROWS)], "free text"),
        ("blank", [None] * ROWS, "empty"),
        ("n", np.arange(ROWS) + 1001, "a running number"),
        ("level", np.arange(ROWS) * 5, None),
        ("years", np.random.default_rng(0).permutation(ROWS) + 18, None),
        ("age (days)", np.arange(ROWS), None),
        ("income", np.random.default_rng(0).integers(20_000, 90_000, ROWS), None),
        ("store_id", np.arange(ROWS) % 3, None),
        ("humid", np.arange(ROWS) * 31 % 40, None),
    ],
)
def test_what_is_left_out_by_default_and_can_be_put_back(name, values, reason):
    found = source(**{name: values})
    assert found.dataset().ignored.get(name) == reason
    assert name in found.with_role(name, "feature").dataset().X
    assert name not in found.with_role(name, "ignored").dataset().X


def test_dates_become_numbers_that_keep_their_order_to_the_second():
    X = source(day=pd.date_range("2024-01-31 23:59", periods=ROWS, freq="s")).dataset().X
    assert X.columns.tolist() == ["x", "day", "day (month)", "day (weekday)", "day (hour)"]
    assert (X["day"].diff()[1:] > 0).all()
    assert X.iloc[0, 2:4].tolist() == [1, 3]


def test_spellings_of_a_label_are_merged_and_genotypes_are_not():
    dataset = source(
        y=["yes", "yes", "YES", " yes", "no", "no", "no", "No."] * 15, g=["AA", "Aa", "aa"] * 40
    ).dataset()
    assert dataset.y.value_counts().to_dict() == {"yes": 60, "no": 60}
    assert dataset.X["g"].nunique() == 3
    assert any('"YES"' in note for note in dataset.notes)


def test_rows_without_a_finite_target_are_dropped_and_counted():
    dataset = source(y=[None, np.inf, *np.linspace(0, 1, ROWS - 2)], z=[1, 2, np.inf] * 40).dataset()
    assert (len(dataset.X), dataset.rows[0], dataset.task) == (ROWS - 2, 2, "regression")
    assert dataset.X["z"].isna().sum() == 40
    assert any("Dropped 2 rows" in note for note in dataset.notes)


@pytest.mark.parametrize(
    ("y", "task", "scoring", "positive"),
    [
        ([0, 1] * 60, "classification", "accuracy", 1),
        ([1, 1, 2] * 40, "classification", "accuracy", 2),
        ([0.5, 0.5, 1.5] * 40, "classification", "accuracy", "1.5"),
        ([True, True, False] * 40, "classification", "accuracy", True),
        (["well"] * 114 + ["ill"] * 6, "classification", "roc_auc", "ill"),
        (["well"] * 119 + ["ill"], "classification", "accuracy", "ill"),
        ([1, 2, 3] * 40, "classification", "accuracy", None),
        (["a", "b"] * 59 + ["a", "c"], "classification", "balanced_accuracy", None),
        (np.arange(ROWS) % 37, "regression", "r2", None),
    ],
)
def test_task_score_and_positive_class(y, task, scoring, positive):
    dataset = source(y=y).dataset()
    assert (dataset.task, dataset.scoring, dataset.positive) == (task, scoring, positive)
    assert task == "regression" or set(dataset.y[dataset.train]) == set(dataset.y)


@pytest.mark.parametrize("seed", range(3))
def test_ratings_and_counts_are_quantities_and_numbered_classes_are_not(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(400, 12))).add_prefix("x")
    signal, kinds = X["x0"] + X["x1"] + rng.normal(size=400), rng.integers(6, size=400)

    def dataset(X, y):
        return Source(file_of(X.assign(y=y)), Choices("y")).dataset()

    rating = dataset(X, pd.qcut(signal, 10, labels=False) + 1)
    assert rating.task == "regression"
    assert "neighbouring values are alike" in rating.guesses["task"]
    assert dataset(X, rng.poisson(np.exp(signal / 4))).task == "regression"
    assert dataset(X + rng.normal(size=(6, 12))[kinds], kinds).task == "classification"
    assert dataset(X, kinds).task == "classification"


@pytest.mark.parametrize("name", ["thyroid", "glioma", "lymphoma", "mfeat"])
def test_numbered_classes_of_public_sets_stay_classes_as_csv(load_set, name):
    X, y = load_set(name)
    assert Source(file_of(X.assign(y=y)), Choices("y")).dataset().task == "classification"


def test_ordered_categories_reach_the_model_in_their_order():
    grades = pd.Categorical(["low", "mid", "high"] * 40, ["low", "mid", "high"], ordered=True)
    table = pd.DataFrame({"grade": grades, "y": [0, 1] * 60})
    X = Source(DataFile("t.parquet", table.to_parquet()), Choices("y")).dataset().X
    assert X["grade"].dtype == grades.dtype


def test_task_score_and_positive_class_can_be_chosen():
    assert source({"task": "regression"}, y=[1, 2, 3] * 40).dataset().scoring == "r2"
    dataset = source({"positive": "NO", "scoring": "average_precision"}).dataset()
    assert (dataset.positive, dataset.scoring) == ("no", "average_precision")


@pytest.mark.parametrize(
    ("choices", "columns", "cause"),
    [
        ({}, {"y": 1}, 'always "1"'),
        ({}, {"y": None}, "no values"),
        ({}, {"y": [f"k{k}" for k in range(ROWS)]}, "its own value"),
        ({}, {"y": pd.date_range("2024", periods=ROWS)}, "dates"),
        ({}, {"x": np.arange(ROWS)}, "No column is left.*running number"),
        ({"task": "regression"}, {}, "needs numbers"),
        ({"positive": "yess"}, {}, 'Did you mean "yes"'),
        ({"roles": {"xx": "ignored"}}, {}, 'no column "xx"'),
        ({"split": "time", "split_by": "w"}, {"w": ["a", "b"] * 60}, "no dates"),
        ({"split": "group", "split_by": "w"}, {"w": np.repeat([1, 2], 60)}, "does not vary"),
    ],
)
def test_a_refusal_names_the_cause(choices, columns, cause):
    with pytest.raises(ValueError, match=cause):
        source(choices, **columns).dataset()


def test_more_than_200_classes_are_refused():
    table = pd.DataFrame({"x": 0.5, "y": [f"k{k % 201}" for k in range(402)]})
    with pytest.raises(ValueError, match="limit is 200"):
        Source(file_of(table), Choices("y")).dataset()


def test_a_split_by_a_named_column_holds_in_every_fold():
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(ROWS) * 7 % 30, "D")
    found = source(patient=np.arange(ROWS) // 4, day=days)
    by_group = found.choosing(split="group", split_by="patient").dataset()
    assert "patient" not in by_group.X
    for train, test in [(by_group.train, by_group.valid), *by_group.folds()]:
        assert set(train // 4).isdisjoint(test // 4)
    by_time = found.choosing(split="time", split_by="day").dataset()
    for train, test in [(by_time.train, by_time.valid), *by_time.folds()]:
        assert days[train].max() < days[test].min()


def test_a_second_file_is_matched_by_column_name_and_read_with_the_same_types():
    first = source(code=["07", "12"] * 60)
    second = pd.DataFrame({"y": ["no.", "yes."], "code": ["12", "12"], "x": [8.5, 9.5]})
    dataset = Source(first.file, first.choices, validation=file_of(second)).dataset()
    assert dataset.X.iloc[dataset.valid].to_numpy().tolist() == [[8.5, "12"], [9.5, "12"]]
    assert dataset.y[dataset.valid].tolist() == ["no", "yes"]
    with pytest.raises(ValueError, match=r'lacks 1 column: "x"'):
        Source(first.file, first.choices, validation=file_of(second[["y", "code"]])).dataset()


MATRIX = pd.DataFrame(
    np.arange(24).reshape(3, 8) + 0.5,
    pd.Index(["TP53", "MYC", "TP53"], name="gene"),
    [f"S.{k}" for k in range(8)],
)
SAMPLES = pd.DataFrame({"name": [f"S-{k}" for k in range(8, 0, -1)], "type": list("abababab"), "batch": 1})


def test_samples_are_joined_by_name_and_the_unmatched_and_repeated_are_listed():
    dataset = Source(file_of(MATRIX, index=True), Choices("type"), file_of(SAMPLES)).dataset()
    assert dataset.X.columns.tolist() == ["TP53", "MYC", "TP53 (2)"]
    assert dict(zip(dataset.X["TP53"], dataset.y, strict=True)) == {k + 0.5: "ab"[k % 2] for k in range(1, 8)}
    assert "batch" in dataset.ignored
    assert all(f'"{name}"' in " ".join(dataset.notes) for name in ("S.0", "S-8", "TP53"))


def test_samples_in_rows_are_joined_without_turning():
    table = file_of(MATRIX.iloc[:2].T, index=True)
    assert Source(table, Choices("type"), file_of(SAMPLES)).dataset().X.shape == (7, 2)


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (SAMPLES.assign(name=list("ABCDEFGH")), "never by position"),
        (pd.concat([SAMPLES, SAMPLES[1:2]]), "S-7"),
    ],
)
def test_a_join_that_would_guess_is_refused(samples, cause):
    with pytest.raises(ValueError, match=cause):
        Source(file_of(MATRIX, index=True), Choices("type"), file_of(samples)).dataset()


def test_saved_choices_rebuild_the_very_same_dataset(saved):
    reading = Reading(missing=("-200",), kinds={"k": "category"})
    found = source({"reading": reading, "roles": {"x": "ignored"}, "seed": 3}, k=[1, 2, -200] * 40)
    choices = Choices.from_dict(json.loads(json.dumps(found.choices.to_dict())))
    ours, again = found.dataset(), load_dataset(saved(found.file.content), choices)
    assert choices == found.choices
    assert again.key == ours.key != found.choosing(seed=4).dataset().key
    assert again.X.equals(ours.X)
    assert again.valid.tolist() == ours.valid.tolist()
