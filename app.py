"""GBFS Explorer. Start it with `streamlit run app.py`."""

import streamlit as st

from gbfs.ui.components import routes
from gbfs.ui.serving import limit_hosts
from gbfs.ui.shell import open_page
from gbfs.ui.startup import lifespan

PAGES = ("fit", "data", "bags", "tune", "compare", "learn")


def main() -> None:
    open_page([st.Page(f"pages/{page}.py", title=page.title()) for page in PAGES])


limit_hosts()
app = st.App(main, routes=routes(PAGES), lifespan=lifespan)
