"""Colour means bag. Every colour here shows on the light and on the dark theme."""

from collections.abc import Mapping
from itertools import cycle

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


def bag_colors(bags: BagSet) -> dict[str, str]:
    """Each bag's colour, by its place in the list, so that it is the same on every page."""
    return dict(zip(bags.members, cycle(PALETTE)))


def color_of(bag: str | None, colors: Mapping[str, str]) -> str:
    """The colour of a feature, from its bag and the `bag_colors` of the fit."""
    return colors[bag] if bag is not None else MUTED if colors else ACCENT
