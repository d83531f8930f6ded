"""The Result page: the score and the list to publish, and the model to use."""

import streamlit as st

from gbfs.figures.text import with_bold_lead
from gbfs.studies.final import FinalResult, final_result
from gbfs.ui.fit.picker import show_picker
from gbfs.ui.server.startup import wait_for_engine
from gbfs.ui.study import offer_study
from gbfs.ui.workspace import current_workspace


def show(result: FinalResult, is_whole: bool) -> None:
    if is_whole:
        st.markdown(with_bold_lead(*result.finding))
        st.dataframe(result.table, hide_index=True)


wait_for_engine()
workspace = current_workspace()
show_picker(workspace)
offer_study(workspace, final_result, show, workspace.recipe, start=True)
