"""Tells visitors apart by a random token in the tab's sessionStorage, which a refresh keeps."""

from collections.abc import Callable

import msgspec
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gbfs.ui.server.components import mount
from gbfs.ui.server.copies import Copies
from gbfs.ui.server.store import STORE, Held, Tab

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


def came_back() -> bool:
    """Whether this session began with a refresh, the Back button or a new connection, and not with a link."""
    return st.session_state[_GREETING].came_back


def workspace_of_tab(recover: Callable[[Copies], Held]) -> Held:
    """If the store has none, `recover` makes one from what the browser has kept."""
    greeting = st.session_state[_GREETING]
    _enter(greeting.token, greeting, recover)
    return STORE.find(greeting.token)


@st.cache_resource(scope="session", on_release=STORE.leave, show_spinner=False)
def _enter(token: str, _greeting: Greeting, _recover: Callable[[Copies], Held]) -> Tab:
    context = get_script_run_ctx()
    assert context
    # A session that is connected again does not greet again, so its browser's word is heard only once.
    original, browser, _greeting.browser = STORE.find(_greeting.copy_of), _greeting.browser, None
    tab = Tab(token, context.session_id)
    workspace = STORE.enter(tab, original.copy if original else lambda: _recover(browser or Copies()))
    if browser:
        workspace.hear(browser)
    return tab
