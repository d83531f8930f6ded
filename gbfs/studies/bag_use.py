"""What a fit made of each bag."""

from dataclasses import dataclass

from gbfs.studies.fit import Recipe
from gbfs.studies.story import Admission, Story


@dataclass(frozen=True)
class BagUse:
    name: str | None  # None for the features that are in no bag
    members: tuple[str, ...]
    opened_at: int | None  # the first tree that was charged to it
    used: tuple[Admission, ...]  # its selected members, whichever bag let them in


def bag_use(recipe: Recipe, story: Story) -> list[BagUse]:
    """The opened bags in the order of opening, then the features in no bag, then the other bags."""
    admitted = {entry.feature: entry for entry in story.admissions}
    loose = tuple(column for column in recipe.columns if column not in recipe.bags.bagged)
    opened = {name: recipe.bags.members[name] for name in story.openings}
    groups = opened | ({None: loose} if loose else {}) | dict(recipe.bags.members)
    return [
        BagUse(
            name,
            members,
            None if name is None else story.openings.get(name),
            tuple(admitted[member] for member in members if member in admitted),
        )
        for name, members in groups.items()
    ]
