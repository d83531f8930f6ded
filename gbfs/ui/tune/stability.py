"""How stable is the list? How often each feature and bag is selected, and its stand-ins."""

import streamlit as st

from gbfs.export.rows import all_rows_of
from gbfs.figures.text import escape_markdown
from gbfs.studies.stability import Stability, selection_stability
from gbfs.ui.chart import show_chart
from gbfs.ui.downloads import table_button
from gbfs.ui.study import offer_study
from gbfs.ui.tune.frame import Frame, actions, announce, introduce
from gbfs.words import counted

_GROUPS = 6


def show_stability(frame: Frame) -> None:
    recipe = frame.recipe
    rows = all_rows_of(recipe.dataset, "a random half at a time")

    def show(found: Stability, is_whole: bool) -> None:
        announce(found.finding if is_whole else None)
        *sentences, caution = found.notes
        left, right = st.columns(2, gap="medium")
        for column, kind, figure in zip((left, right), ("feature", "bag"), found.figures, strict=False):
            with column:
                numbers, height = found.table[found.table["kind"] == kind], figure["layout"]["height"]
                show_chart(figure, f"{kind}_stability", height=height, fitted_on=rows, numbers=numbers)
        with right, st.container(key="tune_stand_ins", gap="xsmall"):
            st.markdown("##### Stand-ins that were kept")
            for sentence in sentences[:_GROUPS]:
                st.markdown(escape_markdown(sentence))
            if len(sentences) > _GROUPS:
                st.caption(f"The download has {counted(len(sentences) - _GROUPS, 'more group')}.")
            if not sentences:
                st.caption(
                    "No half kept a stand-in of the Fit page's features."
                    if is_whole
                    else "They come after the last half."
                )
        with actions():
            table_button("How often", found.table, "stability.csv", "stability_table", fitted_on=rows)
            table_button("Stand-ins", found.stand_ins, "stand_ins.csv", "stability_stand_ins", fitted_on=rows)
        st.caption(caution)

    introduce(
        "Would other samples have given the same list? This fits 50 times, each on a random half of the "
        "rows, with the Fit page's settings, and counts how often each feature is kept."
    )
    offer_study(frame.workspace, selection_stability, show, recipe, label="Fit on 50 halves")
