"""A Plotly chart that is updated in place. `st.plotly_chart` remounts, which flickers and loses the zoom."""

import textwrap
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from plotly.io.json import to_json_plotly

from gbfs.export.charts import drawn_numbers
from gbfs.figures.style import TEMPLATE, Figure
from gbfs.ui.downloads import TableSource, table_file
from gbfs.ui.server.components import mount
from gbfs.ui.workspace import current_workspace

_FOOTNOTE_WIDTH = 110  # characters


@dataclass(frozen=True)
class Point:
    trace: int
    index: int | list[int]  # [row, column] on a heatmap
    x: Any
    y: Any
    customdata: Any = None


def show_chart(
    figure: go.Figure | Figure,
    key: str,
    *,
    height: int = 320,
    fills: bool = False,
    selectable: bool = False,
    title: str = "",
    fitted_on: str = "",
    numbers: TableSource | None = None,
    menu_is_open: bool = False,
) -> list[Point]:
    """Draw `figure` in the app's theme. A zoom lasts until the figure's `layout.uirevision` changes.

    With `fills`, it is as high as a style sheet makes its `.gbfs-chart`, and `height` is a saved picture's.

    With `selectable`, a click or a finished lasso or box (see `layout.dragmode`) reruns the page, and that
    one run gets its points, as a button's click does.

    Its menu saves it as SVG, PNG or CSV. A saved picture has `title` above it, unless the figure has its
    own, and `fitted_on` below. The CSV holds `numbers`, which by default are the values that were drawn.
    """
    spec = figure.to_dict() if isinstance(figure, go.Figure) else figure
    layout = {"uirevision": key, **spec.get("layout", {}), "template": TEMPLATE, "height": height}
    footnote = f"Fitted on {fitted_on}." if fitted_on else f"Data: {current_workspace().dataset.name}."
    data = {
        "figure": to_json_plotly({"data": spec["data"], "layout": layout}),
        "fills": fills,
        "selectable": selectable,
        "name": key.replace("_", " "),
        "title": "" if layout.get("title") else title,
        "footnote": textwrap.wrap(footnote, _FOOTNOTE_WIDTH),
        "menuIsOpen": menu_is_open,
    }
    # The numbers are sent only when they are asked for.
    if asked := st.session_state.get(key, {}).get("numbers"):
        table = drawn_numbers(spec) if numbers is None else numbers
        data["numbers"] = {"asked": asked, "csv": table_file(table, fitted_on).decode()}
    events = {"on_points_change": lambda: None, "on_numbers_change": lambda: None}
    result = mount("chart", key, data, height="content" if fills else height + 2, **events)
    return [Point(**point) for point in result.points or ()]
