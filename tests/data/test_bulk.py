"""The quick way through large files gives what the careful way gives, or steps aside."""

import gzip

import numpy as np
import pandas as pd
import pytest

from gbfs.data import Reading, bulk, decode, read_table
from gbfs.data.delimited import DelimitedText, read_delimited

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


QUICK = {
    "clean": text(),
    "title": "Towns\n\n" + text(),
    "no header": text().partition("\n")[2],
    "byte-order mark and CRLF": "\ufeff" + text().replace("\n", "\r\n"),
    "decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "empty last column": text().replace("\n", ",\n"),
    "row names": TABLE.to_csv(),
    "late code": text(count="007"),
    "late fraction": text(count=2.5),
    "late gap": text(count="?", size="#DIV/0!"),
    "late spaces": text(town=" Köln "),
    "whole numbers with a point": TABLE.astype({"count": float}).to_csv(index=False),
    "late word": text(size="about 3"),
    "note below": text() + "Source: a survey\n",
    "total": text() + "Total,,,,,\n",
    "notes below, apart": text() + "\nSource: a survey, 2024\n\n",
    "empty rows below": text() + ",,,,,\n" * 3,
}
ANY = {
    "thousands": TABLE.assign(count=[f"{k:,}".replace(",", ".") for k in TABLE["count"] * 30]).to_csv(
        index=False
    ),
    "late long number": text(count=2**60 + 1),
    "late line break": text(town="a\nb"),
    "long number and a gap": text(count=2**60 + 1).replace(f",{TABLE['count'][500]},", ",,"),
    "region": TABLE.assign(town=["EU", "NA"] * 300).to_csv(index=False),
    "empty row": with_line(",,,,,"),
    "comment": with_line("# second batch"),
    "header again": with_line(",".join(TABLE)),
    "short row": with_line("1,2"),
    "cp1252": text().encode("cp1252"),
    "late cp1252": text(town="Nîmes").replace("ö", "o").encode("cp1252"),
}


@pytest.mark.parametrize("reading", [Reading(), Reading(missing=("7", "None"), kinds={"part": "category"})])
@pytest.mark.parametrize("case", QUICK | ANY)
def test_both_ways_agree(monkeypatch, saved, case, reading):
    monkeypatch.setattr(bulk, "LARGE", 0)
    path = saved((QUICK | ANY)[case])
    careful = read_delimited(DelimitedText(decode(path.read_bytes())), reading)
    for stored in (path, path.read_bytes()):
        quick = bulk.read_in_bulk(stored, reading)
        assert quick or case in ANY
        if quick:
            pd.testing.assert_frame_equal(quick.frame, careful.frame, check_exact=True)
            assert (quick.notes, quick.reading) == (careful.notes, careful.reading)


def test_codes_far_below_words_keep_their_zeros(saved):
    """Large enough for pandas to read in parts, some of which hold only digits."""
    table = read_table(saved("code,size\n" + "A7,1.5\n" * 300 + "007,2.5\n" * 900_000))
    assert table["code"].unique().tolist() == ["A7", "007"]


@pytest.mark.parametrize("pack", [str.encode, lambda text: gzip.compress(text.encode("cp1252"))])
def test_a_large_untidy_file_gives_the_right_values(monkeypatch, saved, pack):
    monkeypatch.setattr(bulk, "LARGE", 0)
    sizes = [f"{2 * k}.25" for k in range(3000)]
    sizes[1500], sizes[2000], sizes[2500] = "n.d.", "$7.50", "NA"
    rows = "".join(f"{size},Köln,{k % 7}\n" for k, size in enumerate(sizes))
    table = read_table(saved(pack(f"size,town,day\n{rows}\nSource: a survey\n")))
    assert (table.shape, set(table["town"])) == ((3000, 3), {"Köln"})
    np.testing.assert_equal(table["size"][[1499, 1500, 2000, 2500]].tolist(), [2998.25, np.nan, 7.5, np.nan])
    assert table.attrs["notes"][1] == '"size": 1 cell with no number counted as missing ("n.d.").'
