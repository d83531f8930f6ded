"""A row per feature, in which its bags and its own cost are typed."""

import csv
from dataclasses import dataclass, field
from uuid import UUID, uuid4

import pandas as pd
import streamlit as st

from gbfs.bags import BagSet, assign, homes, price
from gbfs.bags.contents import typed_cost
from gbfs.figures.text import escape_markdown, some
from gbfs.ui.bags.preview import change_bags, cost_cells, table_height
from gbfs.ui.workspace import Workspace
from gbfs.words import counted

MOST_ROWS = 2_000


@dataclass
class _Edits:
    homes: dict[str, list[str]] = field(default_factory=dict)
    costs: dict[str, float | None] = field(default_factory=dict)
    key: UUID = field(default_factory=uuid4)

    def applied_to(self, bags: BagSet) -> BagSet:
        moved = assign(bags, self.homes) if self.homes else bags
        return price(moved, feature_costs=self.costs) if self.costs else moved


def show_by_table(workspace: Workspace) -> None:
    bags = workspace.bags
    wanted = st.text_input(
        "Find a feature or a bag",
        placeholder="Find a feature or a bag",
        label_visibility="collapsed",
        live=True,
    )
    # What has been typed is kept apart from the table, so that it outlasts a search and other edits.
    edits = workspace.work.unapplied.setdefault("edits", _Edits())
    draft = edits.applied_to(bags)

    found = _search(workspace.dataset.X.columns.tolist(), bags, wanted)
    shown = found[:MOST_ROWS]
    table = pd.DataFrame(
        {
            "Feature": pd.Series(shown, dtype="str"),
            "Bags": pd.Series(map(_as_cell, homes(draft, shown).values()), dtype="str"),
            "Own cost": pd.Series(cost_cells(map(draft.feature_costs.get, shown)), dtype="str"),
        }
    )
    key = f"bags_table_{hash((edits.key, tuple(shown)))}"

    def note_edits() -> None:
        for row, cells in st.session_state[key]["edited_rows"].items():
            if "Bags" in cells:
                edits.homes[shown[int(row)]] = _from_cell(cells["Bags"])
            if "Own cost" in cells:
                try:
                    edits.costs[shown[int(row)]] = typed_cost(shown[int(row)], cells["Own cost"])
                except ValueError as error:
                    st.toast(escape_markdown(error), icon=":material/error:", duration="long")
                    edits.key = uuid4()  # a new table forgets it

    def close(keep: bool) -> None:
        if keep:
            change_bags(workspace, edits.applied_to(workspace.bags))
        workspace.work.unapplied.pop("edits", None)

    st.data_editor(
        table,
        key=key,
        on_change=note_edits,
        hide_index=True,
        disabled=["Feature"],
        height=table_height(len(shown), most=6),
        placeholder="",
        column_config={
            "Bags": st.column_config.TextColumn(width="medium"),
            "Own cost": st.column_config.TextColumn(alignment="right", help="Paid on top of its bag's cost."),
        },
    )
    with st.container(horizontal=True):
        st.button("Apply changes", type="primary", disabled=draft == bags, on_click=close, args=[True])
        st.button("Discard", disabled=draft == bags, on_click=close, args=[False])
    if draft != bags:
        st.caption(escape_markdown(_differences(bags, draft)))
    else:
        st.caption("Type a bag's name beside a feature, or paste a column. Put ; between several bags.")
    if len(found) > len(shown):
        st.caption(f"These are the first {len(shown):,} of {len(found):,} features. Search for the others.")


def _search(columns: list[str], bags: BagSet, wanted: str) -> list[str]:
    if not (wanted := wanted.strip().casefold()):
        return columns
    members = set().union(*(held for name, held in bags.members.items() if wanted in name.casefold()))
    return [column for column in columns if column in members or wanted in column.casefold()]


def _as_cell(names: list[str]) -> str:
    return "; ".join('"' + n.replace('"', '""') + '"' if ";" in n or n[0] == '"' else n for n in names)


def _from_cell(cell: str | None) -> list[str]:
    rows = csv.reader((cell or "").splitlines(), delimiter=";", skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]


def _differences(old: BagSet, new: BagSet) -> str:
    changes = {
        "New": [name for name in new.members if name not in old.members],
        "Changed": [name for name, held in new.members.items() if old.members.get(name, held) != held],
        "Emptied": [name for name in old.members if name not in new.members],
    }
    sentences = [f"{change}: {some(names, 5)}." for change, names in changes.items() if names]
    if priced := dict(old.feature_costs.items() ^ new.feature_costs.items()):
        sentences.append(f"{counted(len(priced), 'cost')} changed.")
    return " ".join(sentences)
