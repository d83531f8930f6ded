"""What the studies on the Tune page have in common: their recipe, and where their parts go."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import streamlit as st

from gbfs.figures.style import Figure
from gbfs.figures.text import with_bold_lead
from gbfs.studies.fit import Recipe
from gbfs.studies.refits import By
from gbfs.studies.study import Answer, Study
from gbfs.ui.chart import Point, show_chart
from gbfs.ui.kept import kept
from gbfs.ui.study import offer_study
from gbfs.ui.workspace import Workspace


@dataclass(frozen=True)
class Frame:
    """`options` is the place under the list of studies."""

    workspace: Workspace
    options: Any

    @property
    def recipe(self) -> Recipe:
        return self.workspace.recipe

    def by(self) -> By:
        """Whether whole bags are kept and dropped, or single features."""
        if not self.workspace.active_bags.members:
            return "feature"
        choice = self.choice("Keep or drop", ["Bags", "Features"], "tune_by")
        return "bag" if choice == "Bags" else "feature"

    def choice(self, label: str, choices: list[str], key: str) -> str:
        keeping = kept(self.workspace, key, choices[0], choices)
        picked = self.options.segmented_control(label, choices, required=True, width="stretch", **keeping)
        return picked or choices[0]

    def offer(self, study: Study[..., Any], show: Callable[[Any, bool], None], **options: Any) -> None:
        """The study of the workspace's recipe, with its finding above what `show` draws."""

        def with_finding(answer: Answer, is_whole: bool) -> None:
            announce(answer, is_whole)
            show(answer, is_whole)

        offer_study(self.workspace, study, with_finding, self.recipe, **options)


def chart(figure: Figure, key: str, numbers: Any = None, rows: str = "", **options: Any) -> list[Point]:
    height = figure["layout"]["height"]
    return show_chart(figure, key, height=height, numbers=numbers, fitted_on=rows, **options)


def introduce(text: str) -> None:
    with st.container(key="tune_intro"):
        st.markdown(text)


def announce(answer: Answer, is_whole: bool, key: str = "tune_finding") -> None:
    """The finding takes the place of the progress bar."""
    with st.container(key=key):
        if is_whole:
            st.markdown(with_bold_lead(*answer.finding))


def actions() -> AbstractContextManager:
    return st.container(horizontal=True, vertical_alignment="center")
