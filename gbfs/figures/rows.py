"""Charts with a row for each feature or bag."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gbfs.bags import BagSet, homes
from gbfs.figures.colors import MUTED, bag_colors, color_of
from gbfs.figures.style import GUTTER, Figure, bars_across, name_label, note
from gbfs.figures.text import escape_plotly
from gbfs.model.metrics import Metric
from gbfs.words import amount

ROW = 26  # pixels; tune.css lines the tick boxes up with these and with _TOP
_TOP, _BOTTOM = 36, 28


def colors_of(kinds: Iterable[str], names: Collection[str], bags: BagSet) -> list[str]:
    """A bag's colour, and for a feature that of its first bag."""
    colors, held_by = bag_colors(bags), homes(bags, names)
    held = ([name] if kind == "bag" else held_by[name] for kind, name in zip(kinds, names, strict=True))
    return [color_of(next(iter(in_bags), None), colors) for in_bags in held]


def bars_figure(
    title: str, table: pd.DataFrame, values: pd.Series, labels: Sequence[str], bags: BagSet, most: float = 0
) -> Figure:
    """A bar for each `kind` and `name` of the table, with its label at the end. The axis reaches `most`."""
    opacities = [1.0 if kept else 0.25 for kept in table.get("kept", [True] * len(table))]
    marker = {"color": colors_of(table["kind"], table["name"], bags), "opacity": opacities}
    words = {"text": list(labels), "textposition": "outside", "constraintext": "none", "cliponaxis": False}
    hover = {"hovertext": [escape_plotly(name) for name in table["name"]], "hoverinfo": "text"}
    bars = bars_across(values, range(len(table)), marker=marker, width=0.62, **words, **hover)
    xaxis = {"range": [0, max([most, *values]) or 1], "visible": False}
    right = 16 + 7 * max(map(len, labels), default=0)
    return {"data": [bars], "layout": _layout(title, table["name"], xaxis, right)}


def percent(rise: float) -> str:
    return f"{rise:+z,.{int(abs(rise) < 0.0995)}%}".replace("-", "−")


def drops_figure(table: pd.DataFrame, guessing_rise: float, metric: Metric, bags: BagSet) -> Figure:
    """`table` has those rows of `drop_each` that are shown."""
    rows = list(table.itertuples())
    points = {
        "x": table["rise"].tolist(),
        "y": list(range(len(table))),
        "mode": "markers",
        "marker": {
            "size": 11,
            "color": colors_of(table["kind"], table["name"], bags),
            "symbol": np.where(table["reading"] == "never used", "circle-open", "circle").tolist(),
        },
        "error_x": {"array": (table["rise_high"] - table["rise"]).tolist(), "width": 0, "color": MUTED},
        "hovertext": [
            f"Without {escape_plotly(row.name)}: loss {percent(row.rise)} "
            f"({percent(row.rise_low)} to {percent(row.rise_high)})"
            for row in rows
        ],
        "hoverinfo": "text",
    }
    columns = {
        "score lost": (76, "right", [metric.gap_number(row.lost) for row in rows]),
        "reading": (
            96,
            "left",
            [f"<b>{text}</b>" if text == "needed" else text for text in table["reading"]],
        ),
    }
    if bags.has_costs:
        columns["saves"] = 246, "right", [amount(row.cost) for row in rows]
    xaxis = {"zeroline": True, "zerolinecolor": MUTED, "nticks": 6, "tickformat": ",.1~%"}
    title = f"Rise in the loss (guessing: {percent(guessing_rise)})"
    layout = _layout(title, table["name"], xaxis, right=286 if bags.has_costs else 200)
    layout["yaxis"]["showgrid"] = True
    layout["annotations"] = [
        note(text, y=place, x=1, xref="paper", xanchor=side, xshift=shift)
        | ({"font": {"color": MUTED}, "yref": "paper", "y": 1, "yanchor": "bottom"} if place < 0 else {})
        for heading, (shift, side, texts) in columns.items()
        for place, text in enumerate([heading, *texts], start=-1)
    ]
    return {"data": [points], "layout": layout}


def _layout(title: str, names: pd.Series, xaxis: dict[str, Any], right: int) -> dict[str, Any]:
    n_rows = max(1, len(names))
    return {
        "title": {"text": title, "y": 1, "yanchor": "top", "pad": {"t": 12}},
        "height": _TOP + ROW * n_rows + _BOTTOM,
        "showlegend": False,
        "dragmode": False,
        "margin": {"l": GUTTER + 6, "r": right, "t": _TOP, "b": _BOTTOM, "autoexpand": False},
        "xaxis": xaxis | {"automargin": False},
        "yaxis": {
            "range": [n_rows - 0.5, -0.5],
            "tickvals": list(range(len(names))),
            "ticktext": [name_label(name) for name in names],
            "ticklabelstandoff": 6,
            "showgrid": False,
            "automargin": False,
        },
    }
