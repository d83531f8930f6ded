"""Kaplan-Meier curves."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from gbfs.figures.colors import MUTED, PALETTE
from gbfs.figures.curves import label, panel, titled
from gbfs.figures.style import CLEAR, Figure, Trace, note, scatter, tinted

_MOST_STEPS, _MOST_TICKS = 400, 80  # of a curve
_COLORS = PALETTE[0], PALETTE[5], PALETTE[8], *PALETTE[1:5], *PALETTE[6:8]  # the first three grow warmer
_LINE = 20  # pixels, for a row of counts


def survival_figure(curves: pd.DataFrame, title: str, time: Any, with_counts: bool = False) -> Figure:
    """`curves` are as `kaplan_meier` gives them. `with_counts` adds intervals, and the rows at risk."""
    longest = curves["time"].max()
    traces, counts = [], []
    step = min(size for size in np.outer(10.0 ** np.arange(-9, 19), [1, 2, 5]).ravel() if 7 * size > longest)
    ticks = np.arange(longest // step + 1) * step
    groups = curves.groupby("group", sort=False)
    for number, ((name, curve), color) in enumerate(zip(groups, cycle(_COLORS)), start=1):
        shown, censored = _thinned(curve, _MOST_STEPS), _thinned(curve[curve["censored"] > 0], _MOST_TICKS)
        line = {"color": color, "shape": "hv", "width": 2}
        traces.append(scatter("lines", shown["time"], shown["survival"], line=line, name=label(name, 20)))
        if with_counts:
            tick = {"marker": {"symbol": "line-ns-open", "size": 8, "color": color}, **_QUIET}
            traces += [
                scatter("markers", censored["time"], censored["survival"], **tick),
                *_band(shown, color),
            ]
            left = np.append(curve["at_risk"], 0)[np.searchsorted(curve["time"], ticks)]
            counts += _row(number, label(name), color, zip(ticks, map("{:,}".format, left), strict=True))
    layout: dict[str, Any] = {
        "xaxis": titled(label(time, 40), range=[-0.04 * longest * with_counts, 1.04 * longest]),
        "yaxis": titled("share with no event", range=[0, 1.02], tickformat=".0%", ticklabelstandoff=4),
        "legend": {"x": 0.02, "y": 0.03, "yanchor": "bottom", "bgcolor": CLEAR, "traceorder": "normal"},
    }
    if with_counts:
        layout["xaxis"] |= {"tickvals": ticks.tolist(), "automargin": False}
        layout["margin"] = {"l": 96, "b": 64 + _LINE * (len(groups) + 0.5)}
        layout |= {"annotations": [*_row(0, "at risk", MUTED, []), *counts], "height": 480, "meta": {}}
    return panel(traces, title, showlegend=True, **layout)


_QUIET = {"showlegend": False, "hoverinfo": "skip"}


def _thinned(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    return rows.iloc[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]


def _band(curve: pd.DataFrame, color: str) -> list[Trace]:
    known, edge = curve.dropna(), {"line": {"width": 0, "shape": "hv"}, **_QUIET}
    low, high = (scatter("lines", known["time"], known[end], **edge) for end in ("low", "high"))
    return [low, high | {"fill": "tonexty", "fillcolor": tinted(color, 0.13)}]


def _row(number: int, name: str, color: str, cells: Any) -> list[dict[str, Any]]:
    place = {"yref": "paper", "y": 0, "yanchor": "top", "yshift": -40 - _LINE * number}
    heading = note(name, xref="paper", x=0, xanchor="right", font={"color": color}, **place)
    return [heading, *(note(text, x=float(x), **place) for x, text in cells)]
