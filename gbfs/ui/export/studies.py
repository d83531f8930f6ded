"""The studies that a visitor has run, as sections of the report."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from gbfs.export.section import Section, Study
from gbfs.studies.fit import Recipe
from gbfs.ui.study import whole_result
from gbfs.ui.workspace import Workspace


@dataclass(frozen=True)
class Reported:
    key: Hashable
    recipe: Recipe  # the knobs when the study was started; they may have moved since
    describe: Callable[[Any], Section]
    sets_price: bool

    def run_with(self, now: Recipe) -> Recipe:
        """A study that sets the price itself is as true of the present μ or k as of any other."""
        price = {"mu": now.settings.mu, "max_features": now.settings.max_features}
        return self.recipe.with_settings(**price) if self.sets_price else self.recipe


def report_study(
    workspace: Workspace,
    slot: str,
    key: Hashable,
    describe: Callable[[Any], Section],
    sets_price: bool = False,
) -> None:
    """Call this after `show_study`. Once that study is whole, the report has `describe(result)`.

    `describe` runs when the report is downloaded, in another thread, so it must not use Streamlit.
    """
    if workspace.jobs.find(slot, key):
        before = workspace.reported.get(slot)
        recipe = before.recipe if before and before.key == key else workspace.recipe
        workspace.reported[slot] = Reported(key, recipe, describe, sets_price)


def withdraw_study(workspace: Workspace, slot: str) -> None:
    """Take a study out of the report, since the visitor no longer asks for it."""
    workspace.reported.pop(slot, None)


def finished_studies(workspace: Workspace) -> list[Study]:
    return [
        Study(study.run_with(workspace.recipe), result, study.describe)
        for slot, study in list(workspace.reported.items())
        if (result := whole_result(workspace, slot, study.key)) is not None
    ]
