"""What is to be predicted, and how the prediction is judged."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from gbfs.data import Dataset, Source
from gbfs.data.demos import scored_by
from gbfs.data.events import labels_of
from gbfs.data.roles import phenotypes_first
from gbfs.model.metrics import METRICS
from gbfs.model.tasks import SURVIVAL, TASKS
from gbfs.ui.data.desk import amend
from gbfs.ui.data.reading import ask_for_file
from gbfs.ui.kept import showing
from gbfs.ui.workspace import Workspace
from gbfs.words import find_name

_END_OPTIONS = 150
_MOST_EVENT_VALUES = 10
_SPLITS = {
    "auto": "automatic",
    "random": "at random",
    "group": "whole groups",
    "time": "the latest",
    "file": "a second file",
}


def show_goal(workspace: Workspace, source: Source) -> None:
    def change_task(task: str) -> None:
        amend(workspace, source, source.with_task(task))

    dataset = workspace.dataset if workspace.source is source else None
    choices = source.choices
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _pick_column(
            workspace,
            "Target",
            phenotypes_first(source.table()),
            choices.target,
            lambda name: amend(workspace, source, source.with_target(name)),
            placeholder="The column to predict",
            width=210,
        )
        if choices.target is None:
            return
        event = source.roles().event
        task = dataset.task if dataset else choices.task or (event and SURVIVAL)
        st.selectbox(
            "Task", list(TASKS), placeholder="automatic", width=140, **showing("data_task", task, change_task)
        )
        if task and TASKS[task].is_censored:
            _show_event(workspace, source, event, dataset)
        if dataset:
            _show_score(dataset, lambda **new: amend(workspace, source, source.choosing(**new)))
        _show_split(workspace, source)
        _show_covariates(workspace, source, dataset)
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


def _show_event(workspace: Workspace, source: Source, event: str | None, dataset: Dataset | None) -> None:
    table = source.table()
    distinct = table.profile["distinct"].drop(index=source.choices.target)
    _pick_column(
        workspace,
        "Event is in",
        distinct.index[distinct.between(1, _MOST_EVENT_VALUES)],
        event,
        lambda name: amend(workspace, source, source.with_event(name)),
        help="The column that says whether each time ended in the event, or was censored.",
        placeholder="Choose a column",
        width=170,
    )
    if event is None:
        return
    values = sorted(labels_of(table.frame[event].drop_duplicates()))[:_MOST_EVENT_VALUES]
    taken = " or ".join(dataset.event_values) if dataset else source.choices.positive

    def change(value: str | None) -> None:
        amend(workspace, source, source.with_event(event).choosing(positive=value))

    st.selectbox(
        "Event's value",
        list(dict.fromkeys([*values, taken] if taken else values)),
        index=0 if taken else None,
        placeholder="Choose",
        width=140,
        **showing("data_event_value", taken, change),
    )


def _show_covariates(workspace: Workspace, source: Source, dataset: Dataset | None) -> None:
    roles, table = source.roles(), source.table()
    names = phenotypes_first(table).drop(roles.of_rows)

    def change(typed: list[str]) -> None:
        try:
            wanted = [find_name(name, names.tolist()) for name in typed]
        except ValueError as error:
            workspace.desk.refusal = str(error)
            return
        changed = source
        for name in roles.covariates:
            changed = changed if name in wanted else changed.with_role(name, None)
        for name in wanted:
            changed = changed.with_role(name, "always")
        amend(workspace, source, changed)

    st.multiselect(
        "Always in",
        _options(names, roles.covariates),
        help="Covariates, such as age, stage or batch. They are fitted first and cost nothing, and a feature "
        "is selected only for what it adds to them.",
        placeholder=f"Only {dataset.scaling.depth}" if dataset and dataset.scaling else "No covariates",
        accept_new_options=len(names) > 2 * _END_OPTIONS,
        select_all=False,
        width=250,
        **showing("data_covariates", list(roles.covariates), change),
    )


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
    def pick(name: str | None) -> None:
        try:
            apply(name and find_name(name, names.tolist()))
        except ValueError as error:
            workspace.desk.refusal = str(error)

    is_cut, options = len(names) > 2 * _END_OPTIONS, _options(names, [chosen] if chosen else [])
    shown = showing(f"data_{label}", chosen, pick)
    st.selectbox(label, options, index=None, accept_new_options=is_cut, **look, **shown)


def _options(names: pd.Index, chosen: Sequence[str]) -> list[str]:
    """A browser takes seconds to open a list of thousands, so only its ends are listed. Others are typed."""
    return list(dict.fromkeys([*names[:_END_OPTIONS], *names[-_END_OPTIONS:], *chosen]))


def _show_split(workspace: Workspace, source: Source) -> None:
    desk, choices = workspace.desk, source.choices
    wanted = None if choices.split_by else desk.wanted_split
    split = "file" if source.validation else wanted or choices.split
    plain = replace(source, validation=None).choosing(split="auto", split_by=None)

    def change(kind: str) -> None:
        desk.wanted_split = None if kind in ("auto", "random") else kind
        amend(workspace, source, plain.choosing(split=kind) if kind == "random" else plain)

    def split_by(column: str | None) -> None:
        amend(workspace, source, plain.choosing(split=split, split_by=column) if column else plain)

    st.selectbox(
        "Validation rows",
        _SPLITS,
        format_func=_SPLITS.__getitem__,
        help="The rows that test a fit, and how the Result page makes its folds. Automatic holds out whole "
        "subjects, copies or the latest rows where the table shows that its rows are related, and otherwise "
        "draws at random.",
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
