"""One bag at a time, from columns that are picked or pasted."""

import streamlit as st

from gbfs.bags import BagSet, NameMatcher
from gbfs.bags.editing import free_name
from gbfs.data.wording import counted
from gbfs.ui.bags.preview import offer, show_preview
from gbfs.ui.text import escape_markdown, some
from gbfs.ui.workspace import Workspace


def by_choice(workspace: Workspace) -> None:
    columns = workspace.dataset.X.columns.tolist()
    key = f"bags_choice_{workspace.dataset.key}"
    unnamed = free_name("my bag", workspace.bags.members)
    name = st.text_input("Name of the bag", placeholder=unnamed, key=f"{key}_name", persist_state="session")
    picked = st.multiselect(
        "Columns",
        columns,
        placeholder="Type to search",
        filter_mode="contains",
        key=f"{key}_picked",
        persist_state="session",
    )
    pasted = st.text_area(
        "Or paste their names",
        placeholder="One on a line, or with commas between them",
        height=68,
        key=f"{key}_pasted",
        persist_state="session",
    )
    matcher = NameMatcher(columns if pasted.strip() else [])
    names = {name: matcher.find(name) for line in pasted.splitlines() for name in matcher.split(line)}
    if missing := [name for name, column in names.items() if column is None]:
        st.warning(escape_markdown(f"No column matches {counted(len(missing), 'name')}: {some(missing, 12)}"))

    if members := (*picked, *filter(None, names.values())):
        made = BagSet({name.strip() or unnamed: members})
        blank = {f"{key}_name": "", f"{key}_picked": [], f"{key}_pasted": ""}
        offer(workspace, made, then=lambda: st.session_state.update(blank))
        show_preview(made)
