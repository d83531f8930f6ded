"""What can I drop? A row for each bag or feature, and a refit without those that are ticked."""

import pandas as pd
import streamlit as st

from gbfs.data.wording import counted, listed
from gbfs.export.rows import all_rows_of
from gbfs.export.section import Section
from gbfs.studies.dropping import Drops, iter_drop_each, iter_drop_together
from gbfs.studies.fit import Recipe
from gbfs.studies.forecast import fit_seconds
from gbfs.studies.refits import By
from gbfs.studies.wording import SCORE_NAMES, score_text
from gbfs.ui.chart import show_chart
from gbfs.ui.downloads import table_button
from gbfs.ui.text import escape_markdown
from gbfs.ui.tune.frame import Frame, actions, announce, introduce
from gbfs.ui.tune.row_charts import drops_figure, reading
from gbfs.ui.tune.wording import amount, folds_method, folds_text, gap_number, gap_unit

_ROWS = 12, 60  # shown at least, and at most; in between, all that were used
_USUAL_REFITS = 16  # in a fold: what its fit did not use needs none
_CAVEAT = (
    "Lines are 95% intervals, and below 0 the score rose. Every refit charges all features alike, so "
    "a row shows what it contributes whatever it costs."
)


def show_dropping(frame: Frame) -> None:
    recipe, by = frame.recipe, frame.by()
    dataset, rows = recipe.dataset, all_rows_of(recipe.dataset)

    def show(drops: Drops, is_whole: bool) -> None:
        announce(_finding(drops, recipe) if is_whole else None)
        shown = _shown(drops.table)
        below_finding = st.container(key="tune_together")
        with st.container(horizontal=True, wrap=False, gap=None):
            with st.container(key="tune_ticks", width=28, gap=None):
                ticked = [name for name in shown["name"] if is_whole and _tick(name, recipe, by)]
            with st.container():
                figure = drops_figure(shown, dataset.scoring, recipe.bags)
                height = figure["layout"]["height"]
                show_chart(figure, "what_can_i_drop", height=height, fitted_on=rows, numbers=drops.table)
        with below_finding:
            if ticked:
                _show_together(frame, by, ticked, drops)
            elif is_whole:
                st.caption("Two can cover for each other. Tick several to refit without all of them.")
        with actions():
            table_button("All rows", drops.table, "what_can_i_drop.csv", "drop_table", fitted_on=rows)
            if len(rest := drops.table.drop(shown.index)):
                used = (rest["used"] > 0).sum()
                st.caption(f"Not shown: {len(rest):,} more, {used or 'none'} of them used.", width="content")
        st.caption(_CAVEAT)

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


def _shown(table: pd.DataFrame) -> pd.DataFrame:
    """Of a long table, the rows that some fit used, and a few more."""
    if len(table) > 2 * _ROWS[0]:
        count = min(max(int((table["used"] > 0).sum()), _ROWS[0]), _ROWS[1])
        table = table.loc[sorted((table["used"] == 0).sort_values(kind="stable").index[:count])]
    return table


def _tick(name: str, recipe: Recipe, by: By) -> bool:
    key = f"drop {by} {name} {recipe.dataset.key}"
    label = f"Drop {escape_markdown(name)}"
    return st.checkbox(label, key=key, label_visibility="collapsed", persist_state="session")


def _show_together(frame: Frame, by: By, ticked: list[str], each: Drops) -> None:
    recipe = frame.recipe

    def show(drops: Drops, is_whole: bool) -> None:
        announce(_together(drops, recipe, ticked) if is_whole else None, key="tune_together_finding")

    frame.study(
        "together",
        (recipe.key, by, tuple(ticked)),
        lambda: iter_drop_together(recipe, ticked, by, whole=each.whole),
        show,
        lambda drops: Section(
            "Dropping several at once",
            [" ".join(_together(drops, recipe, ticked)), "The set was picked after seeing the same folds."],
            tables={"The set": drops.table},
        ),
        seconds=5 * fit_seconds(recipe),
        start=True,
        unit="refitted",
    )


def _together(drops: Drops, recipe: Recipe, names: list[str]) -> tuple[str, str]:
    row, scoring = next(drops.table.itertuples()), recipe.dataset.scoring
    lost, low, high = (gap_number(value, scoring) for value in (row.lost, row.low, row.high))
    saved = f", and {amount(row.cost)} saved" if recipe.bags.has_costs else ""
    return f"Without {listed(names, 3)}:", f"{lost} {gap_unit(scoring)} lost ({low} to {high}){saved}."


def _finding(drops: Drops, recipe: Recipe) -> tuple[str, str]:
    readings, scoring = list(map(reading, drops.table.itertuples())), recipe.dataset.scoring
    needed, unused = readings.count("needed"), readings.count("never used")
    return (
        f"{needed:,} of {len(readings):,} {'is' if needed == 1 else 'are'} clearly needed, and "
        f"{unused:,} {'was' if unused == 1 else 'were'} never used.",
        f"With nothing dropped, {SCORE_NAMES[scoring]} is {score_text(drops.score, scoring)}.",
    )


def _section(drops: Drops, recipe: Recipe, by: By) -> Section:
    shown = _shown(drops.table)
    return Section(
        "What can I drop?",
        [" ".join(_finding(drops, recipe)), _CAVEAT],
        [drops_figure(shown, recipe.dataset.scoring, recipe.bags)],
        {f"The score lost without each of {counted(len(shown), 'item')}": shown},
        f"The model was refitted without each {by} in turn, at equal costs, under "
        f"{folds_method(recipe.dataset)}. Intervals are paired t intervals over the folds, with Nadeau "
        "and Bengio's correction.",
    )
