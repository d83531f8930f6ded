"""The Tune page: how many features, which can go, and how stable the list is."""

import streamlit as st

from gbfs.ui.fit.options import bags_switch
from gbfs.ui.fit.picker import show_picker
from gbfs.ui.kept import kept
from gbfs.ui.server.components import STATIC
from gbfs.ui.server.startup import wait_for_engine
from gbfs.ui.tune.frame import Frame
from gbfs.ui.tune.studies import STUDIES
from gbfs.ui.workspace import current_workspace

st.html(STATIC / "tune.css")
wait_for_engine()
workspace = current_workspace()
show_picker(workspace)
with st.container(key="tune", horizontal=True, wrap=False):
    with st.container(key="tune_side", width=276, gap="xsmall"):
        captions = [caption for caption, _ in STUDIES.values()]
        keeping = kept(workspace, "tune_study", next(iter(STUDIES)), STUDIES)
        study = st.radio(
            "Study", STUDIES, captions=captions, label_visibility="collapsed", width="stretch", **keeping
        )
        bags_switch(workspace)
        options = st.container(key="tune_options", gap="xsmall")
    with st.container(key="tune_stage", gap="xsmall"):
        STUDIES[study][1](Frame(workspace, options))
