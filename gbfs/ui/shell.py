"""What surrounds every page: the look, the navigation and the visitor's identity."""

import streamlit as st

from gbfs.ui.server.components import STATIC
from gbfs.ui.server.startup import wait_for_imports
from gbfs.ui.server.visitor import greet_visitor


def open_page(pages: list[st.Page]) -> None:
    page = st.navigation(pages, position="top")
    logo = (STATIC / "logo.svg").read_text(encoding="utf-8")
    st.set_page_config(page_title=f"{page.title} · GBFS Explorer", page_icon=logo, layout="wide")
    st.logo(logo)
    st.html(STATIC / "app.css")
    greet_visitor()
    wait_for_imports()
    page.run()
