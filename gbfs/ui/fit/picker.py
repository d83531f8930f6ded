"""Which data is being fitted: a choice of demo, and the way to a table of one's own."""

import streamlit as st

from gbfs.data import DEMOS
from gbfs.data.demos import demo_of
from gbfs.figures.text import escape_markdown
from gbfs.ui.data.browser import show_loss
from gbfs.ui.server.components import STATIC
from gbfs.ui.workspace import Workspace
from gbfs.words import BAG, listed, quoted, shorten


def require_dataset(workspace: Workspace) -> None:
    """End the page if there is nothing to fit. Another table in its place would pass for the visitor's."""
    work = workspace.work
    if workspace.lost:
        show_loss(workspace)
    elif work.is_ready:
        return
    else:
        why = work.desk.problem or "Its target, the column to predict, is not chosen."
        st.info(escape_markdown(f"{quoted(work.name)} cannot be fitted yet. {why}"), icon=":material/table:")
    st.page_link("pages/data.py", label="Go to the Data page", icon=":material/arrow_forward:")
    st.stop()


def show_picker(workspace: Workspace) -> None:
    require_dataset(workspace)
    titles = {demo.title: demo for demo in DEMOS.values()}
    name = workspace.dataset.name

    def switch() -> None:
        workspace.open_demo(titles[st.session_state["demo"]].load())

    with st.container(
        key="picker", horizontal=True, vertical_alignment="center", horizontal_alignment="right", wrap=False
    ):
        if workspace.source is None:
            titles.setdefault(name, demo_of(workspace.dataset))  # generated data is not in the list
            st.session_state["demo"] = name
            st.selectbox(
                "Demo", titles, key="demo", on_change=switch, label_visibility="collapsed", width=270
            )
        else:
            # No list of demos here: one slip would put away the visitor's own file.
            st.text(f"{shorten(name, 24)} → {shorten(workspace.dataset.y.name, 14)}")
            st.page_link("pages/data.py", label="Change", icon=":material/table:")


def show_welcome(workspace: Workspace) -> None:
    """What the tool does and where to go next, until the visitor has a table of their own."""
    if workspace.source is None:
        st.html(STATIC / "welcome.css")
        with st.container(key="welcome", horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown("**Find the few columns of a table that predict an outcome.**", width="content")
            st.page_link("pages/data.py", label="Use your own table", icon=":material/upload:")
            st.page_link("pages/learn.py", label="Learn how it works", icon=":material/school:")


def show_description(workspace: Workspace) -> None:
    """What a demo is about and whose data it is, and what else shapes the fit than the knobs."""
    dataset = workspace.dataset
    said = [demo_of(dataset).description] if workspace.source is None else []
    if dataset.covariates:
        said.append(f"Always in, at no price: {listed(dataset.covariates, 4)}. The curves start from there.")
    if dataset.task.is_censored:
        said.append("The loss is Cox's, counted from 0 for guessing.")
    if dataset.weighted_by:
        said.append(f"Rows are weighted by {quoted(dataset.weighted_by)}.")
    if workspace.active_bags.members:
        said.append(BAG)
    if said:
        st.caption(escape_markdown(" ".join(said)))
