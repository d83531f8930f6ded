"""Each visitor's data, bags and knobs. Kept on the server, they outlast a page change and a refresh."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gbfs.bags import BagSet, relearn
from gbfs.data import DEMOS, Dataset, Source
from gbfs.settings import Settings
from gbfs.studies.fit import Recipe
from gbfs.studies.pins import Pin
from gbfs.ui.jobs import Jobs
from gbfs.ui.store import STORE, Tab
from gbfs.ui.visitor import visitor_token

if TYPE_CHECKING:
    from gbfs.ui.export.studies import Reported


@dataclass(eq=False)
class Workspace:
    dataset: Dataset
    source: Source | None = None  # the files and reading choices behind the data set; None for a demo
    bags: BagSet = field(default_factory=BagSet)
    bags_on: bool = False
    bag_history: list[BagSet] = field(default_factory=list)
    settings: Settings = field(default_factory=Settings)
    pinned: list[Pin] = field(default_factory=list)
    reported: dict[str, "Reported"] = field(default_factory=dict)  # the studies for the report, by slot
    options: dict[str, Any] = field(default_factory=dict)  # the values of widgets, by key
    lesson: str = ""
    lesson_values: dict[str, dict[str, Any]] = field(default_factory=dict)  # each lesson's sliders
    was_shown: bool = False  # on a page that has links
    jobs: Jobs = field(default_factory=Jobs)
    # The bags as the visitor last had them, whether they were on, and what a change of data made of them.
    _before_trimming: tuple[BagSet, bool, BagSet] | None = None

    @classmethod
    def landing(cls) -> Self:
        dataset = next(iter(DEMOS.values())).load()
        return cls(dataset, bags=BagSet.natural_to(dataset))

    @property
    def active_bags(self) -> BagSet:
        """The bags and costs that a fit is given."""
        return self.bags if self.bags_on else BagSet()

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.dataset, self.active_bags, self.settings)

    def use(self, dataset: Dataset) -> None:
        """Switch to other data. Bags that still apply are kept; a μ or k chosen for another target is not."""
        if dataset.key != self.dataset.key:
            self.jobs.drop()
            self.bag_history.clear()
            self.reported.clear()
            if (dataset.name, dataset.y.name) != (self.dataset.name, self.dataset.y.name):
                self.settings = replace(self.settings, mu=None, max_features=None)
            self._carry_bags_to(dataset)
            if dataset.name == self.dataset.name and not np.array_equal(dataset.train, self.dataset.train):
                self._relearn_bags(dataset)
        self.dataset = dataset

    def _relearn_bags(self, dataset: Dataset) -> None:
        """Bags by correlation must owe nothing to rows that now validate. Undo brings the old ones back."""
        if self.bags.learned and (bags := relearn(self.bags, dataset.X.iloc[dataset.train])) != self.bags:
            self.bag_history.append(self.bags)
            self.bags = bags

    def _carry_bags_to(self, dataset: Dataset) -> None:
        """Bags lose the columns that are gone, and get them back if those return before the next edit."""
        whole, were_on = self.bags, self.bags_on
        if self._before_trimming and self._before_trimming[2] == self.bags:
            whole = self._before_trimming[0]
            were_on = self.bags_on if whole.within(self.dataset.X.columns) else self._before_trimming[1]
        kept = whole.within(dataset.X.columns)
        self.bags, self.bags_on = (kept, were_on) if kept else (BagSet.natural_to(dataset), False)
        self._before_trimming = whole, were_on, self.bags


@st.cache_resource(scope="session", on_release=STORE.leave, show_spinner=False)
def _entered(token: str) -> Tab:
    context = get_script_run_ctx()
    assert context
    STORE.enter(tab := Tab(token, context.session_id), Workspace.landing)
    return tab


def current_workspace() -> Workspace:
    return STORE[_entered(visitor_token()).token]
