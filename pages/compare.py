"""The Compare page: GBFS beside other methods, at equal numbers of features and at their own."""

import streamlit as st

from gbfs.ui.compare.controls import show_controls
from gbfs.ui.compare.results import show_comparison
from gbfs.ui.fit.options import bags_switch
from gbfs.ui.fit.picker import show_picker
from gbfs.ui.server.components import STATIC
from gbfs.ui.server.startup import wait_for_engine
from gbfs.ui.workspace import current_workspace

st.html(STATIC / "tune.css")
wait_for_engine()
workspace = current_workspace()
show_picker(workspace)
with st.container(key="compare", horizontal=True, wrap=False):
    with st.container(width=200):
        request = show_controls(workspace)
        bags_switch(workspace)
    with st.container(key="compare_stage", gap="xsmall"):
        if request:
            show_comparison(workspace, *request)
