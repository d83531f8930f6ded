"""The views of bags: the map, and three studies of them."""

import streamlit as st

from gbfs.ui.kept import kept
from gbfs.ui.views.bag_map import show_bag_map
from gbfs.ui.views.bag_studies import show_bags_alone, show_ladder, show_shuffle_test
from gbfs.ui.views.scene import Scene

_VIEWS = {
    "Map": show_bag_map,
    "Each bag alone": show_bags_alone,
    "What each adds": show_ladder,
    "Are they informative?": show_shuffle_test,
}


def show_bags(scene: Scene) -> None:
    workspace = scene.workspace
    if scene.recipe.bags.members:
        view = st.segmented_control(
            "View of the bags",
            _VIEWS,
            required=True,
            label_visibility="collapsed",
            **kept(workspace, "bags_view", "Map", _VIEWS),
        )
        _VIEWS[view](scene)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "A bag is a group of features that is paid for as one. This fit has none.", width="content"
        )
        if workspace.bags.members:
            st.button("Turn the bags on", type="primary", on_click=setattr, args=(workspace, "bags_on", True))
        else:
            st.page_link("pages/bags.py", label="Make some", icon=":material/arrow_forward:")
    show_bag_map(scene)
