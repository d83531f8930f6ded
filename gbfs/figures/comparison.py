"""A comparison's charts. Colour means bag, so methods differ by marker and dash."""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import cycle
from typing import Any

import pandas as pd

from gbfs.bags import BagSet, homes
from gbfs.figures.axes import guessing_line
from gbfs.figures.colors import ACCENT, MUTED, bag_colors, color_of
from gbfs.figures.style import Figure, name_label
from gbfs.figures.text import escape_plotly
from gbfs.model.metrics import Metric

_MOST_NAMES = 25  # rows of a chart of features or bags
_MARKS = [
    *(("circle", "solid"), ("square", "solid"), ("square", "solid"), ("triangle-up", "dash")),
    *(("diamond-open", "dot"), ("square-open", "dashdot"), ("circle-open", "longdash")),
    *(("x", "dot"), ("star", "longdashdot")),
]


def error_figure(
    scores: pd.DataFrame,
    metric: Metric,
    ks: Sequence[int],
    chance: float,
    order: Sequence[str],
    finished: Collection[str],
) -> Figure:
    """`order` is that of all the known methods, GBFS first, so that each keeps its mark."""
    marks, lines = dict(zip(order, cycle(_MARKS))), []
    for method, rows in scores.groupby("method", sort=False):
        symbol, dash = marks.get(method, _MARKS[0])
        paint = {} if method == order[0] else {"color": MUTED}
        line = {
            "type": "scatter",
            "mode": "lines+markers",
            "name": method,
            "x": rows["k"].tolist(),
            "y": (1 - rows["score"]).tolist(),
            "opacity": 1 if method in finished else 0.4,
            "line": {"dash": dash, "width": 1.5 if paint else 3, **paint},
            "marker": {"symbol": symbol, "size": 9, **paint},
        }
        errors = {"array": rows["standard_error"].fillna(0).tolist(), "thickness": 1, "width": 3}
        lines.append(line if paint else line | {"error_y": {"type": "data", "color": MUTED, **errors}})
    span = [math.log10(ks[0]) - 0.06, math.log10(ks[-1]) + 0.06]  # whole from the start, so it stands still
    layout = {
        "title": {"text": f"{metric.error_title} (lower is better)"},
        "xaxis": {"type": "log", "tickvals": list(ks), "range": span, "title": {"text": "features, k"}},
        "hovermode": "x unified",
    }
    legend = {"y": 1, "traceorder": "reversed"}
    axis = {"tickformat": ".1~%" if metric.is_percent else ".3~f", "hoverformat": metric.format}
    lines.append(guessing_line(1 - chance, 10 ** span[0], 10 ** span[1]))
    return {"data": lines[::-1], "layout": layout | {"yaxis": axis, "showlegend": True, "legend": legend}}


def time_figure(scores: pd.DataFrame, n_methods: int) -> Figure:
    k = scores["k"].max()
    rows = scores[scores["k"] == k]
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": rows["method"].tolist(),
        "x": rows["seconds"].tolist(),
        "texttemplate": "%{x:.2~r} s",
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "width": 0.6,
        "marker": {"color": MUTED},
    }
    layout = {
        "title": {"text": f"CPU time to choose {k}"},
        "height": 44 + 38 * n_methods,
        "xaxis": {"visible": False, "range": [0, 1.45 * max(rows["seconds"].max(), 1e-3)]},
        "yaxis": {"range": [n_methods - 0.5, -0.5], "ticklabelstandoff": 6},
    }
    return {"data": [bars], "layout": layout}


def features_figure(shares: pd.DataFrame, methods: list[str], bags: BagSet) -> Figure:
    colors = bag_colors(bags)
    held_by = homes(bags, shares["feature"])
    paints = {name: color_of(held[0] if held else None, colors) for name, held in held_by.items()}
    return _dots(shares, methods, "feature", paints)


def bags_figure(shares: pd.DataFrame, methods: list[str], bags: BagSet) -> Figure:
    return _dots(shares, methods, "bag", bag_colors(bags))


def overlap_figure(overlap: pd.DataFrame, names: list[str], k: int) -> Figure:
    common = overlap.loc[overlap["k"] == k, "in_common"].to_numpy().reshape(len(names), len(names))
    cells = {
        "type": "heatmap",
        "x": [_stacked(name) for name in names],
        "y": names,
        "z": common.tolist(),
        "zmin": 0,
        "zmax": 1.6 * k,  # pale enough for the theme's text
        "colorscale": [[0, "rgba(61, 127, 240, 0)"], [1, ACCENT]],
        "showscale": False,
        "hoverinfo": "skip",
        "xgap": 2,
        "ygap": 2,
    }
    numbers = [
        {"x": column, "y": row, "text": f"{round(value, 1):g}", "showarrow": False}
        for row, values in enumerate(common)
        for column, value in enumerate(values)
    ]
    layout = _matrix(f"Features in common, of {k}", len(names))
    layout["annotations"] = numbers
    layout["yaxis"] |= {"showgrid": False}
    return {"data": [cells], "layout": layout}


def _dots(shares: pd.DataFrame, methods: list[str], kind: str, paints: Mapping[str, str]) -> Figure:
    """A row per name and a column per method. A dot's area is the share of the folds that chose it."""
    totals = shares.groupby(kind, sort=False)["share"].sum().sort_values(ascending=False, kind="stable")
    names = totals.index[:_MOST_NAMES].tolist()
    shown = shares[shares[kind].isin(names)]
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": [methods.index(method) for method in shown["method"]],
        "y": [names.index(name) for name in shown[kind]],
        "text": [
            f"{escape_plotly(name)}: {share:.0%} of folds" for name, share in shown[[kind, "share"]].values
        ],
        "hoverinfo": "text",
        "marker": {
            "size": (17 * shown["share"] ** 0.5).tolist(),
            "color": [paints[name] for name in shown[kind]],
            "opacity": 1,
            "line": {"width": 0},
        },
    }
    some = f", the top {len(names)} of {len(totals):,}" if len(totals) > len(names) else ""
    layout = _matrix(f"{kind.capitalize()}s chosen{some}", len(names))
    layout["xaxis"] |= _labelled([_stacked(method) for method in methods]) | {
        "range": [-0.5, len(methods) - 0.5]
    }
    layout["yaxis"] |= _labelled([name_label(name) for name in names])
    return {"data": [dots], "layout": layout}


def _matrix(title: str, n_rows: int) -> dict[str, Any]:
    return {
        "title": {"text": title, "y": 1, "yanchor": "top", "pad": {"t": 8}},
        "height": 100 + max(24 * n_rows, min(40 * n_rows, 280)),
        "margin": {"t": 84},
        "showlegend": False,
        "xaxis": {"side": "top", "showgrid": False, "tickangle": 0, "fixedrange": True},
        "yaxis": {"range": [n_rows - 0.5, -0.5], "fixedrange": True, "ticklabelstandoff": 6},
    }


def _labelled(labels: list[str]) -> dict[str, Any]:
    return {"tickvals": list(range(len(labels))), "ticktext": labels}


def _stacked(method: str) -> str:
    return method.replace(" ", "<br>")
