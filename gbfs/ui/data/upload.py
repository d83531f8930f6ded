"""The top of the Data page: drop files, take a demo, or go back to another table."""

from functools import partial

import streamlit as st

from gbfs.data import DEMOS
from gbfs.figures.text import escape_markdown
from gbfs.ui.data.browser import show_copies, warn_of_large_work
from gbfs.ui.data.drops import cancel_opening, drop_files, open_alone, take_step
from gbfs.ui.data.opening import open_saved, still_needed
from gbfs.ui.data.reading import show_reading, uploader
from gbfs.ui.kept import showing
from gbfs.ui.workspace import Opening, Workspace
from gbfs.words import listed, shorten


def show_upload(workspace: Workspace) -> None:
    desk = workspace.desk
    files, beside = st.columns([3, 1])
    demos = beside.container(gap=None)
    with files:
        uploader(
            "Drop a table: CSV, Excel, Parquet, SPSS, Stata, R, AnnData, GEO, GCT, QIIME, featureCounts, "
            "ARFF or LIBSVM. Its phenotype file, saved workspace or file of bags can come along. A bag is a "
            "group of features, such as a pathway.",
            "upload",
            lambda files: drop_files(workspace, files),
            accept_multiple_files=True,
        )
    titles = {demo.title: demo for demo in DEMOS.values()}
    demo = None if desk.draft or workspace.lost or workspace.work.name not in titles else workspace.work.name
    demos.selectbox(
        "Or take a demo",
        titles,
        index=0 if demo else None,  # a demo cannot be cleared, only replaced
        placeholder="Choose a demo",
        **showing(
            "data_demo", demo, lambda title: workspace.open_demo(titles[title].load()) if title else None
        ),
    )
    with demos:
        show_copies(workspace)
    with st.container():  # always there, so that what follows keeps its place
        _show_tables(workspace)
        warn_of_large_work(workspace)
        if desk.refusal:
            st.error(f"{escape_markdown(desk.refusal)} Your work is unchanged.", icon=":material/error:")
        if desk.refused:
            with st.expander(f"Read {escape_markdown(desk.refused.file.name)} another way"):
                show_reading(workspace, desk.refused, "refused")
        if workspace.opening:
            _show_opening(workspace, workspace.opening)
        if workspace.waiting:
            _show_waiting(workspace)


def _show_tables(workspace: Workspace) -> None:
    """The last step with its way back, and the visitor's other tables."""
    step, others = workspace.step, [work for work in workspace.tables[-2::-1] if work.desk.draft]
    if not ((step and step.said) or others):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if step and step.said:
            said = f"Undone: {step.said}" if step.is_undone else step.said
            st.markdown(escape_markdown(said), width="content")
            label = "Redo" if step.is_undone else "Undo"
            st.button(label, icon=f":material/{label.lower()}:", key="data_undo", on_click=workspace.undo)
            if step.added and not step.is_undone:
                st.button("Open it as a table of its own", on_click=open_alone, args=[workspace, step.added])
        for work in others:
            st.button(
                f"Back to {escape_markdown(shorten(work.name, 32))}",
                icon=":material/table:",
                key=f"data_back_{work.id}",
                on_click=workspace.switch_to,
                args=[work],
            )


def _show_opening(workspace: Workspace, opening: Opening) -> None:
    needed, instead = still_needed(workspace, opening)
    st.warning(escape_markdown(needed), icon=":material/hourglass_top:")
    with st.container(horizontal=True):
        if instead:
            open_it = partial(open_saved, workspace, opening, instead)
            st.button("Open it on the different data", on_click=take_step, args=[workspace, open_it])
        label = "Cancel" if opening.name else "Start afresh"
        st.button(label, key="opening_cancel", on_click=cancel_opening, args=[workspace])


def _show_waiting(workspace: Workspace) -> None:
    work = workspace.work
    if work.source and work.is_ready and work.desk.unmatched:
        why = f"{work.desk.unmatched} It waits for the table, or the bags, that it goes with."
    else:
        until = "there is a target" if work.desk.draft and not work.is_ready else "you drop a table"
        why = f"{listed(workspace.waiting)} will be matched once {until}."
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.warning(escape_markdown(why), icon=":material/hourglass_top:")
        st.button("Discard", key="data_discard", on_click=workspace.waiting.clear)
