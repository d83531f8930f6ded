"""Parquet, ARFF, LIBSVM and workbooks give what their writers stored."""

from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.sparse import csr_array

from gbfs import read_table
from gbfs.data.read.sparse import sparse_frame

ARFF = """% Weka's own habits
@relation\tvisits % it's a test
@attribute\t'first seen'\tdate "dd/MM/yyyy HH:mm"
@attribute next DATE
@attribute dose integer  % mg
@attribute remark string
@attribute class {no,\t'50% sure', 10%}
@data
"01/02/2024 10:30",2024-03-01T08:00:00,1.7,'a % b\tc',no % checked
'03/04/2024 11:00'\t2024-05-01T09:00:00\t2\tplain\t'50% sure'
?, ?, ?, "it's {1}", 10%, {2.5}
"""


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_arff_as_weka_reads_it(saved, end):
    table = read_table(saved(ARFF.replace("\n", end)))
    expected = {
        "first seen": pd.to_datetime(["2024-02-01 10:30", "2024-04-03 11:00", None]),
        "next": pd.to_datetime(["2024-03-01 08:00", "2024-05-01 09:00", None]),
        "dose": [1.7, 2, np.nan],
        "remark": ["a % b\tc", "plain", "it's {1}"],
        "class": ["no", "50% sure", "10%"],
    }
    pd.testing.assert_frame_equal(table, pd.DataFrame(expected))
    assert table.attrs["notes"] == ("The rows' weights are not used: each row counts once.",)


def test_a_bad_arff_row_is_named_by_its_line(saved):
    with pytest.raises(ValueError, match=r"maybe.* line 12"):
        read_table(saved(ARFF + "?,?,1,x,maybe\n"))


@pytest.mark.parametrize("second", ["{0 yes, 2 ?}, {3}", "yes,0,?"])
def test_sparse_arff_omits_zeros_and_first_values(saved, second):
    head = "@relation r\n@attribute y {no,yes}\n@attribute a real\n@attribute b real\n@data\n"
    table = read_table(saved(f"{head}{{1 2.5}}\n{second}\n{{}}\n"))
    expected = pd.DataFrame({"y": ["no", "yes", "no"], "a": [2.5, 0, 0], "b": [0, np.nan, 0]})
    pd.testing.assert_frame_equal(table, expected)


def test_a_large_libsvm_table_stays_sparse_with_its_zeros_and_gaps(saved):
    table = read_table(saved("".join(f"{k % 2} {k + 1}:2 9000:{k}\n" for k in range(1000))), missing=[7])
    assert table.shape == (1000, 9001)
    assert table["x1"].dtype == pd.SparseDtype(float, 0)
    assert table["x2"].tolist()[:3] == [0, 2, 0]
    assert np.flatnonzero(table["x9000"].isna()).tolist() == [7]


def test_a_sparse_matrix_keeps_zeros_and_gaps_apart():
    dense = np.array([[0, np.nan], [2, 0]])
    np.testing.assert_equal(sparse_frame(csr_array(dense)).to_numpy(), dense)


@pytest.mark.parametrize(
    "stored", [pa.binary(), pa.large_binary(), pa.binary(2), pa.dictionary(pa.int8(), pa.binary())]
)
def test_parquet_columns_of_bytes_are_skipped(tmp_path, stored):
    columns = {"blob": pa.array([b"\xff\xfe", b"\x00\x80"], stored), "list": [[1], []], "a.b": [1.5, 2]}
    pq.write_table(pa.table(columns), tmp_path / "t")
    table = read_table(tmp_path / "t")
    assert table.to_dict("list") == {"a.b": [1.5, 2]}
    assert 'Skipped "blob", "list"' in table.attrs["notes"][0]


@pytest.mark.parametrize("options", [{}, {"row_group_size": 2}])
def test_parquet_categories_stay_categories_and_keep_their_order(saved, options):
    stored = {
        "zone": pd.Categorical([30, 4, 30, None]),
        "stage": pd.Categorical([10, 2, None, 1], ordered=True),
        "grade": pd.Categorical(["high", "low", "unknown", None], ["low", "mid", "high", "unknown"], True),
    }
    path = saved(pd.DataFrame(stored).to_parquet(**options))
    expected = {
        "zone": ["30", "4", "30", None],
        "stage": pd.Categorical(["10", "2", None, "1"], ["1", "2", "10"], True),
        "grade": pd.Categorical(["high", "low", None, None], ["low", "mid", "high"], True),
    }
    for kinds in ({}, {"grade": "category"}):
        table = read_table(path, missing=["unknown"], kinds=kinds)
        pd.testing.assert_frame_equal(table, pd.DataFrame(expected))
    assert read_table(path, kinds={"zone": "number"})["zone"].sum() == 64


def test_parquet_text_in_any_encoding_and_under_repeated_names(tmp_path):
    words = [f"word {k}" for k in range(600)]
    stored = pa.table([words, range(600), words[::-1]], names=["a", "b", "a"])
    for options in ({}, {"use_dictionary": False, "column_encoding": {"a": "DELTA_BYTE_ARRAY"}}):
        pq.write_table(stored, tmp_path / "t", **options)
        expected = {"a": words, "b": list(range(600)), "a (2)": words[::-1]}
        assert read_table(tmp_path / "t").to_dict("list") == expected


def test_distant_cells_that_are_only_formatted_are_no_data(tmp_path):
    book = openpyxl.Workbook()
    for row in (["a", "b"], [1, 5], [2, 3]):
        book.active.append(row)
    book.active["XFD1048576"].number_format = "0.00"
    book.save(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx").to_dict("list") == {"a": [1, 2], "b": [5, 3]}


@pytest.mark.parametrize(
    ("shown", "hours"), [("[h]:mm:ss", [2, 26.5, 24, 130.25]), ("h:mm", [2, 26.5, 3, 49])]
)
def test_a_workbooks_durations_may_pass_a_day(tmp_path, shown, hours):
    book = openpyxl.Workbook()
    book.active.append(["stay", "b"])
    for k, value in enumerate(hours):
        book.active.append([value / 24, k % 2])
        book.active.cell(k + 2, 1).number_format = shown
    book.save(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx")["stay"].tolist() == [timedelta(hours=value) for value in hours]
