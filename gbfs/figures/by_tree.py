"""Lines against trees, each named at its end."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from gbfs.figures.style import TEMPLATE, Figure, fixed_range, note, upright
from gbfs.figures.tree_axis import TreeAxis

Trace = dict[str, Any]


def tree_line(name: str, values: Iterable[float], number: str, first: int = 0, **line: Any) -> Trace:
    """`values` run from tree `first` on, and `number` is their format. `line` is Plotly's."""
    y = [round(value, 5) for value in values]
    trees = list(range(first, first + len(y)))
    return {
        "type": "scatter",
        "mode": "lines" if len(y) > 1 else "markers",
        "name": name,
        "x": [TreeAxis.place(tree) for tree in trees],
        "y": y,
        "customdata": trees,
        "yhoverformat": number,
        "hovertemplate": f"tree %{{customdata}}, {name}: %{{y}}<extra></extra>",
        "line": {"width": 2.5} | line,
    }


def by_tree_figure(
    lines: Sequence[Trace],
    axis: TreeAxis,
    tick: str,
    cursor: int | None,
    label_room: int,
    unit: str = "",
    behind: Sequence[Trace] = (),
) -> Figure:
    """With no `label_room`, the lines go unnamed. Those `behind` them may run off the chart."""
    low, high = extent(lines, 0.01)
    lines = [*behind, *lines]
    layout = {
        "template": TEMPLATE,
        "showlegend": False,
        "margin": {"l": 52, "r": label_room or 16, "t": 26, "b": 44},
        "xaxis": axis.layout() | {"title": {"text": "tree", "standoff": 4}},
        "yaxis": value_axis(low, high, tick) | {"title": {"text": unit}},
        "annotations": line_labels(lines, low, high, 0.085) if label_room else [],
        "shapes": [] if cursor is None else [upright(axis.place(cursor), width=2)],
        "uirevision": axis.span,
    }
    return {"data": lines, "layout": layout}


def extent(lines: Sequence[Trace], least_pad: float) -> tuple[float, float]:
    values = [value for line in lines for value in line["y"] if math.isfinite(value)] or [0]
    pad = max(0.08 * (max(values) - min(values)), least_pad)
    return min(values) - pad, max(values) + pad


def value_axis(low: float, high: float, tick: str) -> dict[str, Any]:
    return fixed_range(low, high) | {"tickformat": tick, "nticks": 5, "ticklabelstandoff": 4}


def line_labels(lines: Sequence[Trace], low: float, high: float, share: float) -> list[dict[str, Any]]:
    """Each line's name at its end, moved just enough to keep a `share` of the height from the others."""
    ends = sorted((line for line in lines if math.isfinite(line["y"][-1])), key=lambda line: line["y"][-1])
    gap, heights = share * (high - low), [-math.inf]
    for rank, line in enumerate(ends):
        ceiling = high - gap * (len(ends) - 0.6 - rank)
        heights.append(min(max(line["y"][-1], heights[-1] + gap), ceiling))
    return [
        note(line["name"], x=line["x"][-1], y=height, xanchor="left", xshift=6)
        | ({"font": {"color": line["line"]["color"]}} if "color" in line["line"] else {})
        for line, height in zip(ends, heights[1:], strict=True)
    ]
