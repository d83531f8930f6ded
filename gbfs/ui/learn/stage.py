"""What comes of a lesson's controls: the pictures, the challenge, and the way on to the Fit page."""

from collections.abc import Iterator

import streamlit as st

from gbfs.bags import BagSet
from gbfs.export.links import FitLink
from gbfs.figures.text import escape_markdown
from gbfs.lessons import LESSONS
from gbfs.lessons.lesson import Exhibit, Lesson, Values
from gbfs.ui.chart import show_chart
from gbfs.ui.links import open_fit
from gbfs.ui.workspace import Workspace

_PATIENCE_SECONDS = 1


def show_exhibit(workspace: Workspace, lesson: Lesson, values: Values) -> None:
    def work() -> Iterator[Exhibit]:
        yield lesson.exhibit(**values)

    job = workspace.jobs.run("lesson", (lesson.id, *values.values()), work(), urgent=True, shared=True)
    reading = st.container(key="lesson_reading")
    if not job.wait(_PATIENCE_SECONDS):
        with reading, st.spinner("Fitting…"):
            job.wait(None)
    if (exhibit := job.result) is None:
        reading.error(escape_markdown(job.error or "The fit was stopped. Move a slider to run it again."))
        return
    reading.markdown(escape_markdown(exhibit.reading))
    name = lesson.recipe(**values).dataset.name
    with st.container(key="lesson_pictures", horizontal=True, wrap=False):
        for place, figure in enumerate(exhibit.figures, 1):
            show_chart(figure, f"{lesson.id}_picture_{place}", height=400, fills=True, fitted_on=name)
    with st.container(
        key="lesson_challenge",
        horizontal=True,
        vertical_alignment="center",
        horizontal_alignment="right",
        wrap=False,
    ):
        if exhibit.solved:
            st.success(f"**Solved:** {lesson.challenge}", icon=":material/check_circle:")
        elif lesson.challenge:
            st.info(f"**Challenge:** {lesson.challenge}", icon=":material/flag:")
        else:
            st.markdown(escape_markdown(exhibit.footnote), width="stretch")
        _show_ways_on(workspace, lesson, values, exhibit.solved)


def _show_ways_on(workspace: Workspace, lesson: Lesson, values: Values, solved: bool) -> None:
    recipe = lesson.recipe(**values)
    link = FitLink(recipe.dataset, BagSet.natural_to(recipe.dataset), bool(recipe.bags), recipe.settings)
    if workspace.source is not None:
        st.link_button("Open in Fit", f"./?{link.query()}", help="In a new tab, so that your own data stays.")
    elif st.button("Open in Fit"):
        open_fit(workspace, link)
        st.switch_page("pages/fit.py")
    order = list(LESSONS)
    if following := order[order.index(lesson.id) + 1 :]:
        st.button(
            "Next",
            key="next_lesson",
            type="primary" if solved else "secondary",
            on_click=setattr,
            args=(workspace, "lesson", following[0]),
        )
