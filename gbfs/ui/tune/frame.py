"""What the studies on the Tune page have in common: their recipe, and where their parts go."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gbfs.export.section import Section
from gbfs.figures.text import with_bold_lead
from gbfs.studies.fit import Recipe
from gbfs.studies.refits import By
from gbfs.ui.export.studies import report_study
from gbfs.ui.kept import kept
from gbfs.ui.study import show_study
from gbfs.ui.workspace import Workspace
from gbfs.validation.progress import Progress

_QUICK_SECONDS = 7  # a study that is forecast to take no longer may start unasked


@dataclass(frozen=True)
class Frame:
    """`options` is the place under the list of studies."""

    workspace: Workspace
    options: DeltaGenerator

    @property
    def recipe(self) -> Recipe:
        return self.workspace.recipe

    @property
    def tuned(self) -> Recipe:
        """For a study that sets the price itself, and so outlasts a turn of that knob."""
        return self.recipe.with_settings(mu=None, max_features=None)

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

    def study(
        self,
        slot: str,
        key: Hashable,
        steps: Callable[[], Iterator[Progress]],
        show: Callable[[Any, bool], None],
        describe: Callable[[Any], Section],
        *,
        seconds: float,
        start: bool | None = None,
        sets_price: bool = False,
        **options: Any,
    ) -> None:
        """`seconds` is a forecast. Unless `start` says otherwise, it starts by itself if that is short.

        A study of the `tuned` recipe `sets_price`.
        """
        start = seconds <= _QUICK_SECONDS if start is None else start
        show_study(self.workspace, slot, key, steps, show, seconds=seconds, start=start, **options)
        report_study(self.workspace, slot, key, describe, sets_price)


def introduce(text: str) -> None:
    with st.container(key="tune_intro"):
        st.markdown(text)


def announce(finding: tuple[str, str] | None, key: str = "tune_finding") -> None:
    """A study's answer and what qualifies it, both plain text. It takes the place of the progress bar."""
    with st.container(key=key):
        if finding:
            st.markdown(with_bold_lead(*finding))


def actions() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center")
