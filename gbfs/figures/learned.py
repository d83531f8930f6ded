"""The decision surface, an effect curve and a slope."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from gbfs.figures.colors import MUTED, PALETTE, SHADE
from gbfs.figures.style import Figure, figure_of, scatter, tinted
from gbfs.figures.text import escape_plotly
from gbfs.words import shorten

_MOST_POINTS = 500
MOST_LEVELS = 12
# See-through at the low end, so that one scale serves both themes.
_SCALE = [[0, tinted(SHADE, 0.02)], [1, tinted(SHADE, 0.75)]]


@dataclass(frozen=True, eq=False)
class Sweep:
    """The values that one feature is taken through. Levels are placed at 0, 1, 2, …"""

    feature: str
    stops: pd.Series  # each one's place, by a row of the sample that has that value
    places: pd.Series  # of all the sample's rows
    levels: tuple[str, ...] = ()

    @property
    def values(self) -> list[Any]:
        return list(self.levels) or self.stops.tolist()


def surface_figure(across: Sweep, up: Sweep, heights: np.ndarray, targets: pd.Series, label: Any) -> Figure:
    """`targets` are those of the sweeps' sample. `label` is the class shown, or None for regression."""
    is_chance = label is not None
    grid = {"x": across.stops.tolist(), "y": up.stops.tolist(), "z": heights.round(4).tolist()}
    number = ".1~%" if is_chance else ",.4~r"
    surface = grid | {
        "type": "heatmap",
        "colorscale": _SCALE,
        "colorbar": {"thickness": 12, "outlinewidth": 0, "tickformat": number},
        "hovertemplate": f"%{{z:{number}}}<extra></extra>",
    }
    # One of many classes may never come near even odds, and would not show on the whole scale.
    is_decided = is_chance and heights.min() < 0.5 < heights.max()
    data = [surface | ({"zmin": 0, "zmax": 1} if is_decided else {})]
    if is_decided and not (across.levels or up.levels):
        contours = {"coloring": "none", "start": 0.5, "end": 0.5, "size": 1}
        line = {"color": SHADE, "width": 3}
        look = {"contours": contours, "line": line, "showscale": False, "hoverinfo": "skip"}
        data.append(grid | look | {"type": "contour", "name": "even odds"})

    targets = targets.iloc[:_MOST_POINTS]
    x, y = (_spread(sweep, seed) for seed, sweep in enumerate((across, up)))
    if is_chance:
        is_label, others = targets == label, targets[targets != label].unique()
        names = label, others[0] if len(others) == 1 else "the other classes"
    else:
        is_label = targets.astype(float) > targets.astype(float).median()
        names = "above the median", "the rest"
    size = 9 if len(targets) < 100 else 6
    ring = {"symbol": "circle-open", "color": MUTED, "line": {"width": 1.5}}
    markers = [{"size": size, "opacity": 0.8}, {"size": size} | ring]
    for rows, name, marker in zip((is_label, ~is_label), names, markers, strict=True):
        name = escape_plotly(shorten(name, 24))
        data.append(scatter("markers", x[rows], y[rows], marker=marker, name=name, hoverinfo="skip"))
    return figure_of(
        data,
        showlegend=True,
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        xaxis=_axis(across, titled=True) | {"showgrid": False},
        yaxis=_axis(up, titled=True) | {"showgrid": False},
        uirevision=f"{across.feature}\n{up.feature}",
    )


def effect_figure(sweep: Sweep, heights: np.ndarray, is_chance: bool) -> Figure:
    number = ".1~%" if is_chance else ",.4~r"
    look = {
        "line": {"color": SHADE, "width": 2.5},
        "marker": {"color": SHADE, "size": 10},
        "text": [escape_plotly(level) for level in sweep.levels],
        "hovertemplate": f"%{{{'text' if sweep.levels else 'x'}}}: %{{y:{number}}}<extra></extra>",
    }
    curve = scatter("markers" if sweep.levels else "lines", sweep.stops, heights.round(5).tolist(), **look)
    return figure_of([curve], xaxis=_axis(sweep, titled=True), yaxis={"tickformat": ".1~%" * is_chance})


def slope_figure(sweep: Sweep, steps: np.ndarray, color: str, classes: Sequence[Any] = ()) -> Figure:
    """`steps` has a row for each output. Several are named by their `classes`."""
    hover, mode = "%{y:+.3~r}", "lines+markers" if sweep.levels else "lines"
    looks = [{"line": {"color": color, "width": 3}, "hovertemplate": f"{hover}<extra></extra>"}]
    if len(steps) > 1:
        looks = [
            {"name": escape_plotly(shorten(name, 24)), "line": {"color": own}, "hovertemplate": hover}
            for name, own in zip(classes, cycle(PALETTE))
        ]
    return figure_of(
        (scatter(mode, sweep.stops, step.tolist(), **look) for step, look in zip(steps, looks, strict=True)),
        showlegend=len(steps) > 1,
        xaxis=_axis(sweep, titled=True) | {"fixedrange": True},
        yaxis={"title": {"text": "adds"}, "zeroline": True, "zerolinecolor": MUTED, "fixedrange": True},
    )


def _axis(sweep: Sweep, titled: bool = False) -> dict[str, Any]:
    axis: dict[str, Any] = {"title": {"text": escape_plotly(shorten(sweep.feature, 40))}} if titled else {}
    if not sweep.levels:
        low, high = sweep.stops.iloc[0], sweep.stops.iloc[-1]
        return axis | {"range": [low - (high - low) / 80, high + (high - low) / 80]}
    names = [escape_plotly(shorten(level, 16 if titled else 10)) for level in sweep.levels]
    return axis | {"tickvals": sweep.stops.tolist(), "ticktext": names, "range": [-0.5, len(names) - 0.5]}


def _spread(sweep: Sweep, seed: int) -> pd.Series:
    """Where the points go. Those of one level are scattered over its cell."""
    places = sweep.places.iloc[:_MOST_POINTS]
    if sweep.levels:
        places = places + np.random.default_rng(seed).uniform(-0.38, 0.38, len(places))
    return places.astype(object).where(places.notna(), None)
