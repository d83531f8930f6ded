"""The frame of a chart with two axes. Its margins are fixed, so it stands still while it fills in."""

from typing import Any

from gbfs.figures.colors import MUTED
from gbfs.figures.style import FONT_SIZE, note

HEIGHT = 356
_GUESSING = "guessing"


def plot_layout(title: str, left: int = 60) -> dict[str, Any]:
    margin = {"l": left, "r": 16, "b": 50}
    return {
        "title": {"text": title},
        "height": HEIGHT,
        "showlegend": False,
        "dragmode": False,
        "margin": margin,
    }


def across_axis(title: str) -> dict[str, Any]:
    return {"title": {"text": title, "standoff": 8, "font": {"size": FONT_SIZE}}, "automargin": False}


def upward_axis(tick_format: str = "") -> dict[str, Any]:
    return {"tickformat": tick_format, "nticks": 6, "ticklabelstandoff": 4, "automargin": False}


def guessing_line(chance: float, left: float, right: float) -> dict[str, Any]:
    """The dotted line that every chart of scores has. It is a trace, so that the axis makes room for it."""
    line = {"width": 1.5, "color": MUTED, "dash": "dot"}
    ends = {"x": [left, right], "y": [chance, chance]}
    return {"type": "scatter", "mode": "lines", "name": _GUESSING, "hoverinfo": "skip", "line": line, **ends}


def guessing_label(chance: float) -> dict[str, Any]:
    """An annotation, on the line at the chart's right edge."""
    return note(
        _GUESSING, x=1, xref="paper", xanchor="right", y=chance, yanchor="bottom", font={"color": MUTED}
    )
