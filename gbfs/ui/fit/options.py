"""The controls under the knobs: bags on or off, the settings of the rounds, and Reset."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gbfs.model.parameters import SETTINGS, epsilon_for
from gbfs.ui.kept import holding
from gbfs.ui.workspace import Workspace
from gbfs.words import BAG

_TREE_SETTINGS = [name for name, declared in SETTINGS.items() if not declared.is_price]
_COLUMNS = 3
_PIXELS = [32 if isinstance(SETTINGS[name].default, bool) else 84 for name in _TREE_SETTINGS]


def show_options(workspace: Workspace) -> None:
    with st.container(
        horizontal=True, vertical_alignment="center", horizontal_alignment="distribute", gap="xsmall"
    ):
        bags_switch(workspace)
        _tree_settings(workspace)
        st.button(
            "Reset",
            type="tertiary",
            icon=":material/restart_alt:",
            on_click=lambda: setattr(workspace, "settings", workspace.work.default_settings),
        )


def _tree_settings(workspace: Workspace) -> None:
    popover = st.popover("Settings", key="tree_settings", on_change="rerun", type="tertiary")
    # The widgets are made only once it is open. The box has its size before, so it opens where it fits.
    height = max(sum(_PIXELS[column::_COLUMNS]) for column in range(_COLUMNS))
    with popover, st.container(width=200 * _COLUMNS, height=height, border=False):
        if popover.open:
            columns = st.columns(_COLUMNS)
            for place, name in enumerate(_TREE_SETTINGS):
                with columns[place % _COLUMNS]:
                    setting_widget(workspace, name)


def bags_switch(workspace: Workspace) -> None:
    if not workspace.bags:
        st.page_link("pages/bags.py", label="Add bags", help=BAG)
        return
    st.session_state["bags_on"] = workspace.bags_on
    st.toggle(
        "Bags" if workspace.bags.members else "Costs",
        key="bags_on",
        help=BAG if workspace.bags.members else None,
        on_change=lambda: setattr(workspace, "bags_on", st.session_state["bags_on"]),
    )


def setting_widget(workspace: Workspace, name: str) -> None:
    declared = SETTINGS[name].for_app()
    # Beside numbers, a word such as "auto" is an empty box.
    empty = declared.words[0] if declared.kind and declared.words else None
    value = None if (value := getattr(workspace.settings, name)) == empty else value

    def store(typed: Any) -> None:
        before = workspace.settings
        if typed is not None or empty:  # any other emptied box gets its value back
            changes: dict[str, Any] = {name: empty if typed is None else typed}
            if name == "learning_rate":  # a feature goes on paying as often as it did
                changes["epsilon"] = epsilon_for(before.times_paid, typed)
            workspace.settings = replace(before, **changes)

    common = {"label": declared.title, "help": declared.help, **holding(f"setting_{name}", value, store)}
    if isinstance(value, bool):
        st.toggle(**common)
    elif declared.kind is None:
        st.selectbox(options=declared.words, **common)
    else:
        low, high, step = map(declared.kind, (declared.low, declared.high, declared.step))
        common |= {"min_value": low, "max_value": high, "step": step}
        if (low, high) == (0, 1):
            st.slider(format="%.1f", **common)
        else:
            st.number_input(
                value=None, placeholder=empty, **common
            )  # with a default, emptying would set that
