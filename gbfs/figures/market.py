"""The market: the best waiting features' gains as bars against their prices, with a frame for each round."""

import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from gbfs.figures.by_tree import AXIS_NAME
from gbfs.figures.colors import MUTED, color_of
from gbfs.figures.style import GUTTER, UNMEASURED, Figure, bars_across, figure_of, name_label, scatter
from gbfs.figures.text import escape_plotly
from gbfs.model.replay import MarketDay, Offer
from gbfs.words import nats

ROWS = 7
_WAITING_OPACITY = 0.4
_SHORT = {
    "outbid": "not the best",
    "lost to a pair": "not the best",
    "failed on ranks": "outliers",
    "under λ": "too late",
    "not scouted": "passed over",
}
# An error bar, because its height follows the rows' and a marker's does not.
_PRICE_MARK = {
    "marker": {"size": 1},
    "error_y": {"type": "constant", "value": 0.44, "width": 0, "thickness": 2.5},
}
_HATCH = {"fillmode": "overlay", "fgcolor": "#fff", "fgopacity": 0.85, "size": 8, "solidity": 0.25}
_FLOOR_MARK = {"symbol": "triangle-left", "size": 11, "color": MUTED, "line": {"color": "#fff", "width": 1}}


def market_figure(
    days: Sequence[MarketDay], mu: float, times_paid: float, colors: Mapping[str, str]
) -> Figure:
    """The figure shows the first round. Its frame named "12" holds what is different at round 12."""
    # A length is x / (x + middle): the price stays in the middle, and no gain runs off the chart.
    gains = [offer.gain for day in days for offer in day.offers if offer.admitted and offer.gain > 0]
    middle = mu or statistics.median(gains or [1])
    frames: list[dict[str, Any]] = []
    seats: list[Offer | None] = [None] * ROWS
    for day in days:
        seats = _seat(day.offers, seats)
        frames.append({"name": str(day.iteration), **_frame(seats, middle, times_paid, colors)})

    first = frames[0] if frames else _frame(seats, middle, times_paid, colors)
    rows = list(range(ROWS))
    traces = [
        bars_across((), rows, name="gain", width=0.62, hoverinfo="text"),
        scatter("markers", (), rows, name="price", hoverinfo="skip", yaxis="y2", **_PRICE_MARK),
        scatter("markers", (), rows, name="noise floor", hoverinfo="skip", marker=_FLOOR_MARK),
    ]
    ticks, fixed = [0, middle, middle * 10], {"fixedrange": True, **UNMEASURED}
    places = [_length(tick, middle) for tick in ticks]
    words = [f"μ = {nats(mu)}" if mu and tick == mu else f"{float(f'{tick:.2g}'):,g}" for tick in ticks]
    down = fixed | {"range": [ROWS - 0.5, -0.5], "tickvals": rows, "showgrid": False, "ticklabelstandoff": 6}
    offers = [offer for day in days for offer in day.offers]
    key = ["▨ slope"] * any(o.by_slope for o in offers) + ["◀ floor"] * any(o.floor for o in offers)
    figure = figure_of(
        (trace | changing for trace, changing in zip(traces, first["data"], strict=True)),
        "Waiting: gain against price" if mu else "Waiting: gain, at no price",
        annotations=[AXIS_NAME | {"text": "  ".join(key), "xshift": 2, "font": {"color": MUTED}}]
        if key
        else [],
        margin={"l": GUTTER, "r": 118, "t": 56, "b": 24},
        xaxis=fixed | {"range": [-0.01, 1], "tickangle": 0, "tickvals": places, "ticktext": words},
        yaxis=down | first["layout"]["yaxis"],
        yaxis2=down | {"overlaying": "y", "side": "right"} | first["layout"]["yaxis2"],
    )
    return figure | {"frames": frames}


def _seat(offers: Sequence[Offer], before: Sequence[Offer | None]) -> list[Offer | None]:
    """The day's best offers, each in the row that it had the day before, so that the eye can follow a bar."""
    bids = [offer for offer in offers if offer.used or offer.gain > 0]
    ranked = sorted(bids, key=lambda offer: (not offer.admitted, not offer.used, offer.barrier - offer.gain))
    shown = {offer.feature: offer for offer in ranked[:ROWS]}
    kept = [shown.pop(offer.feature, None) if offer else None for offer in before]
    newcomers = iter(shown.values())
    return sorted((offer or next(newcomers, None) for offer in kept), key=lambda offer: offer is None)


def _frame(
    seats: Sequence[Offer | None], middle: float, times_paid: float, colors: Mapping[str, str]
) -> Figure:
    marker = {
        "color": [color_of(offer.bag if offer else None, colors) for offer in seats],
        "opacity": [1 if offer and offer.used else _WAITING_OPACITY for offer in seats],
        "pattern": _HATCH | {"shape": ["/" if offer and offer.by_slope else "" for offer in seats]},
    }
    return {
        "data": [
            {
                "type": "bar",
                "x": [_length(offer.gain, middle) if offer else 0 for offer in seats],
                "marker": marker,
                "hovertext": [_describe(offer) if offer else "" for offer in seats],
            },
            {"type": "scatter", "x": [_length(offer.price, middle) if offer else None for offer in seats]},
            {"type": "scatter", "x": [_length(o.floor, middle) if o and o.floor else None for o in seats]},
        ],
        "layout": {
            "yaxis": {"ticktext": [name_label(offer.feature) if offer else " " for offer in seats]},
            "yaxis2": {"ticktext": [_status(offer, times_paid) if offer else " " for offer in seats]},
        },
    }


def _length(value: float, middle: float) -> float:
    return round(max(value, 0) / (max(value, 0) + middle), 3)


def _status(offer: Offer, times_paid: float) -> str:
    gain, is_free = nats(offer.gain), offer.bag is not None and not offer.price
    if offer.admitted:
        return (
            f"<b>{gain}, {'joins a pair' if offer.partner else 'joins free' if is_free else 'admitted'}</b>"
        )
    if offer.used:
        return f"<b>{gain}, pays again</b>"
    if offer.outcome in ("under price", "outbid"):
        if 0 < offer.paid < 1:
            return f"{gain}, paid {offer.paid * times_paid:.2g}/{times_paid:g}"
        if is_free:
            return f"{gain}, free"
        if offer.outcome == "under price" or not offer.price:
            return gain
    return f"{gain}, {_SHORT.get(offer.outcome, offer.outcome)}"


def _describe(offer: Offer) -> str:
    where = f"at depth {(offer.node + 1).bit_length() - 1}" if offer.node else "at the root"
    how = "as a slope" if offer.by_slope else f"as a cut {where}"
    lines = [
        f"<b>{escape_plotly(offer.feature)}</b>, {how}: {offer.fate}",
        f"gain {nats(offer.gain)}, price {nats(offer.price)}"
        + (f", noise floor {nats(offer.floor)}" if offer.floor else ""),
        f"as a pair with {escape_plotly(offer.partner)}" if offer.partner else "",
        f"+ {nats(offer.rival)} to beat {escape_plotly(offer.opponent)}" if offer.rival > 0 else "",
    ]
    return "<br>".join(filter(None, lines))
