"""GBFS Explorer. Start it with `streamlit run app.py`."""

import streamlit as st

from gbfs.ui.components import static_routes
from gbfs.ui.shell import open_page
from gbfs.ui.startup import start_engine


def main() -> None:
    open_page(
        [
            st.Page(f"pages/{title.lower()}.py", title=title)
            for title in ("Fit", "Data", "Bags", "Tune", "Compare", "Learn")
        ]
    )


app = st.App(main, routes=static_routes(), lifespan=start_engine)
