"""Widgets whose values live outside the session, which a refresh ends."""

from collections.abc import Callable, Container
from functools import partial
from typing import Any

import streamlit as st

from gbfs.ui.workspace import Workspace


def showing(key: str, value: Any, apply: Callable[[Any], object]) -> dict[str, Any]:
    """A widget's arguments for showing `value`, and handing a new one to `apply`."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: apply(st.session_state[key])}


def holding(key: str, value: Any, apply: Callable[[Any], object]) -> dict[str, Any]:
    """As `showing`, but a redraw leaves alone what is being typed or dragged."""
    if st.session_state.get(key) != value:
        st.session_state[key] = value
    # Only a persisted value is sent until the browser has it. Any other is lost if its redraw is overtaken,
    # and the widget then reports its default as the user's choice.
    return {"key": key, "on_change": lambda: apply(st.session_state[key]), "persist_state": "session"}


def kept(workspace: Workspace, key: str, default: Any, among: Container[Any] | None = None) -> dict[str, Any]:
    """A widget's arguments for keeping its value with the table's work. Give the widget no default itself.

    A kept value that is no longer `among` the widget's options gives way to the default until it is again.
    """
    value = workspace.options.get(key, default)
    if not (isinstance(value, type(default)) if among is None else value in among):
        value = default
    return holding(key, value, partial(workspace.options.__setitem__, key))
