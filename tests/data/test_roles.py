"""Covariates, weights, batches, counts and the names of samples."""

import numpy as np
import pandas as pd
import pytest

from gbfs.data import Choices, DataFile, Source
from gbfs.data.confounders import find_confounders
from gbfs.data.proposals import proposals
from gbfs.data.sample_names import name_parts

N = 60
NAMES = [f"s{k}" for k in range(N)]
ILL = np.arange(N) % 2


def file_of(table, name="t.csv", before=""):
    return DataFile(name, (before + table.to_csv(index=False, sep="\t")).encode())


def table(**columns):
    return pd.DataFrame({"x": np.sin(np.arange(N) ** 2), "ill": ILL, **columns})


def matrix(names=NAMES, first="gene", counts=False):
    random = np.random.default_rng(0)
    shape = 80, len(names)
    values = (
        random.poisson(random.uniform(20, 90, len(names)), shape) if counts else random.normal(size=shape)
    )
    return pd.DataFrame(values, pd.Index([f"g{k}" for k in range(80)], name=first), names).reset_index()


def with_phenotypes(features=None, **columns):
    phenotypes = pd.DataFrame({"sample": NAMES, "ill": ILL, **columns})
    return Source(features or file_of(matrix()), Choices("ill"), file_of(phenotypes, "p.csv"))


def test_a_phenotype_can_be_always_in_and_is_left_out_again_when_that_is_undone():
    source = with_phenotypes(age=np.arange(N) % 23 + 40.5).with_role("age", "always")
    assert (source.dataset().covariates, len(source.dataset().candidates)) == (("age",), 80)
    assert "age" in source.with_role("age", None).dataset().ignored


def test_the_parts_of_a_date_that_is_always_in_are_too():
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(N) * 37 % 700, "D")
    dataset = Source(file_of(table(day=days)), Choices("ill", roles={"day": "always"})).dataset()
    assert dataset.candidates == ["x"]
    assert "day (month)" in dataset.covariates


def test_weights_have_a_mean_of_one_and_rows_without_any_are_dropped():
    weights = np.array([0, np.nan, *np.arange(2, N) % 3 + 1]) * 1e300
    dataset = Source(file_of(table(w=weights)), Choices("ill", roles={"w": "weight"})).dataset()
    assert (dataset.X.columns.tolist(), dataset.rows[0], dataset.weighted_by) == (["x"], 2, "w")
    np.testing.assert_allclose(dataset.weights, weights[2:] / weights[2:].mean())


def test_a_new_weight_replaces_the_last_and_a_new_target_gives_up_its_role():
    source = Source(file_of(table(v=ILL + 1, w=ILL + 2)), Choices("ill")).with_role("v", "weight")
    assert source.with_role("w", "weight").choices.roles == {"w": "weight"}
    assert source.with_target("v").dataset().weights is None


@pytest.mark.parametrize(
    ("values", "roles", "cause"),
    [
        (ILL - 0.5, {"w": "weight"}, "negative or infinite in 30 rows"),
        (["a", "b"] * 30, {"w": "weight"}, "must be numbers"),
        (ILL * 0, {"w": "weight"}, "none of its values is above 0"),
        (ILL, {"ill": "always"}, "is the target, so it cannot also be always in"),
        (ILL, {"x": "always", "w": "always"}, "No column is left to be a feature"),
        (ILL, {"x": "weight", "w": "weight"}, "Only one column"),
    ],
)
def test_roles_that_cannot_be_are_refused(values, roles, cause):
    with pytest.raises(ValueError, match=cause):
        Source(file_of(table(w=values)), Choices("ill", roles=roles)).dataset()


def test_a_batch_that_goes_with_the_target_is_named_until_it_is_adjusted_for_or_held_out():
    batch = np.where(np.arange(N) % 10 < 8, ILL, 1 - ILL) * 3 + np.arange(N) // 20
    source = with_phenotypes(batch=batch, again=batch * 2, sex=np.arange(N) // 2 % 2, state=ILL + 1)
    (proposal,) = proposals(source)[:1]
    assert (list(source.dataset().confounders), proposal.warns) == (["batch"], True)
    adjusted, held_out = (way.source.dataset() for way in proposal.ways)
    assert (adjusted.covariates, adjusted.X["batch"].dtype, adjusted.confounders) == (("batch",), "str", {})
    assert not set(batch[held_out.train]) & set(batch[held_out.valid])
    assert not held_out.confounders


def test_a_batch_in_the_table_itself_that_follows_the_target_exactly_is_named():
    assert "exactly" in Source(file_of(table(Plate=ILL + 1)), Choices("ill")).dataset().confounders["Plate"]


@pytest.mark.parametrize("rows_of_each", [1, 8])
def test_unrelated_phenotypes_are_seldom_named(rows_of_each):
    random, alarms = np.random.default_rng(0), 0
    groups = np.arange(20).repeat(rows_of_each)
    for _ in range(50):
        columns = pd.DataFrame(random.integers(3, size=(20, 8))[groups], columns=list("abcdefgh"))
        target = pd.Series((random.permutation(20) < 4)[groups], dtype="category")
        alarms += bool(find_confounders(columns, target, groups, columns[[]]))
    assert alarms <= 2


def test_counts_are_scaled_by_default_only_in_a_sequencing_format():
    scaled = with_phenotypes(file_of(matrix(first="#OTU ID", counts=True)))
    dataset = scaled.with_role("g0", "ignored").dataset()
    counts = matrix(counts=True).set_index("gene").T
    assert dataset.covariates == ("log depth",)
    np.testing.assert_allclose(dataset.X["g1"], 1e6 * counts["g1"] / counts.sum(axis=1))
    assert proposals(scaled)[0].ways[0].source.dataset().X["g1"].tolist() == counts["g1"].tolist()

    plain = with_phenotypes(file_of(matrix(counts=True)))
    assert (plain.dataset().scaling, proposals(plain)[0].ways[0].flags) == (None, "--scale")
    pd.testing.assert_frame_equal(plain.choosing(scale=True).dataset().X, scaled.dataset().X)


def test_a_second_file_is_scaled_by_its_own_totals():
    counts = matrix(counts=True).set_index("gene").T.reset_index(drop=True)
    first, second = (file_of((counts * depth).assign(ill=ILL)) for depth in (1, 10))
    dataset = Source(first, Choices("ill", scale=True, roles={"g0": "always"}), validation=second).dataset()
    np.testing.assert_allclose(dataset.X["g1"].iloc[N:], dataset.X["g1"].iloc[:N])


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("WT_1 WT_2 KO_1 KO_2", ["WT WT KO KO"]),
        ("ctrl1 ctrl2 drug1 drug2", ["ctrl ctrl drug drug"]),
        ("a.rep1 a.rep2 b.rep1 b.rep2", ["a a b b"]),
        ("P1-T P1-N P2-T P2-N", ["P1 P1 P2 P2", "T N T N"]),
        ("S1 S2 S3 S4", []),
        ("GSM11 GSM12 GSM13 GSM14", []),
    ],
)
def test_the_parts_of_names_that_make_classes_are_found(names, expected):
    assert [" ".join(part) for part in name_parts(pd.Series(names.split())).values()] == expected


def test_a_matrix_takes_its_classes_from_its_names_or_from_a_row():
    names = [f"{'WT' if k < 6 else 'KO'}_{k % 6}" for k in range(12)]
    values = matrix(names)
    by_rows = file_of(values.set_index("gene").T.reset_index())
    for file in (file_of(values), by_rows):
        dataset = Source(file, Choices("name part 1")).dataset()
        assert (dataset.y.tolist(), dataset.X.shape) == ([name[:2] for name in names], (12, 80))
    for labels in (["tumour", "normal"] * 6, [1, 0] * 6):
        with_row = pd.concat([pd.DataFrame([["state", *labels]], columns=values.columns), values])
        dataset = Source(file_of(with_row), Choices("state")).dataset()
        assert (dataset.y.tolist(), dataset.X.shape) == (labels, (12, 80))
