"""What a fit made of each bag."""

from dataclasses import dataclass

from gbfs.model.story import Admission, Story
from gbfs.studies.fit import Recipe
from gbfs.studies.stand_ins import StandIns


@dataclass(frozen=True)
class BagUse:
    name: str | None  # None for the features that are in no bag
    members: tuple[str, ...]
    opened_at: int | None  # the first tree that was charged to it
    used: tuple[Admission, ...]  # its selected members, whichever bag let them in
    as_good: bool  # it stayed closed, yet is a stand-in for a bag that was opened


def bag_use(recipe: Recipe, story: Story, stand_ins: StandIns | None = None) -> list[BagUse]:
    """The opened bags in the order of opening, the features in no bag, the stand-ins, and the other bags."""
    admitted = {entry.feature: entry for entry in story.admissions}
    loose = tuple(column for column in recipe.columns if column not in recipe.bags.bagged)
    opened = {name: recipe.bags.members[name] for name in story.openings}
    as_good = {name: recipe.bags.members[name] for name in (stand_ins.other_bags if stand_ins else ())}
    groups: dict[str | None, tuple[str, ...]] = {}
    for some in (opened, {None: loose} if loose else {}, as_good, recipe.bags.members):
        groups.update(some.items())
    return [
        BagUse(
            name,
            members,
            None if name is None else story.openings.get(name),
            tuple(admitted[member] for member in members if member in admitted),
            name in as_good,
        )
        for name, members in groups.items()
    ]
