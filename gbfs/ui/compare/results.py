"""A comparison as it fills in: who wins, the charts, and the downloads."""

from functools import partial

import pandas as pd
import streamlit as st

from gbfs.export.rows import all_rows_of, training_rows_of
from gbfs.figures.comparison import chosen_figure, overlap_figure, time_figure
from gbfs.figures.style import Figure
from gbfs.figures.text import escape_markdown, with_bold_lead
from gbfs.studies.baselines.methods import Method
from gbfs.studies.compare import SLOW_SECONDS, Comparison, compare, forecast
from gbfs.studies.comparison import OWN, Plan
from gbfs.studies.standings import how_judged, size_text
from gbfs.ui.chart import show_chart
from gbfs.ui.downloads import table_button
from gbfs.ui.kept import kept
from gbfs.ui.study import offer_study
from gbfs.ui.workspace import Workspace

_SIDE_BY_SIDE = 5  # the most methods whose names fit across half the page
_FAIRNESS = (
    "Baselines get columns scaled, missing values filled in and text encoded, as needed. A text column is "
    "one feature."
)


def show_comparison(workspace: Workspace, plan: Plan, methods: list[Method]) -> None:
    """It starts by itself unless a method is slow, and keeps what the run before it had done."""
    key = plan.key, tuple(method.name for method in methods)
    before = workspace.jobs.last(compare.name)
    earlier: Comparison | None = before.latest.result if before and before.latest else None
    start = max(forecast(plan, methods, earlier).values(), default=0) <= SLOW_SECONDS
    show = partial(_show, workspace)
    offer_study(workspace, compare, show, plan, methods, start=start, key=key, earlier=earlier)
    if not workspace.jobs.find(compare.name, key):
        st.caption(
            "Each method chooses the same numbers of features, and the same kind of model, refitted on "
            "them, is scored on held-out rows. Fewer methods or fewer k's make it quicker. It goes on while "
            "you are on another page."
        )


def _show(workspace: Workspace, result: Comparison, is_whole: bool) -> None:
    # The same elements whatever has arrived, so that the charts are updated and not made again.
    with st.container(key="compare_finding"):
        if is_whole and len(result.methods) == 1:
            st.markdown(with_bold_lead("Tick a method to set against GBFS.", result.finding))
        elif is_whole:
            st.markdown(with_bold_lead(*result.finding))
    with st.container():
        for failure in result.notes:
            st.warning(escape_markdown(failure))
    if not result.folds_done:
        return
    error, time = st.columns([5, 2])
    with error:
        _chart(result, result.figures[0], "error", result.scores)
    with time:
        _chart(result, time_figure(result.scores, len(result.methods)), "time", result.scores)
    bars = " Bars are a standard error over the folds." if result.n_folds > 1 else ""
    st.caption(escape_markdown(f"{how_judged(result)}{bars} {_FAIRNESS}"))
    _show_scores(result)
    _show_own_size(result)
    _show_choices(workspace, result)
    _show_downloads(result)


def _show_scores(result: Comparison) -> None:
    metric = result.recipe.dataset.metric
    scores = result.scores.pivot(index="method", columns="k", values="score").loc[result.finished]
    if scores.empty:
        st.empty()
        return
    scores.loc["Guessing"] = result.chance
    cells = scores.map(metric.text, na_action="ignore").fillna("").astype(str)
    is_best = cells == scores.max().map(metric.text)  # as far as the digits show
    cells = cells.mask(is_best, "**" + cells + "**").rename(columns="k = {}".format)
    cells = cells.rename_axis(index=f"{metric.label}, best in bold", columns=None).reset_index()
    st.table(cells, border="horizontal", hide_index=True)


def _show_own_size(result: Comparison) -> None:
    metric, own = result.recipe.dataset.metric, result.own_size
    own = own[own["method"].isin(result.finished)]
    if own.empty:
        st.empty()
        return
    scores = own["score"].map(metric.text, na_action="ignore").fillna("").astype(str)
    cells = {
        "at its own size": own["method"],
        "features": own["n_features"].map(size_text),
        metric.label: scores.mask(scores == metric.text(own["score"].max()), "**" + scores + "**"),
        "CPU time": own["seconds"].map("{:.2f} s".format),
        "chosen by": own["rule"],
    }
    st.table(pd.DataFrame(cells), border="horizontal", hide_index=True)


def _show_choices(workspace: Workspace, result: Comparison) -> None:
    sizes, methods, bags = result.plan.sizes, list(result.folds_done), result.recipe.bags
    k = st.segmented_control(
        "What each method chose, at k =",
        sizes,
        format_func=lambda k: "its own size" if k == OWN else str(k),
        required=True,
        **kept(workspace, "compare_k", sizes[len(result.plan.ks) // 2], sizes),
    )
    result = result.at_own_size if k == OWN else result
    features, others = (
        st.columns(2) if len(result.methods) <= _SIDE_BY_SIDE else (st.container(), st.container())
    )
    with features:
        _chart(
            result, chosen_figure(result.features, "feature", k, methods, bags), "features", result.features
        )
        if result.n_folds > 1:
            st.caption("A dot's area is the share of the folds in which it was chosen.")
    with others:
        if len(result.finished) > 1:
            _chart(result, overlap_figure(result.overlap, result.finished, k), "overlap", result.overlap)
        if len(result.bags):
            _chart(result, chosen_figure(result.bags, "bag", k, methods, bags), "bags", result.bags)


def _show_downloads(result: Comparison) -> None:
    with st.container(horizontal=True):
        own, bags = ["own_size"] * result.plan.own_size, ["bags"] * bool(len(result.bags))
        for name in ("scores", *own, "by_fold", "features", *bags, "overlap"):
            label, table = name.replace("_", " ").capitalize(), partial(getattr, result, name)
            table_button(
                label, table, f"compare_{name}.csv", f"compare_{name}_table", fitted_on=_fitted_on(result)
            )


def _chart(result: Comparison, figure: Figure, name: str, numbers: pd.DataFrame) -> None:
    figure["layout"]["uirevision"] = str(result.plan.key)
    height = figure["layout"].get("height", 350)
    show_chart(figure, f"compare_{name}", height=height, fitted_on=_fitted_on(result), numbers=numbers)


def _fitted_on(result: Comparison) -> str:
    dataset = result.recipe.dataset
    if result.n_folds == 1 and not dataset.external:
        return training_rows_of(dataset)
    return all_rows_of(dataset, f"in {result.n_folds} folds")
