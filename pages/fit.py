"""The Fit page: turn the prices, and watch features being admitted."""

import streamlit as st

from gbfs.ui.fit.board import fit_for_board, show_board
from gbfs.ui.fit.knobs import read_knobs, show_knobs
from gbfs.ui.fit.options import show_options
from gbfs.ui.fit.picker import show_description, show_picker, show_welcome
from gbfs.ui.fit.result import show_result
from gbfs.ui.links import follow_fit_link, show_fit_link
from gbfs.ui.server.components import STATIC
from gbfs.ui.server.startup import wait_for_engine
from gbfs.ui.views.tabs import show_views
from gbfs.ui.workspace import current_workspace

DRAWN = "drawn"


@st.fragment
def first_screen() -> None:
    workspace = current_workspace()
    read_knobs(workspace)
    run = fit_for_board(workspace)
    st.session_state[DRAWN] = workspace.active_bags, workspace.settings
    with st.container(key="first_screen", horizontal=True, wrap=False):
        with st.container(key="controls", width=276):
            show_knobs(run)
            show_options(workspace)
            show_description(workspace)
            show_fit_link(workspace)
        with st.container(key="stage"):
            show_result(workspace, run)
            show_board(run)


@st.fragment
def views() -> None:
    workspace = current_workspace()
    if st.session_state.get(DRAWN) != (workspace.active_bags, workspace.settings):
        st.rerun()  # a view has changed the fit
    show_views(workspace)


st.html(STATIC / "fit.css")
st.html(STATIC / "views.css")
wait_for_engine()
follow_fit_link(current_workspace())
show_welcome(current_workspace())
show_picker(current_workspace())
first_screen()
views()
