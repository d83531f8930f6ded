"""The Learn page: short lessons on the real engine, and a generator of data."""

import streamlit as st

from gbfs.export.links import LessonLink
from gbfs.ui.learn.controls import choose_lesson, show_controls
from gbfs.ui.learn.stage import show_exhibit
from gbfs.ui.links import follow_lesson_link, show_lesson_link
from gbfs.ui.server.components import STATIC
from gbfs.ui.server.startup import wait_for_engine
from gbfs.ui.workspace import current_workspace


@st.fragment
def lesson_screen() -> None:
    workspace = current_workspace()
    lesson = choose_lesson(workspace)
    with st.container(key="lesson", horizontal=True, wrap=False):
        with st.container(key="lesson_side"):
            st.subheader(lesson.title, anchor=False)
            st.markdown(lesson.text)
            if lesson.formula:
                st.latex(lesson.formula)
            with st.container(key="lesson_controls"):
                values = show_controls(workspace, lesson)
            show_lesson_link(LessonLink(lesson.id, values))
        with st.container(key="lesson_stage", gap="xsmall"):
            show_exhibit(workspace, lesson, values)


st.html(STATIC / "fit.css")
st.html(STATIC / "learn.css")
wait_for_engine()
follow_lesson_link(current_workspace())
lesson_screen()
