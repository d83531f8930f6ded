"""The Fit page's four charts standing on their own, and any chart's numbers."""

import base64
from dataclasses import dataclass
from html import unescape
from typing import Any

import numpy as np
import pandas as pd

from gbfs.export.result import Result
from gbfs.figures.by_tree import TreeAxis, loss_figure, score_figure
from gbfs.figures.colors import bag_colors
from gbfs.figures.style import Figure
from gbfs.figures.timeline import timeline_figure
from gbfs.studies.market import Market

HEIGHT = 360
_TREES = "on a square-root scale"
_MARKS = "admitted by ● a tree, ◢ a slope, ◆ a pair; ○ free with its bag; | ╱ used again"


@dataclass(frozen=True, eq=False)
class Chart:
    figure: Figure
    numbers: pd.DataFrame


def fit_charts(result: Result, market_tree: int = 1) -> dict[str, Chart]:
    """By name. The market is there once it has been replayed as far as `market_tree`."""
    story, recipe = result.story, result.recipe
    axis, colors = TreeAxis.for_story(story, recipe.settings.n_estimators), bag_colors(recipe.bags)
    guessing = recipe.dataset.chance([recipe.dataset.valid])
    uses = [
        (entry.feature, entry.bag, entry.tree, tree, tree in story.slopes)
        for entry in story.admissions
        for tree in entry.used_in
    ]

    def curves(measure: str, name: str) -> pd.DataFrame:
        names = {f"train_{measure}": f"training {name}", f"valid_{measure}": f"validation {name}"}
        return story.history[["iteration", *names]].rename(columns=names)

    charts = {
        "timeline": Chart(
            _standing(timeline_figure(story, axis, colors), _MARKS),
            pd.DataFrame(
                uses, columns=["feature", "bag", "admitted in iteration", "used in iteration", "by slope"]
            ),
        ),
        "score": Chart(
            _standing(score_figure(story, axis, recipe.dataset.scoring, guessing), _TREES),
            curves("score", recipe.dataset.scoring),
        ),
        "loss": Chart(_standing(loss_figure(story, axis), _TREES), curves("loss", "loss")),
    }
    if day := next((day for day in result.market if day.iteration == market_tree), None):
        found = Market(recipe, [day], story.mu)
        x_title = "gain (bar) and price (stroke), as loss summed over the rows (compressed scale)"
        charts["market"] = Chart(_standing(found.figure(day), x_title), found.table)
    return charts


def _standing(figure: Figure, x_title: str) -> Figure:
    """Away from the board, a chart has to say what its axis is."""
    layout = figure["layout"]
    margin = layout["margin"] | {"t": 72, "b": 56}
    xaxis = layout["xaxis"] | {"title": {"text": x_title, "standoff": 8, "font": {"size": 14}}}
    title = layout["title"] | {"y": 1, "yanchor": "top", "pad": {"t": 12}}
    height = max(HEIGHT, layout.get("height", 0) + 56)
    return {
        "data": figure["data"],
        "layout": layout | {"margin": margin, "xaxis": xaxis, "title": title, "height": height},
    }


def drawn_numbers(figure: Figure) -> pd.DataFrame:
    """A row for each point or cell of each trace. A position on a labelled axis is given as its label."""
    parts = []
    for place, trace in enumerate(figure["data"], 1):
        values = {axis: _array(trace[axis]) for axis in "xyz" if trace.get(axis) is not None}
        if "z" in values and values["z"].ndim == 2:
            rows, columns = np.indices(values["z"].shape).reshape(2, -1)
            x, y = (values[axis][at] if axis in values else at for axis, at in (("x", columns), ("y", rows)))
            values = {"x": x, "y": y, "z": values["z"].ravel()}
        points = pd.DataFrame({axis: pd.Series(list(held)) for axis, held in values.items()}).dropna(
            how="all"
        )
        for axis in {"x", "y"} & set(points):
            labels = _labels(figure.get("layout", {}), trace.get(f"{axis}axis", axis))
            points[axis] = points[axis].map(lambda value, labels=labels: _plain(labels.get(value, value)))
        points.insert(0, "series", _plain(trace.get("name") or f"series {place}"))
        parts.append(points)
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _array(values: Any) -> np.ndarray:
    if not isinstance(values, dict):
        return np.array(values, dtype=object)
    shape = [int(size) for size in values.get("shape", "-1").split(",")]  # as Plotly packs a NumPy array
    return np.frombuffer(base64.b64decode(values["bdata"]), values["dtype"]).reshape(shape)


def _labels(layout: dict[str, Any], axis_id: str) -> dict[Any, str]:
    """Only where the axis has a label at each whole position: elsewhere, labels are just round numbers."""
    axis = layout.get(f"{axis_id[0]}axis{axis_id[1:]}", {})
    places = _array(axis.get("tickvals", ())).tolist()
    if "ticktext" not in axis or [
        abs(place) if isinstance(place, int | float) else None for place in places
    ] != [*range(len(places))]:
        return {}
    return dict(zip(places, axis["ticktext"], strict=False))


def _plain(value: Any) -> Any:
    return unescape(value) if isinstance(value, str) else value
