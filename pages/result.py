"""The Result page: the score and the list to publish, and the model to use."""

import streamlit as st

from gbfs.export.report import LISTING_CSS
from gbfs.ui.fit.picker import show_picker
from gbfs.ui.result.answer import show_answer, show_methods
from gbfs.ui.result.below import chosen_threshold, show_below
from gbfs.ui.result.scoring import show_scoring
from gbfs.ui.result.side import show_downloads, show_notes, show_relation, show_size
from gbfs.ui.server.components import STATIC
from gbfs.ui.server.startup import wait_for_engine
from gbfs.ui.workspace import current_workspace

st.html(STATIC / "result.css")
st.html(f"<style>{LISTING_CSS.read_text(encoding='utf-8')}</style>")
wait_for_engine()
workspace = current_workspace()
show_picker(workspace)
with st.container(key="result_screen", horizontal=True, wrap=False):
    with st.container(key="result_stage", gap=None):
        result, is_whole = show_answer(workspace)
    with st.container(key="result_side", width=250, gap="small"):
        show_size(workspace, result)
        show_downloads(workspace, result if is_whole else None)
        show_relation(workspace, result)
        show_notes(workspace)
if result:
    show_below(workspace, result)
    show_scoring(workspace, result, chosen_threshold(workspace))
    show_methods(result, is_whole)
