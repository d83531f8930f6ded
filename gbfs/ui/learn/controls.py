"""The choice of a lesson, and its sliders."""

from typing import Any

import streamlit as st

from gbfs.lessons import LESSONS
from gbfs.lessons.lesson import Control, Lesson, Values
from gbfs.ui.sliders import new_turns, show_sliders
from gbfs.ui.workspace import Workspace

_CHOICE = "lesson_choice"


def choose_lesson(workspace: Workspace) -> Lesson:
    names = {
        lesson.id: f"{number} {lesson.name}" if lesson.challenge else lesson.name
        for number, lesson in enumerate(LESSONS.values(), 1)
    }
    st.session_state[_CHOICE] = workspace.lesson = workspace.lesson or next(iter(LESSONS))
    st.segmented_control(
        "Lesson",
        names,
        format_func=names.__getitem__,
        required=True,
        key=_CHOICE,
        on_change=lambda: setattr(workspace, "lesson", st.session_state[_CHOICE]),
        label_visibility="collapsed",
        width="stretch",
    )
    return LESSONS[workspace.lesson]


def show_controls(workspace: Workspace, lesson: Lesson) -> Values:
    """The sliders report the place of a stop, so no other value can come from a browser."""
    key = f"lesson_knobs_{lesson.id}"
    values, turns = workspace.lesson_values.setdefault(lesson.id, lesson.start), new_turns(key)
    for control in lesson.controls:
        if control.name in turns:
            values[control.name] = control.stops[turns[control.name]]
    show_sliders(key, [_slider(control, values[control.name]) for control in lesson.controls])
    return dict(values)


def _slider(control: Control, value: Any) -> dict[str, Any]:
    stops = [{"value": place, "text": control.reading(stop)} for place, stop in enumerate(control.stops)]
    words = {"name": control.name, "symbol": control.symbol, "label": control.label, "help": ""}
    return words | {"stops": stops, "index": control.stops.index(value)}
