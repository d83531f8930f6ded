"""The choice of a lesson, and its controls."""

from functools import partial
from operator import setitem
from typing import Any

import streamlit as st

from gbfs.lessons import LESSONS
from gbfs.lessons.lesson import Control, Lesson, Values
from gbfs.ui.kept import showing
from gbfs.ui.sliders import new_turns, show_sliders
from gbfs.ui.workspace import Workspace


def choose_lesson(workspace: Workspace) -> Lesson:
    names = {
        lesson.id: f"{number} {lesson.name}" if lesson.challenge else lesson.name
        for number, lesson in enumerate(LESSONS.values(), 1)
    }
    workspace.lesson = workspace.lesson or next(iter(LESSONS))
    st.segmented_control(
        "Lesson",
        names,
        format_func=names.__getitem__,
        required=True,
        label_visibility="collapsed",
        width="stretch",
        **showing("lesson_choice", workspace.lesson, partial(setattr, workspace, "lesson")),
    )
    return LESSONS[workspace.lesson]


def show_controls(workspace: Workspace, lesson: Lesson) -> Values:
    """The sliders report the place of a stop, so no other value can come from a browser."""
    key = f"lesson_knobs_{lesson.id}"
    values, turns = workspace.lesson_values.setdefault(lesson.id, lesson.start), new_turns(key)
    sliders = []
    for control in lesson.controls:
        if control.is_words:
            shown = showing(
                f"{key}_{control.name}", values[control.name], partial(setitem, values, control.name)
            )
            st.segmented_control(control.label, control.stops, required=True, width="stretch", **shown)
            continue
        if control.name in turns:
            values[control.name] = control.stops[turns[control.name]]
        sliders.append(_slider(control, values[control.name]))
    if sliders:
        show_sliders(key, sliders)
    return dict(values)


def _slider(control: Control, value: Any) -> dict[str, Any]:
    texts = [f"{stop:,g}".replace("inf", "∞") for stop in control.stops]
    words = {"name": control.name, "symbol": control.symbol, "label": control.label, "help": ""}
    stops = [{"value": place, "text": text} for place, text in enumerate(texts)]
    return words | {"stops": stops, "index": control.stops.index(value)}
