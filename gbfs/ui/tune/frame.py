"""What the studies on the Tune page have in common: their recipe, and where their parts go."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import streamlit as st

from gbfs.figures.text import with_bold_lead
from gbfs.studies.fit import Recipe
from gbfs.studies.refits import By
from gbfs.studies.study import Finding
from gbfs.ui.kept import kept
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


def introduce(text: str) -> None:
    with st.container(key="tune_intro"):
        st.markdown(text)


def announce(finding: Finding | None, key: str = "tune_finding") -> None:
    """A study's answer and what qualifies it, both plain text. It takes the place of the progress bar."""
    with st.container(key=key):
        if finding:
            st.markdown(with_bold_lead(*finding))


def actions() -> AbstractContextManager:
    return st.container(horizontal=True, vertical_alignment="center")
