"""The Compare page: GBFS beside other methods, at equal numbers of features."""

import streamlit as st

from gbfs.ui.compare.controls import show_controls
from gbfs.ui.compare.results import show_comparison
from gbfs.ui.startup import wait_for_engine
from gbfs.ui.workspace import current_workspace

wait_for_engine()
workspace = current_workspace()
controls, results = st.columns([1, 4], gap="medium")
with controls:
    request = show_controls(workspace)
with results:
    if request:
        show_comparison(workspace, *request)
