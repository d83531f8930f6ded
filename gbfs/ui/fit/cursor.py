"""The board's cursor, as Python sees it."""

from dataclasses import dataclass

import streamlit as st

from gbfs.ui.server.components import mount


@dataclass(frozen=True)
class Rest:
    tree: int | None  # None until the visitor has moved the cursor, and while a fit runs


def resting_cursor() -> Rest | None:
    """Show a second set of controls for the cursor, and say where it rests: None until the board is drawn.

    The calling fragment reruns when the cursor comes to rest, when a fit begins or ends and when its
    stand-ins are known, but not during playback.
    """
    rest = st.session_state.get("cursor", {}).get("rest")
    mount("cursor", "cursor", {"heard": rest and rest.get("id")}, on_rest_change=lambda: None)
    return Rest(rest["tree"]) if rest else None
