"""One feature against the target: boxes with points, shares of the classes, or a cloud with its trend."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from gbfs.figures.colors import ACCENT, PALETTE
from gbfs.figures.curves import cloud, label, panel, titled
from gbfs.figures.style import Figure, Trace, scatter, tinted


def boxes_figure(boxes: pd.DataFrame, points: pd.DataFrame, feature: str, across: Any, up: Any) -> Figure:
    """A box for each group. `points` have a `group`, a `value` and `is_wrong`."""
    traces, random = [], np.random.default_rng(0)
    colors = cycle([ACCENT] if "predicted" in boxes else PALETTE)
    for place, ((group, box), color) in enumerate(zip(boxes.iterrows(), colors, strict=False)):
        ends = {end: [value] for end, value in box.drop("predicted", errors="ignore").items()}
        look = {"line": {"color": color, "width": 1.5}, "fillcolor": tinted(color, 0.1), "width": 0.7}
        traces.append({"type": "box", "x": [place], "name": label(group), "hoverinfo": "y", **ends, **look})
        own = points[points["group"] == group]
        dots = cloud(place + random.uniform(-0.27, 0.27, len(own)), own["value"], color)
        dots["marker"] |= {"symbol": np.where(own["is_wrong"], "x", "circle").tolist()}
        dots["marker"] |= {"size": np.where(own["is_wrong"], 8, 5 if len(points) < 300 else 4).tolist()}
        traces.append(dots | {"marker": dots["marker"] | {"line": {"width": 0}}, "hoverinfo": "y"})
    if "predicted" in boxes:
        traces.append(_predicted("markers", range(len(boxes)), boxes["predicted"]))
    axes = {"xaxis": _by_level(boxes.index, across), "yaxis": titled(label(up, 32))}
    return panel(traces, label(feature, 32), **axes)


def shares_figure(sums: pd.DataFrame, feature: str, target: Any, positive: Any) -> Figure:
    """`sums` has a row for each level and a column for each class. The positive one is at the foot."""
    shares, colors = sums.div(sums.sum(axis="columns"), axis="index"), dict(zip(sums, cycle(PALETTE)))
    sizes = [f"{label(level, 40)} ({size:,.0f} rows)" for level, size in sums.sum(axis="columns").items()]
    hover = {"hovertext": sizes, "hovertemplate": "%{hovertext}: %{y:.1%}"}
    bars = [
        {"type": "bar", "x": list(range(len(sums))), "y": shares[name].tolist(), "name": label(name, 14)}
        | {"marker": {"color": tinted(colors[name], 0.8)}, **hover}
        for name in sorted(sums, key=lambda name: name != str(positive))
    ]
    axes = {"xaxis": _by_level(sums.index, ""), "yaxis": titled("share of the rows", tickformat=".0%")}
    return panel(
        bars,
        label(feature, 32),
        barmode="stack",
        showlegend=True,
        legend={"title": {"text": label(target, 10)}},
        **axes,
    )


def trend_figure(points: pd.DataFrame, means: pd.DataFrame, feature: str, target: Any) -> Figure:
    traces = [
        cloud(points["feature"], points["value"]),
        _predicted("lines+markers", means["feature"], means["predicted"]),
    ]
    return panel(traces, label(feature, 32), xaxis=titled(""), yaxis=titled(label(target, 32)))


def _predicted(mode: str, x: Any, y: pd.Series) -> Trace:
    look = {"marker": {"symbol": "diamond", "size": 9, "color": PALETTE[1]}, "line": {"color": PALETTE[1]}}
    return scatter(mode, x, y, name="mean held-out prediction", hoverinfo="y+name", **look)


def _by_level(levels: pd.Index, title: Any) -> dict[str, Any]:
    ticks = {"tickvals": list(range(len(levels))), "ticktext": [label(level, 14) for level in levels]}
    ticks |= {"autotickangles": [0, -45, -90], "ticklabeloverflow": "allow"}
    return titled(label(title, 32), range=[-0.5, len(levels) - 0.5], showgrid=False, **ticks)
