"""Bags of correlated columns, with a slider for how many."""

import math

import streamlit as st

from gbfs.bags import ColumnTree, cluster_columns
from gbfs.data import Dataset
from gbfs.export.rows import training_rows_of
from gbfs.figures.bags import correlation_figure
from gbfs.figures.colors import bag_colors
from gbfs.figures.text import escape_markdown
from gbfs.ui.bags.preview import offer, remembered, show_made
from gbfs.ui.chart import show_chart
from gbfs.ui.kept import kept
from gbfs.ui.workspace import Workspace
from gbfs.words import counted

COUNTS = (*range(1, 31), 35, 40, 50, 60, 80, 100, 150, 200, 300, 500)


def show_by_correlation(workspace: Workspace) -> None:
    dataset = workspace.dataset
    try:
        with st.spinner("Correlating the columns…"):
            tree = _tree(dataset)
    except ValueError as error:
        st.info(escape_markdown(error))
        return
    counts = [n for n in COUNTS if n <= len(tree.anchors)]
    start = min(10, math.ceil(math.sqrt(len(tree.anchors))))
    made = tree.cut(
        st.select_slider("How many bags", counts, **kept(workspace, "bags_clusters", start, counts))
    )
    offer(workspace, made)
    heatmap = tree.heatmap()
    show_chart(
        correlation_figure(heatmap, made, bag_colors(made)),
        "bags_correlation",
        height=330,
        title="Strength of rank correlation",
        fitted_on=training_rows_of(dataset),
        numbers=lambda: heatmap.rename_axis(index="").reset_index(),
    )

    notes = ["Strength of rank correlation on the training rows, with a square around each bag."]
    if len(heatmap) < len(tree.columns):
        notes.append(f"It shows {len(heatmap)} of the {len(tree.columns):,} columns.")
    if left_out := dataset.X.shape[1] - len(tree.columns):
        notes.append(f"Not clustered, being text or constant: {counted(left_out, 'column')}.")
    if workspace.bags.learned and workspace.bags.members != made.members:
        notes.append("New clusters take the place of your earlier ones.")
    st.caption(" ".join([*notes, "Cross-validation finds the clusters again in each fold."]))
    show_made(made)


@remembered
def _tree(dataset: Dataset) -> ColumnTree:
    return cluster_columns(dataset.X.iloc[dataset.train])
