"""Lines against rounds, each named at its end: the loss, the score, and any others."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from gbfs.figures.axes import guessing_label, guessing_line
from gbfs.figures.colors import MUTED, SHADE
from gbfs.figures.style import GUTTER, Figure, Trace, figure_of, fixed_range, note, scatter, upright
from gbfs.model.metrics import METRICS
from gbfs.model.story import Story

_LABEL_GAP = 0.135  # of the plot's height
_DASHES = {"A": "dash", "B": "dot", "C": "dashdot", "D": "longdash"}
_ROUND = (0, 1, 2, 5, 10, 25, 50, 100, 200, 500, 1000)
MARGIN = {"l": 48, "r": GUTTER, "t": 56, "b": 24}

# In the gutter, where it takes no height from the chart.
AXIS_NAME = note(
    "rounds", xref="paper", x=1, xanchor="left", xshift=16, yref="paper", y=0, yanchor="top", yshift=1
)


@dataclass(frozen=True)
class TreeAxis:
    """It runs by square root, to give room to the early rounds, where most admissions come."""

    span: int

    @classmethod
    def for_story(cls, story: Story, most_trees: int) -> Self:
        if story.stop_reason is None:
            return cls(most_trees)
        needed = max(story.trees + story.refused_a_tree, 5)
        return cls(min([most_trees, *(span for span in _ROUND if span >= needed)]))

    @staticmethod
    def place(tree: float) -> float:
        return round(math.sqrt(tree), 3)

    def layout(self) -> dict[str, Any]:
        end, ticks = self.place(self.span), [0]
        for tree in _ROUND:
            if tree <= self.span and self.place(tree) - self.place(ticks[-1]) > end / 15:
                ticks.append(tree)
        return fixed_range(0, end * 1.01) | {
            "tickvals": [self.place(tree) for tree in ticks],
            "ticktext": [str(tree) for tree in ticks],
            "tickangle": 0,
        }


def _line(name: str, values: Iterable[float], number: str, first: int = 0, **line: Any) -> Trace:
    """`values` run from round `first` on, and `number` is their format. `line` is Plotly's."""
    y = [round(value, 5) for value in values]
    trees = list(range(first, first + len(y)))
    hover = {"yhoverformat": number, "hovertemplate": f"round %{{customdata}}, {name}: %{{y}}<extra></extra>"}
    mode, x = "lines" if len(y) > 1 else "markers", map(TreeAxis.place, trees)
    return scatter(mode, x, y, name=name, customdata=trees, line={"width": 2.5} | line, **hover)


def _figure(
    lines: Sequence[Trace],
    axis: TreeAxis,
    tick: str,
    cursor: int | None,
    label_room: int,
    unit: str = "",
    behind: Sequence[Trace] = (),
) -> Figure:
    """With no `label_room`, the lines go unnamed. Those `behind` them may run off the chart."""
    low, high = _extent(lines, 0.01)
    lines = [*behind, *lines]
    return figure_of(
        lines,
        margin={"l": 52, "r": label_room or 16, "t": 26, "b": 44},
        xaxis=axis.layout() | {"title": {"text": "round", "standoff": 4}},
        yaxis=_value_axis(low, high, tick) | {"title": {"text": unit}},
        annotations=_line_labels(lines, low, high, 0.085) if label_room else [],
        shapes=[] if cursor is None else [upright(axis.place(cursor), width=2)],
        uirevision=axis.span,
    )


def _extent(lines: Sequence[Trace], least_pad: float) -> tuple[float, float]:
    values = [value for line in lines for value in line["y"] if math.isfinite(value)] or [0]
    pad = max(0.08 * (max(values) - min(values)), least_pad)
    return min(values) - pad, max(values) + pad


def _value_axis(low: float, high: float, tick: str) -> dict[str, Any]:
    return fixed_range(low, high) | {"tickformat": tick, "nticks": 5, "ticklabelstandoff": 4}


def _line_labels(lines: Sequence[Trace], low: float, high: float, share: float) -> list[dict[str, Any]]:
    """Each line's name at its end, moved just enough to keep a `share` of the height from the others."""
    ends = sorted((line for line in lines if math.isfinite(line["y"][-1])), key=lambda line: line["y"][-1])
    gap, heights = share * (high - low), [-math.inf]
    for rank, line in enumerate(ends):
        ceiling = high - gap * (len(ends) - 0.6 - rank)
        heights.append(min(max(line["y"][-1], heights[-1] + gap), ceiling))
    return [
        note(line["name"], x=line["x"][-1], y=height, xanchor="left", xshift=6)
        | ({"font": {"color": line["line"]["color"]}} if "color" in line["line"] else {})
        for line, height in zip(ends, heights[1:], strict=True)
    ]


def loss_figure(story: Story, axis: TreeAxis) -> Figure:
    return _curves(story, axis, "Loss", "loss", ".3f", ".2~f")


def score_figure(story: Story, axis: TreeAxis, scoring: str, chance: float) -> Figure:
    """`chance` is what guessing gives on the validation rows."""
    metric = METRICS[scoring]
    tick, scores = ".0%" if metric.is_percent else ".2~f", story.history["valid_score"]
    guessing = guessing_line(chance, 0, axis.place(axis.span))
    figure = _curves(story, axis, metric.title, "score", metric.format, tick, guessing)
    if story.stop_reason and scores.iloc[-1] <= chance + 1e-9:
        has_room_above = chance <= sum(_extent(figure["data"], 0)) / 2
        place = {"x": 0.6, "xanchor": "center", "yanchor": "bottom" if has_room_above else "top"}
        said = guessing_label(chance) | place | {"text": "<b>no better than guessing</b>"}
        figure["layout"]["annotations"].append(said)
    return figure


def _curves(
    story: Story, axis: TreeAxis, title: str, measure: str, number: str, tick: str, *guessing: Trace
) -> Figure:
    lines = [
        *guessing,
        _line("training", story.history[f"train_{measure}"].tolist(), number, width=2, color=MUTED),
        _line("validation", story.history[f"valid_{measure}"].tolist(), number),
    ]
    low, high = _extent(lines, 0.01 if story.trees else 0.1)
    labels = [AXIS_NAME, *_line_labels(lines, low, high, _LABEL_GAP)]
    layout: dict[str, Any] = {"margin": MARGIN, "xaxis": axis.layout(), "yaxis": _value_axis(low, high, tick)}
    if story.stop_reason:
        x, text = axis.place(story.trees), f"stops at {story.trees}: {story.ending}"
        on_top = {"y": 1, "yref": "paper", "yanchor": "bottom", "font": {"color": MUTED}}
        labels.append(note(text, x=0, xref="paper", xanchor="left", **on_top))
        layout["shapes"] = [upright(x, width=1, dash="dash")]
    return figure_of(lines, title, annotations=labels, **layout)


def offers_figure(offers: pd.DataFrame, axis: TreeAxis, cursor: int | None, with_rivals: bool) -> Figure:
    """One feature's gain against its price, and what it would have taken to win."""
    lines = [
        _line("price", offers["price"], ",.1f", 1, shape="hv", color=MUTED, dash="dash"),
        _line("its gain", offers["gain"], ",.1f", 1),
    ]
    if offers["floor"].any():
        floor = offers["floor"].clip(lower=offers["price"])
        lines.insert(0, _line("floor", floor, ",.1f", 1, shape="hv", color=MUTED, dash="dot"))
    to_win = (offers["price"] + offers["rival"]).clip(lower=offers["floor"])
    behind = [_line("to win", to_win, ",.1f", 1, color=SHADE, width=1.5)] * with_rivals
    return _figure(lines, axis, "", cursor, label_room=64, unit="loss saved", behind=behind)


def recovery_figure(table: pd.DataFrame, axis: TreeAxis, cursor: int | None) -> Figure:
    lines = [
        _line("precision", table["precision"], ".0%", shape="hv", color=MUTED, dash="dot"),
        _line("recall", table["recall"], ".0%", shape="hv"),
    ]
    return _figure(lines, axis, ".0%", cursor, label_room=72)


def term_figure(name: str, values: pd.Series, axis: TreeAxis, cursor: int, in_steps: bool) -> Figure:
    """One term of the objective."""
    line = _line(name, values, ",.1f", shape="hv" if in_steps else "linear")
    return _figure([line], axis, "", cursor, label_room=0)


def runs_figure(
    curves: Mapping[str, Iterable[float]], axis: TreeAxis, cursor: int | None, number: str
) -> Figure:
    """Runs named by a letter are pinned ones. Whole numbers move in steps."""
    looks: dict[str, Any] = {
        letter: {"color": SHADE, "dash": dash, "width": 2} for letter, dash in _DASHES.items()
    }
    shape = "hv" if number == "d" else "linear"
    lines = [_line(run, curve, number, shape=shape, **looks.get(run, {})) for run, curve in curves.items()]
    return _figure(lines, axis, ".0%" if "%" in number else "", cursor, label_room=44)
