"""The dotted line that every chart of scores has, at what guessing gives."""

from typing import Any

from gbfs.figures.colors import MUTED
from gbfs.figures.style import note

NAME = "guessing"


def guessing_line(chance: float, left: float, right: float) -> dict[str, Any]:
    """A trace, so that the axis makes room for it."""
    line = {"width": 1.5, "color": MUTED, "dash": "dot"}
    ends = {"x": [left, right], "y": [chance, chance]}
    return {"type": "scatter", "mode": "lines", "name": NAME, "hoverinfo": "skip", "line": line, **ends}


def guessing_label(chance: float) -> dict[str, Any]:
    """An annotation, on the line at the chart's right edge."""
    return note(NAME, x=1, xref="paper", xanchor="right", y=chance, yanchor="bottom", font={"color": MUTED})
