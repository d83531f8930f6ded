"""Make bags on the left; look after them on the right."""

import streamlit as st

from gbfs.ui.bags.listing import show_bags
from gbfs.ui.bags.ways import show_ways
from gbfs.ui.fit.picker import require_dataset
from gbfs.ui.workspace import current_workspace

workspace = current_workspace()
require_dataset(workspace)
making, listing = st.columns(2, gap="large")
with making:
    show_ways(workspace)
with listing:
    show_bags(workspace)
