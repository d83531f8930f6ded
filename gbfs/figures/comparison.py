"""A comparison's charts. Colour means bag, so methods differ by marker and dash."""

import math
from collections.abc import Collection, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from gbfs.bags import BagSet
from gbfs.figures.axes import guessing_line
from gbfs.figures.colors import ACCENT, MUTED
from gbfs.figures.rows import colors_of
from gbfs.figures.style import Figure, Trace, bars_across, figure_of, name_label, note, scatter
from gbfs.figures.text import escape_plotly
from gbfs.model.metrics import Metric

_MOST_NAMES = 25  # rows of a chart of features or bags
_MARKS = [
    *(("circle", "solid"), *[("square", "solid")] * 3, ("diamond", "solid")),
    *(("triangle-up", "dash"), ("triangle-down-open", "dash")),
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
        stroke = {"dash": dash, "width": 1.5 if paint else 3, **paint}
        look = {"name": method, "line": stroke, "marker": {"symbol": symbol, "size": 9, **paint}}
        line = scatter(
            "lines+markers", rows["k"], 1 - rows["score"], opacity=1 if method in finished else 0.4, **look
        )
        errors = {"array": rows["standard_error"].fillna(0).tolist(), "thickness": 1, "width": 3}
        lines.append(line if paint else line | {"error_y": {"type": "data", "color": MUTED, **errors}})
    span = [math.log10(ks[0]) - 0.06, math.log10(ks[-1]) + 0.06]  # whole from the start, so it stands still
    return figure_of(
        [guessing_line(1 - chance, 10 ** span[0], 10 ** span[1]), *lines[::-1]],
        f"{metric.error_title} (lower is better)",
        xaxis={"type": "log", "tickvals": list(ks), "range": span, "title": {"text": "features, k"}},
        yaxis={"tickformat": ".1~%" if metric.is_percent else ".3~f", "hoverformat": metric.format},
        hovermode="x unified",
        showlegend=True,
        legend={"y": 1, "traceorder": "reversed"},
    )


def time_figure(scores: pd.DataFrame, n_methods: int) -> Figure:
    k = scores["k"].max()
    rows = scores[scores["k"] == k]
    labels = {"texttemplate": "%{x:.2~r} s", "textposition": "outside", "cliponaxis": False}
    return figure_of(
        [bars_across(rows["seconds"], rows["method"], hoverinfo="skip", marker={"color": MUTED}, **labels)],
        f"CPU time to choose {k}",
        height=44 + 38 * n_methods,
        xaxis={"visible": False, "range": [0, 1.45 * max(rows["seconds"].max(), 1e-3)]},
        yaxis={"range": [n_methods - 0.5, -0.5], "ticklabelstandoff": 6},
    )


def overlap_figure(overlap: pd.DataFrame, names: list[str], k: int) -> Figure:
    """A k of 0 stands for each method's own size."""
    common = overlap.loc[overlap["k"] == k, "in_common"].to_numpy().reshape(len(names), len(names))
    cells = {
        "type": "heatmap",
        "x": [_stacked(name) for name in names],
        "y": names,
        "z": common.tolist(),
        "zmin": 0,
        "zmax": 1.6 * max(k, common.max(), 1),  # pale enough for the theme's text
        "colorscale": [[0, "rgba(61, 127, 240, 0)"], [1, ACCENT]],
        "showscale": False,
        "hoverinfo": "skip",
        "xgap": 2,
        "ygap": 2,
    }
    numbers = [note(f"{round(value, 1):g}", x=x, y=y) for (y, x), value in np.ndenumerate(common)]
    title = f"Features in common, of {k}" if k else "Features in common"
    return _matrix(cells, title, len(names), {}, {"showgrid": False}, annotations=numbers)


def chosen_figure(shares: pd.DataFrame, kind: str, k: int, methods: list[str], bags: BagSet) -> Figure:
    """A row per name and a column per method. A dot's area is the share of the folds that chose it."""
    shares = shares[shares["k"] == k]
    totals = shares.groupby(kind, sort=False)["share"].sum().sort_values(ascending=False, kind="stable")
    names = totals.index[:_MOST_NAMES].tolist()
    paints = dict(zip(names, colors_of([kind] * len(names), names, bags), strict=True))
    shown = shares[shares[kind].isin(names)]
    text = [f"{escape_plotly(name)}: {share:.0%} of folds" for name, share in shown[[kind, "share"]].values]
    sizes, colors = (17 * shown["share"] ** 0.5).tolist(), [paints[name] for name in shown[kind]]
    marker = {"size": sizes, "color": colors, "opacity": 1, "line": {"width": 0}}
    x, y = map(methods.index, shown["method"]), map(names.index, shown[kind])
    dots = scatter("markers", x, y, text=text, hoverinfo="text", marker=marker)
    some = f", the top {len(names)} of {len(totals):,}" if len(totals) > len(names) else ""
    across = _labelled([_stacked(method) for method in methods]) | {"range": [-0.5, len(methods) - 0.5]}
    down = _labelled([name_label(name) for name in names])
    return _matrix(dots, f"{kind.capitalize()}s chosen{some}", len(names), across, down)


def _matrix(trace: Trace, title: str, n_rows: int, across: dict, down: dict, **more: Any) -> Figure:
    layout = {
        "title": {"text": title, "y": 1, "yanchor": "top", "pad": {"t": 8}},
        "height": 100 + max(24 * n_rows, min(40 * n_rows, 280)),
        "margin": {"t": 84},
        "showlegend": False,
        "xaxis": {"side": "top", "showgrid": False, "tickangle": 0, "fixedrange": True, **across},
        "yaxis": {"range": [n_rows - 0.5, -0.5], "fixedrange": True, "ticklabelstandoff": 6, **down},
    }
    return {"data": [trace], "layout": layout | more}


def _labelled(labels: list[str]) -> dict[str, Any]:
    return {"tickvals": list(range(len(labels))), "ticktext": labels}


def _stacked(method: str) -> str:
    return method.replace(" ", "<br>")
