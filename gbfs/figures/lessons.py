"""The parts of the lessons' plain charts."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gbfs.figures.colors import ACCENT, MUTED, SHADE
from gbfs.figures.style import Figure, note

WRONG = "#ee7733"  # what should not have been bought
MARGIN = {"l": 8, "r": 12, "t": 64, "b": 8}
_LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False}


def titled(figure: Figure, title: str, **layout: Any) -> Figure:
    heading = {"text": f"<b>{title}</b>", "y": 0.98, "yanchor": "top"}
    return figure | {"layout": figure["layout"] | {"title": heading} | layout}


def chart(
    title: str, traces: Iterable[dict[str, Any]], x: Mapping[str, Any], y: Mapping[str, Any], **layout: Any
) -> Figure:
    """The axes are fixed, so that a slip of the mouse cannot zoom a projected lesson."""
    axes = {"xaxis": {"fixedrange": True, **x}, "yaxis": {"fixedrange": True, **y}}
    figure = {"data": list(traces), "layout": axes | {"margin": MARGIN, "legend": _LEGEND}}
    return titled(figure, title, **layout)


def axis(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **more}


def line(name: str, x: Any, y: Any, color: str = ACCENT, **style: Any) -> dict[str, Any]:
    return _trace("scatter", name, x, y) | {"mode": "lines", "line": {"color": color, "width": 3, **style}}


def dots(name: str, x: Any, y: Any, color: str = MUTED, size: int = 5) -> dict[str, Any]:
    return _trace("scatter", name, x, y) | {"mode": "markers", "marker": {"color": color, "size": size}}


def bars(name: str, heights: pd.Series, color: str | Sequence[str] = ACCENT) -> dict[str, Any]:
    return _trace("bar", name, heights.index, heights) | {"marker": {"color": color}}


def _trace(kind: str, name: str, x: Any, y: Any) -> dict[str, Any]:
    return {"type": kind, "name": name, "x": np.asarray(x).tolist(), "y": np.round(np.asarray(y), 4).tolist()}


def level(height: float, text: str) -> dict[str, Any]:
    """Layout for a labelled line across a chart."""
    across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": height, "y1": height}
    place = {"x": 1, "y": height, "xanchor": "left", "yanchor": "middle" if height else "bottom"}
    label = note(f"<b>{text}</b>", xref="paper", **place)
    return {
        "shapes": [across | {"line": {"color": SHADE, "width": 3, "dash": "dash"}}],
        "annotations": [label],
        "margin": MARGIN | {"r": 64},
    }
