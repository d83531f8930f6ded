"""How many features? The μ path, and the way from one of its points to the Fit page."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gbfs.export.rows import all_rows_of
from gbfs.export.section import Section
from gbfs.figures.axes import HEIGHT
from gbfs.figures.path import curve_figure, members_figure
from gbfs.model.metrics import score_text
from gbfs.studies.fit import Recipe
from gbfs.studies.folds import folds_method, folds_text
from gbfs.studies.forecast import fit_seconds
from gbfs.studies.path import MuPath, iter_mu_path
from gbfs.ui.chart import show_chart
from gbfs.ui.downloads import table_button
from gbfs.ui.tune.frame import Frame, actions, announce, introduce
from gbfs.words import amount, counted

_CAVEAT = (
    "The grey band is one standard error. The marked points were picked from this curve, which flatters "
    "them: for a score to publish, run Final result."
)
_LOSSES = {
    "classification": "also counts how sure each prediction was, so it is steadier than the score",
    "regression": "is the mean squared error",
}


def show_path(frame: Frame) -> None:
    recipe = frame.tuned
    dataset, bags, rows = recipe.dataset, recipe.bags, all_rows_of(recipe.dataset)
    axes = {"Features": "n_features", "Bags": "n_bags", "Cost": "cost"}
    applies = [True, bags.members, bags.has_costs]
    offered = [name for name, fits in zip(axes, applies, strict=True) if fits]
    across = axes[frame.choice("Count", offered, f"tune_across_{offered}") if offered[1:] else "Features"]
    measure = frame.choice("Show", ["Score", "Loss"], "tune_measure").lower()
    kind = "bag" if across == "n_bags" else "feature"

    def show(path: MuPath, is_whole: bool) -> None:
        announce(_finding(path, dataset.scoring) if is_whole else None)
        left, right = st.columns(2, gap="medium")
        common: dict[str, Any] = {"height": HEIGHT, "selectable": True, "fitted_on": rows}
        with left:
            curve = curve_figure(path, dataset.scoring, across, measure)
            clicked = show_chart(curve, "mu_path", numbers=path.table, **common)
        with right:
            members = members_figure(path, bags, kind)
            clicked += show_chart(members, "kept_at_each_price", numbers=path.selection, **common)
        mu = clicked[0].customdata if clicked else None
        with actions():
            if path.mu is not None and st.button(f"Fit at μ = {amount(path.mu)}", type="primary"):
                mu = path.mu
            table_button("Scores", path.table, "mu_path.csv", "path_scores", fitted_on=rows)
            table_button("Features", path.selection, "kept_at_each_price.csv", "path_kept", fitted_on=rows)
            st.caption("Or click any point to fit at its price.", width="content")
        st.caption(
            f"{_CAVEAT} Loss {_LOSSES[dataset.task]}. The noise floor is the price that keeps unrelated "
            "features out."
        )
        if mu is not None:
            price = None if mu == path.noise_floor else float(mu)
            frame.workspace.settings = replace(frame.workspace.settings, mu=price, max_features=None)
            st.switch_page("pages/fit.py")

    introduce(f"The lower the price μ, the more features get in. This tries 20 prices. {folds_text(dataset)}")
    frame.study(
        "path",
        recipe.key,
        lambda: iter_mu_path(recipe),
        show,
        lambda path: _section(path, recipe),
        label="Try the prices",
        sets_price=True,
        seconds=100 * fit_seconds(recipe),
    )


def _finding(path: MuPath, scoring: str) -> tuple[str, str]:
    chosen, chance = path.table.set_index("mu").loc[path.mu], score_text(path.chance, scoring)
    if chosen["n_features"] == 0:
        return (
            "No feature is worth keeping.",
            f"At no price is the model clearly better than guessing ({chance}).",
        )
    count = max(1, round(chosen["n_features"]))
    bags = f" in {counted(max(1, round(chosen['n_bags'])), 'bag')}" if chosen["n_bags"] else ""
    kept, price = f"{counted(count, 'feature')}{bags}", f"μ = {amount(chosen.name)}"
    if not path.beats_guessing:
        return (
            f"Not clearly better than guessing ({chance}).",
            f"The loss favours {price}, with about {kept}.",
        )
    return (
        f"About {kept} {'is' if count == 1 else 'are'} enough.",
        f"That is {price}, the highest price within one standard error of the least loss. "
        f"Guessing gives {chance}.",
    )


def _section(path: MuPath, recipe: Recipe) -> Section:
    return Section(
        "How many features?",
        [" ".join(_finding(path, recipe.dataset.scoring)), _CAVEAT],
        [curve_figure(path, recipe.dataset.scoring), members_figure(path, recipe.bags)],
        {"The path, averaged over the folds": path.table},
        f"The price μ was varied over {len(path.table)} values under {folds_method(recipe.dataset)}, with "
        "selection repeated inside each fold. The highest price whose loss was within one standard error of "
        f"the lowest was {amount(path.mu or 0)}.",
    )
