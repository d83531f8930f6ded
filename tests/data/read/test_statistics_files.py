"""SPSS, Stata, R and AnnData files, written by their libraries."""

import bz2
import gzip
import lzma
import struct
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
import rdata
from rdata.conversion import to_r
from scipy.sparse import csc_array, csr_array

from gbfs import read_table
from gbfs.data import Choices, load_dataset

NAN = np.nan
GRADES = pd.Categorical(["high", "low", None, "mid"], ["low", "mid", "high"], ordered=True)
COUNTS = np.array([[0, 3, 0], [5, 0, 1], [0, 0, 9], [2, 7, 0]])


def cells(column):
    return [None if pd.isna(cell) else cell for cell in column]


@pytest.mark.parametrize("packing", [{"row_compress": True}, {"compress": True}])
def test_spss_gives_labels_and_honours_declared_missing_values(tmp_path, packing):
    stored = {
        "sex": [1, 2, 9, 2],
        "pain": [3, 1, 2, 98],
        "trust": [1, 2, 3, 7],
        "twice": [1, 2, 3, 3],
        "town": ["A", "B", "Z", ""],
        "seen": pd.to_datetime(["2020-01-31", None, "1950-06-01", "2020-02-01"]).date,
        "stay": [60, 200_000, NAN, 0],
    }
    pyreadstat.write_sav(
        pd.DataFrame(stored),
        tmp_path / "a",
        column_labels={"sex": "Sex at birth"},
        variable_value_labels={
            "sex": {1: "male", 2: "female", 9: "refused"},
            "pain": {1: "none", 2: "mild", 3: "bad"},
            "trust": {1: "not at all", 7: "fully"},
            "twice": {1: "other", 2: "other", 3: "né"},
            "town": {"A": "Aix"},
        },
        missing_ranges={"sex": [9], "pain": [{"lo": 90, "hi": 99}, -1], "town": ["Z"]},
        variable_measure={"pain": "ordinal"},
        variable_format={"stay": "TIME11"},
        **packing,
    )
    table = read_table(tmp_path / "a")
    assert {name: cells(column) for name, column in table.items()} == {
        "sex": ["male", "female", None, "female"],
        "pain": ["bad", "none", "mild", None],
        "trust": [1, 2, 3, 7],
        "twice": ["other (1)", "other (2)", "né", "né"],
        "town": ["Aix", "B", None, None],
        "seen": cells(pd.to_datetime(stored["seen"])),
        "stay": cells(pd.to_timedelta(stored["stay"], "s")),
    }
    assert table["pain"].cat.ordered
    assert table["pain"].cat.categories.tolist() == ["none", "mild", "bad"]
    assert table.attrs["labels"] == {"sex": "Sex at birth"}


@pytest.mark.parametrize("version", [8, 13, 14, 15])
def test_stata_gives_labels_and_every_kind_of_missing_value(tmp_path, version):
    stored = pd.DataFrame({"union": [0, 1, "a", None], "age": [20.5, 30, 99, 41], "name": list("abab")})
    labels = {"union": {0: "no", 1: "yes"}, "age": {99: "or older"}}
    pyreadstat.write_dta(
        stored,
        tmp_path / "a",
        version=version,
        variable_value_labels=labels,
        missing_user_values={"union": ["a"]},
    )
    table = read_table(tmp_path / "a")
    assert cells(table["union"]) == ["no", "yes", None, None]
    assert table["age"].tolist() == [20.5, 30, 99, 41]
    assert cells(read_table(tmp_path / "a", kinds={"union": "number"})["union"]) == [0, 1, None, None]
    assert cells(read_table(tmp_path / "a", missing=[1])["union"]) == ["no", None, None, None]


def ordered_factor(column, converter):
    """rdata writes no order."""
    told = {"levels": column.categories.to_numpy(object), "class": np.array(["ordered", "factor"])}
    attributes = converter.convert_to_r_attributes(told)
    return to_r.build_r_object(
        to_r.RObjectType.INT, value=column.codes + 1, is_object=True, attributes=attributes
    )


def r_frame():
    columns = {"grade": GRADES, "n": pd.array([1, None, 3, 4], "Int32"), "x": [0.5, NAN, 2, 3]}
    return pd.DataFrame(columns, pd.Index(list("abcd"), dtype=object))


@pytest.mark.parametrize(
    "write", [rdata.write_rds, lambda path, frame, **how: rdata.write_rda(path, {"d": frame}, **how)]
)
@pytest.mark.parametrize(
    "how", [{"compression": kind} for kind in ("gzip", "bzip2", "xz", None)] + [{"file_format": "ascii"}]
)
def test_an_r_data_frame_keeps_its_row_names_and_the_order_of_its_levels(tmp_path, write, how):
    write(
        tmp_path / "a",
        r_frame(),
        constructor_dict={**to_r.DEFAULT_CLASS_MAP, pd.Categorical: ordered_factor},
        **how,
    )
    table = read_table(tmp_path / "a")
    assert table["row names"].tolist() == list("abcd")
    assert table["grade"].array.equals(GRADES)
    assert cells(table["n"]) + cells(table["x"]) == [1, None, 3, 4, 0.5, None, 2, 3]


def test_an_r_workspace_gives_its_largest_data_frame_or_the_one_named(tmp_path):
    rdata.write_rda(tmp_path / "a", {"few": r_frame()[["x"]], "word": "hi", "all": r_frame(), "m": COUNTS})
    assert read_table(tmp_path / "a").attrs["notes"] == ('Read "all". The file also has "few", "m".',)
    assert read_table(tmp_path / "a", sheet="few").columns.tolist() == ["row names", "x"]
    assert (read_table(tmp_path / "a", sheet="m") == COUNTS).all(axis=None)
    rdata.write_rds(tmp_path / "b", "hi")
    with pytest.raises(ValueError, match="no data frame"):
        read_table(tmp_path / "b")


def test_a_long_vector_of_r_is_refused_before_it_is_written_out(saved):
    def whole(*numbers):
        return struct.pack(f">{len(numbers)}i", *numbers)

    def symbol(name):
        return whole(1, 0x40009, len(name)) + name

    kind = whole(238, 2) + symbol(b"compact_intseq") + whole(2) + symbol(b"base") + whole(2, 13, 1, 13, 254)
    state = whole(14, 3) + struct.pack(">3d", 2e9, 1, 1) + whole(254)
    for value in (kind + state, whole(16, 100_000_000)):  # and as many texts
        with pytest.raises(ValueError, match="limit of 1 GB"):
            read_table(saved(b"X\n" + whole(3, 0x40400, 0x30500, 5) + b"UTF-8" + value))


@pytest.fixture
def h5ad(tmp_path):
    """A file in one of AnnData's layouts, which `change` may edit before it is closed."""
    h5py = pytest.importorskip("h5py")

    def write(layout="0.8", matrix=csr_array, change=lambda file: None):
        samples, genes, levels = (
            [b"c1", b"c2", b"c3", b"c4"],
            [b"A", b"B", b"grade"],
            [b"low", b"mid", b"high"],
        )
        with h5py.File(tmp_path / "a", "w") as file:
            if matrix is np.array:
                file.create_dataset("X", data=COUNTS, compression="gzip")
            else:
                sparse, keys = matrix(COUNTS), ("encoding-type", "shape")
                file.update({f"X/{part}": getattr(sparse, part) for part in ("data", "indices", "indptr")})
                keys = ("h5sparse_format", "h5sparse_shape") if layout == "0.6" else keys
                file["X"].attrs.update(
                    zip(keys, (sparse.format + "_matrix" * (layout != "0.6"), (4, 3)), strict=True)
                )
            if layout == "0.6":
                file["obs"] = np.rec.fromarrays([samples, GRADES.codes], names="index,grade")
                file["var"], file["uns/grade_categories"] = np.rec.fromarrays([genes], names="index"), levels
            else:
                file["obs/_index"], file["var/_index"] = samples, genes
                file["obs"].attrs.update({"_index": "_index", "column-order": ["grade"]})
                file["var"].attrs.update({"_index": "_index", "column-order": []})
            if layout == "0.7":
                file["obs/grade"], file["obs/__categories/grade"] = GRADES.codes, levels
                file["obs/grade"].attrs["categories"] = file["obs/__categories/grade"].ref
                file["obs/__categories/grade"].attrs["ordered"] = True
            elif layout == "0.8":
                file["obs/grade/codes"], file["obs/grade/categories"] = GRADES.codes, levels
                file["obs/grade"].attrs["ordered"] = True
            change(file)
        return tmp_path / "a"

    return write


@pytest.mark.parametrize(("layout", "matrix"), [("0.6", csr_array), ("0.7", np.array), ("0.8", csc_array)])
def test_anndata_gives_its_matrix_beside_obs(h5ad, layout, matrix):
    table = read_table(h5ad(layout, matrix))
    assert table.columns.tolist() == ["sample", "grade", "A", "B", "grade (2)"]
    assert (table.iloc[:, 2:] == COUNTS).all(axis=None)
    assert table["grade"].array.equals(GRADES) if layout != "0.6" else cells(table["grade"]) == cells(GRADES)


def test_a_layer_of_anndata_can_be_chosen_and_masks_are_missing_values(h5ad):
    def change(file):
        file.update(
            {"layers/twice": 2 * COUNTS, "obs/n/values": [1, 2, 3, 4], "obs/n/mask": COUNTS[:, 0] > 4}
        )
        file["obs"].attrs["column-order"] = ["n"]

    table = read_table(h5ad(change=change), sheet="layers/twice")
    assert (table["B"].tolist(), cells(table["n"])) == ([6, 0, 0, 14], [1, None, 3, 4])


def linked(file):
    file["layers"] = sys.modules["h5py"].ExternalLink("other.h5", "/")


def stored_outside(file):
    del file["X"]
    file.create_dataset("X", (4, 3), "u1", external=[("other.bin", 0, 12)])


def enormous(file):
    del file["X"]
    file.create_dataset("X", (40_000, 10_000), "f8", chunks=True)


def out_of_range(file):
    file["X/indices"][0] = 1_000_000


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (linked, "never opened"),
        (stored_outside, "never opened"),
        (enormous, "1 GB"),
        (out_of_range, "damaged"),
    ],
)
def test_anndata_reaches_nothing_outside_its_file_or_the_limits(h5ad, change, message):
    with pytest.raises(ValueError, match=message):
        read_table(h5ad(change=change))


def test_without_h5py_the_error_gives_the_line_that_installs_it(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(ValueError, match=r'pip install "\.\[anndata\]"'):
        read_table(saved(b"\x89HDF\r\n\x1a\n"))


@pytest.mark.parametrize(
    "write",
    [
        pyreadstat.write_sav,
        pyreadstat.write_dta,
        lambda frame, path: rdata.write_rds(path, frame, compression=None),
    ],
)
def test_a_file_that_is_cut_short_is_said_to_be(tmp_path, saved, write):
    write(pd.DataFrame({"x": np.arange(500.0)}), tmp_path / "a")
    with pytest.raises(ValueError, match="cut short"):
        read_table(saved((tmp_path / "a").read_bytes()[:-900]))


def test_a_damaged_file_that_crashes_its_library_gets_a_message(tmp_path, saved):
    pyreadstat.write_sav(
        pd.DataFrame({"x": [1.0, 2.0]}), tmp_path / "a", variable_value_labels={"x": {1: "a"}}
    )
    # The labels now belong to a column that is not there.
    content = (
        (tmp_path / "a").read_bytes().replace(struct.pack("<3i", 4, 1, 1), struct.pack("<3i", 4, 1, 214), 1)
    )
    with pytest.raises(ValueError, match="damaged"):
        read_table(saved(content))


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress, lambda text: pa.compress(text, "zstd", asbytes=True)]
)
def test_a_packed_file_is_read_also_from_a_zip_file(tmp_path, pack):
    with zipfile.ZipFile(tmp_path / "a", "w") as archive:
        archive.writestr("table", pack(b"a,b\n1,2\n3,4\n"))
    assert read_table(tmp_path / "a").to_dict("list") == {"a": [1, 3], "b": [2, 4]}


@pytest.mark.parametrize(
    ("name", "target", "shape", "missing", "classes"),
    [
        ("electric.sav", "VITAL10", (240, 13), 160, {"ALIVE": 179, "DEAD": 61}),
        ("nlsw88.dta", "union", (2246, 18), 412, {"nonunion": 1417, "union": 461}),
        ("dentategyrus_50.h5ad", "age(days)", (50, 157), 0, {"35": 31, "12": 19}),
    ],
)
def test_real_files_give_their_documented_classes(data_dir, name, target, shape, missing, classes):
    if name.endswith("h5ad"):
        pytest.importorskip("h5py")
    table = read_table(data_dir / "field" / name)
    assert (table.shape, table.isna().sum().sum()) == (shape, missing)
    assert table[target].value_counts().to_dict() == classes


def test_the_cut_of_a_diamond_is_an_ordered_feature(data_dir):
    X = load_dataset(data_dir / "field" / "diamonds.rda", Choices("price", split="random")).X
    assert X.shape == (53_940, 9)
    assert X["cut"].cat.categories.tolist() == ["Fair", "Good", "Very Good", "Premium", "Ideal"]
