import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from gbfs.data import Choices, DataFile, Source
from gbfs.data.counts import TOTAL, Scaling, find_counts
from gbfs.data.read.sparse import sparse_frame
from gbfs.data.read.table import FileTable, Reading
from gbfs.studies.fit import Recipe, fit


def reads(rows=40, columns=60, seed=0):
    rng = np.random.default_rng(seed)
    depths = rng.integers(1_000, 20_000, (rows, 1))
    return rng.poisson(depths * rng.dirichlet(np.full(columns, 0.2)) * rng.gamma(2, 0.5, (rows, columns)))


def table_of(values, sequenced=False, **more):
    frame = pd.DataFrame(values).add_prefix("g").assign(**more)
    return FileTable(frame, Reading(), sequenced=sequenced)


def test_counts_are_scaled_by_default_only_in_a_format_of_sequencing():
    assert find_counts(table_of(reads(), sequenced=True)).by_default
    assert not find_counts(table_of(reads())).by_default


def test_scaled_counts_add_up_to_a_million_beside_the_log_of_their_total():
    table = table_of(reads(), sequenced=True, age=np.arange(40) % 7 + 50)
    scaled = find_counts(table, apart=["age"]).scaling.apply(table.frame)
    assert scaled.columns.tolist() == [*table.frame.columns, "log depth"]
    assert np.allclose(scaled.filter(regex=r"g\d").sum(axis=1), 1e6)
    assert np.allclose(10 ** scaled["log depth"], reads().sum(1))
    assert scaled["age"].equals(table.frame["age"])


def test_sparse_counts_stay_sparse_and_get_the_same_values():
    dense = table_of(reads()).frame
    sparse = sparse_frame(csr_array(reads().astype(float))).add_prefix("g")
    scaling = find_counts(FileTable(sparse, Reading())).scaling
    assert isinstance(scaling.apply(sparse)["g0"].dtype, pd.SparseDtype)
    assert np.allclose(scaling.apply(sparse).to_numpy(float), scaling.apply(dense))


@pytest.mark.parametrize("sequenced", [False, True])
@pytest.mark.parametrize(
    "values",
    [
        np.log1p(reads()),
        np.round(1e6 * reads() / reads().sum(1, keepdims=True)),
        reads() - 5,
        np.minimum(reads(columns=2000), 2),
    ],
    ids=["logs", "rounded counts per million", "negative", "genotypes"],
)
def test_a_normalised_matrix_is_left_alone(values, sequenced):
    assert find_counts(table_of(values, sequenced)) is None


def test_word_counts_and_pixels_are_left_alone():
    rng = np.random.default_rng(0)
    assert find_counts(table_of(rng.poisson(rng.gamma(0.1, 2, (50, 400))))) is None
    assert find_counts(table_of(rng.integers(-300, 400, (50, 400)).clip(0, 255))) is None


def test_scaling_on_request_takes_fractions_but_no_negative_values():
    assert len(find_counts(table_of(reads() / 3), asked=True).scaling.columns) == 60
    with pytest.raises(ValueError, match="negative"):
        find_counts(table_of(reads() - 5), asked=True)


def test_new_rows_need_all_counts_or_their_total():
    scaling, frame = Scaling(("a", "b"), "log depth"), pd.DataFrame({"a": [1, 0], "b": [9, 0]})
    expected = {"a": [1e5, 0], "log depth": [1, 0]}
    assert scaling.apply(frame).drop(columns="b").to_dict("list") == expected
    assert scaling.apply(frame[["a"]].assign(**{TOTAL: [10, 0]}))[list(expected)].to_dict("list") == expected
    with pytest.raises(ValueError, match=r'lacks "b".*"total counts"'):
        scaling.apply(frame[["a"]])


def taxa(seed, deeper, fold):
    """A QIIME table, mostly of zeros, and its mapping file. The second class has `fold` times of taxon 0."""
    rng, ill = np.random.default_rng(seed), np.arange(160) % 2
    shares = np.r_[3, rng.lognormal(0, 2, 199) / 2] * rng.gamma(0.7, 1, (160, 200))
    shares[:, 0] *= fold**ill
    depths = 500 * deeper**ill * rng.lognormal(0, 0.5, 160)
    counts = pd.DataFrame(rng.poisson(shares / shares.sum(1, keepdims=True) * depths[:, None]).T).add_prefix(
        "s"
    )
    mapping = pd.DataFrame({"#SampleID": counts.columns, "ill": ill}).to_csv(index=False)
    return DataFile("taxa", counts.to_csv(index_label="#OTU ID").encode()), DataFile("map", mapping.encode())


def selected(files, scale=None):
    dataset = Source(files[0], Choices("ill", scale=scale, split="random"), files[1]).dataset()
    return list(fit(Recipe(dataset)).selected_)


def test_classes_that_differ_only_in_depth_select_nothing_and_a_real_change_is_found():
    shallow_and_deep = [taxa(seed, 3, 1) for seed in range(4)]
    assert all(selected(files, scale=False) for files in shallow_and_deep)
    assert sum(bool(selected(files)) for files in shallow_and_deep) <= 1
    assert selected(taxa(0, 1.5, 12)) == ["0"]
