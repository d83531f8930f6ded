"""The body of the Data page: the visitor's table, or the demo in use."""

import streamlit as st

from gbfs.data import Source
from gbfs.data.demos import demo_of
from gbfs.figures.text import escape_markdown
from gbfs.ui.data.columns import find_columns, show_columns, show_preview
from gbfs.ui.data.goal import show_demo_goal, show_goal
from gbfs.ui.data.reading import describe_reading, show_reading
from gbfs.ui.workspace import Workspace
from gbfs.words import counted, listed

_COLUMNS_WIDTH = 660


def show_source(workspace: Workspace, source: Source) -> None:
    desk, table = workspace.desk, source.table()
    dataset = workspace.dataset if workspace.source is source else None
    rows, columns = table.frame.shape
    files = " with ".join(file.name for file in source.files.values())
    size = f"{counted(rows, 'row')}, {counted(columns, 'column')}."
    to_do = "Now choose the target." * (source.choices.target is None)
    _show_title(workspace, files, f"{size} {_split_sentence(workspace) if dataset else to_do}")
    show_goal(workspace, source)
    if desk.problem:
        st.error(escape_markdown(desk.problem), icon=":material/error:")
    dropped = desk.dropped_bags
    on_bags = [dropped.note] if dropped and dropped.after == workspace.bags else []
    if notes := [*(dataset or table).notes, *on_bags]:
        st.info("\n".join(f"- {escape_markdown(note)}" for note in notes))
    with st.expander(
        f"Read as {escape_markdown(describe_reading(table))}", key="data_how", icon=":material/tune:"
    ):
        show_reading(workspace, source, "draft")
    names = find_columns(table.frame.columns)
    with st.container(horizontal=True):  # on a narrow window, the second table goes under the first
        with st.container(width=_COLUMNS_WIDTH):
            show_columns(workspace, source, names)
        with st.container():
            show_preview(table.frame, names, source.choices.target)


def show_demo(workspace: Workspace) -> None:
    dataset = workspace.dataset
    _show_title(workspace, dataset.name, f"{counted(len(dataset.y), 'row')}. {_split_sentence(workspace)}")
    about = [demo_of(dataset).description]
    truth = [f"The true features are {listed(dataset.truth, 10)}."] * dataset.generated
    st.markdown(escape_markdown(" ".join(about + truth)))
    show_demo_goal(workspace)
    target = str(dataset.y.name)
    show_preview(dataset.X.assign(**{target: dataset.y}), dataset.X.columns, target)


def _show_title(workspace: Workspace, name: str, facts: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f"**{escape_markdown(name)}**: {escape_markdown(facts)}", width="stretch")
        if workspace.desk.draft:
            about = "Forget this table and the work on it, here and in the browser."
            st.button("Close", type="tertiary", icon=":material/close:", help=about, on_click=workspace.close)
        if st.button(
            "Fit",
            type="primary",
            icon=":material/arrow_forward:",
            icon_position="right",
            disabled=not workspace.work.is_ready,
            key="data_fit",
        ):
            st.switch_page("pages/fit.py")


def _split_sentence(workspace: Workspace) -> str:
    dataset, taking_part = workspace.dataset, len(workspace.recipe.columns)
    features = counted(dataset.X.shape[1], "feature")
    if taking_part < dataset.X.shape[1]:
        features = f"{taking_part:,} of {features}, those in a bag,"
    return f"{features} on {len(dataset.train):,} training rows, with {len(dataset.valid):,} for validation."
