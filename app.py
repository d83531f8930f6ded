"""GBFS Explorer. Start it with `streamlit run app.py`."""

import streamlit as st

from gbfs.ui.server.components import routes
from gbfs.ui.server.serving import limit_hosts
from gbfs.ui.server.startup import lifespan
from gbfs.ui.shell import open_page

PAGES = ("fit", "data", "bags", "tune", "compare", "learn")


def main() -> None:
    open_page([st.Page(f"pages/{page}.py", title=page.title()) for page in PAGES])


limit_hosts()
app = st.App(main, routes=routes(PAGES), lifespan=lifespan)
