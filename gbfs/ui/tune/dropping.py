"""What can I drop? A row for each bag or feature, and a refit without those that are ticked."""

import pandas as pd
import streamlit as st

from gbfs.export.rows import all_rows_of
from gbfs.export.section import Section
from gbfs.figures.rows import drops_figure
from gbfs.figures.text import escape_markdown
from gbfs.model.metrics import gap_unit
from gbfs.studies.dropping import Drops, iter_drop_each, iter_drop_together
from gbfs.studies.fit import Recipe
from gbfs.studies.folds import folds_method, folds_text
from gbfs.studies.forecast import fit_seconds
from gbfs.studies.refits import By
from gbfs.ui.chart import show_chart
from gbfs.ui.downloads import table_button
from gbfs.ui.export.studies import withdraw_study
from gbfs.ui.kept import kept
from gbfs.ui.tune.frame import Frame, actions, announce, introduce
from gbfs.words import counted

_ROWS = 12, 60  # shown at least, and at most; in between, all that were used
_USUAL_REFITS = 16  # in a fold: what its fit did not use needs none


def show_dropping(frame: Frame) -> None:
    recipe, by = frame.recipe, frame.by()
    dataset, rows = recipe.dataset, all_rows_of(recipe.dataset)

    def show(drops: Drops, is_whole: bool) -> None:
        announce(drops.finding if is_whole else None)
        shown = _shown(drops.table)
        below_finding = st.container(key="tune_together")
        with st.container(horizontal=True, wrap=False, gap=None):
            with st.container(key="tune_ticks", width=28, gap=None):
                ticked = [name for name in shown["name"] if is_whole and _tick(name, frame, by)]
            with st.container():
                figure = drops_figure(shown, drops.guessing_rise, drops.scoring, recipe.bags)
                height = figure["layout"]["height"]
                show_chart(figure, "what_can_i_drop", height=height, fitted_on=rows, numbers=drops.table)
        with below_finding:
            if ticked:
                _show_together(frame, by, ticked, drops)
            elif is_whole:
                withdraw_study(frame.workspace, "together")
                st.caption("Two can cover for each other. Tick several to refit without all of them.")
        with actions():
            table_button("All rows", drops.table, "what_can_i_drop.csv", "drop_table", fitted_on=rows)
            if len(rest := drops.table.drop(shown.index)):
                used = _is_used(rest).sum()
                st.caption(f"Not shown: {len(rest):,} more, {used or 'none'} of them used.", width="content")
        st.caption(_caveat(drops))

    introduce(f"This fits again without each {by}, to see how much it is missed. {folds_text(dataset)}")
    frame.study(
        "drop",
        (recipe.key, by),
        lambda: iter_drop_each(recipe, by),
        show,
        lambda drops: _section(drops, recipe, by),
        label=f"Refit without each {by}",
        seconds=5 * min(1 + len(recipe.columns), _USUAL_REFITS) * fit_seconds(recipe),
        unit="refitted",
    )


def _is_used(table: pd.DataFrame) -> pd.Series:
    return table["reading"] != "never used"


def _shown(table: pd.DataFrame) -> pd.DataFrame:
    """Of a long table, the rows that some fit used, and a few more."""
    if len(table) > 2 * _ROWS[0]:
        count = min(max(int(_is_used(table).sum()), _ROWS[0]), _ROWS[1])
        table = table.loc[sorted((~_is_used(table)).sort_values(kind="stable").index[:count])]
    return table


def _tick(name: str, frame: Frame, by: By) -> bool:
    state = kept(frame.workspace, f"drop {by} {name}", False)
    return st.checkbox(f"Drop {escape_markdown(name)}", label_visibility="collapsed", **state)


def _show_together(frame: Frame, by: By, ticked: list[str], each: Drops) -> None:
    recipe = frame.recipe

    def show(drops: Drops, is_whole: bool) -> None:
        announce(drops.finding if is_whole else None, key="tune_together_finding")

    frame.study(
        "together",
        (recipe.key, by, tuple(ticked)),
        lambda: iter_drop_together(recipe, ticked, by, whole=each.whole),
        show,
        lambda drops: Section(
            "Dropping several at once",
            [" ".join(drops.finding), "The set was picked after seeing the same folds."],
            tables={"The set": drops.table},
        ),
        seconds=5 * fit_seconds(recipe),
        start=True,
        unit="refitted",
    )


def _caveat(drops: Drops) -> str:
    return (
        "Rows are judged by the loss, which sees what a score can miss. Lines are 95% intervals. The score "
        f"lost is in {gap_unit(drops.scoring)}. Refits charge all features alike, so they cannot judge one "
        "that your fit keeps only because it is cheap."
    )


def _section(drops: Drops, recipe: Recipe, by: By) -> Section:
    shown = _shown(drops.table)
    return Section(
        "What can I drop?",
        [" ".join(drops.finding), _caveat(drops)],
        [drops_figure(shown, drops.guessing_rise, drops.scoring, recipe.bags)],
        {f"What is lost without each of {counted(len(shown), 'item')}": shown},
        f"The model was refitted without each {by} in turn, at equal costs, under "
        f"{folds_method(recipe.dataset)}. It was judged by its held-out loss. Intervals are paired t "
        "intervals over the folds, with Nadeau and Bengio's correction.",
    )
