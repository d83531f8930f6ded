"""Loss and score against trees, for the training and the validation rows."""

from typing import Any

from gbfs.figures.by_tree import extent, line_labels, tree_line, value_axis
from gbfs.figures.colors import MUTED
from gbfs.figures.guessing import guessing_label, guessing_line
from gbfs.figures.style import TEMPLATE, Figure, note, upright
from gbfs.figures.tree_axis import AXIS_NAME, MARGIN, TreeAxis
from gbfs.model.metrics import PERCENT_SCORES, score_format, score_title
from gbfs.studies.story import Story

_LABEL_GAP = 0.135  # of the plot's height


def loss_figure(story: Story, axis: TreeAxis) -> Figure:
    return _curves(story, axis, "Loss", "loss", ".3f", ".2~f")


def score_figure(story: Story, axis: TreeAxis, scoring: str, chance: float) -> Figure:
    """`chance` is what guessing gives on the validation rows."""
    tick, scores = ".0%" if scoring in PERCENT_SCORES else ".2~f", story.history["valid_score"]
    figure = _curves(story, axis, score_title(scoring), "score", score_format(scoring), tick, chance)
    if story.stop_reason and scores.iloc[-1] <= chance + 1e-9:
        has_room_above = chance <= sum(extent(figure["data"], 0)) / 2
        place = {"x": 0.6, "xanchor": "center", "yanchor": "bottom" if has_room_above else "top"}
        said = guessing_label(chance) | place | {"text": "<b>no better than guessing</b>"}
        figure["layout"]["annotations"].append(said)
    return figure


def _curves(
    story: Story,
    axis: TreeAxis,
    title: str,
    measure: str,
    number: str,
    tick: str,
    chance: float | None = None,
) -> Figure:
    lines = [
        tree_line("training", story.history[f"train_{measure}"].tolist(), number, width=2, color=MUTED),
        tree_line("validation", story.history[f"valid_{measure}"].tolist(), number),
    ]
    if chance is not None:
        lines.insert(0, guessing_line(chance, 0, axis.place(axis.span)))

    low, high = extent(lines, 0.01 if story.trees else 0.1)
    layout = {
        "title": {"text": title},
        "template": TEMPLATE,
        "showlegend": False,
        "margin": MARGIN,
        "xaxis": axis.layout(),
        "yaxis": value_axis(low, high, tick),
        "annotations": [AXIS_NAME, *line_labels(lines, low, high, _LABEL_GAP)],
    }
    if story.stop_reason:
        _mark_the_stop(layout, story, axis)
    return {"data": lines, "layout": layout}


def _mark_the_stop(layout: dict[str, Any], story: Story, axis: TreeAxis) -> None:
    x = axis.place(story.trees)
    layout["shapes"] = [upright(x, width=1, dash="dash")]
    share = x / axis.place(axis.span)
    anchor = "left" if share < 0.45 else "center"
    text = f"stops at {story.trees}: {story.ending}"
    layout["annotations"].append(
        note(text, x=x, y=1, yref="paper", yanchor="bottom", xanchor=anchor, font={"color": MUTED})
    )
