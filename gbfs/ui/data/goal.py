"""What is to be predicted, and how the prediction is judged."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from gbfs.data import Dataset, Source
from gbfs.data.demos import scored_by
from gbfs.model.metrics import METRICS
from gbfs.model.tasks import TASKS
from gbfs.ui.data.desk import adopt
from gbfs.ui.data.reading import ask_for_file
from gbfs.ui.kept import showing
from gbfs.ui.workspace import Workspace
from gbfs.words import find_name

_END_OPTIONS = 150
_SPLITS = {
    "auto": "automatic",
    "random": "at random",
    "group": "whole groups",
    "time": "the latest",
    "file": "a second file",
}


def with_target(source: Source, target: str | None) -> Source:
    return source.choosing(target=target).with_task(None)


def show_goal(workspace: Workspace, source: Source) -> None:
    def change_task(task: str) -> None:
        adopt(workspace, source.with_task(task))

    dataset = workspace.dataset if workspace.source is source else None
    choices = source.choices
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _pick_column(
            workspace,
            "Target",
            source.table().frame.columns,
            choices.target,
            lambda name: adopt(workspace, with_target(source, name)),
            placeholder="The column to predict",
            width=240,
        )
        if choices.target is None:
            return
        task = dataset.task if dataset else choices.task
        st.selectbox("Task", list(TASKS), width=160, **showing("data_task", task, change_task))
        if dataset:
            _show_score(dataset, lambda **new: adopt(workspace, source.choosing(**new)))
        _show_split(workspace, source)
    if (workspace.desk.wanted_split == "file" and not source.validation) or (
        source.validation and not dataset
    ):
        ask_for_file(workspace, source, "validation", "The validation rows: a table with the same columns")


def show_demo_goal(workspace: Workspace) -> None:
    dataset = workspace.dataset
    positive = None if dataset.positive is None else str(dataset.positive)

    def change(scoring: str = dataset.scoring, positive: str | None = positive) -> None:
        workspace.use(scored_by(dataset, scoring, positive))

    with st.container(horizontal=True):
        _show_score(dataset, change)


def _show_score(dataset: Dataset, change: Callable[..., None]) -> None:
    if dataset.positive is not None:
        st.selectbox(
            "Positive class",
            sorted(map(str, dataset.y.unique())),
            width=140,
            **showing("data_positive", str(dataset.positive), lambda new: change(positive=new)),
        )
    if len(dataset.task.metrics) > 1:
        st.selectbox(
            "Score",
            [metric.name for metric in dataset.task.metrics],
            format_func=lambda name: METRICS[name].label,
            width=190,
            **showing("data_scoring", dataset.scoring, lambda new: change(scoring=new)),
        )


def _pick_column(
    workspace: Workspace,
    label: str,
    names: pd.Index,
    chosen: str | None,
    apply: Callable[[str | None], None],
    **look: Any,
) -> None:
    """A browser takes seconds to open a list of thousands, so list its ends and take any typed name."""

    def pick(name: str | None) -> None:
        try:
            apply(name and find_name(name, names.tolist()))
        except ValueError as error:
            workspace.desk.refusal = str(error)

    is_cut = len(names) > 2 * _END_OPTIONS
    listed = [*names[:_END_OPTIONS], *names[-_END_OPTIONS:]] if is_cut else names.tolist()
    options = list(dict.fromkeys([*listed, chosen] if chosen else listed))
    shown = showing(f"data_{label}", chosen, pick)
    st.selectbox(label, options, index=None, accept_new_options=is_cut, **look, **shown)


def _show_split(workspace: Workspace, source: Source) -> None:
    desk, choices = workspace.desk, source.choices
    wanted = None if choices.split_by else desk.wanted_split
    split = "file" if source.validation else wanted or choices.split
    plain = replace(source, validation=None).choosing(split="auto", split_by=None)

    def change(kind: str) -> None:
        desk.wanted_split = None if kind in ("auto", "random") else kind
        adopt(workspace, plain.choosing(split=kind) if kind == "random" else plain)

    def split_by(column: str | None) -> None:
        adopt(workspace, plain.choosing(split=split, split_by=column) if column else plain)

    st.selectbox(
        "Validation rows",
        _SPLITS,
        format_func=_SPLITS.__getitem__,
        help="A quarter of the rows. Automatic holds out whole subjects, copies or the latest rows where the "
        "table shows that its rows are related, and otherwise draws at random.",
        width=160,
        **showing("data_split", split, change),
    )
    if split in ("group", "time"):
        profile = source.table().profile.drop(index=choices.target)
        usable = profile.index if split == "group" else profile.index[profile["kind"] != "category"]
        label = "Groups are in" if split == "group" else "Time is in"
        _pick_column(
            workspace, label, usable, choices.split_by, split_by, placeholder="Choose a column", width=190
        )
