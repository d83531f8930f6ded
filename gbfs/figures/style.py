"""The look and the parts that all charts share. Further arguments are Plotly's."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from unicodedata import east_asian_width

from gbfs.figures.colors import MUTED
from gbfs.figures.text import escape_plotly
from gbfs.words import shorten

Figure = dict[str, Any]
Trace = dict[str, Any]

INK = "#1f2530"  # the app replaces it with its theme's text colour
GRID = "rgba(139, 147, 161, 0.22)"
CLEAR = "rgba(0, 0, 0, 0)"
FONT_SIZE = 14

_AXIS = {
    "gridcolor": GRID,
    "linecolor": GRID,
    "zeroline": False,
    "automargin": True,
    "title": {"font": {"size": FONT_SIZE}},
}
TEMPLATE = {
    "layout": {
        "font": {"size": FONT_SIZE, "color": INK},
        "colorway": [INK],
        "title": {"font": {"size": 16}, "x": 0.01},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "hovermode": "closest",
        "hoverlabel": {"font": {"size": FONT_SIZE}, "align": "left"},
        "margin": {"l": 8, "r": 8, "t": 36, "b": 8},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}

# For an axis whose labels have room. Measuring them takes Plotly a third of a drawing.
UNMEASURED = {"automargin": False, "ticklabeloverflow": "allow"}

GUTTER = 140  # pixels for the names beside a chart


def styled(figure: Any) -> Figure:
    """A Plotly figure or its dict, with this look and a height, to be drawn outside the app."""
    spec = figure if isinstance(figure, dict) else figure.to_dict()
    return {"data": spec["data"], "layout": {"height": 360, **spec.get("layout", {}), "template": TEMPLATE}}


@lru_cache(maxsize=1024)
def name_label(name: str) -> str:
    """A name, cut to fit the gutter."""
    cuts = (shorten(name, length) for length in range(24, 7, -1))
    return escape_plotly(
        next((cut for cut in cuts if sum(map(_pixels, cut)) <= GUTTER - 7), shorten(name, 7))
    )


def _pixels(character: str) -> float:
    """About how wide a character is, at the charts' font size."""
    if character in "…mwMW" or east_asian_width(character) in "WF":
        return 13
    return 4.2 if character in "fijlrtI .,:;/()" else 8.6 if character.isupper() else 7


def figure_of(traces: Iterable[Trace], title: str = "", **layout: Any) -> Figure:
    heading = {"title": {"text": title}} if title else {}
    return {"data": list(traces), "layout": {"template": TEMPLATE, "showlegend": False, **heading, **layout}}


def scatter(mode: str, x: Iterable[Any], y: Iterable[Any], **look: Any) -> Trace:
    return {"type": "scatter", "mode": mode, "x": list(x), "y": list(y), **look}


def bars_across(x: Iterable[Any], y: Iterable[Any], **look: Any) -> Trace:
    return {"type": "bar", "orientation": "h", "x": list(x), "y": list(y), "width": 0.6, **look}


def note(text: str, **place: Any) -> dict[str, Any]:
    return {"text": text, "showarrow": False, **place}


def upright(x: float, **line: Any) -> dict[str, Any]:
    line = {"color": MUTED} | line
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def tinted(color: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(color.removeprefix("#"))
    return f"rgba({red}, {green}, {blue}, {opacity})"


def fixed_range(low: float, high: float) -> dict[str, Any]:
    """An axis's extent. Unlike a new `range`, a new one of these leaves the user's zoom alone."""
    return {
        "autorange": True,
        "autorangeoptions": {"minallowed": low, "maxallowed": high},
        **UNMEASURED,
    }
