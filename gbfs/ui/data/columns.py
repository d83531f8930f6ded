"""Each column's type, missing and distinct values and role, and the first rows."""

from dataclasses import replace
from typing import get_args

import pandas as pd
import streamlit as st

from gbfs.data import Source
from gbfs.data.choices import Role
from gbfs.data.read.reader import read_file
from gbfs.data.read.table import Kind
from gbfs.model.tasks import REGRESSION, SURVIVAL
from gbfs.ui.data.desk import amend
from gbfs.ui.workspace import Workspace

_HEIGHT = 388
_LISTED = 2000
_PREVIEW_ROWS = 100
_PREVIEW_COLUMNS = 60
_ROLES: dict[str, Role] = {
    "feature": "feature",
    "left out": "ignored",
    "always in": "always",
    "weight": "weight",
}


def find_columns(names: pd.Index) -> pd.Index:
    """All the columns, or those that match what is typed into the search box of a wide table."""
    if len(names) <= 30:
        return names
    text = st.text_input(
        "Find columns",
        placeholder="Find columns by name",
        key="data_find",
        icon=":material/search:",
        label_visibility="collapsed",
        width=320,
    ).strip()
    return names[names.str.contains(text, case=False, regex=False)] if text else names


def show_columns(workspace: Workspace, source: Source, names: pd.Index) -> None:
    desk, roles = workspace.desk, source.roles()
    given = {roles.weight: "weight", roles.event: "event", roles.target: "target"}
    given = dict.fromkeys(roles.covariates, "always in") | given
    reasons = pd.Series(source.left_out(), dtype=str)
    key = f"data_columns_{desk.revision}_{st.session_state.get('data_find')}"
    if desk.listed is None or desk.listed[0] != key:  # the editor knows a row only by its place
        desk.listed = key, _first_listed(names, [*given, *reasons.index])
    profile = source.table().profile.loc[desk.listed[1]]
    why = reasons.reindex(profile.index)
    role = [given.get(name, "left out" if name in reasons else "feature") for name in profile.index]
    facts = {"Type": profile["kind"], "Missing": profile["gaps"], "Distinct": profile["distinct"]}
    listing = pd.DataFrame({"Role": role, **facts, "Why": why.fillna("")}).reset_index(names="Column")
    if labels := source.table().labels:
        listing["Meaning"] = listing["Column"].map(labels).fillna("")

    def apply() -> None:
        edited = source
        for row, changes in st.session_state[key]["edited_rows"].items():
            edited = _edit(edited, listing["Column"][int(row)], changes)
        revision = desk.revision
        amend(workspace, source, edited)
        if not (desk.refused or source.table().turned) and edited.roles().of_rows == roles.of_rows:
            desk.revision = revision  # the same editor, so it stays scrolled to where it was

    st.data_editor(
        listing,
        key=key,
        on_change=apply,
        hide_index=True,
        height=_HEIGHT,
        disabled=("Column", "Why", "Missing", "Distinct", "Meaning"),
        column_config={
            "Column": st.column_config.Column(width=200 if profile.index.str.len().max() > 26 else None),
            "Why": st.column_config.Column("Why left out", width=185),
            "Missing": st.column_config.NumberColumn(format="localized"),
            "Distinct": st.column_config.NumberColumn(format="localized"),
            "Role": st.column_config.SelectboxColumn(options=(*_ROLES, "target", "event"), required=True),
            "Type": st.column_config.SelectboxColumn(options=get_args(Kind), required=True),
        },
    )
    cut = f" The first {_LISTED:,} of {len(names):,} are listed." if len(names) > _LISTED else ""
    st.caption(f"To change a role or a type, double-click it or press Enter on it.{cut}")


def _first_listed(names: pd.Index, no_features: list[str | None]) -> pd.Index:
    """Of more than can be listed, those that are no features are the ones to check."""
    if len(names) <= _LISTED:
        return names
    return names[(~names.isin(no_features)).argsort(kind="stable")][:_LISTED]


def show_preview(frame: pd.DataFrame, names: pd.Index, target: str | None) -> None:
    shown = list(dict.fromkeys([target] * (target is not None) + names[:_PREVIEW_COLUMNS].tolist()))
    rows = frame[shown].head(_PREVIEW_ROWS)
    widths = {}  # a column that was numbers a moment ago would stay as narrow as they were
    for name, column in rows.items():
        if isinstance(column.dtype, pd.SparseDtype):
            rows[name] = column.sparse.to_dense()
        elif column.dtype.kind in "mM":
            rows[name] = column.astype(str).str.removeprefix("0 days ")
            widths[name] = st.column_config.Column(width=160 if rows[name].str.len().max() > 10 else 95)
    st.dataframe(rows, column_config=widths, hide_index=True, height=_HEIGHT, placeholder="")
    cut = f" and {len(shown)} columns" if len(names) > len(shown) else ""
    st.caption(f"The first {len(rows)} rows{cut}, as read.")


def _edit(source: Source, name: str, changes: dict[str, str]) -> Source:
    if kind := changes.get("Type"):
        samples = source.samples and read_file(source.samples, source.choices.samples_reading)
        part = "samples_reading" if samples and name in samples.frame else "reading"
        reading = getattr(source.choices, part)
        source = source.choosing(**{part: replace(reading, kinds={**reading.kinds, name: kind})})
    role, roles = changes.get("Role"), source.roles()
    if role is None or (role, name) in (("target", roles.target), ("event", roles.event)):
        return source
    if role == "target":
        return source.with_target(name)
    if role == "event":
        return source.with_task(SURVIVAL) if name == roles.target else source.with_event(name)
    if name in (roles.target, roles.event):
        source = source.with_target(None) if name == roles.target else source.with_task(REGRESSION)
    return source.with_role(name, _ROLES[role])
