"""Each column's type, gaps, distinct values and role, and the first rows."""

from dataclasses import replace
from typing import get_args

import pandas as pd
import streamlit as st

from gbfs.data import Source
from gbfs.data.read.table import Kind
from gbfs.ui.data.desk import adopt
from gbfs.ui.data.goal import with_target
from gbfs.ui.workspace import Workspace

_HEIGHT = 388
_LISTED = 2000
_PREVIEW_ROWS = 100
_PREVIEW_COLUMNS = 60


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
    desk, target = workspace.desk, source.choices.target
    reasons = pd.Series(source.left_out(), dtype=str)
    key = f"data_columns_{desk.revision}_{st.session_state.get('data_find')}"
    if desk.listed is None or desk.listed[0] != key:  # the editor knows a row only by its place
        desk.listed = key, _first_listed(names, [target, *reasons.index])
    profile = source.table().profile.loc[desk.listed[1]]
    why = reasons.reindex(profile.index)
    role = why.isna().map({True: "feature", False: "left out"}).mask(profile.index == target, "target")
    facts = {"Type": profile["kind"], "Gaps": profile["gaps"], "Distinct": profile["distinct"]}
    listing = pd.DataFrame({"Role": role, **facts, "Why": why.fillna("")}).reset_index(names="Column")

    def apply() -> None:
        edited = source
        for row, changes in st.session_state[key]["edited_rows"].items():
            edited = _edit(edited, listing["Column"][int(row)], changes)
        revision = desk.revision
        adopt(workspace, edited)
        if edited.choices.target == target and not desk.refused and not source.table().turned:
            desk.revision = revision  # the same editor, so it stays scrolled to where it was

    st.data_editor(
        listing,
        key=key,
        on_change=apply,
        hide_index=True,
        height=_HEIGHT,
        disabled=("Column", "Why", "Gaps", "Distinct"),
        column_config={
            "Why": st.column_config.Column("Why left out", width=165),
            "Gaps": st.column_config.NumberColumn(format="localized"),
            "Distinct": st.column_config.NumberColumn(format="localized"),
            "Role": st.column_config.SelectboxColumn(
                options=("feature", "left out", "target"), required=True
            ),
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
        part = "samples_reading" if name in source.table().annotations else "reading"
        reading = getattr(source.choices, part)
        source = source.choosing(**{part: replace(reading, kinds={**reading.kinds, name: kind})})
    role, is_target = changes.get("Role"), name == source.choices.target
    if role == "target":
        return source if is_target else with_target(source, name)
    if role:
        source = with_target(source, None) if is_target else source
        source = source.with_role(name, "feature" if role == "feature" else "ignored")
    return source
