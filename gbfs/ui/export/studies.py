"""The studies that a visitor has run, as sections of the report."""

from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakKeyDictionary

from gbfs.export.section import Section, Study
from gbfs.studies.fit import Recipe
from gbfs.ui.study import whole_result
from gbfs.ui.workspace import Workspace

_REPORTED: WeakKeyDictionary[Workspace, dict[str, tuple[Hashable, Recipe, Callable[[Any], Section]]]]
_REPORTED = WeakKeyDictionary()


def report_study(workspace: Workspace, slot: str, key: Hashable, describe: Callable[[Any], Section]) -> None:
    """Call this after `show_study`. Once that study is whole, the report has `describe(result)`.

    `describe` runs when the report is downloaded, in another thread, so it must not use Streamlit.
    """
    reported = _REPORTED.setdefault(workspace, {})
    if workspace.jobs.find(slot, key):
        # A study keeps the knobs that it was run with, though they may have moved since.
        recipe = Recipe(workspace.dataset, workspace.active_bags, workspace.settings)
        is_new = slot not in reported or reported[slot][0] != key
        reported[slot] = key, recipe if is_new else reported[slot][1], describe


def finished_studies(workspace: Workspace) -> list[Study]:
    return [
        Study(recipe, result, describe)
        for slot, (key, recipe, describe) in list(_REPORTED.get(workspace, {}).items())
        if (result := whole_result(workspace, slot, key)) is not None
    ]
