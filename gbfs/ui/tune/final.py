"""The final result: the score and the list to publish."""

import pandas as pd
import streamlit as st

from gbfs.data.choices import RANKING_SCORES
from gbfs.export.rows import all_rows_of
from gbfs.export.section import Section
from gbfs.figures.axes import HEIGHT
from gbfs.figures.path import curve_figure
from gbfs.figures.rows import bars_figure
from gbfs.figures.style import Figure
from gbfs.model.metrics import score_text, score_title
from gbfs.studies.final import FinalResult, iter_final_result
from gbfs.studies.fit import Recipe
from gbfs.studies.folds import folds_method, folds_text
from gbfs.studies.forecast import fit_seconds
from gbfs.studies.path import MuPath
from gbfs.studies.verdict import estimate_text, interval_method
from gbfs.ui.chart import show_chart
from gbfs.ui.downloads import table_button
from gbfs.ui.tune.frame import Frame, actions, announce, introduce
from gbfs.words import amount

_ROWS = 40
_DOUBT = "Each fold made its own list, so a feature that few folds kept is a doubtful member of yours."


def show_final(frame: Frame) -> None:
    recipe = frame.tuned
    dataset = recipe.dataset

    def show(final: FinalResult, is_whole: bool) -> None:
        announce(_finding(final) if is_whole else None)
        left, right = st.columns([3, 2], gap="medium")
        with right, st.container(key="tune_folds", gap="xsmall"):
            st.markdown("##### The folds")
            if len(final.folds):
                st.table(_folds(final, dataset.scoring), border="horizontal", hide_index=True)
        if final.features is None:
            right.caption("Each fold adds a row here, and then comes the list.")
            if final.path:
                with left:
                    show_chart(_tuning_figure(final.path, dataset.scoring), "inner_folds", height=HEIGHT)
            return
        with left:
            figure, rows = _figure(final.features, recipe), all_rows_of(dataset, "")
            show_chart(
                figure,
                "final_list",
                height=figure["layout"]["height"],
                fitted_on=rows,
                numbers=final.features,
            )
        with actions():
            table_button(
                "The list",
                final.features,
                "final_list.csv",
                "final_list_table",
                fitted_on=rows,
                type="primary",
            )
            table_button(
                "The folds", final.folds, "final_folds.csv", "final_folds", fitted_on=all_rows_of(dataset)
            )
        st.caption(_meaning(final))
        st.markdown("##### For your methods section")
        st.code(_method(final, recipe), language=None, wrap_lines=True)

    introduce(
        f"{folds_text(dataset)} It also picks its own price and features without those rows, so the "
        "score is not flattered by the tuning. Then all rows together give the list."
        + (
            " The second file has no part in any of this: it tests that list, once."
            if dataset.external
            else ""
        )
    )
    frame.study(
        "final",
        recipe.key,
        lambda: iter_final_result(recipe),
        show,
        lambda final: _section(final, recipe),
        label="Get the final result",
        seconds=500 * fit_seconds(recipe),  # six paths, five of them on fewer rows
        start=False,
        sets_price=True,
    )


def _finding(final: FinalResult) -> tuple[str, str]:
    assert final.verdict
    return f"{final.verdict.selection}:", final.verdict.performance


def _meaning(final: FinalResult) -> str:
    assert final.verdict and final.verdict.estimate and final.nested
    meaning = (
        "The score is what this way of choosing features can be expected to reach on new rows like these."
    )
    if final.verdict.estimate.external:
        meaning = (
            f"Within the first file, the folds give {estimate_text(final.nested, final.verdict.scoring)}"
        )
    return f"{meaning} {_DOUBT}"


def _folds(final: FinalResult, scoring: str) -> pd.DataFrame:
    folds = final.folds
    columns = {
        "Fold": folds["fold"],
        "Price μ": folds["mu"].map(amount),
        "Features": folds["n_features"],
        score_title(scoring): [score_text(value, scoring) for value in folds["score"]],
    }
    return pd.DataFrame(columns).astype(str)


def _tuning_figure(path: MuPath, scoring: str) -> Figure:
    figure = curve_figure(path, scoring)
    figure["layout"]["title"] = {"text": f"{score_title(scoring)} on the inner folds, which pick the price"}
    return figure


def _figure(features: pd.DataFrame, recipe: Recipe) -> Figure:
    shown = features.nlargest(_ROWS, "importance").rename(columns={"feature": "name"}).assign(kind="feature")
    more = f" (first {_ROWS} of {len(features):,})" if len(features) > _ROWS else ""
    title = f"The list, by share of the gain{more}" if len(features) else "No feature is worth keeping"
    labels = [f"{row.importance:.0%}, kept in {row.share:.0%} of folds" for row in shown.itertuples()]
    return bars_figure(title, shown, shown["importance"], labels, recipe.bags)


def _method(final: FinalResult, recipe: Recipe) -> str:
    assert final.verdict and final.model and final.nested
    dataset = recipe.dataset
    mean = ", as the mean over the folds" if dataset.scoring in RANKING_SCORES else ""
    second = f" That model reached {final.verdict.performance}" if dataset.external else ""
    return (
        "Features were selected by Gradient Boosted Feature Selection (Xu et al., 2014), at the highest "
        "price μ whose cross-validated loss was within one standard error of the lowest. Performance was "
        f"estimated by nested, {folds_method(dataset)}{mean}, with binning, tuning and selection repeated "
        f"inside each fold: {estimate_text(final.nested, dataset.scoring)} {interval_method(final.nested)} "
        f"Applied to all {len(dataset.learnable):,} rows, the procedure chose μ = {amount(final.model.mu_)} "
        f"and kept {final.verdict.selection}.{second}"
    )


def _section(final: FinalResult, recipe: Recipe) -> Section:
    assert final.features is not None
    return Section(
        "Final result",
        [" ".join(_finding(final)), _meaning(final)],
        [_figure(final.features, recipe)],
        {
            "The list, in order of admission": final.features,
            "The folds": _folds(final, recipe.dataset.scoring),
        },
        _method(final, recipe),
    )
