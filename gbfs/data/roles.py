"""The part that each column of a table plays, by the user's choice or by default."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from gbfs.data.choices import Choices
from gbfs.data.follow_up import FollowUp, Pair
from gbfs.data.read.table import FileTable
from gbfs.model.tasks import SURVIVAL
from gbfs.words import find_name, quoted

BY_CHOICE = "by your choice"
GROUPS = "the groups of the split"
FOLLOW_UP = "known only after follow-up"


@dataclass(frozen=True)
class Roles:
    target: str | None
    event: str | None
    weight: str | None
    split_by: str | None
    covariates: tuple[str, ...]
    ignored: Mapping[str, str]  # {column: why}; every column that is not named here is a feature
    pair: Pair | None  # the follow-up that the target is a part of

    @property
    def of_rows(self) -> list[str]:
        """The columns that say what happened to a row, and how much it counts."""
        return [name for name in (self.target, self.event, self.weight) if name is not None]

    @property
    def later(self) -> list[str]:
        return [name for name, why in self.ignored.items() if why == FOLLOW_UP]

    def check(self) -> None:
        if self.event is not None and self.event == self.target:
            raise ValueError(f"{quoted(self.event)} is the event, so the target must be the time until it.")
        duties = {self.split_by: "split the rows", self.weight: "hold the weights"}
        duties |= dict.fromkeys(self.covariates, "be always in")
        for name, part in ((self.target, "the target"), (self.event, "the event")):
            if name is not None and name in duties:
                raise ValueError(f"{quoted(name)} is {part}, so it cannot also {duties[name]}.")


def give_roles(table: FileTable, follow_up: FollowUp, choices: Choices) -> Roles:
    target, event, split_by = (
        None if name is None else column_named(name, table)
        for name in (choices.target, choices.event, choices.split_by)
    )
    pair = follow_up.of(target)
    if event is None and pair and pair.time == target and choices.task in (None, SURVIVAL):
        event = pair.event
    chosen = {column_named(name, table): role for name, role in choices.roles.items()}
    ignored = table.profile["reason"].dropna().to_dict()
    if pair or event is not None or target in follow_up.outcomes:
        ignored |= dict.fromkeys([*follow_up.outcomes, *((pair.time, pair.event) if pair else ())], FOLLOW_UP)
    for name, role in chosen.items():
        if role == "ignored":
            ignored.setdefault(name, BY_CHOICE)
        else:
            ignored.pop(name, None)
    covariates = tuple(name for name, role in chosen.items() if role == "always")
    weight = next((name for name, role in chosen.items() if role == "weight"), None)
    if choices.split == "group" and split_by and split_by not in (*covariates, weight):
        ignored[split_by] = GROUPS
    ignored = {name: why for name, why in ignored.items() if name not in (target, event)}
    return Roles(target, event, weight, split_by, covariates, ignored, pair)


def phenotypes_first(table: FileTable) -> pd.Index:
    """The columns, for a list that cannot show thousands."""
    names = table.frame.columns
    return names[(~names.isin(table.annotations)).argsort(kind="stable")]


def column_named(name: str, table: FileTable) -> str:
    """By its name in any letter case, or by its number from 1."""
    if name in (columns := table.frame.columns):
        return name
    is_number = name.isdecimal() and 0 < int(name) <= len(columns)
    return columns[int(name) - 1] if is_number else find_name(name, phenotypes_first(table))
