"""The controls under the knobs: bags on or off, the tree settings, and Reset."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gbfs.model.parameters import TABLE, Settings
from gbfs.ui.workspace import Workspace

_TREE_SETTINGS = (
    "n_estimators",
    "learning_rate",
    "max_depth",
    "max_bins",
    "step",
    "search",
    "random_state",
    "find_pairs",
)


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
            on_click=lambda: setattr(workspace, "settings", Settings()),
        )


def _tree_settings(workspace: Workspace) -> None:
    popover = st.popover("Trees", key="tree_settings", on_change="rerun", type="tertiary")
    # The widgets are made only once it is open. The box has its size before, so it opens where it fits.
    with popover, st.container(width=400, height=328, border=False):
        if popover.open:
            columns = st.columns(2)
            for place, name in enumerate(_TREE_SETTINGS):
                with columns[place % 2]:
                    setting_widget(workspace, name)


def bags_switch(workspace: Workspace) -> None:
    if not workspace.bags:
        st.page_link("pages/bags.py", label="Add bags")
        return
    st.session_state["bags_on"] = workspace.bags_on
    st.toggle(
        "Bags" if workspace.bags.members else "Costs",
        key="bags_on",
        on_change=lambda: setattr(workspace, "bags_on", st.session_state["bags_on"]),
    )


def setting_widget(workspace: Workspace, name: str) -> None:
    setting, key, value = TABLE[name], f"setting_{name}", getattr(workspace.settings, name)

    def store() -> None:
        if (typed := st.session_state[key]) is not None:  # an emptied box gets its value back
            workspace.settings = replace(workspace.settings, **{name: typed})

    if st.session_state.get(key) != value:  # setting it on every redraw would wipe what is being typed
        st.session_state[key] = value
    label = f"{setting.label} ({setting.symbol})" if setting.symbol else setting.label
    common: dict[str, Any] = {"label": label, "key": key, "help": setting.help, "on_change": store}
    if isinstance(value, bool):
        st.toggle(**common)
    elif setting.choices:
        st.selectbox(options=setting.choices, **common)
    elif (setting.low, setting.high) == (0, 1):
        st.slider(min_value=0.0, max_value=1.0, step=setting.step, format="%.1f", **common)
    else:
        kind = int if setting.step == 1 else float
        limits: dict[str, Any] = {
            "min_value": kind(setting.low),
            "max_value": kind(setting.high),
            "step": setting.step,
        }
        st.number_input(value=None, **limits, **common)  # with a default, emptying it would set that
