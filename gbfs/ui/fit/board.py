"""The four charts and their cursor. static/board.js plays them from what is sent here, with no round trip."""

import time
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st
from plotly.io.json import to_json_plotly

from gbfs.figures.by_tree import TreeAxis, loss_figure, score_figure
from gbfs.figures.colors import bag_colors
from gbfs.figures.market import market_figure
from gbfs.figures.style import Figure
from gbfs.figures.timeline import timeline_figure, timeline_key, timeline_rows
from gbfs.model.replay import MarketDay
from gbfs.model.story import Story
from gbfs.studies.fit import Recipe
from gbfs.ui.fit.run import Replay, Run, live_fit
from gbfs.ui.server.components import mount
from gbfs.ui.workspace import Workspace

_HEARD = "board_heard"
_DRAWN: WeakKeyDictionary[Story | Replay, str] = WeakKeyDictionary()  # as JSON


def fit_for_board(workspace: Workspace) -> Run:
    """Only a cursor that has been moved needs the market of more than one round."""
    ask, heard = st.session_state.get("board", {}).get("ask") or {}, st.session_state.get(_HEARD, {})
    st.session_state[_HEARD] = ask
    return live_fit(workspace, replays=bool(ask.get("moved")), asks=ask != heard)


def show_board(run: Run) -> None:
    recipe, story = run.recipe, run.story
    data: dict[str, Any] = {
        "table": recipe.dataset.key,
        "fit": str(hash((recipe.key, run.job.stopped))),
        "running": not run.done,
        "replays": run.replays,
        "judged": run.stand_ins is not None,
        "progress": story.trees / recipe.settings.n_estimators if story else 0,
        # While this keeps changing, the board asks again after each drawing, and so sets its own pace.
        "more": time.monotonic() if run.busy else None,
    }
    if story:
        data["story"] = _once(story, lambda: _story_panels(story, recipe))
        replay = run.replay
        data["market"] = _once(replay, lambda: _market_panel(replay, story, recipe))
    mount("board", "board", data | {"pause": run.pause}, on_ask_change=lambda: None)


def _once(source: Story | Replay, draw: Callable[[], dict[str, Any]]) -> str:
    if source not in _DRAWN:
        _DRAWN[source] = to_json_plotly(draw())
    return _DRAWN[source]


def _story_panels(story: Story, recipe: Recipe) -> dict[str, Any]:
    axis, scoring = TreeAxis.for_story(story, recipe.settings.n_estimators), recipe.dataset.scoring
    colors, rows = bag_colors(recipe.bags), timeline_rows(story)
    guessing = recipe.dataset.chance([recipe.dataset.valid])
    marks = [{"text": mark} for mark in timeline_key(story)]
    if opened := dict.fromkeys(entry.bag for entry in rows if entry.bag):
        marks += [{"text": f"● {bag}", "color": colors[bag]} for bag in opened]
    elif not story.slopes:
        marks += [{"text": "● admitted"}, {"text": "❘ used again"}]
    return {
        "loss": _panel(loss_figure(story, axis), 20) | {"readings": _readings(story, "loss", ".3f")},
        "score": _panel(score_figure(story, axis, scoring, guessing), 20)
        | {"readings": _readings(story, "score", recipe.dataset.metric.format)},
        "timeline": _panel(timeline_figure(story, axis, colors), 2) | {"marks": marks},
        "captions": story.captions,
        "span": axis.span,
        "admitted": sorted({entry.tree for entry in story.admissions}),
        "lastPaid": story.last_paid,
        "rows": [entry.tree for entry in rows],
    }


def _market_panel(replay: Replay, story: Story, recipe: Recipe) -> dict[str, Any]:
    was_held = not story.chose_nothing  # otherwise nothing bid, and μ is no real price
    days = replay.days if was_held else [MarketDay(1, ())]
    figure = market_figure(days, story.mu, recipe.settings.times_paid, bag_colors(recipe.bags))
    figure["layout"]["xaxis"]["visible"] = was_held
    return _panel(figure, 2) | {"none": "none is left" if was_held else "no price was chosen"}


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
        f"at round {tree}: validation {valid:z{number}}, training {train:z{number}}"
        for tree, (valid, train) in enumerate(pairs)
    ]
