"""The top of the Data page: drop files, or take a demo."""

import streamlit as st

from gbfs.data import DEMOS, DataFile
from gbfs.ui.data.desk import adopt, desk_of, showing
from gbfs.ui.data.dropped import sort_files
from gbfs.ui.data.reading import show_reading
from gbfs.ui.export.opening import show_opening, take_for_workspace
from gbfs.ui.text import escape_markdown
from gbfs.ui.workspace import Workspace


def show_upload(workspace: Workspace) -> None:
    desk = desk_of(workspace)
    key = f"data_upload_{desk.uploads}"
    files, demos = st.columns([3, 1])
    files.file_uploader(
        "Drop a table: CSV or other text, Excel, Parquet, ARFF or LIBSVM. "
        "Its phenotype file, bag file or saved workspace can come along.",
        accept_multiple_files=True,
        key=key,
        on_change=_take_files,
        args=(workspace, key),
    )
    titles = [demo.title for demo in DEMOS.values()]
    demo = None if desk.shown or workspace.dataset.name not in titles else workspace.dataset.name
    demos.selectbox(
        "Or take a demo",
        titles,
        index=0 if demo else None,  # a demo cannot be cleared, only replaced
        placeholder="Choose a demo",
        **showing("demo", demo, lambda title: _take_demo(workspace, title)),
    )
    if desk.refusal:
        st.error(f"{escape_markdown(desk.refusal)} Your work is unchanged.", icon=":material/error:")
    show_opening(workspace)
    if desk.refused:
        with st.expander(f"Read {escape_markdown(desk.refused.file.name)} another way"):
            show_reading(workspace, desk.refused, "refused")
    if desk.draft and desk.set_aside:
        st.button(
            f"Back to {escape_markdown(desk.draft.file.name)}",
            icon=":material/undo:",
            on_click=adopt,
            args=(workspace, desk.draft),
        )


def _take_files(workspace: Workspace, key: str) -> None:
    desk = desk_of(workspace)
    files = [DataFile(upload.name, upload.getvalue()) for upload in st.session_state[key]]
    desk.uploads += 1
    desk.refused = desk.refusal = desk.opened = None
    if take_for_workspace(workspace, files):
        return
    try:
        source, bag_files = sort_files(files, desk.shown)
    except ValueError as error:
        desk.refusal = str(error)
        return
    if source is None:
        desk.refusal = (
            "These are bags, and there is no table of yours yet. Drop them together, or use the Bags page."
        )
        return
    waiting, same_table = desk.bag_files, desk.draft is not None and source.file is desk.draft.file
    desk.bag_files = (waiting if same_table else {}) | bag_files
    notes, desk.bag_notes, desk.wanted_split = desk.bag_notes, desk.bag_notes if same_table else (), None
    adopt(workspace, source)
    if desk.refused:
        desk.bag_files, desk.bag_notes = waiting, notes


def _take_demo(workspace: Workspace, title: str | None) -> None:
    if demo := next((demo for demo in DEMOS.values() if demo.title == title), None):
        workspace.use(demo.load())
        workspace.source = None
        desk = desk_of(workspace)
        desk.set_aside = True
        desk.refused = desk.refusal = desk.opening = desk.opened = None
