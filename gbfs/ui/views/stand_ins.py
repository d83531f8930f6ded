"""For each pick, the features or bags that were as good."""

from collections.abc import Mapping

import streamlit as st

from gbfs.figures.colors import MUTED, color_of
from gbfs.studies.stand_ins import CLEAR_WIN, HOW_TO_READ, Win
from gbfs.ui.downloads import table_button
from gbfs.ui.views.chips import card, chip, chip_row
from gbfs.ui.views.scene import Scene, heading, page_of
from gbfs.words import counted, nats

_CARDS = 8


def show_stand_ins(scene: Scene) -> None:
    heading(f"What else was as good{scene.by_tree}?", HOW_TO_READ)
    if (found := scene.stand_ins) is None:
        st.markdown("Holding the contests again…")
        return
    bag_of = {entry.feature: entry.bag for entry in scene.admitted}
    features = {name: pick for name, pick in found.features.items() if name in bag_of}
    bags = {name: pick for name, pick in found.bags.items() if scene.story.openings[name] <= scene.tree}
    cards = [
        *(_card(f"Bag {name}", pick, scene.colors[name], scene.colors) for name, pick in _contested(bags)),
        *(_card(name, pick, color_of(bag_of[name], scene.colors), {}) for name, pick in _contested(features)),
    ]
    if cards:
        st.html("".join(page_of(cards, _CARDS, "stand_ins_page", "Picks")))
    elif not bag_of:
        st.markdown(f"Nothing is selected yet. {scene.way_on}")
    clear_bags = [chip(name, scene.colors[name]) for name, pick in bags.items() if not pick.others]
    clear = [
        chip(name, color_of(bag_of[name], scene.colors)) for name, pick in features.items() if not pick.others
    ]
    if clear_bags or clear:
        rows = chip_row("bags", clear_bags), chip_row("features", clear)
        st.html(card("Clear winners:" if cards else "No pick was a close call:", CLEAR_WIN, MUTED, rows))
    remarks = []
    if weak := len(bag_of) - len(features):
        remarks.append(
            f"Not judged: {counted(weak, 'feature')} that got in free and never beat the noise floor."
        )
    if bags:
        remarks.append("One good member can open a bag: the rest need not matter, nor a pathway be enriched.")
    if remarks:
        st.caption(" ".join(remarks))
    if cards:
        table_button(
            "All stand-ins", found.table, "stand-ins.csv", "stand_ins_csv", fitted_on=scene.fitted_on
        )


def _contested(picks: Mapping[str, Win]) -> list[tuple[str, Win]]:
    return [(name, pick) for name, pick in picks.items() if pick.others]


def _card(title: str, pick: Win, color: str, colors: Mapping[str, str]) -> str:
    same, ties, near = list[str](), list[str](), list[str]()
    for other in pick.others:
        hint = f"gains {nats(other.gain)} there" + f" through {other.through}" * bool(other.through)
        row = same if other.recodes else ties if other.tied else near
        row.append(chip(other.name, colors.get(other.name, MUTED), other.tied, hint))
    how = "was not alone in first place" if pick.ties else "won narrowly"
    rows = [
        chip_row("the same, under other labels", same),
        chip_row(f"{len(ties):,} gained as much", ties),
        chip_row(f"{len(near):,} within sampling noise", near),
    ]
    deal = f"its {'slope' if pick.by_slope else 'cut'} gained {nats(pick.gain)}"
    return card(title, f"{how} at round {pick.tree}, where {deal}.", color, rows)
