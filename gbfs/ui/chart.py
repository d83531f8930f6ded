"""A Plotly chart that is updated in place. `st.plotly_chart` remounts, which flickers and loses the zoom."""

from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go
from plotly.io.json import to_json_plotly

from gbfs.ui.components import mount
from gbfs.ui.figures.style import TEMPLATE, Figure


@dataclass(frozen=True)
class Point:
    trace: int
    index: int | list[int]  # [row, column] on a heatmap
    x: Any
    y: Any
    customdata: Any = None


def show_chart(
    figure: go.Figure | Figure, key: str, *, height: int = 320, selectable: bool = False
) -> list[Point]:
    """Draw `figure` in the app's theme. A zoom lasts until the figure's `layout.uirevision` changes.

    With `selectable`, a click or a finished lasso or box (see `layout.dragmode`) reruns the page, and that
    one run gets its points, as a button's click does.
    """
    spec = figure.to_dict() if isinstance(figure, go.Figure) else figure
    layout = {"uirevision": key, **spec.get("layout", {}), "template": TEMPLATE, "height": height}
    data = {"figure": to_json_plotly({"data": spec["data"], "layout": layout}), "selectable": selectable}
    result = mount("chart", key, data, height=height + 2, on_points_change=lambda: None)
    return [Point(**point) for point in result.points or ()]
