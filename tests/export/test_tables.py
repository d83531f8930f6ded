import csv
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbfs.bags import BagSet
from gbfs.data import DEMOS, Choices, DataFile, Source
from gbfs.data.spreadsheet import from_spreadsheet, to_spreadsheet
from gbfs.export.charts import drawn_numbers, fit_charts
from gbfs.export.rows import stamped
from gbfs.export.tables import predictions, reduced_table, selected_features


def as_file(name, frame):
    return DataFile(name, frame.to_csv(index=False).encode())


def cells(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@given(st.lists(st.text("=+-@' \t\r\n\",;a1温", min_size=1), min_size=1, max_size=5))
@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_no_text_in_a_spreadsheet_is_a_formula_and_all_comes_back(dtype, texts):
    written = [cell for (cell,) in cells(to_spreadsheet(pd.DataFrame({texts[0]: texts}, dtype=dtype)))]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in written)
    assert [from_spreadsheet(cell) for cell in written] == [texts[0], *texts]


def test_numbers_in_a_spreadsheet_stay_numbers_with_every_digit():
    content = to_spreadsheet(pd.DataFrame({"a": [-0.1 - 0.2], "b": [2**62 + 1], "c": ["-3"]}))
    assert content.splitlines()[1] == b'-0.30000000000000004,4611686018427387905,"\'-3"'


def test_selected_features_come_with_their_deal_and_their_stand_ins(result, names):
    table = stamped(selected_features(result), result.fitted_on).set_index("feature")
    assert table.index.tolist() == result.model.selected_
    assert set(names) <= set(table.index)
    assert table["gain"].tolist() == result.model.admissions_["gain"].tolist()
    assert table.at["<b>x</b>", "bag"] == "@<em>bag</em>"
    assert table.at["=1+1", "stand-ins"].startswith("twin")
    assert set(table["fitted on"]) == {"the 448 training rows of 598 in <s>lab.csv"}


def test_the_reduced_table_has_the_files_own_rows(result, table):
    reduced, selected = reduced_table(result), result.model.selected_
    assert reduced.columns.tolist() == ["row", "used for", "patient", *selected, "=y"]
    own = table.iloc[reduced["row"] - 1].reset_index(drop=True)
    assert len(own) == 598
    pd.testing.assert_frame_equal(reduced.iloc[:, 2:], own[["patient", *selected, "=y"]], check_dtype=False)


def test_validation_predictions_give_the_score_that_was_shown(result):
    table = predictions(result)
    assert np.flatnonzero(table["used for"] == "training").tolist() == sorted(result.dataset.train)
    valid = table[table["used for"] == "validation"]
    assert (valid["predicted"] == valid["=y"]).mean() == pytest.approx(result.verdict.estimate.value)
    assert ((table["P(=well)"] > 0.5) == (table["predicted"] == "=well")).all()


def test_dates_stay_dates_and_a_second_file_counts_its_own_rows(result_of, table):
    table = table[["patient", "day"]].assign(predicted=np.arange(600.0) % 300 / 7, row=np.arange(600) % 2)
    source = Source(as_file("a.csv", table[::2]), Choices("predicted"), None, as_file("b.csv", table[1::2]))
    result = result_of(source)
    valid = reduced_table(result).query("`used for` == 'validation'")
    assert valid["row"].tolist() == list(range(1, 301))
    assert (
        valid[["patient", "day"]].to_numpy().tolist() == table[["patient", "day"]][1::2].to_numpy().tolist()
    )
    made = predictions(result)
    assert made.columns.tolist() == ["row", "used for", "patient", "predicted", "predicted (2)"]
    assert made["predicted"].tolist() == pytest.approx(result.dataset.y.tolist())


def test_the_reduced_table_writes_times_as_times_and_no_left_out_code_that_names_no_row(result_of):
    rng = np.random.default_rng(0)
    hours = rng.integers(24, size=200)
    table = pd.DataFrame(
        {
            "tag": [f"T{row}" for row in range(200)],
            "cabin": [f"C{row}" if row % 3 else None for row in range(200)],
            "ticket": [f"K{row % 150}" for row in rng.permutation(200)],
            "start": [None, *(f"{hour:02}:30:00" for hour in hours[1:])],
            "late": np.where(hours > 17, "yes", "no"),
        }
    )
    reduced = reduced_table(result_of(Source(as_file("a.csv", table), Choices("late", split="random"))))
    written = pd.read_csv(io.BytesIO(to_spreadsheet(reduced))).drop(columns=["row", "used for"])
    pd.testing.assert_frame_equal(written, table[["tag", "start", "late"]])


def test_a_turned_matrix_keeps_its_sample_names(result_of):
    samples = pd.DataFrame({"name": [f"S{k}" for k in range(30)], "kind": ["a", "b"] * 15})
    values = np.random.default_rng(0).normal(size=(5, 30)) + np.tile([0, 9], 15)
    matrix = pd.DataFrame(values, list("VWXYZ"), samples["name"]).reset_index(names="gene")
    source = Source(as_file("genes.csv", matrix), Choices("kind"), as_file("samples.csv", samples[::-1]))
    made = predictions(result_of(source))
    assert made[["sample", "kind"]].to_numpy().tolist() == samples.to_numpy().tolist()


def test_a_fit_that_admits_nothing_still_has_tables_and_charts(result_of):
    result = result_of(DEMOS["wine"].load(), mu=1e6)
    assert selected_features(result).empty
    assert reduced_table(result).columns.tolist() == ["row", "used for", "cultivar"]
    assert predictions(result)["predicted"].nunique() == 1
    assert len(fit_charts(result)["loss"].numbers) == 1


def test_a_charts_numbers_are_the_fits_and_not_positions_on_the_page(result):
    charts = fit_charts(result)
    assert charts["loss"].numbers["validation loss"].tolist() == result.model.history_["valid_loss"].tolist()
    assert charts["market"].numbers["gain"].tolist() == [offer.gain for offer in result.market[0].offers]
    first = charts["timeline"].numbers.groupby("feature", sort=False)["used in iteration"].min()
    assert first.tolist() == result.model.admissions_["iteration"].tolist()
    assert "market" not in fit_charts(replace(result, market=()))


def test_any_charts_numbers_are_read_from_its_traces():
    bars = go.Bar(x=np.array([1.5, 2.5]), y=[0, 1], name="&lt;b&gt;")
    figure = go.Figure([bars], {"yaxis": {"tickvals": [0, 1], "ticktext": ["a &amp; b", "c"]}})
    assert drawn_numbers(figure.to_dict()).to_numpy().tolist() == [["<b>", 1.5, "a & b"], ["<b>", 2.5, "c"]]
    heatmap = go.Figure(go.Heatmap(z=np.array([[1, 2, 3], [4, 5, 6]]), y=["p", "q"]))
    assert drawn_numbers(heatmap.to_dict()).iloc[-1].tolist() == ["series 1", 2, "q", 6]


def test_the_features_table_says_which_are_well_supported(result_of, source, names):
    table = selected_features(result_of(source, BagSet({"bag": tuple(names[1:3])}), mu=0.0)).set_index(
        "feature"
    )
    assert table.loc[names[1:], "well supported"].all() and table.loc[names[1], "bag's q"] < 0.001
    assert (table.filter(like="noise", axis="index")["q"] > 0.1).tolist() == [True, True]
