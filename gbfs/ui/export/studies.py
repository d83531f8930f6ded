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


def report_study(workspace: Workspace, slot: str, key: Hashable, describe: Callable[[Any], Section]) -> None:
    """Call this after `show_study`. Once that study is whole, the report has `describe(result)`.

    `describe` runs when the report is downloaded, in another thread, so it must not use Streamlit.
    """
    if workspace.jobs.find(slot, key):
        recipe = workspace.recipe
        before = workspace.reported.get(slot)
        workspace.reported[slot] = Reported(
            key, before.recipe if before and before.key == key else recipe, describe
        )


def finished_studies(workspace: Workspace) -> list[Study]:
    return [
        Study(study.recipe, result, study.describe)
        for slot, study in list(workspace.reported.items())
        if (result := whole_result(workspace, slot, study.key)) is not None
    ]
