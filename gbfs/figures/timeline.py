"""The admission timeline: a row per selected feature, with the round that admitted it and each later use."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from gbfs.figures.by_tree import AXIS_NAME, MARGIN, TreeAxis
from gbfs.figures.colors import color_of
from gbfs.figures.style import Figure, Trace, figure_of, fixed_range, name_label, scatter
from gbfs.figures.text import escape_plotly
from gbfs.model.story import Admission, Story
from gbfs.words import FREE_RIDER, nats, shorten

MOST_ROWS = 40
ROW_PIXELS = 19  # the least that keeps the names apart
_LEAN = 0.008  # of the axis: a slope's stroke leans, and a tree's is upright


def timeline_rows(story: Story) -> list[Admission]:
    """In order of admission; of very many, those that gained the most."""
    strongest = sorted(story.admissions, key=lambda entry: -entry.total_gain)[:MOST_ROWS]
    shown = {entry.feature for entry in strongest}
    return [entry for entry in story.admissions if entry.feature in shown]


def timeline_figure(story: Story, axis: TreeAxis, colors: Mapping[str, str]) -> Figure:
    rows = timeline_rows(story)
    bags = dict.fromkeys(entry.bag for entry in rows)
    title = f"{len(rows)} admitted, by round"
    if len(rows) < len(story.admissions):
        title = f"The strongest {len(rows)} of {len(story.admissions):,} admitted"
    data = [
        *(_uses(rows, story.slopes, bag, axis, colors) for bag in bags),
        _pairs(rows, axis),
        _admissions(rows, axis, colors),
    ]
    if not rows:  # Plotly needs a point on an axis before it heeds the axis's extent
        data = [scatter("text", [axis.place(axis.span) / 2], [-1.5], text=["none"])]
    n_rows, names = max(len(rows), 4), [name_label(entry.feature) for entry in rows]
    labels = {"tickvals": [-row for row in range(len(rows))], "ticktext": names, "ticklabelstandoff": 6}
    return figure_of(
        data,
        title,
        height=MARGIN["t"] + MARGIN["b"] + ROW_PIXELS * n_rows,
        margin=MARGIN,
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        showlegend=any(bags),
        annotations=[AXIS_NAME],
        xaxis=axis.layout(),
        yaxis=fixed_range(0.5 - n_rows, 0.5) | {"side": "right", "fixedrange": True, **labels},
    )


def timeline_key(story: Story) -> list[str]:
    """What the marks mean, beyond a tree's plain ones."""
    rows = timeline_rows(story)
    has_trees, has_slopes = len(story.slopes) < story.trees, bool(story.slopes)
    marks = {
        "◆ pair": any(entry.partner for entry in rows),
        "○ free with its bag": any(entry.free_rider for entry in rows),
        "●❘ tree": has_slopes and has_trees,
        "◢╱ slope": has_slopes,
    }
    return [mark for mark, is_drawn in marks.items() if is_drawn]


def _strokes(strokes: Sequence[tuple[float, float, float, float]], **style: Any) -> Trace:
    """Strokes (x, lean, from, to) as one broken line, which draws far faster than as many markers."""
    x = [value for x, lean, _, _ in strokes for value in (round(x - lean, 3), round(x + lean, 3), None)]
    y = [value for _, _, low, high in strokes for value in (low, high, None)]
    return scatter("lines", x, y, hoverinfo="skip", **style)


def _uses(
    rows: Sequence[Admission],
    slopes: Container[int],
    bag: str | None,
    axis: TreeAxis,
    colors: Mapping[str, str],
) -> Trace:
    lean = _LEAN * axis.place(axis.span)
    strokes = [
        (axis.place(tree), lean * (tree in slopes), -row - 0.2, -row + 0.2)
        for row, entry in enumerate(rows)
        if entry.bag == bag
        for tree in entry.used_in[1:]
    ]
    line = {"color": color_of(bag, colors), "width": 1.5, "simplify": False}
    name = escape_plotly(shorten(bag or "", 30))
    return _strokes(strokes, line=line, opacity=0.55, name=name, showlegend=bag is not None)


def _pairs(rows: Sequence[Admission], axis: TreeAxis) -> Trace:
    row_of = {entry.feature: row for row, entry in enumerate(rows)}
    links = [
        (axis.place(entry.tree), 0, -row, -row_of[entry.partner])
        for row, entry in enumerate(rows)
        if entry.partner in row_of and row < row_of[entry.partner]
    ]
    return _strokes(links, line={"width": 3}, name="pairs", showlegend=False)


def _admissions(rows: Sequence[Admission], axis: TreeAxis, colors: Mapping[str, str]) -> Trace:
    symbols = [_symbol(entry) for entry in rows]
    marker = {
        "size": 12,
        "symbol": symbols,
        "color": [color_of(entry.bag, colors) for entry in rows],
        "line": {"width": [2 if symbol.endswith("-open") else 0 for symbol in symbols]},
    }
    x, y = [axis.place(entry.tree) for entry in rows], range(0, -len(rows), -1)
    hover = {"hovertext": [_describe(entry) for entry in rows], "hoverinfo": "text"}
    return scatter(
        "markers", x, y, name="admissions", showlegend=False, cliponaxis=False, marker=marker, **hover
    )


def _symbol(entry: Admission) -> str:
    if entry.partner:
        return "diamond"
    return ("triangle-se" if entry.by_slope else "circle") + "-open" * entry.free_rider


def _describe(entry: Admission) -> str:
    kind = "slope" if entry.by_slope else "tree"
    lines = [
        f"<b>{escape_plotly(entry.feature)}</b>"
        + (f" in bag {escape_plotly(entry.bag)}" if entry.bag else ""),
        f"round {entry.tree}, a {kind}: gain {nats(entry.gain)}, price {nats(entry.price)}"
        if entry.used_in
        else "",
        f"as a pair with {escape_plotly(entry.partner)}: {nats(entry.pair_gain)} together"
        if entry.partner
        else "",
        FREE_RIDER if entry.free_rider else "",
        f"used in {len(entry.used_in)} of the rounds",
    ]
    return "<br>".join(filter(None, lines))
