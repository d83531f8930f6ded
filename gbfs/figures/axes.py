"""The frame of a chart with two axes. Its margins are fixed, so it stands still while it fills in."""

from typing import Any

from gbfs.figures.style import FONT_SIZE

HEIGHT = 356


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
