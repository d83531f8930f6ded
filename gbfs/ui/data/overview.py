"""The body of the Data page: the visitor's table, or the demo in use."""

import streamlit as st

from gbfs.data import Source
from gbfs.data.demos import demo_of
from gbfs.data.proposals import proposals
from gbfs.data.roles import phenotypes_first
from gbfs.data.sample_names import seems_a_matrix
from gbfs.figures.text import escape_markdown
from gbfs.ui.data.advice import show_proposal, show_ways
from gbfs.ui.data.columns import find_columns, show_columns, show_preview
from gbfs.ui.data.goal import show_demo_goal, show_goal
from gbfs.ui.data.reading import describe_reading, show_reading
from gbfs.ui.workspace import Workspace
from gbfs.words import counted, listed

_COLUMNS_WIDTH, _MEANINGS_WIDTH = 680, 220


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
    # The task and the split have their controls above.
    proposed = (
        [proposal for proposal in proposals(source) if proposal.topic not in ("task", "split")]
        if dataset
        else []
    )
    for k, proposal in enumerate(proposed):
        with st.container(border=True):
            show_proposal(workspace, proposal, f"data_{k}")
    if source.choices.target is None and source.choices.turn is None and seems_a_matrix(table):
        with st.container(border=True):
            question = (
                "Are the rows features, and the columns samples? Their names can then give the classes."
            )
            show_ways(workspace, question, {"Turn the table": source.choosing(turn=True)}, "turn")
    said = {proposal.note for proposal in proposed}
    if notes := [note for note in (*(dataset or table).notes, *on_bags) if note not in said]:
        st.info("\n".join(f"- {escape_markdown(note)}" for note in notes))
    with st.expander(
        f"Read as {escape_markdown(describe_reading(table))}", key="data_how", icon=":material/tune:"
    ):
        show_reading(workspace, source, "draft")
    names = find_columns(phenotypes_first(table))
    with st.container(horizontal=True):  # on a narrow window, the second table goes under the first
        with st.container(width=_COLUMNS_WIDTH + _MEANINGS_WIDTH * bool(table.labels)):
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
            "See the result",
            type="primary",
            icon=":material/arrow_forward:",
            icon_position="right",
            disabled=not workspace.work.is_ready,
            key="data_result",
        ):
            st.switch_page("pages/result.py")


def _split_sentence(workspace: Workspace) -> str:
    dataset, always = workspace.dataset, len(workspace.dataset.covariates)
    features = counted(len(dataset.candidates), "feature")
    if (taking_part := len(workspace.recipe.candidates)) < len(dataset.candidates):
        features = f"{taking_part:,} of {features}, those in a bag,"
    features += f" and {counted(always, 'covariate')}" * bool(always)
    return f"{features} on {len(dataset.train):,} training rows, with {len(dataset.valid):,} for validation."
