"""For a table of images: the selected pixels on the mean image."""

import numpy as np

from gbfs.bags import BagSet
from gbfs.figures.bags import image_figure
from gbfs.figures.colors import color_of
from gbfs.ui.bags.by_image import image_of
from gbfs.ui.views.scene import Scene, heading


def show_pixels(scene: Scene) -> None:
    image = image_of(scene.recipe.dataset)
    assert image
    grid, mean = image
    places = {grid[row, column]: (row, column) for row, column in np.argwhere(grid).tolist()}
    pixels = [entry for entry in scene.admitted if entry.feature in places]
    opened = {bag: tree for bag, tree in scene.story.openings.items() if tree <= scene.tree}
    bags = BagSet({bag: scene.recipe.bags.members[bag] for bag in opened})
    figure = image_figure(grid, mean, bags, scene.colors)
    figure["layout"]["annotations"] = []  # they would hide the pixels
    for tint in figure["data"][1:-1]:
        tint["opacity"] = 0.3
    shapes = figure["layout"]["shapes"] = []
    for entry in pixels:
        (row, column), half = places[entry.feature], 0.22 if entry.free_rider else 0.42
        box = {"x0": column - half, "x1": column + half, "y0": row - half, "y1": row + half}
        line = {"color": "#fff", "width": 0.5 if entry.free_rider else 1.5}
        shapes.append({"type": "rect", "fillcolor": color_of(entry.bag, scene.colors), "line": line} | box)
    key = "Opened bags are tinted, and free riders are small." if opened else "On the mean training image."
    heading(f"{len(pixels):,} of {len(places):,} pixels{scene.by_tree}", key)
    scene.chart(figure, "selected_pixels", "Selected pixels", 400)
