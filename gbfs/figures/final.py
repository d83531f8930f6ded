"""The final list: a bar for each feature, and beside it how sure that feature is."""

import pandas as pd

from gbfs.bags import BagSet
from gbfs.figures.colors import MUTED
from gbfs.figures.rows import bars_figure
from gbfs.figures.style import Figure, note
from gbfs.figures.text import escape_plotly

_MARGIN = 262  # pixels, for the last bar's label and the columns


def list_figure(title: str, table: pd.DataFrame, bags: BagSet) -> Figure:
    """`table` has `feature`, `importance` and `share`, and as text `q` and `support`."""
    rows = table.assign(name=table["feature"], kind="feature", kept=table["support"] != "")
    figure = bars_figure(
        title, rows, rows["importance"], rows["importance"].map("{:.0%}".format).tolist(), bags
    )
    columns = {
        "in folds": (92, "right", rows["share"].map("{:.0%}".format)),
        "q": (154, "right", rows["q"]),
        "": (164, "left", rows["support"]),
    }
    heading = {"font": {"color": MUTED}, "yref": "paper", "y": 1, "yanchor": "bottom"}
    figure["layout"]["margin"]["r"] = _MARGIN
    figure["layout"]["annotations"] = [
        note(escape_plotly(text), y=place, x=1, xref="paper", xanchor=side, xshift=shift)
        | (heading if place < 0 else {})
        for name, (shift, side, texts) in columns.items()
        for place, text in enumerate([name, *texts], start=-1)
        if text and len(rows)
    ]
    return figure
