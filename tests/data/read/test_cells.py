"""Cells get the value that their writer meant."""

import math
from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbfs import read_table
from gbfs.data import parse_numbers


@pytest.fixture
def column(saved):
    """Read these cells as one column of a table, and give its values (None for a gap) and the notes."""

    def read(cells, name="a", **reading):
        rows = "".join(f"{cell}\t{k % 3}\n" for k, cell in enumerate(cells))
        table = read_table(saved(f"{name}\tb\n{rows}"), **reading)
        return [None if pd.isna(value) else value for value in table[name]], " ".join(table.attrs["notes"])

    return read


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "?", " ", "#DIV/0!", "NA", "n/a", "-", "2"], [1, *[None] * 6, 2]),
        (["1,234.5", "12", "1,000"], [1234.5, 12, 1000]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1\xa0234,5", "1'200", "0,5"], [1234.5, 1200, 0.5]),
        (["955", "1.046", "870", "1.360", "512"], [955, 1046, 870, 1360, 512]),
        (["1.046", "999", "1.360", "999"], [1.046, 999, 1.36, 999]),
        (["−2", "(3)", "4-", "+5", "１２"], [-2, -3, -4, 5, 12]),
        (["$1,200.50", "3", "$ 4"], [1200.5, 3, 4]),
        (["12%", "0", "7.5 %"], [0.12, 0, 0.075]),
        (["1E+02", "3E-01", "4"], [100, 0.3, 4]),
        (["1E2", "2.5", "1.0E3"], [100, 2.5, 1000]),
        (["red", "NULL", "blue"], ["red", None, "blue"]),
        (["WT", "NULL", "HET"], ["WT", "NULL", "HET"]),
        (["1e3", "inf", "-Infinity"], [1000, math.inf, -math.inf]),
        (
            ["1700000000000000001", "", "1700000000000000002"],
            [1700000000000000001, None, 1700000000000000002],
        ),
        (["007", "12", "7"], ["007", "12", "7"]),
        (["None", "Mild", "None", "NA"], ["None", "Mild", "None", None]),
        (["None", "1", "2", "None"], [None, 1, 2, None]),
        (["NA", "EU", "APAC", ""], ["NA", "EU", "APAC", None]),
        (["NA", "M", "F"], [None, "M", "F"]),
        (["Na", "K", "Ca"], ["Na", "K", "Ca"]),
        (["1", "2", "3", "4+", "4+"], ["1", "2", "3", "4+", "4+"]),
        (["TRUE", "false", "NA"], [True, False, None]),
    ],
)
def test_values(column, cells, values):
    assert column(cells)[0] == values


def test_a_stray_word_among_numbers_is_a_gap_and_is_named(column):
    values, notes = column(["1.5", "2", "about 3", "4", "5", "6"])
    assert values == [1.5, 2, None, 4, 5, 6]
    assert '"about 3"' in notes


def test_chromosomes_are_categories(column):
    cells = [*map(str, range(1, 23)), "X", "Y"] * 3
    assert column(cells)[0] == cells


def test_a_number_that_reads_two_ways_is_told_and_can_be_settled(column):
    values, notes = column(["1,234", "2,500"])
    assert values == [1234, 2500]
    assert "two ways" in notes
    assert column(["1,234", "2,500"], decimal=",") == ([1.234, 2.5], "")


def test_one_column_that_shows_the_thousands_mark_settles_the_others(saved):
    table = read_table(saved("a\tb\n1.692\t955\n1.559\t1.046\n2.555\t870\n1.584\t512\n"))
    assert table.iloc[1].tolist() == [1559, 1046]


def test_extra_markers_match_by_value_and_by_text(column):
    assert column(["-200", "-200.0", "3"], missing=[-200])[0] == [None, None, 3]
    assert column(["red", "unknown", "blue"], missing=["unknown"])[0] == ["red", None, "blue"]


def test_a_type_can_be_given(column):
    assert column(["1", "2"], kinds={"a": "category"})[0] == ["1", "2"]
    assert column(["007", "x"], kinds={"a": "number"})[0] == [7, None]


@pytest.mark.parametrize(
    "layout",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%d-%b-%y", "%B %d, %Y"),
        *("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S+00:00", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p"),
    ],
)
def test_dates_in_any_spelling(column, layout):
    hours = " 14:30" * (":" in layout)
    dates = [pd.Timestamp(day + hours) for day in ("2024-02-01", "2024-03-25", "1999-12-05")]
    values, notes = column([day.strftime(layout) for day in dates])
    assert values == dates
    assert "1999 to 2024" in notes if "%y" in layout else not notes


@pytest.mark.parametrize("layout", ["%d/%m/%y", "%d-%b-%y", "%d.%m.%y 10:30"])
@pytest.mark.parametrize(
    ("name", "ago"),
    [
        ("a", [77, 55, 12]),
        ("a", range(80, 115)),
        ("dob", [92, 60, 1]),
        ("due", [2, 0, -4]),
        ("a", range(100)),
    ],
)
def test_two_digit_years_lie_in_the_past_unless_they_are_near(column, layout, name, ago):
    years = [date.today().year - k for k in ago]
    values, notes = column([date(year, 3, 13).strftime(layout) for year in years], name)
    assert [value.year for value in values] == years
    assert f"{min(years)} to {max(years)}" in notes


@pytest.mark.parametrize(
    ("cells", "name", "told"),
    [
        (["3.7.12", "3.8.10", "3.10.11"], "python", "taken for a version"),
        (["10.11.12", "10.12.11"], "version", "taken for a version"),
        (["$12", "€12", "¥3000"], "price", '"$12", "€12", "¥3000"'),
        (["12%", "12", "30%"], "share", "units differ"),
        (["1E2", "101", "205"], "room", '"1E2"'),
        (["null", "present", "null"], "GSTM1", '"null" was kept'),
    ],
)
def test_what_only_looks_like_a_value_stays_as_written_and_is_told(column, cells, name, told):
    values, notes = column(cells, name)
    assert values == cells
    assert told in notes


def test_those_judgments_can_be_overruled(column):
    day = pd.Timestamp("2012-07-23")
    assert column(["23.7.12"], kinds={"a": "date"})[0] == column(["23.7.12"], "Datum")[0] == [day]
    assert column(["1E2", "101"], kinds={"a": "number"}) == ([100, 101], "")
    assert column(["null", "present"], missing=["null"]) == ([None, "present"], "")


@pytest.mark.parametrize(("usual", "stray"), [("{}", "12%"), ("${}", "€12"), ("{}%", "12")])
def test_a_stray_unit_in_a_long_column_is_a_gap_and_is_named(column, usual, stray):
    values, notes = column([*map(usual.format, range(1, 1500)), stray])
    assert (values.count(None), values[-1]) == (1, None)
    assert f'in another unit counted as missing ("{stray}")' in notes


def test_null_is_a_gap_in_a_file_that_writes_it_among_numbers(saved):
    table = read_table(saved("a,b\n1,red\nnull,blue\n3,null\n"))
    assert table.isna().sum().tolist() == [1, 1]


def test_a_date_that_reads_two_ways_is_told_and_can_be_settled(column):
    assert "02 January 2024" in column(["01/02/2024", "03/04/2024"])[1]
    values, notes = column(["01/02/2024", "03/04/2024"], day_first=True)
    assert (values[0], notes) == (pd.Timestamp("2024-02-01"), "")


def test_a_spreadsheets_serial_dates_are_pointed_out_and_can_be_read_as_dates(column):
    cells = ["45165", "45292", "45292.75", "36526"]
    values, notes = column(cells)
    assert values == [45165, 45292, 45292.75, 36526]
    assert "may hold dates" in notes
    dates = [pd.Timestamp(day) for day in ("2023-08-27", "2024-01-01", "2024-01-01 18:00", "2000-01-01")]
    assert column(cells, kinds={"a": "date"}) == (dates, "")
    assert column(cells, "visit_date")[0] == column(cells, "StartDate")[0] == dates
    assert column(cells, "sales to date")[0] == column(cells, "date", kinds={"date": "number"})[0] == values
    assert column(["2023-08-27", "2024-01-01", "2024-01-01 18:00", "36526"]) == (dates, "")


def test_times_of_day(column):
    assert column(["18:30", "1:05 AM", "12:00 am"])[0] == pd.to_timedelta([1110, 65, 0], "min").tolist()


@given(st.integers(-(10**12), 10**12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_grouped_numbers_come_back(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert parse_numbers([text])[0] == cents / 100


@given(st.lists(st.text("0123456789.,-+e()% $x", max_size=8)))
def test_any_text_is_a_number_or_not(texts):
    assert len(parse_numbers(texts)) == len(texts)
