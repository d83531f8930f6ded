"""The best set for a budget, or the cheapest that loses little."""

import pandas as pd
import streamlit as st

from gbfs.export.rows import all_rows_of
from gbfs.export.section import Section
from gbfs.figures.axes import across_axis, plot_layout, upward_axis
from gbfs.figures.colors import ACCENT, MUTED
from gbfs.figures.guessing import guessing_label, guessing_line
from gbfs.figures.rows import bars_figure
from gbfs.figures.style import Figure, note, upright
from gbfs.model.metrics import SCORE_NAMES, gap_scale, gap_unit
from gbfs.studies.budget import BestSet, best_set_seconds, iter_best_set
from gbfs.studies.fit import Recipe
from gbfs.studies.refits import By, Items
from gbfs.ui.chart import show_chart
from gbfs.ui.downloads import table_button
from gbfs.ui.kept import kept
from gbfs.ui.tune.frame import Frame, actions, announce, introduce
from gbfs.words import amount, counted

_ALL_ROWS = 14  # of a longer list, only what is kept is shown
_MOST_ROWS = 60


def show_budget(frame: Frame) -> None:
    recipe, by = frame.recipe, frame.by()
    dataset, (budget, tolerance) = recipe.dataset, _goal(frame, by)

    def show(found: BestSet, is_whole: bool) -> None:
        announce(found.finding if is_whole else None)
        rows = all_rows_of(dataset, "choosing on some and testing on others")
        figures = _figures(found, recipe, by, budget, is_whole)
        parts = zip(st.columns(2, gap="medium"), figures.items(), (found.table, found.trials), strict=True)
        for column, (key, figure), numbers in parts:
            with column:
                show_chart(figure, key, height=figure["layout"]["height"], fitted_on=rows, numbers=numbers)
        if is_whole:
            with actions():
                table_button("The set", found.table, "best_set.csv", "budget_table", fitted_on=rows)
            st.caption(_how(found, tolerance))

    costs = (
        "Costs are those on the Bags page"
        if recipe.bags.has_costs
        else "No costs are set, so each counts as 1"
    )
    introduce(
        f"This adds, drops and swaps {by}s until no such move helps. {costs}. The score that it reports "
        "comes from rows that had no say in the search."
    )
    frame.study(
        "budget",
        (recipe.key, by, budget, tolerance),
        lambda: iter_best_set(recipe, budget, tolerance, by),
        show,
        lambda found: _section(found, recipe, by, budget, tolerance),
        label="Find the set",
        unit="sets or so",
        seconds=best_set_seconds(recipe),
        start=False,
    )


def _goal(frame: Frame, by: By) -> tuple[float | None, float | None]:
    """The budget, or else the tolerated loss of score."""
    recipe, scoring = frame.recipe, frame.recipe.dataset.scoring
    if frame.choice("Limit", ["Cost", "Score lost"], "tune_limit") != "Cost":
        scale = gap_scale(scoring)
        label, step = f"Lose at most, in {gap_unit(scoring)}", 0.005 * scale
        keeping = kept(frame.workspace, f"tune_tolerance_{scoring}", 2 * step)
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


def _figures(
    found: BestSet, recipe: Recipe, by: By, budget: float | None, is_whole: bool
) -> dict[str, Figure]:
    table = (
        found.table if len(found.table) <= _ALL_ROWS else found.table.head(min(len(found.kept), _MOST_ROWS))
    )
    labels = [
        ("<b>keep</b>" if is_kept else "drop") + (f", costs {amount(cost)}" if recipe.bags.has_costs else "")
        for is_kept, cost in zip(table["kept"], table["cost"], strict=True)
    ]
    title = "The set" if is_whole else "The best set so far"
    return {
        "best_set": bars_figure(title, table, table["cost"], labels, recipe.bags),
        "sets_tried": _trials_figure(
            found.trials, "total cost" if recipe.bags.has_costs else f"{by}s kept", budget
        ),
    }


def _trials_figure(trials: pd.DataFrame, across: str, budget: float | None) -> Figure:
    points = [
        {
            "x": rows["cost"].tolist(),
            "y": rows["loss"].tolist(),
            "mode": "markers",
            "marker": marker,
            "hovertemplate": f"{across} %{{x:,.4~r}}, loss %{{y:,.4~r}}<extra></extra>",
        }
        for rows, marker in [
            (trials, {"size": 8, "color": MUTED, "opacity": 0.55}),
            (trials[trials["chosen"]], {"size": 15, "color": ACCENT}),
        ]
    ]
    layout = plot_layout(f"Loss of the {counted(len(trials), 'set')} tried (blue: chosen)")
    layout |= {"xaxis": across_axis(across), "yaxis": upward_axis()}
    # The empty set is the constant model, and is always tried first.
    guessing = trials["loss"].iloc[0]
    points.insert(0, guessing_line(guessing, 0, trials["cost"].max()))
    layout["annotations"] = [guessing_label(guessing)]
    if budget is not None and budget <= trials["cost"].max():
        corner = {"x": budget, "y": 1, "yref": "paper", "xanchor": "left", "yanchor": "top"}
        layout["shapes"] = [upright(budget, width=1, dash="dash")]
        layout["annotations"] += [note("your limit", xshift=4, font={"color": MUTED}, **corner)]
    return {"data": points, "layout": layout}


def _how(found: BestSet, tolerance: float | None) -> str:
    assert found.estimate
    rows, folds = found.estimate.rows, found.estimate.folds
    if folds:
        how = (
            f"The set was chosen on all rows. To score it fairly, the whole search was repeated {folds} "
            "times with some rows held out, and each answer was tested on those."
        )
    elif found.estimate.external:
        how = "The set was chosen on the first file, then tested once on the second."
    else:
        how = f"The set was chosen on the training rows, then tested once on the {rows:,} validation rows."
    if tolerance is not None:
        how += " So the score lost may exceed the limit that the search met."
    return f"{how} The losses in the chart are those that chose the set, so they flatter it."


def _section(
    found: BestSet, recipe: Recipe, by: By, budget: float | None, tolerance: float | None
) -> Section:
    goal = (
        f"the lowest cross-validated loss at a cost of at most {amount(budget)}"
        if budget is not None
        else f"the lowest cost that lost at most {tolerance:g} in {SCORE_NAMES[recipe.dataset.scoring]}"
    )
    return Section(
        "Best set for a budget",
        [" ".join(found.finding), _how(found, tolerance)],
        list(_figures(found, recipe, by, budget, True).values()),
        {"Kept": found.table[found.table["kept"]]},
        f"A local search by adding, dropping and swapping looked for {goal}. It was scored on rows "
        "outside the search.",
    )
