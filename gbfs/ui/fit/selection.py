"""The table of selected features, below the first screen."""

import pandas as pd
import streamlit as st

from gbfs.studies.story import Story


def show_selection(story: Story, tree: int) -> None:
    """The features that are in by `tree`."""
    st.subheader("Selected features" if tree == story.trees else f"Selected by tree {tree}", anchor=False)
    rows = [
        {
            "Feature": entry.feature,
            "Bag": entry.bag,
            "Admitted by tree": entry.tree,
            "Gain then": entry.gain,
            "Price paid": entry.price,
            "Trees that use it": sum(use <= tree for use in entry.used_in),
            "Note": f"with {entry.partner}" if entry.partner else "free rider" if entry.free_rider else None,
        }
        for entry in story.admissions
        if entry.tree <= tree
    ]
    if not rows:
        st.markdown("None yet. Move the cursor on, or lower μ.")
        return
    in_nats = st.column_config.NumberColumn(format="%.1f", help="In nats, at the split that admitted it.")
    st.dataframe(
        pd.DataFrame(rows).dropna(axis="columns", how="all"),
        hide_index=True,
        placeholder="",
        column_config={"Gain then": in_nats, "Price paid": in_nats},
    )
