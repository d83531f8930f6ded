"""Changes to a table's bags, as the pages make them."""

from collections.abc import Callable

import streamlit as st

from gbfs.bags import BagSet
from gbfs.data import Dataset
from gbfs.figures.text import escape_markdown
from gbfs.ui.workspace import Workspace

# For work that a page would otherwise repeat on every click. It goes when the visitor does.
remembered = st.cache_resource(
    scope="session",
    max_entries=3,
    show_spinner=False,
    hash_funcs={BagSet: lambda bags: bags.key, Dataset: lambda dataset: dataset.key},
)


def change_bags(workspace: Workspace, bags: BagSet) -> None:
    """Make these the table's bags, and have fits use them."""
    workspace.work.change_bags(bags, turn_on=True)


def try_edit(workspace: Workspace, edit: Callable[[BagSet], BagSet]) -> None:
    """Apply an edit, or say why it cannot be made. The bags stay switched on or off."""
    try:
        workspace.work.change_bags(edit(workspace.bags))
    except ValueError as error:
        st.toast(escape_markdown(error), icon=":material/error:", duration="long")
