"""Tells visitors apart by a random token in the tab's sessionStorage, which a refresh keeps."""

import streamlit as st

from gbfs.ui.components import mount

TOKEN = "visitor_token"


def greet_visitor() -> None:
    """Ask the tab for its token. The first run of a session ends here, and the answer starts the next."""
    if TOKEN in st.session_state:
        return
    token = mount("visitor", "visitor", on_token_change=lambda: None).token
    if not isinstance(token, str):
        st.stop()
    st.session_state[TOKEN] = token
    st.rerun()


def visitor_token() -> str:
    return st.session_state[TOKEN]
