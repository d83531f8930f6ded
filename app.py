"""GBFS Explorer. Start it with `streamlit run app.py`."""

import streamlit as st

from gbfs.ui.server.components import STATIC, routes
from gbfs.ui.server.serving import limit_hosts
from gbfs.ui.server.startup import lifespan, wait_for_imports
from gbfs.ui.server.visitor import greet_visitor

PAGES = ("data", "bags", "fit", "result", "tune", "compare", "learn")
LANDING = "fit"


def main() -> None:
    """What surrounds every page: the navigation, the look and the visitor's identity."""
    pages = [st.Page(f"pages/{name}.py", title=name.title(), default=name == LANDING) for name in PAGES]
    page = st.navigation(pages, position="top")
    logo = (STATIC / "logo.svg").read_text(encoding="utf-8")
    st.set_page_config(page_title=f"{page.title} · GBFS Explorer", page_icon=logo, layout="wide")
    st.logo(logo)
    st.html(STATIC / "app.css")
    greet_visitor()
    wait_for_imports()
    page.run()


limit_hosts()
app = st.App(main, routes=routes(PAGES, LANDING), lifespan=lifespan)
