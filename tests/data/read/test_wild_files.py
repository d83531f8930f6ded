"""The public files read as their sources describe them."""

import pytest

from gbfs import read_table
from gbfs.data import Choices, Reading, load_dataset


@pytest.mark.parametrize(
    ("name", "reading", "shape", "gaps"),
    [
        ("winequality-red.csv", {}, (1599, 12), 0),
        ("breast-cancer-wisconsin.data", {}, (699, 11), 16),
        ("titanic.csv", {}, (891, 12), 866),
        ("kaggle_breast_cancer.csv", {}, (569, 32), 0),
        ("Hitters.csv", {}, (322, 21), 59),
        ("AirQualityUCI.csv", {"missing": [-200]}, (9357, 15), 16701),
        ("deaths.xlsx", {}, (10, 6), 0),
        ("deaths.xlsx", {"sheet": "other"}, (10, 6), 0),
        ("credit-g.arff", {}, (1000, 21), 0),
        ("heart_scale", {}, (270, 14), 0),
        ("exprsData.txt", {}, (500, 27), 0),
        ("pData.txt", {}, (26, 4), 0),
    ],
)
def test_shape_and_gaps(data_dir, name, reading, shape, gaps):
    table = read_table(data_dir / "wild" / name, **reading)
    assert (table.shape, table.isna().sum().sum()) == (shape, gaps)


@pytest.mark.parametrize(
    ("name", "target", "counts", "ignored"),
    [
        ("breast-cancer-wisconsin.data", "11", {2: 458, 4: 241}, ["column 1"]),
        ("titanic.csv", "Survived", {0: 549, 1: 342}, ["PassengerId", "Name", "Ticket", "Cabin"]),
        ("kaggle_breast_cancer.csv", "diagnosis", {"B": 357, "M": 212}, ["id"]),
        ("credit-g.arff", "class", {"good": 700, "bad": 300}, []),
        ("heart_scale", "label", {-1: 150, 1: 120}, []),
    ],
)
def test_classes_and_identifiers(data_dir, name, target, counts, ignored):
    dataset = load_dataset(data_dir / "wild" / name, Choices(target))
    assert dataset.y.value_counts().to_dict() == counts
    assert list(dataset.ignored) == ignored


def test_air_quality_has_decimal_commas_and_day_first_dates(data_dir):
    path = data_dir / "wild" / "AirQualityUCI.csv"
    first = read_table(path).iloc[0]
    assert (str(first["Date"] + first["Time"]), first["CO(GT)"]) == ("2004-03-10 18:00:00", 2.6)
    assert load_dataset(path, Choices("CO(GT)")).notes[0].startswith("-200 stands apart")
    dataset = load_dataset(path, Choices("CO(GT)", Reading(missing=("-200",))))
    assert (dataset.task, len(dataset.y)) == ("regression", 9357 - 1683)


def test_the_expression_matrix_is_turned_and_joined(data_dir):
    wild = data_dir / "wild"
    dataset = load_dataset(wild / "exprsData.txt", Choices("type"), samples=wild / "pData.txt")
    assert dataset.X.shape == (26, 500)
    assert dataset.y.value_counts().to_dict() == {"Case": 15, "Control": 11}
    assert dataset.X.iloc[1, 0] == 85.7533


def test_the_taxa_are_turned_and_joined_to_their_mapping_file(data_dir):
    taxa, task = (data_dir / "field" / f"kostic_{part}.txt" for part in ("taxatable", "task"))
    assert (read_table(taxa).shape, read_table(task).shape) == ((190, 410), (172, 3))
    dataset = load_dataset(taxa, Choices("Var"), samples=task)
    assert (dataset.X.shape, dataset.X.isna().sum().sum()) == ((172, 410), 0)
    assert dataset.covariates == ("log depth",)
    assert dataset.y.value_counts().to_dict() == {"Healthy": 86, "Tumor": 86}
    assert dataset.X.columns[0].endswith("g__Peptostreptococcus; s__anaerobius")


def test_a_surveys_columns_are_named_by_its_questions(data_dir):
    table = read_table(data_dir / "field" / "steak-risk-survey.csv")
    assert (table.shape, table.isna().sum().sum()) == ((550, 15), 470)
    assert table["Do you eat steak?"].value_counts().to_dict() == {"Yes": 430, "No": 109}


@pytest.mark.parametrize("name", ["adult", "ames", "colon", "heart_cleveland", "spambase", "thyroid"])
def test_no_real_feature_is_left_out_and_csv_equals_parquet(data_dir, load_set, saved, name):
    X, y = load_set(name)
    as_csv = load_dataset(saved(X.assign(target=y).to_csv(index=False)), Choices("target"))
    as_parquet = load_dataset(data_dir / "sets" / f"{name}.parquet", Choices("target"))
    assert as_csv.X.shape == as_parquet.X.shape == X.shape
    assert as_csv.X.isna().sum().tolist() == as_parquet.X.isna().sum().tolist() == X.isna().sum().tolist()
