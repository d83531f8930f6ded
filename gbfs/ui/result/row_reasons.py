"""The held-out predictions as a table, and beside it the reasons for one of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from gbfs.data.read.layout import unique_names
from gbfs.figures.text import escape_markdown, with_bold_lead
from gbfs.studies.below import held_out_predictions
from gbfs.studies.final import FinalResult
from gbfs.studies.predictions import Predictions
from gbfs.studies.reasons import reasons_of
from gbfs.ui.chart import show_chart
from gbfs.ui.downloads import table_button
from gbfs.ui.kept import kept
from gbfs.ui.workspace import Workspace

_LISTED = 500  # rows
_KEY = "reasons_row"


@dataclass(frozen=True, eq=False)
class _Rows:
    names: pd.DataFrame  # of each tested row: first its number in its file, and then what identifies it
    worst: pd.DataFrame  # those with their predictions, the least expected first


def show_reasons(workspace: Workspace, result: FinalResult, tested: Predictions, fitted_on: str) -> None:
    if _Rows not in tested.kept:
        tested.kept[_Rows] = _rows(workspace, tested)
    rows: _Rows = tested.kept[_Rows]
    numbers, listed = rows.names.iloc[:, 0], rows.worst.iloc[:, 0]
    ends = int(numbers.min()), int(numbers.max())
    table_key = f"reasons_rows_{id(rows)}"  # a click in another table says nothing about this one

    def pick() -> None:
        for place, _ in st.session_state[table_key].selection.cells:
            workspace.options[_KEY] = int(listed.iloc[place])

    def whole() -> pd.DataFrame:
        return _beside(rows.names, held_out_predictions(result, tested.is_second))

    left, right = st.columns([2, 3], gap="large")
    with left:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            keeping = kept(workspace, _KEY, int(listed.iloc[0]), range(ends[0], ends[1] + 1))
            number = st.number_input("Row", *ends, width=170, **keeping)
            table_button(
                "All rows' reasons", whole, "held_out_predictions.csv", "all_reasons", fitted_on=fitted_on
            )
        st.dataframe(
            rows.worst,
            height=282,
            hide_index=True,
            key=table_key,
            on_select=pick,
            selection_mode="single-cell",
        )
        some = f"The {_LISTED} rows that were" if len(numbers) > _LISTED else "The rows that were"
        st.caption(f"{some} predicted worst come first. Click one, or type any row's number.")
    with right:
        if not (numbers == number).any():
            st.info(f"Row {number:,} was never held out, so it has no prediction to explain.")
            return
        found = reasons_of(tested, int(numbers.index[numbers == number][0]))
        st.markdown(with_bold_lead(f"Row {number:,}. {found.finding.headline}", found.finding.detail))
        (figure,) = found.figures
        figure["layout"]["title"]["text"] = f"What moved row {number:,}"
        show_chart(
            figure, "reasons", height=figure["layout"]["height"], numbers=found.table, fitted_on=fitted_on
        )
        st.caption(escape_markdown(found.notes[0]))


def _rows(workspace: Workspace, tested: Predictions) -> _Rows:
    dataset, source = tested.recipe.dataset, workspace.source
    numbers = (tested.rows if dataset.rows is None else dataset.rows[tested.rows]) + 1
    if source and tested.is_second:  # its rows are counted on their own
        numbers = numbers - len(source.table().frame)
    names = pd.DataFrame({"row": numbers}, tested.rows)
    if source:
        names = _beside(names, source.cells(source.naming_columns(), dataset).iloc[tested.rows])
    outcomes = tested.outcomes
    if dataset.task.has_classes:
        chances = (tested.values.to_numpy() * dataset.task.ideal(tested.y, tested.values)).sum(axis=1)
        outcomes, surprise = outcomes[["actual"]].assign(likeliest=tested.likeliest), -chances
        outcomes["chance of actual"] = chances.round(3)
    else:
        actual, predicted = dataset.task.as_quantity(pd.Series(tested.y)), tested.values.iloc[:, 0]
        if dataset.task.is_censored:  # a risk and a time have only their order in common
            actual, predicted = (
                pd.Series(actual).rank(),
                predicted.groupby(tested.folds).rank(pct=True) * len(predicted),
            )
        surprise = np.abs(np.asarray(actual) - predicted.to_numpy())
    worst = np.argsort(-surprise, kind="stable")[:_LISTED]
    return _Rows(names, _beside(names.iloc[worst, :2], outcomes.iloc[worst]))


def _beside(left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
    both = pd.concat([left, right], axis="columns")
    return both.set_axis(unique_names(list(both.columns))[0], axis="columns")
