"""The μ path as a curve, and who is in at each price. Every point's `customdata` is its price."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gbfs.bags import BagSet
from gbfs.figures.axes import across_axis, guessing_label, guessing_line, plot_layout, upward_axis
from gbfs.figures.colors import ACCENT, MUTED
from gbfs.figures.rows import colors_of
from gbfs.figures.style import CLEAR, GUTTER, Figure, name_label, scatter
from gbfs.figures.text import escape_plotly
from gbfs.model.metrics import Metric
from gbfs.words import amount

_ACROSS = {"n_features": "features kept", "n_bags": "bags kept", "cost": "total cost"}
_ROWS = 14
_ROOM_FOR_CURVE = 0.6  # of the width, up to the last marked point; its label takes the rest
_BAND = "rgba(139, 147, 161, 0.2)"


class Marked(NamedTuple):
    """The prices that the curve labels, by these names."""

    recommended: float | None
    noise_floor: float
    least_loss: float | None


def curve_figure(
    table: pd.DataFrame, marked: Marked, chance: float, metric: Metric, across: str, measure: str
) -> Figure:
    table = table.sort_values([across, "mu"], ascending=[True, False])
    # Logarithmic, yet with a place for 0.
    unit = 1.0 if across != "cost" else table["cost"].max() / 20 or 1.0
    x, y, error = np.log1p(table[across] / unit), table[measure], table[f"{measure}_se"].fillna(0)
    values = [metric.text(value) if measure == "score" else f"loss {value:.4g}" for value in y]
    hovers = [
        f"μ = {amount(mu)}: {_ACROSS[across]} {amount(round(size, 1))}<br>{value}"
        for mu, size, value in zip(table["mu"], table[across], values, strict=True)
    ]
    is_chosen = (table["mu"] == marked.recommended).to_numpy()
    outline = scatter("lines", [*x, *x[::-1]], [*(y + error), *(y - error)[::-1]], line={"color": CLEAR})
    band = outline | {"fill": "toself", "fillcolor": _BAND, "hoverinfo": "skip"}
    line = scatter("lines", x, y, line={"width": 2}, hoverinfo="skip")
    sizes, colors = np.where(is_chosen, 15, 8).tolist(), np.where(is_chosen, ACCENT, MUTED).tolist()
    marker = {"size": sizes, "color": colors, "opacity": 1, "line": {"width": 0}}
    prices = table["mu"].tolist()
    points = scatter("markers", x, y, marker=marker, customdata=prices, text=hovers, hoverinfo="text")
    ticks = [0, *(step * 10.0**power for power in range(-6, 13) for step in (1, 2, 5))]
    ticks = [tick for tick in ticks if tick == 0 or unit * 0.7 <= tick <= table[across].max()]
    is_percent = measure == "score" and metric.is_percent
    title = f"{metric.title if measure == 'score' else 'Loss'} on held-out rows"
    marks = _marks(
        marked, pd.DataFrame({"x": x, "y": y}).set_axis(table["mu"]), (y - error).min(), (y + error).max()
    )
    widest = max([1.04 * x.max(), *(mark["x"] / _ROOM_FOR_CURVE for mark in marks)]) or 1.0
    layout: dict[str, Any] = {
        **plot_layout(title),
        "xaxis": {
            **across_axis(f"{_ACROSS[across]}, on average"),
            "range": [-0.04 * widest, widest],
            "tickvals": np.log1p(np.array(ticks) / unit).tolist(),
            "ticktext": list(map(amount, ticks)),
            "tickangle": 0,
        },
        "yaxis": upward_axis(".1~%" if is_percent else ""),
        "annotations": list(marks),
    }
    constant = table.loc[table["n_features"] == 0, "loss"].tolist()[:1]
    guesses = [chance] if measure == "score" else constant
    layout["annotations"] += [
        guessing_label(guess) | {"xanchor": "left", "yanchor": "middle"} for guess in guesses
    ]
    layout["margin"]["r"] = 64  # for that label, where the curve cannot cross it
    return {
        "data": [band, line, points, *(guessing_line(guess, 0, widest) for guess in guesses)],
        "layout": layout,
    }


def _marks(marked: Marked, places: pd.DataFrame, low: float, high: float) -> list[dict[str, Any]]:
    """Labels on stalks, each at its own level, since the marked points tend to be neighbours."""
    names: dict[float, list[str]] = defaultdict(list)
    for name, mu in marked._asdict().items():
        if mu is not None and mu in places.index and np.isfinite(places.loc[mu, "y"]):
            names[mu].append(name.replace("_", " "))
    # Labels read to the right, each under those whose stalks it would otherwise cross.
    in_order = sorted(names, key=lambda mu: -places.loc[mu, "x"])
    beside = places.loc[places["x"] >= places.loc[list(names), "x"].min(), "y"]
    hang_down = beside.min() - low > high - beside.max()
    marks = []
    for rank, mu in enumerate(in_order):
        (x, y), level = places.loc[mu], 0.14 + 0.15 * (len(names) - 1 - rank)
        color = ACCENT if mu == marked.recommended else MUTED
        price = "no feature" if mu == places.index.max() else f"μ = {amount(mu)}"
        text = f"{',<br>'.join(names[mu])} ({price})"
        marks.append(
            {
                "text": f"<b>{text}</b>" if mu == marked.recommended else text,
                "x": x,
                "y": y,
                "ax": 0,
                "ay": low + (high - low) * (level if hang_down else 1 - level),
                "ayref": "y",
                "xanchor": "left",
                "arrowhead": 0,
                "arrowwidth": 1,
                "arrowcolor": color,
                "standoff": 6,
                "borderpad": 4,
                "font": {"color": color},
            }
        )
    return marks


def members_figure(
    selection: pd.DataFrame, prices: list[float], recommended: float | None, bags: BagSet, kind: str
) -> Figure:
    selection = selection[selection["kind"] == kind]
    ranked = selection.groupby("name", sort=False)["share"].sum().sort_values(ascending=False, kind="stable")
    names = ranked.index[:_ROWS].tolist()
    shown = selection[selection["name"].isin(names)]
    colors = dict(zip(names, colors_of([kind] * len(names), names, bags), strict=True))
    marker = {
        "symbol": "square",
        "size": 12,
        "color": [colors[name] for name in shown["name"]],
        "opacity": (0.16 + 0.84 * shown["share"] ** 1.5).tolist(),
        "line": {"width": 0},
    }
    text = [
        f"{escape_plotly(name)}<br>at μ = {amount(mu)}, kept in {share:.0%} of the folds"
        for name, mu, share in zip(shown["name"], shown["mu"], shown["share"], strict=True)
    ]
    x, y = map(prices.index, shown["mu"]), map(names.index, shown["name"])
    squares = scatter("markers", x, y, marker=marker, customdata=[*shown["mu"]], text=text, hoverinfo="text")
    more = f" (first {_ROWS} of {len(ranked):,})" if len(ranked) > _ROWS else ""
    ticks = range(1, len(prices), 1 + len(prices) // 10)
    layout: dict[str, Any] = {
        **plot_layout(f"Which {kind}s are kept{more}", GUTTER),
        "xaxis": {
            **across_axis("price μ (pale: kept in few folds)"),
            "range": [-0.7, max(8, len(prices)) - 0.3],
            "tickvals": list(ticks),
            "ticktext": [amount(prices[place]) for place in ticks],
            "tickangle": 0,
            "showgrid": False,
        },
        "yaxis": {
            "range": [max(8, len(names)) - 0.4, -0.6],
            "tickvals": list(range(len(names))),
            "ticktext": list(map(name_label, names)),
            "automargin": False,
            "showgrid": False,
        },
    }
    if recommended is not None:
        place = prices.index(recommended)
        column = {"x0": place - 0.55, "x1": place + 0.55, "y0": 0, "y1": 1, "yref": "paper"}
        layout["shapes"] = [
            {"type": "rect", "layer": "below", "line": {"color": ACCENT, "width": 1.5}, **column}
        ]
    return {"data": [squares], "layout": layout}
