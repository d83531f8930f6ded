"""The final result: the score and the list to publish."""

import streamlit as st

from gbfs.export.rows import all_rows_of
from gbfs.figures.axes import HEIGHT
from gbfs.studies.final import FinalResult, final_result
from gbfs.studies.folds import folds_text
from gbfs.ui.chart import show_chart
from gbfs.ui.downloads import table_button
from gbfs.ui.study import offer_study
from gbfs.ui.tune.frame import Frame, actions, announce, introduce


def show_final(frame: Frame) -> None:
    recipe = frame.recipe
    dataset = recipe.dataset

    def show(final: FinalResult, is_whole: bool) -> None:
        announce(final.finding if is_whole else None)
        left, right = st.columns([3, 2], gap="medium")
        with right, st.container(key="tune_folds", gap="xsmall"):
            st.markdown("##### The folds")
            if len(final.folds):
                st.table(final.readable_folds, border="horizontal", hide_index=True)
        if final.features is None:
            right.caption("Each fold adds a row here, and then comes the list.")
            if final.path:
                curve, score = final.path.curve(), dataset.metric.title
                curve["layout"]["title"] = {"text": f"{score} on the inner folds, which pick the price"}
                with left:
                    show_chart(curve, "inner_folds", height=HEIGHT)
            return
        (figure,), rows = final.figures, all_rows_of(dataset, "")
        with left:
            show_chart(
                figure, "final_list", height=figure["layout"]["height"], fitted_on=rows, numbers=final.table
            )
        with actions():
            table_button(
                "The list", final.table, "final_list.csv", "final_list_table", fitted_on=rows, type="primary"
            )
            table_button(
                "The folds", final.folds, "final_folds.csv", "final_folds", fitted_on=all_rows_of(dataset)
            )
        st.caption(final.notes[0])
        st.markdown("##### For your methods section")
        st.code(final.method, language=None, wrap_lines=True)

    second = " The second file has no part in any of this: it tests that list, once." * dataset.external
    introduce(
        f"{folds_text(dataset)} It also picks its own price and features without those rows, so the "
        f"score is not flattered by the tuning. Then all rows together give the list.{second}"
    )
    offer_study(frame.workspace, final_result, show, recipe, label="Get the final result", start=False)
