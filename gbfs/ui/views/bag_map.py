"""Every feature as a cell in its bag. static/bagmap.js lights the cells as the cursor moves."""

from typing import Any

import streamlit as st

from gbfs.figures.colors import color_of
from gbfs.model.story import Admission
from gbfs.studies.bag_use import BagUse, bag_use
from gbfs.ui.bags.by_image import image_of
from gbfs.ui.fit.options import setting_widget
from gbfs.ui.server.components import mount
from gbfs.ui.views.scene import Scene, page_of
from gbfs.ui.views.selection import show_pixels

_BAGS = 60  # to a page
_CELLS = 8000  # to a page; the members that are in use always get one


def show_bag_map(scene: Scene) -> None:
    has_bags = bool(scene.recipe.bags.members)
    columns = st.columns([2, 1] if image_of(scene.recipe.dataset) else 1, gap="medium")
    with columns[0]:
        if has_bags:
            with st.container(horizontal=True, vertical_alignment="center", gap="medium", wrap=False):
                with st.container(width=240):
                    setting_widget(scene.workspace, "member_share")
                st.caption(
                    "Once a bag is paid for, its members get used whether they matter or not. "
                    "Raise the share to keep free riders out. One good member is enough to open a bag."
                )
        shown = page_of(bag_use(scene.recipe, scene.story, scene.stand_ins), _BAGS, "bag_map_page", "Bags")
        room = max(200, _CELLS // len(shown))
        as_good = set(scene.stand_ins.other_features if scene.stand_ins else ())
        data = {"bags": [_bag(scene, use, room, as_good) for use in shown], "riders": has_bags}
        mount("bagmap", "bag_map", data)
    if len(columns) > 1:
        with columns[1]:
            show_pixels(scene)


def _bag(scene: Scene, use: BagUse, room: int, as_good: set[str]) -> dict[str, Any]:
    used = {entry.feature for entry in use.used}
    unused = [member for member in use.members if member not in used and member not in as_good]
    cost = scene.recipe.bags.bag_costs.get(use.name or "")
    return {
        "name": use.name or ("In no bag" if scene.colors else "All features"),
        "isBag": use.name is not None,
        "color": color_of(use.name, scene.colors),
        "cost": None if cost is None else f"{cost:g}",
        "size": len(use.members),
        "openedAt": use.opened_at,
        "used": [_cell(entry, use) for entry in sorted(use.used, key=lambda entry: entry.tree)],
        "asGood": use.as_good,
        "standIns": [member for member in use.members if member in as_good][:room],
        "unused": unused[:room],
    }


def _cell(entry: Admission, use: BagUse) -> dict[str, Any]:
    return {
        "name": entry.feature,
        "tree": entry.tree,
        "rider": entry.free_rider,
        "through": entry.bag if entry.bag != use.name else None,
    }
