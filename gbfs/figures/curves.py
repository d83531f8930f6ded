"""Charts of held-out predictions, each whole enough to stand in a paper."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from gbfs.figures.colors import ACCENT, MUTED, PALETTE
from gbfs.figures.style import CLEAR, Figure, Trace, figure_of, scatter, tinted
from gbfs.figures.text import escape_plotly
from gbfs.words import amount, shorten

HEIGHT = 380
_MOST_NUMBERED = 12  # classes, for a confusion matrix to show its counts
_DOTTED = {"color": MUTED, "width": 1.5, "dash": "dot"}
_SHARES = {"range": [-0.02, 1.02], "dtick": 0.2, "tickformat": ".0%", "hoverformat": ".1%", "tickangle": 0}


def label(name: Any, length: int = 24) -> str:
    return escape_plotly(shorten(name, length))


def titled(text: str, **axis: Any) -> dict[str, Any]:
    return {"title": {"text": text, "standoff": 8}, "fixedrange": True, **axis}


def panel(traces: Iterable[Trace], title: str, **layout: Any) -> Figure:
    """A chart that needs only half of a page's width, as `meta` tells the report."""
    return figure_of(
        traces,
        title,
        **{"height": HEIGHT, "meta": {"half": True}, "dragmode": False, "margin": {"r": 20}, **layout},
    )


def roc_figure(curves: pd.DataFrame, areas: pd.DataFrame) -> Figure:
    lines = _by_class(curves, areas.set_index("class")["auc"], "AUC")
    axes = {"xaxis": titled("1 − specificity", **_SHARES), "yaxis": titled("sensitivity", **_SHARES)}
    return panel([_guide("guessing", 0, 1), *lines], "ROC", **axes, **_legend("right", len(lines)))


def precision_figure(curves: pd.DataFrame, areas: pd.DataFrame) -> Figure:
    lines = _by_class(curves, areas.set_index("class")["average_precision"], "AP")
    guessing = [_guide("guessing", 0, 1) | {"y": [areas["share"].iloc[0]] * 2}] * (len(lines) == 1)
    axes = {"xaxis": titled("recall (sensitivity)", **_SHARES), "yaxis": titled("precision", **_SHARES)}
    return panel([*guessing, *lines], "Precision-recall", **axes, **_legend("left", len(lines)))


def with_point(figure: Figure, x: float, y: float, name: str) -> Figure:
    """A curve, with the place that a threshold takes on it."""
    look = {"marker": {"size": 11, "symbol": "diamond"}, "cliponaxis": False, "hoverinfo": "x+y"}
    point = scatter("markers", [x], [y], name=name, **look)
    point["marker"]["color"] = PALETTE[1]
    return figure | {"data": [*figure["data"], point]}


def calibration_figure(table: pd.DataFrame, positive: str | None) -> Figure:
    """The axes end where the chances do, since those of a rare class never come near 1."""
    observed, reach = table["observed"], min(1, 1.1 * table[["predicted", "observed", "high"]].max(axis=None))
    ends = {"array": (table["high"] - observed).tolist(), "arrayminus": (observed - table["low"]).tolist()}
    look = {"line": {"color": ACCENT}, "marker": {"size": 8}, "cliponaxis": False, "name": "observed"}
    look["error_y"] = ends | {"color": tinted(ACCENT, 0.5), "width": 0}
    points = scatter("lines+markers", table["predicted"], observed, hoverinfo="x+y", **look)
    axis = _SHARES if reach > 0.6 else {"range": [-0.02 * reach, reach], "tickformat": ".1~%", "nticks": 6}
    across, up = "chance of the likeliest class", "share that was right"
    if positive is not None:
        across, up = f"predicted chance of {label(positive, 28)}", "observed share"
    axes = {"xaxis": titled(across, **axis), "yaxis": titled(up, **axis)}
    return panel([_guide("perfect", 0, 1), points], "Calibration", **axes)


def confusion_figure(counts: pd.DataFrame) -> Figure:
    """Shaded by the share of each actual class, so that a rare class shows as well as a common one."""
    names, texts = [label(name, 40) for name in counts.index], counts.round(1).map(amount).to_numpy()
    shares = counts.div(counts.sum(axis="columns"), axis="index").fillna(0)
    hover = [
        [f"{rows} of {actual}, taken for {name}" for name, rows in zip(names, row, strict=True)]
        for actual, row in zip(names, texts, strict=True)
    ]
    # See-through at the low end, so that one scale serves both themes.
    scale = {"zmin": 0, "zmax": 1, "colorscale": [[0, tinted(ACCENT, 0.04)], [1, tinted(ACCENT, 0.6)]]}
    look = {"showscale": False, "xgap": 2, "ygap": 2, "hoverinfo": "text", "hovertext": hover}
    data = [{"type": "heatmap", "z": shares.round(3).to_numpy().tolist(), **scale, **look}]
    if len(names) <= _MOST_NUMBERED:
        rows, columns = np.nonzero((texts != "0") | (len(names) <= 4))
        words = {"text": texts[rows, columns].tolist(), "textfont": {"size": 20 if len(names) <= 4 else 14}}
        data.append(scatter("text", columns.tolist(), rows.tolist(), hoverinfo="skip", **words))
    ticks = list(range(0, len(names), 1 + len(names) // 20))
    axis = {
        "tickvals": ticks,
        "ticktext": [label(counts.index[tick], 14) for tick in ticks],
        "showgrid": False,
    }
    across = titled("predicted", range=[-0.5, len(names) - 0.5], **axis)
    down = titled("actual", range=[len(names) - 0.5, -0.5], **axis)
    return panel(data, "Confusion matrix", xaxis=across, yaxis=down)


def actual_figure(table: pd.DataFrame, target: Any) -> Figure:
    values, name = table[["actual", "predicted"]], label(target, 32)
    traces = [
        cloud(table["predicted"], table["actual"]),
        _guide("perfect", values.min(axis=None), values.max(axis=None)),
    ]
    axes = {"xaxis": titled(f"predicted {name}"), "yaxis": titled(f"actual {name}")}
    return panel(traces, "Predicted against actual", **axes)


def residual_figure(table: pd.DataFrame, target: Any) -> Figure:
    up = titled("actual − predicted", zeroline=True, zerolinecolor=MUTED)
    across = titled(f"predicted {label(target, 32)}")
    return panel([cloud(table["predicted"], table["residual"])], "Residuals", xaxis=across, yaxis=up)


def cloud(x: Sequence[Any] | pd.Series, y: Sequence[Any] | pd.Series, color: str = ACCENT) -> Trace:
    marker = {"size": 7 if len(x) < 300 else 5, "color": color, "opacity": 0.7 if len(x) < 300 else 0.4}
    return scatter("markers", x, y, marker=marker, name="rows", hoverinfo="x+y", showlegend=False)


def _guide(name: str, low: float, high: float) -> Trace:
    return scatter(
        "lines", [low, high], [low, high], name=name, line=_DOTTED, hoverinfo="skip", showlegend=False
    )


def _by_class(curves: pd.DataFrame, areas: pd.Series, measure: str) -> list[Trace]:
    lines, colors = [], cycle(PALETTE if len(areas) > 1 else [ACCENT])
    for (name, area), color in zip(areas.items(), colors, strict=False):
        x, y = curves[curves["class"] == name].iloc[:, 1:].to_numpy().T.round(5).tolist()
        whose = f"{label(name, 14)}, " * (len(areas) > 1)
        look = {"line": {"color": color, "width": 2.5 if len(areas) == 1 else 2}, "hoverinfo": "x+y"}
        lines.append(scatter("lines", x, y, name=f"{whose}{measure} {area:.3f}", **look))
    return lines


def _legend(side: str, count: int) -> dict[str, Any]:
    """In the corner that good curves leave empty."""
    place = {"x": 0.98 if side == "right" else 0.02, "xanchor": side, "y": 0.03, "yanchor": "bottom"}
    return {
        "showlegend": True,
        "legend": place | {"bgcolor": CLEAR, "font": {"size": 14 if count < 7 else 12}},
    }
