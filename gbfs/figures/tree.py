"""One tree, drawn, with the splits that paid marked."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import pandas as pd

from gbfs.figures.colors import MUTED, color_of
from gbfs.figures.style import CLEAR, Figure, Trace, figure_of, note, scatter, tinted
from gbfs.figures.text import escape_plotly
from gbfs.words import nats, shorten

LEVELS = 4  # of splits; more would not fit side by side
_LEVEL_PIXELS = 84
_NARROW = 8  # leaves


def tree_figure(
    nodes: pd.DataFrame, colors: Mapping[str, str], classes: Sequence[Any] = (), root: int = 0
) -> Figure:
    """`nodes` are one tree's rows of `nodes_`. A point's `customdata` is its node, if it can be opened."""
    by_number = {node["node"]: node for node in nodes.to_dict("records")}
    places: dict[int, tuple[float, int]] = {}
    ends = count()

    def place(number: int, level: int) -> float:
        node = by_number[number]
        if node["left"] < 0 or level == LEVELS:
            x = float(next(ends))
        else:
            x = (place(node["left"], level + 1) + place(node["right"], level + 1)) / 2
        places[number] = x, level
        return x

    place(root, 0)
    width, depth = next(ends), max(level for _, level in places.values())
    shown = [(by_number[number], x, level) for number, (x, level) in places.items()]
    boxes = [
        _split(node, colors, 19 if level == LEVELS - 1 else 30) | {"x": x, "y": level}
        if node["left"] >= 0 and level < LEVELS
        else _leaf(node, classes) | {"x": x, "y": level}
        for node, x, level in shown
    ]
    x = places[root][0]
    sides = [
        note(
            word, x=(x + places[by_number[root][side]][0]) / 2, y=0.5, yanchor="bottom", font={"color": MUTED}
        )
        for word, side in (("yes", "left"), ("no", "right"))
        if width > _NARROW  # the root would hide them
    ]
    openable = [node["node"] if node["left"] >= 0 and level == LEVELS else None for node, _, level in shown]
    hover = {"hovertext": [_describe(node) for node, _, _ in shown], "hoverinfo": "text"}
    across, down = zip(*places.values(), strict=True)
    points = scatter(
        "markers", across, down, marker={"color": CLEAR, "size": 44}, customdata=openable, **hover
    )
    spare, bare = max(0, _NARROW - width) / 2, {"visible": False, "fixedrange": True}
    return figure_of(
        [_elbows(places, root), points],
        height=_LEVEL_PIXELS * (depth + 1),
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        xaxis=bare | {"range": [-0.6 - spare, width - 0.4 + spare]},
        yaxis=bare | {"range": [depth + 0.5, -0.5]},
        annotations=boxes + sides,
    )


def hidden_branches(nodes: pd.DataFrame) -> dict[int, str]:
    """The splits at which the top of a tree is cut off, from left to right, and each in words."""
    cut = nodes[(nodes["left"] >= 0) & nodes["node"].between(2**LEVELS - 1, 2 ** (LEVELS + 1) - 2)]
    return {
        node["node"]: f"Branch {place}, of {node['rows']:,} rows: {node['feature']} {node['rule']}"
        for place, node in enumerate(cut.sort_values("node").to_dict("records"), 1)
    }


def _elbows(places: Mapping[int, tuple[float, int]], root: int) -> Trace:
    """Elbows from under each parent to above its child, so that no line crosses a box."""
    x: list[float | None] = []
    y: list[float | None] = []
    for number, (at, level) in places.items():
        if number != root:
            above = places[(number - 1) // 2][0]
            x += [above, above, at, at, None]
            y += [level - 0.62, level - 0.5, level - 0.5, level - 0.38, None]
    return scatter("lines", x, y, line={"color": MUTED, "width": 1.5}, hoverinfo="skip")


def _split(node: Mapping[str, Any], colors: Mapping[str, str], letters: int) -> dict[str, Any]:
    color, paid = color_of(None if pd.isna(node["bag"]) else node["bag"], colors), node["price"] > 0
    name, rule = (escape_plotly(shorten(node[part], letters)) for part in ("feature", "rule"))
    deal = f"gains {nats(node['gain'])}" + (f", <b>pays {nats(node['price'])}</b>" if paid else "")
    return note(
        f"<b>{name}</b><br>{rule}<br>{deal}",
        bgcolor=tinted(color, 0.3 if paid else 0.06),
        bordercolor=color if paid else tinted(color, 0.5),
        borderwidth=3 if paid else 1,
        borderpad=2 if paid else 4,
    )


def _leaf(node: Mapping[str, Any], classes: Sequence[Any]) -> dict[str, Any]:
    if node["left"] >= 0:
        value = "<b>more ▾</b>"
    else:
        rounded = float(f"{node['value']:.2g}")
        value = f"{rounded:+,g}".replace("-", "−")
        if "output" in node:
            value = f"{value} for<br>{escape_plotly(shorten(classes[node['output']], 9))}"
    size = node["rows"] if node["rows"] < 1000 else f"{node['rows'] / 1000:.{int(node['rows'] < 9950)}f}k"
    rows = f"<span style='color:{MUTED}'>{size} rows</span>"
    return note(f"{value}<br>{rows}", yanchor="top", yshift=round(0.37 * _LEVEL_PIXELS))


def _describe(node: Mapping[str, Any]) -> str:
    if node["left"] < 0:
        return f"{node['rows']:,} rows get {node['value']:+.4g}"
    bag = "" if pd.isna(node["bag"]) else f"<br>charged to {escape_plotly(node['bag'])}"
    return (
        f"<b>{escape_plotly(node['feature'])}</b> {escape_plotly(node['rule'])}<br>{node['rows']:,} rows{bag}"
    )
