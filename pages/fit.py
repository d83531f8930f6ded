import streamlit as st

from gbfs.ui.text import escape_markdown
from gbfs.ui.workspace import current_workspace

st.markdown(escape_markdown(current_workspace().dataset.name))
