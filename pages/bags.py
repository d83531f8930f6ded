"""Make bags on the left, in one way at a time; look after them on the right."""

import streamlit as st

from gbfs.ui.bags.by_correlation import show_by_correlation
from gbfs.ui.bags.by_file import show_by_file
from gbfs.ui.bags.by_image import show_by_image
from gbfs.ui.bags.by_name import show_by_choice, show_by_name
from gbfs.ui.bags.by_table import show_by_table
from gbfs.ui.bags.listing import show_bags
from gbfs.ui.fit.picker import require_dataset
from gbfs.ui.kept import kept
from gbfs.ui.workspace import current_workspace
from gbfs.words import BAG

WAYS = {
    "By name": show_by_name,
    "Choose": show_by_choice,
    "Table": show_by_table,
    "From a file": show_by_file,
    "Correlation": show_by_correlation,
    "On an image": show_by_image,
}


workspace = current_workspace()
require_dataset(workspace)
making, listing = st.columns(2, gap="large")
with making:
    # As high as the row of buttons beside the other heading, so that the two headings line up.
    with st.container(height=40, border=False, horizontal=True, vertical_alignment="center"):
        st.subheader("Make bags", anchor=False)
    st.caption(BAG)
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
with listing:
    show_bags(workspace)
