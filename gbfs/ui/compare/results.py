"""A comparison as it fills in: who wins, the charts, and the downloads."""

from functools import partial

import pandas as pd
import streamlit as st

from gbfs.export.rows import all_rows_of, training_rows_of
from gbfs.export.section import Section
from gbfs.figures.comparison import bags_figure, error_figure, features_figure, overlap_figure, time_figure
from gbfs.figures.style import Figure
from gbfs.figures.text import escape_markdown, with_bold_lead
from gbfs.model.metrics import SCORE_NAMES, score_text
from gbfs.studies.baselines.methods import Method
from gbfs.studies.compare import SLOW_SECONDS, forecast, iter_compare
from gbfs.studies.comparison import Comparison, Plan
from gbfs.studies.standings import findings, how_judged, standings
from gbfs.ui.chart import show_chart
from gbfs.ui.downloads import table_button
from gbfs.ui.export.studies import report_study
from gbfs.ui.kept import kept
from gbfs.ui.study import show_study
from gbfs.ui.workspace import Workspace

_SLOT = "compare"
_SIDE_BY_SIDE = 5  # the most methods whose names fit across half the page
_FAIRNESS = (
    "The baselines get scaled columns, filled gaps and encoded text, and a text column counts as one feature."
)


def show_comparison(workspace: Workspace, plan: Plan, methods: list[Method]) -> None:
    """It starts by itself unless a method is slow, and keeps what the run before it had done."""
    key = plan.key, tuple(method.name for method in methods)
    before = workspace.jobs.last(_SLOT)
    earlier: Comparison | None = before.latest.result if before and before.latest else None
    done = earlier.finished if earlier and earlier.plan.key == plan.key else []
    seconds = forecast(plan, [method for method in methods if method.name not in done]).values()
    is_quick = max(seconds, default=0) <= SLOW_SECONDS

    steps = partial(iter_compare, plan, methods, earlier=earlier)
    show_study(
        workspace,
        _SLOT,
        key,
        steps,
        partial(_show, workspace),
        start=is_quick,
        unit="selections",
        seconds=sum(seconds),
    )
    report_study(workspace, _SLOT, key, _section, sets_price=True)
    if not workspace.jobs.find(_SLOT, key):
        st.caption(
            "Each method chooses the same numbers of features, and one judge scores them on held-out rows. "
            "Fewer methods or fewer k's make it quicker. It goes on while you are on another page."
        )


def _section(result: Comparison) -> Section:
    failed = [f"{name} failed. {why}" for name, why in result.failures.items()]
    return Section(
        "Comparison with other methods",
        [" ".join(findings(result)), *failed],
        [error_figure(result)] if result.finished else [],
        {"Scores": result.scores, "GBFS's lead over the best other method": standings(result)},
        f"GBFS was compared with other methods at equal numbers of features. {how_judged(result)}",
    )


def _show(workspace: Workspace, result: Comparison, is_whole: bool) -> None:
    # The same elements whatever has arrived, so that the charts are updated and not made again.
    lead, *rest = ["Tick a method to set against GBFS."] * (len(result.methods) == 1) + findings(result) or [
        ""
    ]
    with st.container(key="compare_finding"):
        if is_whole and lead:
            st.markdown(with_bold_lead(lead, " ".join(rest)))
    with st.container():
        for name, why in result.failures.items():
            st.warning(escape_markdown(f"{name} failed. {why}"))
    if not result.folds_done:
        return
    error, time = st.columns([5, 2])
    with error:
        _chart(result, error_figure(result), "error", result.scores)
    with time:
        _chart(result, time_figure(result), "time", result.scores)
    bars = " Bars are a standard error over the folds." if result.n_folds > 1 else ""
    st.caption(escape_markdown(f"{how_judged(result)}{bars} {_FAIRNESS}"))
    _show_scores(result)
    _show_choices(workspace, result)
    _show_downloads(result)


def _show_scores(result: Comparison) -> None:
    scoring = result.plan.recipe.dataset.scoring
    scores = result.scores.pivot(index="method", columns="k", values="score").loc[result.finished]
    if scores.empty:
        st.empty()
        return
    scores.loc["Guessing"] = result.chance
    cells = scores.map(partial(score_text, scoring=scoring), na_action="ignore").fillna("").astype(str)
    is_best = cells == scores.max().map(partial(score_text, scoring=scoring))  # as far as the digits show
    cells = cells.mask(is_best, "**" + cells + "**").rename(columns="k = {}".format)
    cells = cells.rename_axis(index=f"{SCORE_NAMES[scoring]}, best in bold", columns=None).reset_index()
    st.table(cells, border="horizontal", hide_index=True)


def _show_choices(workspace: Workspace, result: Comparison) -> None:
    ks = result.plan.ks
    k = st.segmented_control(
        "What each method chose, at k =",
        ks,
        required=True,
        **kept(workspace, "compare_k", ks[len(ks) // 2], ks),
    )
    features, others = (
        st.columns(2) if len(result.methods) <= _SIDE_BY_SIDE else (st.container(), st.container())
    )
    with features:
        _chart(result, features_figure(result, k), "features", result.features)
        if result.n_folds > 1:
            st.caption("A dot's area is the share of the folds in which it was chosen.")
    with others:
        if len(result.finished) > 1:
            _chart(result, overlap_figure(result, k), "overlap", result.overlap)
        if len(result.bags):
            _chart(result, bags_figure(result, k), "bags", result.bags)


def _show_downloads(result: Comparison) -> None:
    with st.container(horizontal=True):
        for label, name in (
            ("Scores", "scores"),
            ("By fold", "by_fold"),
            ("Features", "features"),
            *([("Bags", "bags")] if len(result.bags) else []),
            ("Overlap", "overlap"),
        ):
            table, key = partial(getattr, result, name), f"compare_{name}_table"
            table_button(label, table, f"compare_{name}.csv", key, fitted_on=_fitted_on(result))


def _chart(result: Comparison, figure: Figure, name: str, numbers: pd.DataFrame) -> None:
    figure["layout"]["uirevision"] = str(result.plan.key)
    height = figure["layout"].get("height", 350)
    show_chart(figure, f"compare_{name}", height=height, fitted_on=_fitted_on(result), numbers=numbers)


def _fitted_on(result: Comparison) -> str:
    dataset = result.plan.recipe.dataset
    if result.n_folds == 1 and not dataset.external:
        return training_rows_of(dataset)
    return all_rows_of(dataset, f"in {result.n_folds} folds")
