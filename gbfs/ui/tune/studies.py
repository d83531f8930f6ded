"""The studies on the Tune page: their controls, and where the parts of each answer go."""

import streamlit as st

from gbfs.export.rows import all_rows_of
from gbfs.figures.text import escape_markdown
from gbfs.studies.budget import BestSet, best_set
from gbfs.studies.dropping import Drops, drop_each, drop_together
from gbfs.studies.folds import folds_text
from gbfs.studies.path import MuPath, mu_path
from gbfs.studies.refits import By, Items
from gbfs.studies.stability import Stability, selection_stability
from gbfs.ui.downloads import table_button
from gbfs.ui.kept import kept
from gbfs.ui.study import offer_study
from gbfs.ui.tune.frame import Frame, actions, announce, chart, introduce
from gbfs.words import amount, counted

_FIT_AT_BEST = "Fit at the μ that predicts best"
_GROUPS = 6  # of stand-ins, shown at most


def _show_path(frame: Frame) -> None:
    recipe = frame.recipe
    dataset, bags, rows = recipe.dataset, recipe.bags, all_rows_of(recipe.dataset)
    axes = {"Features": "n_features", "Bags": "n_bags", "Cost": "cost"}
    applies = [True, bags.members, bags.has_costs]
    offered = [name for name, fits in zip(axes, applies, strict=True) if fits]
    across = axes[frame.choice("Count", offered, f"tune_across_{offered}") if offered[1:] else "Features"]
    measure = frame.choice("Show", ["Score", "Loss"], "tune_measure").lower()
    kind = "bag" if across == "n_bags" else "feature"

    def show(path: MuPath, is_whole: bool) -> None:
        left, right = st.columns(2, gap="medium")
        with left:
            clicked = chart(path.curve(across, measure), "mu_path", path.table, rows, selectable=True)
        with right:
            clicked += chart(path.members(kind), "kept_at_each_price", path.selection, rows, selectable=True)
        mu = clicked[0].customdata if clicked else None
        with actions():
            if is_whole and not path.chose_nothing and st.button(_FIT_AT_BEST, type="primary"):
                mu = "best"
            table_button("Scores", path.table, "mu_path.csv", "path_scores", fitted_on=rows)
            table_button("Features", path.selection, "kept_at_each_price.csv", "path_kept", fitted_on=rows)
            st.caption("Or click any point to fit at its price.", width="content")
        st.caption(
            f"{path.notes[0]} Loss {dataset.task.loss_text}. The noise floor is the price that keeps "
            "unrelated features out. The Fit page follows the same rule on its training rows alone, so "
            "its price can differ."
        )
        if mu is not None:
            price = mu if mu == "best" else "auto" if mu == path.noise_floor else float(mu)
            frame.workspace.settings = frame.workspace.settings.at_price(price)
            st.switch_page("pages/fit.py")

    introduce(
        f"The lower the price μ, the more features get in. This tries a range of them. {folds_text(dataset)}"
    )
    frame.offer(mu_path, show, label="Try the prices")


def _show_dropping(frame: Frame) -> None:
    recipe, by = frame.recipe, frame.by()
    dataset, rows = recipe.dataset, all_rows_of(recipe.dataset)

    def show(drops: Drops, is_whole: bool) -> None:
        shown, (figure,) = drops.shown, drops.figures
        below_finding = st.container(key="tune_together")
        with st.container(horizontal=True, wrap=False, gap=None):
            with st.container(key="tune_ticks", width=28, gap=None):
                ticked = [name for name in shown["name"] if is_whole and _tick(name, frame, by)]
            with st.container():
                chart(figure, "what_can_i_drop", drops.table, rows)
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
    frame.offer(drop_each, show, label=f"Refit without each {by}", by=by)


def _tick(name: str, frame: Frame, by: By) -> bool:
    state = kept(frame.workspace, f"drop {by} {name}", False)
    return st.checkbox(f"Drop {escape_markdown(name)}", label_visibility="collapsed", **state)


def _show_together(frame: Frame, by: By, ticked: list[str], each: Drops) -> None:
    def show(drops: Drops, is_whole: bool) -> None:
        announce(drops, is_whole, "tune_together_finding")

    work, recipe, key = frame.workspace, frame.recipe, (frame.recipe.key, by, tuple(ticked))
    offer_study(work, drop_together, show, recipe, ticked, by, start=True, key=key, whole=each.whole)


def _show_budget(frame: Frame) -> None:
    recipe, by = frame.recipe, frame.by()
    dataset, (budget, tolerance) = recipe.dataset, _goal(frame, by)

    def show(found: BestSet, is_whole: bool) -> None:
        rows = all_rows_of(dataset, "choosing on some and testing on others")
        keys, tables = ("best_set", "sets_tried"), (found.table, found.trials)
        parts = zip(st.columns(2, gap="medium"), keys, found.figures, tables, strict=True)
        for column, key, figure, numbers in parts:
            with column:
                chart(figure, key, numbers, rows)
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
    frame.offer(best_set, show, label="Find the set", start=False, budget=budget, tolerance=tolerance, by=by)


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


def _show_stability(frame: Frame) -> None:
    rows = all_rows_of(frame.recipe.dataset, "a random half at a time")

    def show(found: Stability, is_whole: bool) -> None:
        *sentences, caution = found.notes
        left, right = st.columns(2, gap="medium")
        for column, kind, figure in zip((left, right), ("feature", "bag"), found.figures, strict=False):
            with column:
                chart(figure, f"{kind}_stability", found.table[found.table["kind"] == kind], rows)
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
    frame.offer(selection_stability, show, label="Fit on 50 halves")


STUDIES = {
    mu_path.answer.title: ("The score at each price", _show_path),
    drop_each.answer.title: ("What is lost without each", _show_dropping),
    best_set.answer.title: ("The most for your money", _show_budget),
    selection_stability.answer.title: ("Would new samples agree?", _show_stability),
}
