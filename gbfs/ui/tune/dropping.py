"""What can I drop? A row for each bag or feature, and a refit without those that are ticked."""

import streamlit as st

from gbfs.export.rows import all_rows_of
from gbfs.figures.text import escape_markdown
from gbfs.studies.dropping import Drops, drop_each, drop_together
from gbfs.studies.folds import folds_text
from gbfs.studies.refits import By
from gbfs.ui.chart import show_chart
from gbfs.ui.downloads import table_button
from gbfs.ui.kept import kept
from gbfs.ui.study import offer_study
from gbfs.ui.tune.frame import Frame, actions, announce, introduce


def show_dropping(frame: Frame) -> None:
    recipe, by = frame.recipe, frame.by()
    dataset, rows = recipe.dataset, all_rows_of(recipe.dataset)

    def show(drops: Drops, is_whole: bool) -> None:
        announce(drops.finding if is_whole else None)
        shown, (figure,) = drops.shown, drops.figures
        below_finding = st.container(key="tune_together")
        with st.container(horizontal=True, wrap=False, gap=None):
            with st.container(key="tune_ticks", width=28, gap=None):
                ticked = [name for name in shown["name"] if is_whole and _tick(name, frame, by)]
            with st.container():
                height = figure["layout"]["height"]
                show_chart(figure, "what_can_i_drop", height=height, fitted_on=rows, numbers=drops.table)
        with below_finding:
            if ticked:
                _show_together(frame, by, ticked, drops)
            elif is_whole:
                frame.workspace.reported.pop(drop_together.name, None)
                st.caption("Two can cover for each other. Tick several to refit without all of them.")
        with actions():
            table_button("All rows", drops.table, "what_can_i_drop.csv", "drop_table", fitted_on=rows)
            if len(rest := drops.table.drop(shown.index)):
                used = (rest["reading"] != "never used").sum()
                st.caption(f"Not shown: {len(rest):,} more, {used or 'none'} of them used.", width="content")
        st.caption(drops.notes[0])

    introduce(f"This fits again without each {by}, to see how much it is missed. {folds_text(dataset)}")
    offer_study(frame.workspace, drop_each, show, recipe, label=f"Refit without each {by}", by=by)


def _tick(name: str, frame: Frame, by: By) -> bool:
    state = kept(frame.workspace, f"drop {by} {name}", False)
    return st.checkbox(f"Drop {escape_markdown(name)}", label_visibility="collapsed", **state)


def _show_together(frame: Frame, by: By, ticked: list[str], each: Drops) -> None:
    recipe = frame.recipe

    def show(drops: Drops, is_whole: bool) -> None:
        announce(drops.finding if is_whole else None, key="tune_together_finding")

    key = recipe.key, by, tuple(ticked)
    offer_study(
        frame.workspace, drop_together, show, recipe, ticked, by, key=key, start=True, whole=each.whole
    )
