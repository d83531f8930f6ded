"""Colour means bag. Every colour here shows on the light and on the dark theme."""

from collections.abc import Mapping
from functools import cache
from itertools import cycle, product

import numpy as np

from gbfs.bags import BagSet

ACCENT = "#3d7ff0"  # a selected feature, when there are no bags
MUTED = "#8b93a1"  # what is secondary, or in no bag
SHADE = "#8d6e9f"  # what is neither a feature nor a bag: a prediction, or a pinned run

# From Okabe and Ito's and Paul Tol's colour-blind palettes, without the darkest and the palest.
PALETTE = (
    "#0077bb",
    "#ee7733",
    "#009e73",
    "#ee3377",
    "#33bbee",
    "#e6a800",
    "#aa4499",
    "#999933",
    "#cc3311",
    "#7f74d8",
)
# From light to Ottosson's Oklab, in which distance is about what the eye sees.
_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]])
_OKLAB = np.array([[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]])


def bag_colors(bags: BagSet) -> dict[str, str]:
    """Each bag's colour, by its place in the list, so that it is the same on every page."""
    colors = PALETTE if len(bags.members) <= len(PALETTE) else _all_colors()
    return dict(zip(bags.members, cycle(colors)))


@cache
def _all_colors() -> list[str]:
    """The palette, and then some 2,600 more, each as unlike all those before it as can be."""
    grid = (f"#{red:02x}{green:02x}{blue:02x}" for red, green, blue in product(range(0, 256, 15), repeat=3))
    colors = [MUTED, *PALETTE, *grid]
    light = (np.array([list(bytes.fromhex(color[1:])) for color in colors]) / 255) ** 2.2
    looks = _OKLAB @ np.cbrt(_CONES @ light.T)
    luminance, chroma = light @ (0.2126, 0.7152, 0.0722), np.hypot(*looks[1:])
    shows = (luminance > 0.11) & (luminance < 0.5) & (chroma > 0.07) & (chroma < 0.25)
    room, order = np.where(shows, np.inf, 0), list[int]()
    while room.any():
        order.append(len(order) if len(order) <= len(PALETTE) else int(room.argmax()))
        room = np.minimum(room, ((looks - looks[:, order[-1:]]) ** 2).sum(axis=0))
    return [colors[place] for place in order[1:]]


def color_of(bag: str | None, colors: Mapping[str, str]) -> str:
    """The colour of a feature, from its bag and the `bag_colors` of the fit."""
    return colors[bag] if bag is not None else MUTED if colors else ACCENT
