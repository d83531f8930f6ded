"""The sets that a search for the best one tried."""

import pandas as pd

from gbfs.figures.axes import across_axis, guessing_label, guessing_line, plot_layout, upward_axis
from gbfs.figures.colors import ACCENT, MUTED
from gbfs.figures.style import Figure, note, scatter, upright
from gbfs.words import counted


def trials_figure(trials: pd.DataFrame, across: str, budget: float | None) -> Figure:
    hover = f"{across} %{{x:,.4~r}}, loss %{{y:,.4~r}}<extra></extra>"
    points = [
        scatter("markers", rows["cost"], rows["loss"], marker=marker, hovertemplate=hover)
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
