"""The selected features: a table, and beside it the image or the truth where there is one."""

from typing import Any

import pandas as pd
import streamlit as st

from gbfs.bags import BagSet
from gbfs.figures.bags import pixels_figure
from gbfs.figures.by_tree import recovery_figure
from gbfs.figures.text import escape_markdown, some
from gbfs.model.story import Admission
from gbfs.studies.recovery import recovery
from gbfs.ui.bags.by_image import image_of
from gbfs.ui.views.scene import Scene, heading
from gbfs.words import FREE_RIDER, NATS, counted, nats

_TINTED = "Opened bags are tinted. Members that could not have paid for themselves are small."
_IN_NATS = st.column_config.NumberColumn(
    format="%,.1f", width=56, help=f"At the split or the slope that admitted it. {NATS}"
)
_COLUMNS = {
    "True": st.column_config.TextColumn(width=44, help="The target was generated from it."),
    "Round": st.column_config.NumberColumn(width=56, help="The round that admitted it."),
    "By": st.column_config.TextColumn(width=52, help="Whether that round is a tree or a slope."),
    "Gain": _IN_NATS,
    "Price": _IN_NATS,
    "Uses": st.column_config.NumberColumn(width=48, help="The number of rounds that use it."),
    "Stand-ins": st.column_config.NumberColumn(
        width=76, help="How many unselected features did about as well."
    ),
}


def show_selection(scene: Scene) -> None:
    dataset = scene.recipe.dataset
    beside = _show_recovery if dataset.truth else show_pixels if image_of(dataset) else None
    columns = st.columns([3, 2] if beside else 1, gap="medium")
    with columns[0]:
        heading(
            f"Selected{scene.by_tree or ' features'}",
            "A feature that is left out may still be related: it added too little to these.",
        )
        if scene.admitted:
            table = pd.DataFrame([_row(scene, entry) for entry in scene.admitted])
            table = table.dropna(axis="columns", how="all")
            st.dataframe(table, hide_index=True, placeholder="", column_config=_COLUMNS)
            if any(entry.free_rider and not entry.partner for entry in scene.admitted):
                st.caption(FREE_RIDER)
        else:
            st.markdown(f"None yet. {scene.way_on}")
    if beside:
        with columns[1]:
            beside(scene)


def _row(scene: Scene, entry: Admission) -> dict[str, Any]:
    truth = scene.recipe.dataset.truth
    pick = scene.stand_ins.features.get(entry.feature) if scene.stand_ins else None
    pair = f"{nats(entry.pair_gain)} together with {entry.partner}"
    return {
        "Feature": entry.feature,
        "True": ("✓" if entry.feature in truth else "no") if truth else None,
        "Bag": entry.bag,
        "Round": entry.tree,
        "By": ("slope" if entry.by_slope else "tree") if scene.story.slopes and entry.used_in else None,
        "Gain": entry.gain,
        "Price": entry.price,
        "Uses": sum(use <= scene.tree for use in entry.used_in),
        "Note": pair if entry.partner else "free rider" if entry.free_rider else None,
        "Stand-ins": len(pick.others) if pick else None,
        "Such as": some([other.name for other in pick.others], 3) or None if pick else None,
    }


def _show_recovery(scene: Scene) -> None:
    truth = scene.recipe.dataset.truth
    table = recovery(scene.story, truth)
    selected, true = (int(table[name][scene.tree]) for name in ("selected", "true"))
    others = counted(selected - true, "other") if selected > true else "no other"
    heading(
        f"{true} of the {len(truth)} true features, and {others}",
        "Recall: the true ones that are in. Precision: the picks that are true.",
    )
    if scene.story.admissions:
        figure = recovery_figure(table, scene.axis, scene.mark)
        scene.chart(figure, "recovery", "Precision and recall", 280, numbers=table)
    admitted = {entry.feature for entry in scene.admitted}
    if missed := [name for name in truth if name not in admitted]:
        st.markdown(f"**True, and not in:** {escape_markdown(', '.join(missed))}")


def show_pixels(scene: Scene) -> None:
    image = image_of(scene.recipe.dataset)
    assert image
    names = set(filter(None, image[0].flat))
    pixels = [entry for entry in scene.admitted if entry.feature in names]
    members = scene.recipe.bags.members
    opened = {bag: members[bag] for bag, tree in scene.story.openings.items() if tree <= scene.tree}
    key = _TINTED if opened else "On the mean training image."
    heading(f"{len(pixels):,} of {len(names):,} pixels{scene.by_tree}", key)
    figure = pixels_figure(*image, BagSet(opened), pixels, scene.colors)
    scene.chart(figure, "selected_pixels", "Selected pixels", 400)
