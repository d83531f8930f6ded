"""Which data is being fitted: a choice of demo, and the way to the Data page."""

import streamlit as st

from gbfs.data import DEMOS
from gbfs.data.demos import demo_of
from gbfs.ui.text import escape_markdown, shorten
from gbfs.ui.workspace import Workspace


def show_picker(workspace: Workspace) -> None:
    titles = {demo.title: demo for demo in DEMOS.values()}
    name = workspace.dataset.name

    def switch() -> None:
        workspace.use(titles[st.session_state["demo"]].load())
        workspace.source = None

    with st.container(
        key="picker", horizontal=True, vertical_alignment="center", horizontal_alignment="right", wrap=False
    ):
        if workspace.source is None:
            titles.setdefault(name, demo_of(workspace.dataset))  # generated data is not in the list
            st.session_state["demo"] = name
            st.selectbox(
                "Demo", titles, key="demo", on_change=switch, label_visibility="collapsed", width=270
            )
            st.page_link("pages/data.py", label="Upload", icon=":material/upload:")
        else:
            # No list of demos here: one slip would put away the visitor's own file.
            st.text(f"{shorten(name, 24)} → {shorten(workspace.dataset.y.name, 14)}")
            st.page_link("pages/data.py", label="Change", icon=":material/table:")


def show_description(workspace: Workspace) -> None:
    """What a demo is about, and whose data it is."""
    if workspace.source is None:
        st.caption(escape_markdown(demo_of(workspace.dataset).description))
