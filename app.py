"""GBFS Explorer. Start it with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from gbfs.ui.components import static_routes
from gbfs.ui.shell import open_page


def main() -> None:
    files = {
        title: Path(__file__).parent / "pages" / f"{title.lower()}.py" for title in ("Fit", "Data", "Bags")
    }
    open_page([st.Page(file, title=title) for title, file in files.items() if file.exists()])


app = st.App(main, routes=static_routes())
