"""One bag at a time, from columns that are picked or pasted."""

import streamlit as st

from gbfs.bags import BagSet, NameMatcher
from gbfs.bags.editing import free_name
from gbfs.figures.text import escape_markdown, some
from gbfs.ui.bags.preview import offer, show_made
from gbfs.ui.kept import kept
from gbfs.ui.work import bag_columns
from gbfs.ui.workspace import Workspace
from gbfs.words import counted


def show_by_choice(workspace: Workspace) -> None:
    columns = bag_columns(workspace.dataset)
    key = "bags_choice"
    unnamed = free_name("my bag", workspace.bags.members)
    name = st.text_input("Name of the bag", placeholder=unnamed, **kept(workspace, f"{key}_name", ""))
    picked = st.multiselect(
        "Columns",
        columns,
        placeholder="Type to search",
        filter_mode="contains",
        **kept(workspace, f"{key}_picked", []),
    )
    pasted = st.text_area(
        "Or paste their names",
        placeholder="One on a line, or with commas between them",
        height=68,
        **kept(workspace, f"{key}_pasted", ""),
    )
    matcher = NameMatcher(columns if pasted.strip() else [])
    names = {name: matcher.find(name) for line in pasted.splitlines() for name in matcher.split(line)}
    if missing := [name for name, column in names.items() if column is None]:
        st.warning(escape_markdown(f"No column matches {counted(len(missing), 'name')}: {some(missing, 12)}"))

    if members := (*picked, *filter(None, names.values())):
        made = BagSet({name.strip() or unnamed: members})
        blank = {f"{key}_name": "", f"{key}_picked": [], f"{key}_pasted": ""}
        offer(workspace, made, then=lambda: workspace.options.update(blank))
        show_made(made)
