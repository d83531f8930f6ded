"""The visitor's bags: sizes and overlaps, renaming, pricing, merging, removing, undo and saving."""

from dataclasses import replace
from functools import partial
from statistics import fmean
from uuid import uuid4

import pandas as pd
import streamlit as st

from gbfs.bags import BagSet, describe, merge, price, remove, rename, to_costs_csv, to_csv, to_gmt, to_json
from gbfs.bags.contents import typed_cost
from gbfs.bags.saving import fits_gmt
from gbfs.figures.text import escape_markdown, some
from gbfs.ui.bags.preview import change_bags, cost_cells, remembered, table_height, try_edit
from gbfs.ui.kept import showing
from gbfs.ui.workspace import Workspace
from gbfs.words import counted, listed, shorten

_NAME_WIDTH = 215  # and its share of what is left over; unset, a long name would push the others out
_COLUMNS = {
    "ticked": st.column_config.CheckboxColumn(
        "", width=36, pinned=True, help="Tick bags to see, merge or remove them."
    ),
    "bag": st.column_config.TextColumn(
        "Bag", width=_NAME_WIDTH, required=True, help="Type over a name to rename the bag."
    ),
    "size": st.column_config.NumberColumn("Size", width=56, format="localized"),
    "cost": st.column_config.TextColumn(
        "Cost",
        width=76,
        alignment="right",
        help="In any one unit. A bag with no cost takes the mean of the others.",
    ),
    "shared": st.column_config.NumberColumn("Shared", width=64, help="Members that are in another bag too."),
}


def show_bags(workspace: Workspace) -> None:
    bags = workspace.bags
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Your bags", anchor=False)
        st.button(
            "Undo",
            icon=":material/undo:",
            disabled=not workspace.work.bag_history,
            on_click=workspace.work.undo_bags,
        )
        _save_menu(bags)
        if st.button(
            "Fit with these", disabled=not bags, icon=":material/arrow_forward:", icon_position="right"
        ):
            workspace.bags_on = True
            st.switch_page("pages/fit.py")

    if bags.members:
        table = _table(bags)
        st.markdown(_summary(bags, table) + _resting(workspace))
        _ticked_actions(workspace, table, _edit_table(workspace, table))
        _unbagged(workspace)
    else:
        st.info("No bags yet, so every feature pays for itself. Make some on the left.")
        if natural := workspace.dataset.bags:
            st.button(
                f"Use this demo's {counted(len(natural), 'bag')}",
                on_click=change_bags,
                args=[workspace, bags.with_members(natural)],
            )
    if bags.feature_costs:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"Own costs are set for {counted(len(bags.feature_costs), 'feature')}: see Table.")
            clear = partial(replace, feature_costs={})
            st.button("Clear them", on_click=try_edit, args=[workspace, clear])


@remembered
def _table(bags: BagSet) -> pd.DataFrame:
    return describe(bags).assign(ticked=False)


def _summary(bags: BagSet, table: pd.DataFrame) -> str:
    smallest, largest = table["size"].min(), table["size"].max()
    sizes = ("" if smallest == largest else f"{smallest:,} to ") + counted(largest, "feature")
    sentences = [f"**{counted(len(table), 'bag')}** of {sizes}."]
    if n_shared := len(bags.bagged) - (table["size"] - table["shared"]).sum():
        sentences.append(f"Shared between bags: {counted(n_shared, 'feature')}.")
    elif len(table) > 1:
        sentences.append("None overlap.")
    return " ".join(sentences)


def _resting(workspace: Workspace) -> str:
    resting = sorted(workspace.bags.bagged.difference(workspace.dataset.X.columns.tolist()))
    return f" Not features now, so in no fit: {escape_markdown(listed(resting, 3))}." * bool(resting)


def _edit_table(workspace: Workspace, table: pd.DataFrame) -> list[str]:
    """Show the bags, apply what is typed over names and costs, and return the ticked ones."""
    # The table keeps its key, and so its focus and scroll, for as long as it alone changes the bags.
    bags_key, key = st.session_state.get("bags_editor", (None, ""))
    if bags_key != workspace.bags.key:
        key = f"bags_editor_{uuid4().hex}"
        st.session_state["bags_editor"] = workspace.bags.key, key

    def typed_over(bags: BagSet) -> BagSet:
        rows = {table["bag"][int(row)]: cells for row, cells in st.session_state[key]["edited_rows"].items()}
        priced = price(
            bags, {bag: typed_cost(bag, row["cost"]) for bag, row in rows.items() if "cost" in row}
        )
        named = rename(priced, {bag: cells["bag"] or "" for bag, cells in rows.items() if "bag" in cells})
        st.session_state["bags_editor"] = named.key, key
        return named

    def apply_edits() -> None:
        st.session_state["bags_editor"] = None, key  # if the edit is refused, a new table forgets it
        try_edit(workspace, typed_over)

    shown = list(_COLUMNS) if table["shared"].any() else ["ticked", "bag", "size", "cost"]
    edited = st.data_editor(
        table[shown].assign(cost=cost_cells(table["cost"])),
        key=key,
        on_change=apply_edits,
        hide_index=True,
        disabled=["size", "shared"],
        column_config=_COLUMNS,
        height=table_height(len(table), most=9),
        placeholder="",
    )
    return table["bag"][edited["ticked"].fillna(False).astype(bool)].tolist()


def _ticked_actions(workspace: Workspace, table: pd.DataFrame, ticked: list[str]) -> None:
    bags = workspace.bags
    with st.container(horizontal=True, vertical_alignment="center"):
        together = partial(merge, names=ticked, into=shorten(" + ".join(ticked), 60))
        st.button("Merge", disabled=len(ticked) < 2, on_click=try_edit, args=[workspace, together])
        without = partial(remove, names=ticked or list(bags.members))
        label = f"Remove {len(ticked):,}" if ticked else "Remove all"
        st.button(label, on_click=try_edit, args=[workspace, without])
        if len(ticked) == 1:
            with st.popover("Members"):
                st.dataframe(pd.DataFrame({"Member": bags.members[ticked[0]]}), hide_index=True, width=300)
            row = table.set_index("bag").loc[ticked[0]]
            overlap = f"Most overlap: {row['in_common']:,} with {row['closest']}"
            st.caption(escape_markdown(overlap) if row["in_common"] else "It overlaps no other bag.")
        elif ticked:
            common = set(bags.members[ticked[0]]).intersection(*(bags.members[name] for name in ticked))
            st.caption(
                escape_markdown(f"{len(common):,} in common: {some(sorted(common), 4)}".removesuffix(": "))
            )
        elif 0 < len(bags.bag_costs) < len(table):
            st.caption(f"A blank cost counts as the mean of the others, {table['cost'].mean():,.6g}.")
        elif bags.feature_costs and not bags.bag_costs:
            st.caption(
                "A blank cost counts as 0 if all the bag's members have costs, and otherwise as the "
                f"features' mean, {fmean(bags.feature_costs.values()):,.4g}."
            )
        else:
            st.caption("Type over a name or a cost. Tick bags to compare them.")


def _unbagged(workspace: Workspace) -> None:
    bags = workspace.bags
    loose = [column for column in workspace.dataset.X.columns.tolist() if column not in bags.bagged]
    if not loose:
        st.markdown("Every feature is in a bag.")
        return
    answers = ["Yes, each pays for itself", "No, leave them out"]
    other = replace(bags, only_bagged=not bags.only_bagged)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.radio(
            f"In no bag: {counted(len(loose), 'feature')}. Do they take part in the fit?",
            answers,
            horizontal=True,
            **showing(
                f"bags_unbagged_{bags.key}",
                answers[bags.only_bagged],
                lambda _: change_bags(workspace, other),
            ),
        )
        with st.popover("Which?"):
            st.dataframe(pd.DataFrame({"In no bag": loose}), hide_index=True, width=300)


def _save_menu(bags: BagSet) -> None:
    files = [
        ("JSON: everything", "bags.json", to_json, True),
        ("Table: features, bags and costs", "bags.csv", to_csv, True),
        ("GMT: bags alone", "bags.gmt", to_gmt, fits_gmt(bags)),
        ("Table of costs", "costs.csv", to_costs_csv, bags.has_costs),
    ]
    with st.popover("Save", icon=":material/download:", disabled=not bags):
        for label, name, write, possible in files:
            st.download_button(
                label, partial(write, bags), name, on_click="ignore", disabled=not possible, width="stretch"
            )
