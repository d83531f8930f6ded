"""The four charts and their cursor. static/board.js plays them from what is sent here, with no round trip."""

import time
from functools import lru_cache
from typing import Any

from plotly.io.json import to_json_plotly

from gbfs.bags import BagSet
from gbfs.studies.market import MarketDay
from gbfs.studies.story import Story
from gbfs.studies.wording import score_format
from gbfs.ui.colors import bag_colors
from gbfs.ui.components import mount
from gbfs.ui.figures.curves import loss_figure, score_figure
from gbfs.ui.figures.market import market_figure
from gbfs.ui.figures.style import Figure
from gbfs.ui.figures.timeline import timeline_figure, timeline_rows
from gbfs.ui.figures.tree_axis import TreeAxis
from gbfs.ui.fit.run import Run


def show_board(run: Run) -> None:
    recipe, story = run.recipe, run.story
    data: dict[str, Any] = {
        "table": recipe.dataset.key,
        "fit": str(hash((recipe.key, run.job.stopped))),
        "running": not run.done,
        "judged": run.stand_ins is not None,
        "progress": story.trees / recipe.settings.n_estimators if story else 0,
        # While this keeps changing, the board asks again after each drawing, and so sets its own pace.
        "more": time.monotonic() if run.busy else None,
    }
    if story:
        as_json = _story_json if run.done else _story_json.__wrapped__  # a running story is never seen again
        data["story"] = as_json(story, recipe.dataset.scoring, recipe.settings.n_estimators, recipe.bags)
        data["market"] = _market_json(run.market_days, story.mu, recipe.settings.times_paid, recipe.bags)
    mount("board", "board", data | {"pause": run.pause}, on_ask_change=lambda: None)


@lru_cache(maxsize=32)
def _story_json(story: Story, scoring: str, most_trees: int, bags: BagSet) -> str:
    axis, colors, rows = TreeAxis.for_story(story, most_trees), bag_colors(bags), timeline_rows(story)
    marks = [{"text": "● admitted"}, {"text": "❘ used again"}]
    if opened := dict.fromkeys(entry.bag for entry in rows if entry.bag):
        marks = [{"text": f"● {bag}", "color": colors[bag]} for bag in opened]
    if any(entry.free_rider for entry in rows):
        marks.insert(0, {"text": "○ free rider"})
    if any(entry.partner for entry in rows):
        marks.insert(0, {"text": "◆ pair"})
    return to_json_plotly(
        {
            "loss": _panel(loss_figure(story, axis), 20) | {"readings": _readings(story, "loss", ".3f")},
            "score": _panel(score_figure(story, axis, scoring), 20)
            | {"readings": _readings(story, "score", score_format(scoring))},
            "timeline": _panel(timeline_figure(story, axis, colors), 2) | {"marks": marks},
            "captions": story.captions,
            "span": axis.span,
            "admitted": sorted({entry.tree for entry in story.admissions}),
            "lastPaid": story.last_paid,
            "rows": [entry.tree for entry in rows],
        }
    )


@lru_cache(maxsize=32)
def _market_json(days: tuple[MarketDay, ...], mu: float, times_paid: float, bags: BagSet) -> str:
    return to_json_plotly(_panel(market_figure(days, mu, times_paid, bag_colors(bags)), 2))


def _panel(figure: Figure, top: int) -> dict[str, Any]:
    """The board writes titles and legends above its charts, where they stay put when a chart scrolls."""
    layout = dict(figure["layout"])
    title, margin = layout.pop("title")["text"], layout["margin"]
    layout |= {"margin": margin | {"t": top}, "showlegend": False}
    least_height = layout.pop("height", 0) - margin["t"] + top
    return {"title": title, "leastHeight": least_height, "figure": figure | {"layout": layout}}


def _readings(story: Story, measure: str, number: str) -> list[str]:
    pairs = zip(
        story.history[f"valid_{measure}"].tolist(), story.history[f"train_{measure}"].tolist(), strict=True
    )
    return [
        f"at tree {tree}: validation {valid:z{number}}, training {train:z{number}}"
        for tree, (valid, train) in enumerate(pairs)
    ]
