"""Related rows are split as they were sampled, and independent ones at random."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from gbfs.data import Choices, DataFile, Source, load_dataset
from gbfs.studies import recipe_for

SEEDS = st.integers(0, 2**16)


def file_of(table, name="t.csv"):
    return DataFile(name, table.to_csv(index=False).encode())


def dataset_of(table, **choices):
    return Source(file_of(table), Choices("y", **choices)).dataset()


def noise(rng, rows, columns=20):
    X = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    return X.assign(y=rng.choice(["a", "b"], rows))


def repeated(rng, subjects=100, times=4, jitter=0.1, columns=20):
    """Shuffled rows, indexed by their subject."""
    table = noise(rng, subjects, columns).loc[np.repeat(np.arange(subjects), times)]
    table.iloc[:, :-1] += jitter * rng.normal(size=(len(table), columns))
    return table.sample(frac=1, random_state=rng)


def walks(rng, rows=600, columns=10):
    return (
        pd.DataFrame(rng.normal(size=(rows, columns + 1)).cumsum(axis=0))
        .add_prefix("x")
        .rename(columns={"x0": "y"})
    )


def assert_whole(dataset, subjects):
    subjects = np.asarray(subjects)
    assert len(set(dataset.groups)) == len(set(subjects))
    for train, test in [(dataset.train, dataset.valid), *dataset.folds()]:
        assert set(subjects[train]).isdisjoint(subjects[test])


def assert_forward(dataset, times):
    assert dataset.times is not None
    for train, test in [(dataset.train, dataset.valid), *dataset.folds()]:
        assert times[train].max() < times[test].min()


@pytest.mark.parametrize(
    ("jitter", "columns", "label"),
    [(0, 20, "copies"), (0, 2, "copies"), (0.1, 20, "near copies"), (0.6, 2000, "near copies")],
)
def test_copies_stay_on_one_side(jitter, columns, label):
    table = repeated(np.random.default_rng(0), 60, 3, jitter, columns)
    dataset = dataset_of(table)
    assert_whole(dataset, table.index)
    assert dataset.split_by == label
    assert dataset.guesses["split"] in dataset.notes


@pytest.mark.parametrize("jitter", [0.1, 1.5])
@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("mouse", "{0}"),
        ("tag", "{0}"),
        ("tag", "m{0}"),
        ("sample", "3{0:02}_{1}"),
        ("sample", "P{0:02}_V{1}"),
        ("sample", "P{0:02}V{1}"),
        ("sample", "visit{1}-{0}"),
        ("sample", "TCGA-02-{0:04}-0{1}A"),
    ],
)
def test_subjects_are_held_out_whole_however_they_are_named(name, pattern, jitter):
    table = repeated(np.random.default_rng(0), jitter=jitter)
    table[name] = list(map(pattern.format, table.index, table.groupby(level=0).cumcount() + 1))
    dataset = dataset_of(table)
    assert_whole(dataset, table.index)
    assert name not in dataset.X
    assert f'"{name}"' in dataset.guesses["split"]


def test_a_few_words_that_start_the_names_are_conditions_and_no_subjects():
    table = repeated(np.random.default_rng(0), 12, 6, 1.2)
    replicate = table.groupby(level=0).cumcount() + 1
    words = [
        f"{state}_{organ}" for state in "NT" for organ in ("gut", "lung", "skin", "bone", "eye", "liver")
    ]
    for starts, is_grouped in ((words, False), ([f"P{k}" for k in range(12)], True)):
        names = [f"{starts[k]}_{n}" for k, n in zip(table.index, replicate, strict=True)]
        assert (dataset_of(table.assign(sample=names)).groups is not None) == is_grouped


def test_subjects_are_found_in_a_phenotype_file():
    table = repeated(np.random.default_rng(0), 20, 2, 1.0, 200)
    names = [f"GSM{k}" for k in range(len(table))]
    matrix = table.drop(columns="y").set_axis(names).T.reset_index(names="gene")
    samples = pd.DataFrame(
        {"name": names, "y": table["y"].tolist(), "from": table.index, "batch": list("AB") * 20}
    )
    assert_whole(Source(file_of(matrix), Choices("y"), file_of(samples)).dataset(), table.index)


MONTHS = pd.date_range("1970-01", periods=600, freq="MS")


@pytest.mark.parametrize(
    "clock",
    [
        {"n": np.arange(600)},
        {"year": MONTHS.year, "month": MONTHS.month},
        {"Month": MONTHS.strftime("%B"), "Year": MONTHS.year},
        {"when": MONTHS},
        {"time (s)": np.arange(600) / 4},
    ],
)
def test_a_series_is_tested_on_later_rows_even_when_shuffled(clock):
    table = walks(np.random.default_rng(0)).assign(**clock).sample(frac=1, random_state=0)
    assert_forward(dataset_of(table), table.index.to_numpy())


def test_a_series_without_a_clock_and_a_panel_are_series_too():
    rng = np.random.default_rng(0)
    assert_forward(dataset_of(walks(rng)), np.arange(600))
    shops = [walks(rng, 200).assign(shop=shop, day=MONTHS[:200]) for shop in "ABC"]
    panel = pd.concat(shops).sort_index(kind="stable")
    assert_forward(dataset_of(panel), panel.index.to_numpy())


def independent_tables(rng):
    def shifted(codes, by):
        table = noise(rng, len(codes))
        table.iloc[:, :-1] += by * rng.normal(size=(codes.max() + 1, 20))[codes]
        return table

    classes, regions, ages = np.repeat([0, 1], 100), rng.integers(12, size=400), rng.integers(20, 70, 300)
    labels = np.array(["Normal", "Tumor"])[classes]
    by_age = noise(rng, 300)
    by_age.iloc[:, :-1] += ages[:, None] / 10
    sum_of = noise(rng, 300, 4).assign(y=lambda t: t["x0"] + t["x1"] + t["x2"] + t["x3"])
    few = pd.DataFrame(rng.integers(3, size=(500, 6))).add_prefix("x").assign(y=rng.integers(2, size=500))
    return {
        "noise": noise(rng, 60, 5),
        "a category": shifted(regions, 1.0).assign(region=[f"r{k}" for k in regions]),
        "ids of classes": shifted(classes, 2.0).assign(
            y=labels, id=[f"{y}_{k % 100}" for k, y in enumerate(labels)]
        ),
        "a date": noise(rng, 300).assign(day=MONTHS[:300], n=np.arange(300)),
        "an id that repeats": noise(rng, 300).assign(patient=np.arange(300) // 3),
        "sorted by class": shifted(classes, 2.0).assign(y=labels, n=np.arange(200)),
        "sorted by value": sum_of.sort_values("y").assign(n=np.arange(300)),
        "sorted by age": by_age.assign(years=ages).sort_values("years").assign(n=np.arange(300)),
        "few values": few,
        "one-hot": pd.get_dummies(few.iloc[:, 2:], columns=["x2", "x3", "x4", "x5"], dtype=int),
    }


@pytest.mark.parametrize("seed", range(3))
def test_independent_rows_keep_the_random_split(seed):
    tables = independent_tables(np.random.default_rng(seed))
    assert {kind: by for kind, table in tables.items() if (by := dataset_of(table).split_by)} == {}


@given(SEEDS, st.integers(12, 150), st.integers(1, 40), st.sampled_from([0, 1, 6]))
def test_noise_of_any_shape_is_split_at_random(seed, rows, columns, digits):
    table = noise(np.random.default_rng(seed), rows, columns).round(digits)
    assert recipe_for(table.drop(columns="y"), np.arange(rows) % 2).dataset.split_by == ""


def test_the_random_split_can_be_asked_for():
    table = repeated(np.random.default_rng(0)).reset_index(names="mouse")
    dataset = dataset_of(table, split="random")
    assert dataset.groups is None
    assert "split" not in dataset.guesses
    X, y = table.drop(columns="y"), table["y"]
    assert_whole(recipe_for(X, y).dataset, table["mouse"])
    assert recipe_for(X, y, random_split=True).dataset.groups is None


@pytest.mark.parametrize("split", ["group", "time"])
def test_the_target_cannot_split_the_rows(split):
    with pytest.raises(ValueError, match="is the target"):
        dataset_of(walks(np.random.default_rng(0)), split=split, split_by="Y")


def test_a_second_file_that_repeats_training_rows_is_pointed_out():
    table = noise(np.random.default_rng(0), 150)

    def notes(second):
        return " ".join(
            Source(file_of(table[:100]), Choices("y"), validation=file_of(second)).dataset().notes
        )

    assert "10 of the 60 validation rows are also in the first file" in notes(table[90:])
    assert "also in" not in notes(table[100:])


def test_subjects_stay_whole_in_the_folds_beside_a_second_file():
    rng = np.random.default_rng(0)
    first, second = (repeated(rng, 30).reset_index(names="mouse") for _ in range(2))
    dataset = Source(file_of(first), Choices("y"), validation=file_of(second)).dataset()
    assert_whole(dataset, [*first["mouse"], *second["mouse"] + 30])


@pytest.mark.parametrize(
    ("name", "split_by"),
    [
        ("parkinsons", '"subject"'),
        ("spambase", "near copies"),
        ("california_housing", ""),
        ("ames", ""),
        ("thyroid", ""),
        ("lymphoma", ""),
        ("sonar", ""),
    ],
)
def test_the_split_of_public_sets(data_dir, name, split_by):
    assert load_dataset(data_dir / "sets" / f"{name}.parquet", Choices("target")).split_by == split_by


def test_the_pairs_of_a_mapping_file_are_held_out_whole(data_dir):
    table, mapping = (data_dir / "field" / f"kostic_{part}.txt" for part in ("taxatable", "task"))
    assert load_dataset(table, Choices("Var"), mapping).split_by == '"ControlVar"'


def test_a_sparse_matrix_keeps_its_zeros_and_its_missing_values_in_a_recipe():
    dense = np.where(np.random.default_rng(0).random((40, 3)) < 0.5, 0, np.arange(120).reshape(40, 3) / 7)
    dense[3, 1] = np.nan
    X = recipe_for(sparse.csr_array(dense), np.arange(40) % 2).dataset.X
    np.testing.assert_array_equal(X.to_numpy(), dense)
