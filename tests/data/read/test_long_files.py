"""What stands far below a file's first rows is read as it would be among them."""

import gzip

import numpy as np
import pandas as pd
import pytest

from gbfs import read_table

ROWS = 600
rng = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "size": rng.normal(size=ROWS),
        "count": rng.integers(5, 99, ROWS),
        "town": rng.choice(["Köln", "Cork, South", "None", None], ROWS),
        "day": pd.date_range("2024-01-13", periods=ROWS),
        "sure": rng.random(ROWS) < 0.5,
        "part": np.where(rng.random(ROWS) < 0.1, np.nan, rng.integers(9, size=ROWS) / 4),
    }
)


def text(**late):
    """The table, with these values in a row far below those that are surveyed."""
    table = TABLE.astype(object)
    for name, value in late.items():
        table.loc[400, name] = value
    return table.to_csv(index=False, na_rep="NA", lineterminator="\n")


def with_line(line):
    lines = text().splitlines()
    return "\n".join([*lines[:400], line, *lines[400:], ""])


@pytest.mark.parametrize(
    ("name", "written", "read"),
    [
        ("count", "007", "007"),
        ("count", 2.5, 2.5),
        ("count", "?", None),
        ("count", 2**60 + 1, 2**60 + 1),
        ("size", "#DIV/0!", None),
        ("size", "about 3", None),
        ("town", " Köln ", "Köln"),
        ("town", "a\nb", "a\nb"),
    ],
)
def test_a_late_cell_is_read_and_leaves_the_other_columns_alone(saved, name, written, read):
    table = read_table(saved(text(**{name: written})))
    assert pd.isna(table.at[400, name]) if read is None else table.at[400, name] == read
    pd.testing.assert_frame_equal(table.drop(columns=name), TABLE.drop(columns=name), check_dtype=False)


@pytest.mark.parametrize("line", [",,,,,", "# second batch", ",".join(TABLE)])
def test_a_late_line_that_is_no_data_is_skipped(saved, line):
    pd.testing.assert_frame_equal(read_table(saved(with_line(line))), TABLE, check_dtype=False)


def test_a_lone_accent_far_below_settles_the_encoding(saved):
    text = "town,size\n" + "Cork,1.5\n" * 50_000 + "Besançon,2\n"
    for encoding in ("utf-8", "cp1252"):
        assert read_table(saved(text.encode(encoding)))["town"].iloc[-1] == "Besançon"


def test_codes_far_below_words_keep_their_zeros(saved):
    """Large enough to be read in parts, some of which hold only digits."""
    table = read_table(saved("code,size\n" + "A7,1.5\n" * 300 + "007,2.5\n" * 900_000))
    assert table["code"].unique().tolist() == ["A7", "007"]


@pytest.mark.parametrize("pack", [str.encode, lambda text: gzip.compress(text.encode("cp1252"))])
def test_a_large_untidy_file_gives_the_right_values(saved, pack):
    sizes = [f"{2 * k}.25" for k in range(3000)]
    sizes[1500], sizes[2000], sizes[2500] = "n.d.", "$7.50", "NA"
    rows = "".join(f"{size},Köln,{k % 7}\n" for k, size in enumerate(sizes))
    table = read_table(saved(pack(f"size,town,day\n{rows}\nSource: a survey\n")))
    assert (table.shape, set(table["town"])) == ((3000, 3), {"Köln"})
    np.testing.assert_equal(table["size"][[1499, 1500, 2000, 2500]].tolist(), [2998.25, np.nan, 7.5, np.nan])
    assert table.attrs["notes"][-1] == '"size": 1 cell with no number counted as missing ("n.d.").'
