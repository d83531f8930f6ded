"""Tells visitors apart by a random token in the tab's sessionStorage, which a refresh keeps."""

import streamlit as st

from gbfs.ui.components import mount

TOKEN = "visitor_token"
_CAME_BACK = "visitor_came_back"


def greet_visitor() -> None:
    """Ask the tab for its token. The first run of a session ends here, and the answer starts the next."""
    if TOKEN in st.session_state:
        return
    greeting = mount("visitor", "visitor", on_greeting_change=lambda: None).greeting
    if not greeting:
        st.stop()
    st.session_state[TOKEN], st.session_state[_CAME_BACK] = str(greeting["token"]), greeting["cameBack"]
    st.rerun()


def visitor_token() -> str:
    return st.session_state[TOKEN]


def came_back() -> bool:
    """Whether this session began with a refresh, the Back button or a new connection, and not with a link."""
    return bool(st.session_state.get(_CAME_BACK))
