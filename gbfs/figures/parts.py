"""What every figure is put together from. Further arguments are Plotly's."""

from collections.abc import Iterable
from typing import Any

from gbfs.figures.style import TEMPLATE, Figure

Trace = dict[str, Any]


def figure_of(traces: Iterable[Trace], title: str = "", **layout: Any) -> Figure:
    heading = {"title": {"text": title}} if title else {}
    return {"data": list(traces), "layout": {"template": TEMPLATE, "showlegend": False, **heading, **layout}}


def scatter(mode: str, x: Iterable[Any], y: Iterable[Any], **look: Any) -> Trace:
    return {"type": "scatter", "mode": mode, "x": list(x), "y": list(y), **look}


def bars_across(x: Iterable[Any], y: Iterable[Any], **look: Any) -> Trace:
    return {"type": "bar", "orientation": "h", "x": list(x), "y": list(y), "width": 0.6, **look}
