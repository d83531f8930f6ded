"""The pictures that lessons share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gbfs.data import Dataset
from gbfs.figures.by_tree import TreeAxis
from gbfs.figures.colors import ACCENT, MUTED, SHADE, bag_colors
from gbfs.figures.learned import surface_figure
from gbfs.figures.style import Figure, note
from gbfs.figures.timeline import timeline_figure
from gbfs.model.story import Story
from gbfs.studies.fit import Model, Recipe
from gbfs.studies.learned import Sweep

WRONG = "#ee7733"  # what should not have been bought
_GRID = 41
_MARGIN = {"l": 8, "r": 12, "t": 64, "b": 8}
_LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False}


def titled(figure: Figure, title: str, **layout: Any) -> Figure:
    heading = {"text": f"<b>{title}</b>", "y": 0.98, "yanchor": "top"}
    return figure | {"layout": figure["layout"] | {"title": heading} | layout}


def chart(
    title: str, traces: Iterable[dict[str, Any]], x: Mapping[str, Any], y: Mapping[str, Any], **layout: Any
) -> Figure:
    """The axes are fixed, so that a slip of the mouse cannot zoom a projected lesson."""
    axes = {"xaxis": {"fixedrange": True, **x}, "yaxis": {"fixedrange": True, **y}}
    figure = {"data": list(traces), "layout": axes | {"margin": _MARGIN, "legend": _LEGEND}}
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
        "margin": _MARGIN | {"r": 64},
    }


def plane(
    title: str, dataset: Dataset, chance: Callable[[pd.DataFrame], np.ndarray], pair: Sequence[str] = ()
) -> Figure:
    """The chance of "yes" over `pair`, or the first two columns. The rest follow by least squares, like z."""
    pair = list(pair or dataset.X.columns[:2])
    X, y = (part.iloc[dataset.train].reset_index(drop=True) for part in (dataset.X, dataset.y))
    across, up = (
        Sweep(name, pd.Series(np.linspace(X[name].min(), X[name].max(), _GRID)), X[name]) for name in pair
    )
    grid = np.column_stack([part.ravel() for part in np.meshgrid(across.stops, up.stops)])
    rows = pd.DataFrame(grid @ np.linalg.lstsq(X[pair], X)[0], columns=X.columns)
    figure = surface_figure(across, up, chance(rows).reshape(_GRID, _GRID), y, dataset.positive)
    figure["data"][0] |= {"zmin": 0, "zmax": 1, "showscale": False}
    figure["layout"]["xaxis"] |= {"constrain": "domain", "constraintoward": "left"}
    figure["layout"]["yaxis"] |= {"constrain": "domain", "constraintoward": "top", "scaleanchor": "x"}
    return titled(figure, title, margin=_MARGIN, dragmode=False)


def model_plane(recipe: Recipe, model: Any, pair: Sequence[str] = ()) -> Figure:
    title = "GBFS: shaded by the chance of yes"
    return plane(title, recipe.dataset, lambda rows: model.predict_proba(rows)[:, 1], pair)


def timeline(recipe: Recipe, model: Model) -> Figure:
    story, title = Story.of(model), "Admitted (●) and used again, by tree"
    figure = timeline_figure(
        story, TreeAxis.for_story(story, recipe.settings.n_estimators), bag_colors(recipe.bags)
    )
    if len(story.admissions) > 18:  # their names would run into each other
        figure["layout"]["yaxis"]["showticklabels"] = False
    return titled(figure, title, dragmode=False, margin=_MARGIN | {"l": 24, "r": 80, "b": 32})
