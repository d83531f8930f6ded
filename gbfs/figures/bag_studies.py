"""Each bag alone, what each bag adds, and the real bags among shuffled ones."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gbfs.figures.axes import guessing_line
from gbfs.figures.colors import ACCENT, MUTED
from gbfs.figures.style import TEMPLATE, Figure, note, upright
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
    dots = {
        "type": "scatter",
        "mode": "markers",
        "y": list(range(len(shown))),
        "marker": marker,
        "cliponaxis": False,
        "text": [escape_plotly(bag) for bag in shown["bag"]],
        "hovertemplate": "%{text}: %{x}<extra></extra>",
    }
    data = [dots | {"x": shown["score"].tolist()}, dots | {"x": shown["loss"].tolist(), "xaxis": "x2"}]
    on_top = {"side": "top", "nticks": 4, "fixedrange": True, "tickangle": 0}
    layout = _by_bag(shown["bag"].tolist(), 21 if len(shown) > 10 else 34) | {
        "xaxis": _score_axis(metric) | on_top | {"domain": [0.02, 0.47]},
        "xaxis2": on_top | {"domain": [0.55, 0.98], "title": {"text": "loss"}, "hoverformat": ".3~r"},
    }
    return {"data": [*data, _guessing(table, len(shown))], "layout": layout}


def ladder_figure(table: pd.DataFrame, colors: Mapping[str, str], metric: Metric) -> Figure:
    """A waterfall: each bar runs from the score without the bag to the score with it."""
    scores, bags = table["score"].tolist(), table["bag"].tolist()[1:]
    number = metric.format
    rows = list(range(len(table)))
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": rows[1:],
        "base": scores[:-1],
        "x": table["adds"].tolist()[1:],
        "width": 0.6,
        "marker": {"color": [colors[bag] for bag in bags]},
        "hoverinfo": "skip",
    }
    ends = {
        "type": "scatter",
        "mode": "markers",
        "y": rows,
        "x": scores,
        "marker": {"size": 8},
        "hoverinfo": "x",
        "cliponaxis": False,
    }
    rises = ["", *(f" ({rise:+z{number}})".replace("%", "") for rise in table["adds"][1:])]
    labels = [
        note(f"<b>{score:z{number}}</b>{rise}".replace("-", "−"), x=1, xref="paper", y=row, xanchor="left")
        for row, score, rise in zip(rows, scores, rises, strict=True)
    ]
    layout: dict[str, Any] = _by_bag(["no bag", *(f"+ {bag}" for bag in bags)], 36) | {
        "xaxis": _score_axis(metric) | {"side": "top", "fixedrange": True},
        "annotations": labels,
    }
    layout["margin"] |= {"r": 124}
    return {"data": [bars, ends, _guessing(table, len(table))], "layout": layout}


def shuffle_figure(real: float, *others: float) -> Figure:
    """A pile of dots for the shuffles' losses, and a line for the real bags."""
    losses = pd.Series(sorted(others), dtype=float)
    low, high = min([real, *others]), max([real, *others])
    pad = max(0.12 * (high - low), 0.02 * abs(real), 1e-9)
    heights = losses.groupby(np.round((losses - low) / (high - low + 2 * pad) * _PILES)).cumcount()
    dots = {
        "type": "scatter",
        "mode": "markers",
        "name": "shuffled bags",
        "x": losses.tolist(),
        "y": heights.tolist(),
        "marker": {"size": 12, "color": MUTED, "opacity": 0.8},
        "hovertemplate": "shuffled bags: %{x:.4~r}<extra></extra>",
    }
    layout = {
        "template": TEMPLATE,
        "height": 300,
        "showlegend": False,
        "xaxis": {
            "range": [low - pad, high + pad],
            "title": {"text": "cross-validated loss: lower is better"},
        },
        "yaxis": {"visible": False, "range": [-1, max([8, *heights]) + 1], "fixedrange": True},
        "shapes": [upright(real, color=ACCENT, width=3) | {"layer": "below"}],
        "annotations": [note("<b>your bags</b>", x=real, y=1, yref="paper", yanchor="bottom")],
    }
    return {"data": [dots], "layout": layout}


def _guessing(table: pd.DataFrame, n_rows: int) -> dict[str, Any]:
    """The line upright, with its name at the foot."""
    line = guessing_line(table["chance"].iloc[0], -0.5, n_rows - 0.5)
    words = {"mode": "lines+text", "text": ["", line["name"]], "textposition": "bottom center"}
    return line | words | {"x": line["y"], "y": line["x"], "cliponaxis": False, "textfont": {"color": MUTED}}


def _score_axis(metric: Metric) -> dict[str, Any]:
    ticks = {"tickformat": ".1~%"} if metric.is_percent else {}
    return {**ticks, "hoverformat": metric.format, "title": {"text": metric.label}}


def _by_bag(names: Sequence[str], row_pixels: int) -> dict[str, Any]:
    return {
        "template": TEMPLATE,
        "showlegend": False,
        "height": 80 + row_pixels * len(names),
        "margin": {"l": 8, "r": 8, "t": 56, "b": 24},
        "yaxis": {
            "range": [len(names) - 0.5, -0.5],
            "tickvals": list(range(len(names))),
            "ticktext": [escape_plotly(shorten(name, 36)) for name in names],
            "ticklabelstandoff": 8,
            "fixedrange": True,
        },
    }
