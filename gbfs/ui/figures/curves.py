"""Loss and score against trees, for the training and the validation rows."""

import math
from typing import Any

from gbfs.studies.story import Story
from gbfs.studies.verdict import PERCENT_SCORES, SCORE_NAMES
from gbfs.ui.colors import MUTED
from gbfs.ui.figures.style import TEMPLATE, Figure, fixed_range
from gbfs.ui.figures.tree_axis import MARGIN, TreeAxis

_LABEL_GAP = 0.135  # of the plot's height


def loss_figure(story: Story, axis: TreeAxis) -> Figure:
    return _curves(story, axis, "Loss", "loss", ".3f", ".2~f")


def score_figure(story: Story, axis: TreeAxis, scoring: str) -> Figure:
    name = SCORE_NAMES[scoring]
    formats = (".1%", ".0%") if scoring in PERCENT_SCORES else (".3f", ".2~f")
    guess = {"r2": "always the mean", "accuracy": "always the majority"}.get(scoring, "always one answer")
    return _curves(story, axis, name[0].upper() + name[1:], "score", *formats, guess=guess)


def _curves(
    story: Story, axis: TreeAxis, title: str, measure: str, number: str, tick: str, guess: str | None = None
) -> Figure:
    trees = list(range(story.trees + 1))
    x = [axis.place(tree) for tree in trees]
    lines: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "lines" if story.trees else "markers",
            "name": name,
            "x": x,
            "y": story.history[f"{part}_{measure}"].round(5).tolist(),
            "customdata": trees,
            "yhoverformat": number,
            "hovertemplate": f"tree %{{customdata}}, {name}: %{{y}}<extra></extra>",
            "line": line,
        }
        for part, name, line in [
            ("train", "training", {"width": 2, "color": MUTED}),
            ("valid", "validation", {"width": 2.5}),
        ]
    ]
    if guess:
        constant = lines[-1]["y"][0]
        line = {"width": 1.5, "color": MUTED, "dash": "dot"}
        ends = {"x": [0, axis.place(axis.span)], "y": [constant, constant]}
        lines.insert(
            0, {"type": "scatter", "mode": "lines", "name": guess, "hoverinfo": "skip", "line": line, **ends}
        )

    values = [value for line in lines for value in line["y"] if math.isfinite(value)] or [0]
    pad = max(0.08 * (max(values) - min(values)), 0.01 if story.trees else 0.1)
    low, high = min(values) - pad, max(values) + pad
    layout = {
        "title": {"text": title},
        "template": TEMPLATE,
        "showlegend": False,
        "margin": MARGIN,
        "xaxis": axis.layout(),
        "yaxis": fixed_range(low, high) | {"tickformat": tick, "nticks": 5, "ticklabelstandoff": 4},
        "annotations": _line_labels(lines, low, high),
    }
    if story.stop_reason:
        _mark_the_stop(layout, story, axis)
    return {"data": lines, "layout": layout}


def _line_labels(lines: list[dict[str, Any]], low: float, high: float) -> list[dict[str, Any]]:
    """Each line's name at its end, moved up or down just enough to clear the others."""
    ends = sorted((line for line in lines if math.isfinite(line["y"][-1])), key=lambda line: line["y"][-1])
    gap, heights = _LABEL_GAP * (high - low), [-math.inf]
    for rank, line in enumerate(ends):
        ceiling = high - gap * (len(ends) - 0.6 - rank)
        heights.append(min(max(line["y"][-1], heights[-1] + gap), ceiling))
    return [
        _note(line["name"], x=line["x"][-1], y=height, xanchor="left", xshift=6)
        | ({"font": {"color": MUTED}} if "color" in line["line"] else {})
        for line, height in zip(ends, heights[1:], strict=True)
    ]


def _mark_the_stop(layout: dict[str, Any], story: Story, axis: TreeAxis) -> None:
    x = axis.place(story.trees)
    line = {"color": MUTED, "width": 1, "dash": "dash"}
    layout["shapes"] = [{"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}]
    share = x / axis.place(axis.span)
    anchor = "left" if share < 0.4 else "center" if share < 0.95 else "right"
    text = f"stops at {story.trees}: {story.ending}"
    layout["annotations"].append(
        _note(text, x=x, y=1, yref="paper", yanchor="bottom", xanchor=anchor, font={"color": MUTED})
    )


def _note(text: str, **place: Any) -> dict[str, Any]:
    return {"text": text, "showarrow": False, **place}
