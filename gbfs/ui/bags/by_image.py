"""Bags of pixels: a grid of tiles, or regions drawn on the mean image."""

from itertools import count

import numpy as np
import streamlit as st

from gbfs.bags import BagSet, add, by_region, by_tiles, mean_image, pixel_grid
from gbfs.data import Dataset
from gbfs.figures.bags import image_figure
from gbfs.figures.colors import bag_colors
from gbfs.ui.bags.preview import offer, remembered
from gbfs.ui.chart import show_chart
from gbfs.ui.kept import kept
from gbfs.ui.workspace import Workspace

HEIGHT = 340
_TOOLS = "Draw regions", "Tile a grid"


def show_by_image(workspace: Workspace) -> None:
    image = image_of(workspace.dataset)
    if image is None:
        st.info(
            "These columns are not pixels. An image's columns are named like `px_3_12` (row 3, column 12) "
            "or `3x12`, or run from `pixel0` along the rows of a square. "
            "To try it, take the Digits demo on the Data page."
        )
        return
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    tool = controls.segmented_control(
        "Tool",
        _TOOLS,
        required=True,
        label_visibility="collapsed",
        **kept(workspace, "bags_image_tool", _TOOLS[0], _TOOLS),
    )
    if tool == "Tile a grid":
        grid, mean = image
        down = controls.number_input("Tiles down", 1, len(grid), min(4, len(grid)), width=130)
        across = controls.number_input("Tiles across", 1, grid.shape[1], min(4, grid.shape[1]), width=130)
        made = by_tiles(grid, down, across)
        show_chart(image_figure(grid, mean, made, bag_colors(made)), "bags_tiles", height=HEIGHT)
        offer(workspace, made)
    else:
        controls.caption("Drag a loop around some pixels of the mean training image.")
        _draw_regions(workspace, *image)


def _draw_regions(workspace: Workspace, grid: np.ndarray, mean: np.ndarray) -> None:
    key, unapplied = "regions", workspace.work.unapplied
    drawn = unapplied.get(key, BagSet())
    together = add(workspace.bags, drawn)
    figure = image_figure(grid, mean, together, bag_colors(together), lasso=True)
    points = show_chart(figure, "bags_regions", height=HEIGHT, selectable=True)
    if len(points) > 1:  # a single point is a stray click
        names = (f"region {number}" for number in count(1))
        name = next(name for name in names if name not in together.members)
        region = [point.y for point in points], [point.x for point in points]
        unapplied[key] = add(drawn, by_region(grid, name, region))
        st.rerun()
    if drawn:
        with st.container(horizontal=True):
            offer(workspace, drawn, then=lambda: unapplied.pop(key, None))
            all_but_last = drawn.with_members(dict(list(drawn.members.items())[:-1]))
            st.button("Erase the last", on_click=unapplied.update, args=[{key: all_but_last}])


@remembered
def image_of(dataset: Dataset) -> tuple[np.ndarray, np.ndarray] | None:
    grid = pixel_grid(dataset.X.columns.tolist(), dataset.ignored)
    return None if grid is None else (grid, mean_image(grid, dataset.X.iloc[dataset.train]))
