"""The user's files and choices, and the `Dataset` that follows from them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any, Literal, Self

import pandas as pd

from gbfs.data.choices import Choices, Role
from gbfs.data.dataset import Dataset
from gbfs.data.follow_up import FollowUp, find_follow_up
from gbfs.data.joining import assemble
from gbfs.data.preparing import prepare
from gbfs.data.read.files import DataFile
from gbfs.data.read.profile import IDENTIFIER, RUNNING_NUMBER, is_named_as_identifier
from gbfs.data.read.reader import read_file
from gbfs.data.read.table import FileTable, Reading
from gbfs.data.roles import GROUPS, Roles, give_roles
from gbfs.data.sample_names import is_in_rows, with_name_parts
from gbfs.model.tasks import SURVIVAL

Part = Literal["table", "samples", "validation"]

_TARGET_NAMES = ("target", "class", "label", "outcome")


@dataclass(frozen=True)
class Source:
    file: DataFile
    choices: Choices = field(default_factory=Choices)
    samples: DataFile | None = None  # a row per sample, with the target: a phenotype file
    validation: DataFile | None = None  # the rows to validate on

    @property
    def files(self) -> dict[Part, DataFile]:
        parts: dict[Part, DataFile | None]
        parts = {"table": self.file, "samples": self.samples, "validation": self.validation}
        return {part: file for part, file in parts.items() if file}

    def choosing(self, **changes: Any) -> Self:
        return replace(self, choices=replace(self.choices, **changes))

    def pruned(self) -> Self:
        """Without the choices that name a column which the table, as now read, does not have."""
        columns, choices = self.table().frame.columns, self.choices
        source = self.choosing(roles={name: role for name, role in choices.roles.items() if name in columns})
        if choices.split_by and choices.split_by not in columns:
            source = source.choosing(split="auto", split_by=None)
        if choices.target not in columns:
            return source.with_target(self.likely_target())
        return source if choices.event is None or choices.event in columns else source.with_task(None)

    def with_target(self, name: str | None) -> Self:
        return self._freeing(name).choosing(target=name).with_task(None)

    def with_task(self, task: str | None) -> Self:
        """Survival, with an event as the target, is the time to that event."""
        pair = self.follow_up().of(self.choices.target)
        if task == SURVIVAL and pair and pair.event == self.choices.target:
            return self.with_target(pair.time).with_event(pair.event)
        return self.choosing(task=task, event=None, positive=None, scoring=None)

    def with_event(self, name: str | None) -> Self:
        return self._freeing(name).choosing(task=str(SURVIVAL), event=name, positive=None, scoring=None)

    def with_role(self, name: str, role: Role | None) -> Self:
        """None is its usual one. A feature made from a date, such as "Day (month)", stands for that date."""
        name = name if name in self.table().frame else name.rpartition(" (")[0]
        others = self.choices.roles.items()
        roles = {column: held for column, held in others if column != name and not held == role == "weight"}
        usual = "ignored" if name in self.choosing(roles=roles).roles().ignored else "feature"
        return self.choosing(roles=roles if role in (None, usual) else roles | {name: role})

    def table(self) -> FileTable:
        """The file as read, turned and joined to its samples, before any role is given."""
        inputs = (self.choices.reading, self.choices.samples_reading, self._turn(), self.samples)
        return self.file.remember("join", inputs, self._joined)

    def follow_up(self) -> FollowUp:
        return self.file.remember("follow-up", table := self.table(), lambda: find_follow_up(table))

    def roles(self) -> Roles:
        return give_roles(self.table(), self.follow_up(), self.choices)

    def likely_target(self) -> str | None:
        """The column that its name or the format marks as the target, or else the time to an event."""
        table = self.table()
        named = [name for name in table.frame.columns.tolist() if name.lower() in _TARGET_NAMES]
        marked = named[0] if len(named) == 1 else table.target
        pairs = [pair for pair in self.follow_up().pairs if marked in (None, pair.time, pair.event)]
        return pairs[0].time if pairs and pairs[0].is_complete else marked

    def left_out(self) -> Mapping[str, str]:
        """The columns that have no part in a fit, and why."""
        try:
            return self.dataset().ignored
        except ValueError:
            return self.roles().ignored

    def dataset(self) -> Dataset:
        return self.file.remember("dataset", (self.choices, self.samples, self.validation), self._dataset)

    def naming_columns(self) -> list[str]:
        """The columns that are no features, but tell which row is which."""
        table = self.table()

        def names_rows(name: str, why: str) -> bool:
            if why == IDENTIFIER:  # a code with repeats or gaps, such as a cabin's, names no row
                return is_named_as_identifier(name) or table.profile.at[name, "distinct"] == len(table.frame)
            return why in (RUNNING_NUMBER, GROUPS) or name in table.annotations[-1:]

        return [name for name, why in self.left_out().items() if names_rows(name, why)]

    def cells(self, names: list[str], dataset: Dataset) -> pd.DataFrame:
        """Columns as they were read, for the rows of `self.dataset()`."""
        frame = self.table().frame[names]
        if self.validation:
            more = self._validation_table(self.validation).frame
            frame = pd.concat([frame, more.loc[:, more.columns.isin(names)]], ignore_index=True)
        return frame.iloc[dataset.rows].reset_index(drop=True)

    def _freeing(self, name: str | None) -> Self:
        """The target or the event cannot be a covariate or a weight as well."""
        is_bound = name is not None and self.choices.roles.get(name) in ("always", "weight")
        return self.with_role(name, None) if name is not None and is_bound else self

    def _dataset(self) -> Dataset:
        files = [file and file.fingerprint for file in (self.file, self.samples, self.validation)]
        key = hashlib.sha256(json.dumps([files, self.choices.to_dict()], sort_keys=True).encode()).hexdigest()
        second = self._validation_table(self.validation) if self.validation else None
        return prepare(self.file.name, key[:24], self.table(), second, self.roles(), self.choices)

    def _turn(self) -> bool | None:
        """A target that names a row asks for the table to be turned."""
        choices = self.choices
        if choices.turn is not None or choices.target is None or self.samples:
            return choices.turn
        return is_in_rows(choices.target, read_file(self.file, choices.reading)) or None

    def _joined(self) -> FileTable:
        table = read_file(self.file, self.choices.reading)
        samples = read_file(self.samples, self.choices.samples_reading) if self.samples else None
        return with_name_parts(assemble(table, samples, self._turn()))

    def _validation_table(self, file: DataFile) -> FileTable:
        """Read with the first file's column types, so that a code there is not a number here."""
        if self.samples:
            raise ValueError("A validation file cannot be used with a file of samples.")
        first, given = read_file(self.file, self.choices.reading), self.choices.reading
        reading = Reading(None, None, None, None, given.decimal, given.day_first, given.missing, given.kinds)
        more = read_file(file, reading)
        kinds = first.profile["kind"].reindex(more.frame.columns).dropna()
        if differing := kinds[kinds != more.profile["kind"][kinds.index]].to_dict():
            more = read_file(file, replace(reading, kinds={**given.kinds, **differing}))
        more = with_name_parts(assemble(more, None, self._turn()))
        return replace(more, notes=tuple(f"{file.name}: {note}" for note in more.notes))


def load_dataset(
    path: str | PathLike[str],
    choices: Choices,
    samples: str | PathLike[str] | None = None,
    validation: str | PathLike[str] | None = None,
) -> Dataset:
    """The very `Dataset` that the app and the command line make of these files and choices."""
    others = [None if other is None else DataFile.from_path(other) for other in (samples, validation)]
    return Source(DataFile.from_path(path), choices, *others).dataset()
