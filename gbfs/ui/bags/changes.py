"""Every change to a visitor's bags goes through here, so that every one can be undone."""

from collections.abc import Callable

import streamlit as st

from gbfs.bags import BagSet
from gbfs.data import Dataset
from gbfs.ui.text import escape_markdown
from gbfs.ui.workspace import Workspace

UNDO_STEPS = 50

# For work that a page would otherwise repeat on every click. It goes when the visitor does.
remembered = st.cache_resource(
    scope="session",
    max_entries=3,
    show_spinner=False,
    hash_funcs={BagSet: lambda bags: bags.key, Dataset: lambda dataset: dataset.key},
)


def change_bags(workspace: Workspace, bags: BagSet) -> None:
    """Make these the visitor's bags, and have fits use them."""
    if bags != workspace.bags:
        workspace.bag_history.append(workspace.bags)
        del workspace.bag_history[:-UNDO_STEPS]
        workspace.bags = bags
    workspace.bags_on = bool(bags)


def try_edit(workspace: Workspace, edit: Callable[[BagSet], BagSet]) -> None:
    """Apply an edit, or say why it cannot be made and leave the bags as they are."""
    try:
        change_bags(workspace, edit(workspace.bags))
    except ValueError as error:
        st.toast(escape_markdown(error), icon=":material/error:", duration="long")


def undo(workspace: Workspace) -> None:
    if workspace.bag_history:
        workspace.bags = workspace.bag_history.pop()
        workspace.bags_on = bool(workspace.bags)
