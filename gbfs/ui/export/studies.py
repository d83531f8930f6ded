"""The studies that a visitor has run, as sections of the report."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from gbfs.export.section import Described, Section
from gbfs.studies.fit import Recipe
from gbfs.ui.study import whole_result
from gbfs.ui.workspace import Workspace


@dataclass(frozen=True)
class Reported:
    key: Hashable
    recipe: Recipe  # the knobs when the study was started; they may have moved since
    describe: Callable[[Any], Section]
    sets_price: bool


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
        recipe = recipe.without_price() if sets_price else recipe
        workspace.reported[slot] = Reported(key, recipe, describe, sets_price)


def finished_studies(workspace: Workspace) -> list[Any]:
    return [
        Described(study.recipe, study.describe(result), study.sets_price)
        if isinstance(study, Reported)
        else result
        for slot, study in list(workspace.reported.items())
        if (result := whole_result(workspace, slot, getattr(study, "key", study))) is not None
    ]
