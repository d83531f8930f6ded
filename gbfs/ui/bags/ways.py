"""The ways of making bags, one at a time."""

import streamlit as st

from gbfs.ui.bags.by_choice import by_choice
from gbfs.ui.bags.by_correlation import by_correlation
from gbfs.ui.bags.by_file import by_file
from gbfs.ui.bags.by_image import by_image
from gbfs.ui.bags.by_name import by_name
from gbfs.ui.bags.by_table import by_table
from gbfs.ui.kept import kept
from gbfs.ui.workspace import Workspace

WAYS = {
    "By name": by_name,
    "Choose": by_choice,
    "Table": by_table,
    "From a file": by_file,
    "Correlation": by_correlation,
    "On an image": by_image,
}


def show_ways(workspace: Workspace) -> None:
    # As high as the row of buttons beside the other heading, so that the two headings line up.
    with st.container(height=40, border=False, horizontal=True, vertical_alignment="center"):
        st.subheader("Make bags", anchor=False)
    st.caption("A bag is a group of features with one price: once it is paid for, its members are free.")
    way = st.segmented_control(
        "Way of making bags",
        list(WAYS),
        required=True,
        label_visibility="collapsed",
        width="stretch",
        wrap=True,
        **kept(workspace, "bags_way", "By name", WAYS),
    )
    WAYS[way](workspace)
