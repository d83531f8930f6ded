"""A waterfall from the baseline to one row's prediction."""

import numpy as np
import pandas as pd

from gbfs.figures.colors import MUTED, PALETTE
from gbfs.figures.curves import label, titled
from gbfs.figures.style import Figure, bars_across, figure_of, note, scatter, upright
from gbfs.words import counted

_MOST_BARS = 10


def reasons_figure(table: pd.DataFrame, baseline: float, unit: str) -> Figure:
    """`table` has each `feature`, its `value` as text, and its `contribution`, the largest first."""
    names = [f"{label(row.feature, 22)} = {label(row.value, 16)}" for row in table.itertuples()]
    parts = table["contribution"].tolist()
    if len(parts) > _MOST_BARS:
        shown = _MOST_BARS - 1
        names[shown:], parts[shown:] = [counted(len(parts) - shown, "other feature")], [sum(parts[shown:])]
    ends, last = np.cumsum([baseline, *parts]).tolist(), len(parts) + 1
    colors = [PALETTE[1] if part > 0 else PALETTE[0] for part in parts]
    bars = bars_across(parts, range(1, last), base=ends[:-1], marker={"color": colors}, hoverinfo="skip")
    look = {"marker": {"size": 11, "symbol": "diamond"}, "hoverinfo": "x", "cliponaxis": False}
    digits = max(0, 2 - int(np.floor(np.log10(max(map(abs, parts), default=0) or abs(baseline) or 1))))
    texts = [
        f"{baseline:z,.{digits}f}",
        *(f"{part:+z,.{digits}f}" for part in parts),
        f"<b>{ends[-1]:z,.{digits}f}</b>",
    ]
    rows = {"tickvals": list(range(last + 1)), "ticktext": ["baseline", *names, "<b>prediction</b>"]}
    return figure_of(
        [bars, scatter("markers", [baseline, ends[-1]], [0, last], **look)],
        "What moved this prediction",
        height=110 + 26 * max(last + 1, 6),
        margin={"r": 84},
        dragmode=False,
        xaxis=titled(label(unit, 48)),
        yaxis={
            "range": [last + 0.5, -0.5],
            "showgrid": False,
            "fixedrange": True,
            "ticklabelstandoff": 8,
            **rows,
        },
        shapes=[upright(baseline, color=MUTED, width=1, dash="dot")],
        annotations=[
            note(text.replace("-", "−"), x=1, xref="paper", xanchor="right", xshift=76, y=place)
            for place, text in enumerate(texts)
        ],
    )
