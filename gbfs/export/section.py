"""A result that is not yet an `Answer`, on its way to the report."""

from dataclasses import dataclass

from gbfs.studies.fit import Recipe
from gbfs.studies.section import Section


@dataclass(frozen=True, eq=False)
class Described:
    recipe: Recipe
    section: Section
    sets_price: bool = False
