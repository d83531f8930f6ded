"""Questions about a fit or a table, as plain functions that return tables."""

from gbfs.studies.budget import best_set
from gbfs.studies.dropping import drop_each, drop_together
from gbfs.studies.final import final_result
from gbfs.studies.fit import Recipe
from gbfs.studies.frames import recipe_for
from gbfs.studies.path import mu_path
from gbfs.studies.stability import selection_stability

__all__ = [
    "Recipe",
    "best_set",
    "drop_each",
    "drop_together",
    "final_result",
    "mu_path",
    "recipe_for",
    "selection_stability",
]
