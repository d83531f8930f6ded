"""Each bag alone, what each bag adds, and the real bags among shuffled ones."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gbfs.figures.axes import guessing_line
from gbfs.figures.colors import ACCENT, MUTED
from gbfs.figures.style import Figure, bars_across, figure_of, note, scatter, upright
from gbfs.figures.text import escape_plotly
from gbfs.model.metrics import Metric
from gbfs.words import shorten

MOST_BAGS = 25
_PILES = 40


def alone_figure(table: pd.DataFrame, colors: Mapping[str, str], metric: Metric) -> Figure:
    """The first rows of `bags_alone`: score on the left, loss on the right. A filled dot is a tie."""
    shown = table.head(MOST_BAGS)
    marker = {
        "size": 12,
        "color": [colors[bag] for bag in shown["bag"]],
        "symbol": ["circle" if tied else "circle-open" for tied in shown["tied"]],
        "line": {"width": [0 if tied else 2 for tied in shown["tied"]]},
    }
    names, hover = [escape_plotly(bag) for bag in shown["bag"]], "%{text}: %{x}<extra></extra>"
    look = {"marker": marker, "cliponaxis": False, "text": names, "hovertemplate": hover}
    scores, losses = (scatter("markers", shown[x], range(len(shown)), **look) for x in ("score", "loss"))
    on_top = {"side": "top", "nticks": 4, "fixedrange": True, "tickangle": 0}
    return figure_of(
        [scores, losses | {"xaxis": "x2"}, _guessing(table, len(shown))],
        xaxis=_score_axis(metric) | on_top | {"domain": [0.02, 0.47]},
        xaxis2=on_top | {"domain": [0.55, 0.98], "title": {"text": "loss"}, "hoverformat": ".3~r"},
        **_by_bag(shown["bag"].tolist(), 21 if len(shown) > 10 else 34),
    )


def ladder_figure(table: pd.DataFrame, colors: Mapping[str, str], metric: Metric) -> Figure:
    """A waterfall: each bar runs from the score without the bag to the score with it."""
    scores, bags = table["score"].tolist(), table["bag"].tolist()[1:]
    number, rows, paint = metric.format, range(len(table)), {"color": [colors[bag] for bag in bags]}
    bars = bars_across(table["adds"][1:], rows[1:], base=scores[:-1], marker=paint, hoverinfo="skip")
    ends = scatter("markers", scores, rows, marker={"size": 8}, hoverinfo="x", cliponaxis=False)
    rises = ["", *(f" ({rise:+z{number}})".replace("%", "") for rise in table["adds"][1:])]
    labels = [
        note(f"<b>{score:z{number}}</b>{rise}".replace("-", "−"), x=1, xref="paper", y=row, xanchor="left")
        for row, score, rise in zip(rows, scores, rises, strict=True)
    ]
    layout = _by_bag(["no bag", *(f"+ {bag}" for bag in bags)], 36, right=124)
    xaxis = _score_axis(metric) | {"side": "top", "fixedrange": True}
    return figure_of([bars, ends, _guessing(table, len(table))], xaxis=xaxis, annotations=labels, **layout)


def shuffle_figure(real_first: Sequence[float], what: str) -> Figure:
    """A pile of dots for the losses with `what` shuffled, and a line for the real one."""
    real, *others = real_first
    name = f"shuffled {what}"
    losses = pd.Series(sorted(others), dtype=float)
    low, high = min([real, *others]), max([real, *others])
    pad = max(0.12 * (high - low), 0.02 * abs(real), 1e-9)
    heights = losses.groupby(np.round((losses - low) / (high - low + 2 * pad) * _PILES)).cumcount()
    marker, hover = {"size": 12, "color": MUTED, "opacity": 0.8}, name + ": %{x:.4~r}<extra></extra>"
    return figure_of(
        [scatter("markers", losses, heights, name=name, marker=marker, hovertemplate=hover)],
        height=300,
        xaxis={"range": [low - pad, high + pad], "title": {"text": "cross-validated loss: lower is better"}},
        yaxis={"visible": False, "range": [-1, max([8, *heights]) + 1], "fixedrange": True},
        shapes=[upright(real, color=ACCENT, width=3) | {"layer": "below"}],
        annotations=[note(f"<b>your {what}</b>", x=real, y=1, yref="paper", yanchor="bottom")],
    )


def _guessing(table: pd.DataFrame, n_rows: int) -> dict[str, Any]:
    """The line upright, with its name at the foot."""
    line = guessing_line(table["chance"].iloc[0], -0.5, n_rows - 0.5)
    words = {"mode": "lines+text", "text": ["", line["name"]], "textposition": "bottom center"}
    return line | words | {"x": line["y"], "y": line["x"], "cliponaxis": False, "textfont": {"color": MUTED}}


def _score_axis(metric: Metric) -> dict[str, Any]:
    ticks = {"tickformat": ".1~%"} if metric.is_percent else {}
    return {**ticks, "hoverformat": metric.format, "title": {"text": metric.label}}


def _by_bag(names: Sequence[str], row_pixels: int, right: int = 8) -> dict[str, Any]:
    return {
        "height": 80 + row_pixels * len(names),
        "margin": {"l": 8, "r": right, "t": 56, "b": 24},
        "yaxis": {
            "range": [len(names) - 0.5, -0.5],
            "tickvals": list(range(len(names))),
            "ticktext": [escape_plotly(shorten(name, 36)) for name in names],
            "ticklabelstandoff": 8,
            "fixedrange": True,
        },
    }
