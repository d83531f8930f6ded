"""The best set for a budget, or the cheapest that loses little."""

from typing import Any

import streamlit as st

from gbfs.export.rows import all_rows_of
from gbfs.studies.budget import BestSet, best_set
from gbfs.studies.refits import By, Items
from gbfs.ui.chart import show_chart
from gbfs.ui.downloads import table_button
from gbfs.ui.kept import kept
from gbfs.ui.study import offer_study
from gbfs.ui.tune.frame import Frame, actions, announce, introduce
from gbfs.words import amount


def show_budget(frame: Frame) -> None:
    recipe, by = frame.recipe, frame.by()
    dataset, (budget, tolerance) = recipe.dataset, _goal(frame, by)

    def show(found: BestSet, is_whole: bool) -> None:
        announce(found.finding if is_whole else None)
        rows = all_rows_of(dataset, "choosing on some and testing on others")
        keys, tables = ("best_set", "sets_tried"), (found.table, found.trials)
        parts = zip(st.columns(2, gap="medium"), keys, found.figures, tables, strict=True)
        for column, key, figure, numbers in parts:
            with column:
                show_chart(figure, key, height=figure["layout"]["height"], fitted_on=rows, numbers=numbers)
        if is_whole:
            with actions():
                table_button("The set", found.table, "best_set.csv", "budget_table", fitted_on=rows)
            st.caption(found.notes[0])

    costs = (
        "Costs are those on the Bags page"
        if recipe.bags.has_costs
        else "No costs are set, so each counts as 1"
    )
    introduce(
        f"This adds, drops and swaps {by}s until no such move helps. {costs}. The score that it reports "
        "comes from rows that had no say in the search."
    )
    options: dict[str, Any] = {"budget": budget, "tolerance": tolerance, "by": by}
    offer_study(frame.workspace, best_set, show, recipe, label="Find the set", start=False, **options)


def _goal(frame: Frame, by: By) -> tuple[float | None, float | None]:
    """The budget, or else the tolerated loss of score."""
    recipe, metric = frame.recipe, frame.recipe.dataset.metric
    if frame.choice("Limit", ["Cost", "Score lost"], "tune_limit") != "Cost":
        scale = metric.gap_scale
        label, step = f"Lose at most, in {metric.gap_unit}", 0.005 * scale
        keeping = kept(frame.workspace, f"tune_tolerance_{metric.name}", 2 * step)
        most = frame.options.number_input(label, 0.0, float(scale), step=step, format="%g", **keeping)
        return None, most / scale
    items = Items(recipe, by)
    full = items.cost(items.columns)
    if recipe.bags.has_costs:
        label, first = f"Spend at most (all cost {amount(full)})", float(f"{full / 3:.1g}")
    else:
        label, first = f"Keep at most (of {len(items.columns):,})", float(min(5, max(1, full // 3)))
    keeping = kept(frame.workspace, f"tune_budget_{'cost' if recipe.bags.has_costs else by}", first)
    step = float(f"{first / 10:.1g}") if recipe.bags.has_costs and first else 1.0
    return frame.options.number_input(label, 0.0, step=step, format="%g", **keeping), None
