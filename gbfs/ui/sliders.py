"""Sliders that report during a drag, for the Fit page and the lessons. static/knobs.js draws them."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from gbfs.ui.server.components import mount


def new_turns(key: str) -> dict[str, Any]:
    """By name, the values that the browser has sent since the last run."""
    turn = st.session_state.get(key, {}).get("turn")
    if not turn or turn["id"] == st.session_state.get(f"{key}_heard"):
        return {}
    st.session_state[f"{key}_heard"] = turn["id"]
    return turn["changes"]


def show_sliders(
    key: str,
    knobs: Sequence[Any],
    modes: Sequence[Any] = (),
    objective: Sequence[Any] = (),
    more: bool = False,
) -> None:
    """The browser sends its next turn once it is told that the last was heard. With `more`, it polls."""
    heard = st.session_state.get(f"{key}_heard")
    data = {"heard": heard, "modes": list(modes), "knobs": list(knobs), "objective": list(objective)}
    mount("knobs", key, data | {"more": more}, on_turn_change=lambda: None, on_ask_change=lambda: None)
