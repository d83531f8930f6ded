"""The row of tabs under the first screen, with the cursor beside it."""

from dataclasses import replace

import streamlit as st

from gbfs.ui.fit.cursor import resting_cursor
from gbfs.ui.fit.run import Run
from gbfs.ui.views.bags import show_bags
from gbfs.ui.views.learned import show_learned
from gbfs.ui.views.pinned import show_pinned
from gbfs.ui.views.scene import Scene
from gbfs.ui.views.selection import show_selection
from gbfs.ui.views.tree import show_tree
from gbfs.ui.views.why_not import show_why_not
from gbfs.ui.workspace import Workspace

VIEWS = {
    "Selected": show_selection,
    "Why not?": show_why_not,
    "Tree": show_tree,
    "Model": show_learned,
    "Bags": show_bags,
    "Pinned": show_pinned,
}
_SCENE = "scene"


def show_views(workspace: Workspace) -> None:
    run = Run(workspace)
    with st.container(key="views", gap=None):
        rest = resting_cursor()
        *tabs, export = st.tabs([*VIEWS, "Export"], key="view", on_change="rerun")
    if rest is None:  # the first screen comes first
        return
    if export.open:
        from gbfs.ui.export.view import show_export  # not needed for the first screen, so not loaded for it

        with export:
            show_export(workspace, run)
    for tab, show in zip(tabs, VIEWS.values(), strict=True):
        if tab.open and (scene := _scene(workspace, run, rest.tree)):
            with tab:
                show(scene)


def _scene(workspace: Workspace, run: Run, cursor: int | None) -> Scene | None:
    """While a new fit runs, the last one on the same data stays, so that the page does not jump."""
    done = run.done
    if done and run.model is not None and run.story:
        scene = Scene(
            workspace, run.recipe, run.model, run.story, run.key, run.seconds, run.stand_ins, cursor
        )
        st.session_state[_SCENE] = scene
        return scene
    before = st.session_state.get(_SCENE)
    if done or before is None or before.recipe.dataset is not workspace.dataset:
        st.session_state[_SCENE] = None
        return None
    return replace(before, cursor=cursor)
