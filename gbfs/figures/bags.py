"""The clustered heatmap, and bags on an image."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np
import pandas as pd

from gbfs.bags import BagSet, homes
from gbfs.figures.colors import MUTED, color_of
from gbfs.figures.style import CLEAR, Figure, figure_of, note, scatter
from gbfs.figures.text import escape_plotly, some
from gbfs.model.story import Admission
from gbfs.words import shorten

MOST_LABELS = 16

_BARE_AXIS = {"visible": False, "constrain": "domain"}
_MARGIN = {"l": 2, "r": 2, "t": 2, "b": 2}


def correlation_figure(heatmap: pd.DataFrame, bags: BagSet, colors: Mapping[str, str]) -> Figure:
    """Correlations in grey, since colour means bag, with a square around each bag."""
    names = [escape_plotly(shorten(name, 24)) for name in heatmap.index]
    bag_of = [held_by[0] for held_by in homes(bags, heatmap.index).values()]
    squares, labels = [], []
    for bag, run in groupby(range(len(names)), key=bag_of.__getitem__):
        first, *rest = run
        low, high = first - 0.5, first + len(rest) + 0.5
        line = {"color": colors[bag], "width": 3}
        squares.append({"type": "rect", "x0": low, "x1": high, "y0": low, "y1": high, "line": line})
        if high - low >= len(names) / 20:
            labels.append(((low + high) / 2, escape_plotly(bag)))
    cells = {
        "type": "heatmap",
        "z": heatmap.to_numpy(dtype=float).round(2).tolist(),
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "rgba(113, 122, 138, 0.06)"], [1, "rgb(113, 122, 138)"]],  # shows in both themes
        "colorbar": {
            "thickness": 12,
            "outlinecolor": MUTED,
            "dtick": 0.5,
            "len": 0.8,
            "title": {"text": "|r|"},
        },
        "text": [[f"{row}<br>{column}" for column in names] for row in names],
        "hovertemplate": "%{text}<br>|r| = %{z}<extra></extra>",
    }
    ticks = {"tickvals": [at for at, _ in labels], "ticktext": [text for _, text in labels]}
    yaxis = {"autorange": "reversed", "showgrid": False, **ticks}
    return figure_of([cells], margin=_MARGIN, xaxis={"visible": False}, yaxis=yaxis, shapes=squares)


def image_figure(
    grid: np.ndarray, mean: np.ndarray, bags: BagSet, colors: Mapping[str, str], lasso: bool = False
) -> Figure:
    """The mean image with each bag's pixels tinted. Where bags overlap, the later one is on top."""
    rows, columns = np.nonzero(grid)
    held_by = homes(bags, grid[rows, columns])
    on_top = pd.Series([names[-1] if names else None for names in held_by.values()], dtype="str")
    palette = list(dict.fromkeys(colors.values()))
    tint = np.full(grid.shape, np.nan)
    tint[rows, columns] = on_top.map({bag: palette.index(color) for bag, color in colors.items()})

    layer = {"type": "heatmap", "showscale": False, "hoverinfo": "skip"}
    blank = np.nanmin(mean, initial=np.inf)
    traces = [
        {**layer, "z": np.nan_to_num(mean, nan=blank).tolist(), "colorscale": [[0, "#000"], [1, "#fff"]]}
    ]
    if palette:
        steps = [[(i + edge) / len(palette), color] for i, color in enumerate(palette) for edge in (0, 1)]
        limits = {"zmin": -0.5, "zmax": len(palette) - 0.5}
        traces.append({**layer, "z": tint.tolist(), "colorscale": steps, "opacity": 0.5, **limits})
    # A heatmap's cells cannot be lassoed, so an unseen point lies on each.
    text = [f"{escape_plotly(pixel)}<br>{escape_plotly(some(names, 3))}" for pixel, names in held_by.items()]
    unseen = {"marker": {"color": CLEAR}, "text": text, "hovertemplate": "%{text}<extra></extra>"}
    traces.append(scatter("markers", columns.tolist(), rows.tolist(), **unseen))
    centres = pd.DataFrame({"x": columns, "y": rows}).groupby(on_top).mean()
    look = {"font": {"color": "#fff"}, "bgcolor": "rgba(0, 0, 0, 0.55)"}
    labels = [note(escape_plotly(shorten(bag, 14)), x=x, y=y, **look) for bag, x, y in centres.itertuples()]
    height, width = grid.shape
    return figure_of(
        traces,
        margin=_MARGIN,
        xaxis={**_BARE_AXIS, "range": [-0.5, width - 0.5]},
        yaxis={**_BARE_AXIS, "range": [height - 0.5, -0.5], "scaleanchor": "x"},
        annotations=labels if len(labels) <= MOST_LABELS else [],
        dragmode="lasso" if lasso else False,
    )


def pixels_figure(
    grid: np.ndarray, mean: np.ndarray, opened: BagSet, pixels: Sequence[Admission], colors: Mapping[str, str]
) -> Figure:
    """The selected pixels, on the mean image and the bags that were opened."""
    figure, shapes = image_figure(grid, mean, opened, colors), []
    for tint in figure["data"][1:-1]:
        tint["opacity"] = 0.3
    places = {grid[row, column]: (row, column) for row, column in np.argwhere(grid).tolist()}
    for entry in pixels:
        (row, column), half = places[entry.feature], 0.22 if entry.free_rider else 0.42
        box = {"x0": column - half, "x1": column + half, "y0": row - half, "y1": row + half}
        line = {"color": "#fff", "width": 0.5 if entry.free_rider else 1.5}
        shapes.append({"type": "rect", "fillcolor": color_of(entry.bag, colors), "line": line} | box)
    figure["layout"] |= {"shapes": shapes, "annotations": []}  # the bags' names would hide the pixels
    return figure
