"""Tells visitors apart by a random token in the tab's sessionStorage, which a refresh keeps."""

import msgspec
import streamlit as st

from gbfs.ui.server.components import mount
from gbfs.ui.server.copies import Copies

_GREETING = "visitor_greeting"


class Greeting(msgspec.Struct, rename="camel"):
    token: str
    came_back: bool
    copy_of: str | None  # the token of the tab that this one is a duplicate of
    browser: Copies | None


def greet_visitor() -> None:
    """Ask the tab for its token. The first run of a session ends here, and the answer starts the next."""
    if _GREETING in st.session_state:
        return
    answer = mount("visitor", "visitor", on_greeting_change=lambda: None).greeting
    if not answer:
        st.stop()
    st.session_state[_GREETING] = msgspec.convert(answer, Greeting)
    st.rerun()


def greeting() -> Greeting:
    return st.session_state[_GREETING]


def came_back() -> bool:
    """Whether this session began with a refresh, the Back button or a new connection, and not with a link."""
    return greeting().came_back
