"""How many features? The μ path, and the way from one of its points to the Fit page."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gbfs.export.rows import all_rows_of
from gbfs.figures.axes import HEIGHT
from gbfs.studies.folds import folds_text
from gbfs.studies.path import MuPath, mu_path
from gbfs.ui.chart import show_chart
from gbfs.ui.downloads import table_button
from gbfs.ui.study import offer_study
from gbfs.ui.tune.frame import Frame, actions, announce, introduce
from gbfs.words import amount


def show_path(frame: Frame) -> None:
    recipe = frame.recipe
    dataset, bags, rows = recipe.dataset, recipe.bags, all_rows_of(recipe.dataset)
    axes = {"Features": "n_features", "Bags": "n_bags", "Cost": "cost"}
    applies = [True, bags.members, bags.has_costs]
    offered = [name for name, fits in zip(axes, applies, strict=True) if fits]
    across = axes[frame.choice("Count", offered, f"tune_across_{offered}") if offered[1:] else "Features"]
    measure = frame.choice("Show", ["Score", "Loss"], "tune_measure").lower()
    kind = "bag" if across == "n_bags" else "feature"

    def show(path: MuPath, is_whole: bool) -> None:
        announce(path.finding if is_whole else None)
        left, right = st.columns(2, gap="medium")
        common: dict[str, Any] = {"height": HEIGHT, "selectable": True, "fitted_on": rows}
        with left:
            clicked = show_chart(path.curve(across, measure), "mu_path", numbers=path.table, **common)
        with right:
            clicked += show_chart(path.members(kind), "kept_at_each_price", numbers=path.selection, **common)
        mu = clicked[0].customdata if clicked else None
        with actions():
            if path.mu is not None and st.button(f"Fit at μ = {amount(path.mu)}", type="primary"):
                mu = path.mu
            table_button("Scores", path.table, "mu_path.csv", "path_scores", fitted_on=rows)
            table_button("Features", path.selection, "kept_at_each_price.csv", "path_kept", fitted_on=rows)
            st.caption("Or click any point to fit at its price.", width="content")
        st.caption(
            f"{path.notes[0]} Loss {dataset.task.loss_text}. The noise floor is the price that keeps "
            "unrelated features out."
        )
        if mu is not None:
            price = "auto" if mu == path.noise_floor else float(mu)
            frame.workspace.settings = replace(frame.workspace.settings, mu=price, max_features=None)
            st.switch_page("pages/fit.py")

    introduce(f"The lower the price μ, the more features get in. This tries 20 prices. {folds_text(dataset)}")
    offer_study(frame.workspace, mu_path, show, recipe, label="Try the prices")
