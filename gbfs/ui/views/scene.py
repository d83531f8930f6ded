"""What every view is given: a finished fit, and where the cursor is in it."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import streamlit as st

from gbfs.export.rows import training_rows_of
from gbfs.figures.by_tree import TreeAxis
from gbfs.figures.colors import bag_colors
from gbfs.figures.style import Figure
from gbfs.figures.text import escape_markdown
from gbfs.model.story import Admission, Story
from gbfs.studies.fit import Model, Recipe
from gbfs.studies.stand_ins import StandIns
from gbfs.ui.chart import Point, show_chart
from gbfs.ui.kept import kept
from gbfs.ui.study import show_study
from gbfs.ui.workspace import Workspace, current_workspace
from gbfs.validation.progress import Progress

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Scene:
    workspace: Workspace
    recipe: Recipe
    model: Model
    story: Story
    key: Hashable  # of the fit
    seconds: float  # that its rounds took
    stand_ins: StandIns | None  # None until they are found
    cursor: int | None  # None until the visitor has moved it

    @property
    def tree(self) -> int:
        """The views show the fit up to here."""
        return self.story.trees if self.cursor is None else min(self.cursor, self.story.trees)

    @property
    def by_tree(self) -> str:
        """For a heading: nothing for the whole fit, and otherwise how far it goes."""
        return "" if self.tree == self.story.trees else f" by round {self.tree}"

    @property
    def mark(self) -> int | None:
        """Where a chart of rounds draws the cursor."""
        return None if self.cursor is None else self.tree

    @cached_property
    def admitted(self) -> list[Admission]:
        return [entry for entry in self.story.admissions if entry.tree <= self.tree]

    @property
    def way_on(self) -> str:
        """What to do while nothing is admitted."""
        if self.story.trees:
            return "Move the cursor on."
        if self.story.stop_reason == "lambda":
            return "Lower λ to let a round in."
        return "Lower μ to let a feature in." if self.model.closest_ else "No feature gains anything."

    @cached_property
    def colors(self) -> dict[str, str]:
        return bag_colors(self.recipe.bags)

    @cached_property
    def axis(self) -> TreeAxis:
        return TreeAxis.for_story(self.story, self.recipe.settings.n_estimators)

    @property
    def fitted_on(self) -> str:
        return training_rows_of(self.recipe.dataset)

    def chart(self, figure: Figure, key: str, title: str, height: int = 320, **options: Any) -> list[Point]:
        options = {"fitted_on": self.fitted_on, "height": figure["layout"].get("height", height), **options}
        return show_chart(figure, key, title=title, **options)

    def compute(
        self,
        slot: str,
        choices: Hashable,
        steps: Callable[[], Iterator[Progress[Result]]],
        show: Callable[[Result], None],
    ) -> None:
        """Work in the background, where it cannot hold up a knob, and then `show` the result."""
        key = self.key, choices
        show_study(self.workspace, slot, key, steps, lambda result, _: show(result), start=True, unit="steps")


def heading(title: str, explanation: str = "") -> None:
    """Both are plain text."""
    with st.container(gap=None):
        st.subheader(escape_markdown(title), anchor=False)
        if explanation:
            st.caption(escape_markdown(explanation))


def choose(label: str, options: list[Any], key: str, first: Any = None, **more: Any) -> Any:
    """A select box whose choice outlasts a refit, for as long as it is on offer."""
    start = options[0] if first is None else first
    return st.selectbox(label, options, **kept(current_workspace(), key, start, options), **more)


def page_of(items: list[Any], size: int, key: str, label: str) -> list[Any]:
    """The first `size` items, with a way to the rest."""
    if len(items) <= size:
        return items
    start = choose(
        label,
        list(range(0, len(items), size)),
        key,
        format_func=lambda at: f"{label} {at + 1:,} to {min(at + size, len(items)):,} of {len(items):,}",
        label_visibility="collapsed",
        width=280,
    )
    return items[start : start + size]
