"""Every feature as a cell in its bag. static/bagmap.js lights the cells as the cursor moves."""

from typing import Any

import streamlit as st

from gbfs.figures.colors import color_of
from gbfs.model.story import Admission, Story
from gbfs.studies.fit import Recipe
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
            with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
                with st.container(width=240):
                    setting_widget(scene.workspace, "member_share")
                st.caption(
                    "Once a bag is paid for, a member needs only a little luck to be used. "
                    "Raise the share to keep out members that could not have paid for themselves. "
                    "One good member is enough to open a bag.",
                    width=420,
                )
        found = scene.stand_ins
        bags, features = (found.other_bags, set(found.other_features)) if found else ([], set())
        groups = bags_in_order(scene.recipe, scene.story, bags)
        shown = page_of(list(groups.items()), _BAGS, "bag_map_page", "Bags")
        room = max(200, _CELLS // len(shown))
        cells = [_bag(scene, name, members, room, bags, features) for name, members in shown]
        mount("bagmap", "bag_map", {"bags": cells, "riders": has_bags})
    if len(columns) > 1:
        with columns[1]:
            show_pixels(scene)


def bags_in_order(recipe: Recipe, story: Story, as_good: list[str]) -> dict[str | None, tuple[str, ...]]:
    """The opened bags in the order of opening, the features in no bag, the stand-ins, and the other bags."""
    loose = tuple(column for column in recipe.columns if column not in recipe.bags.bagged)
    names = [*story.openings, *[None] * bool(loose), *as_good, *recipe.bags.members]
    return {name: loose if name is None else recipe.bags.members[name] for name in names}


def _bag(
    scene: Scene, name: str | None, members: tuple[str, ...], room: int, bags: list[str], features: set[str]
) -> dict[str, Any]:
    """`bags` and `features` are the stand-ins."""
    held, cost = set(members), scene.recipe.bags.bag_costs.get(name or "")
    used = {entry.feature: _cell(entry, name) for entry in scene.story.admissions if entry.feature in held}
    return {
        "name": name or ("In no bag" if scene.colors else "All features"),
        "isBag": name is not None,
        "color": color_of(name, scene.colors),
        "cost": None if cost is None else f"{cost:g}",
        "size": len(members),
        "openedAt": scene.story.openings.get(name or ""),
        "used": list(used.values()),
        "asGood": name in bags,
        "standIns": [member for member in members if member in features][:room],
        "unused": [member for member in members if member not in used and member not in features][:room],
    }


def _cell(entry: Admission, bag: str | None) -> dict[str, Any]:
    through = entry.bag if entry.bag != bag else None
    return {"name": entry.feature, "tree": entry.tree, "rider": entry.free_rider, "through": through}
