"""The user's files and choices, and the `Dataset` that follows from them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from gbfs.data import joining
from gbfs.data.choices import Choices, Role
from gbfs.data.copies import repeated_rows
from gbfs.data.dataset import Dataset, split_dataset
from gbfs.data.features import as_features
from gbfs.data.read.files import DataFile
from gbfs.data.read.profile import IDENTIFIER, RUNNING_NUMBER, is_named_as_identifier
from gbfs.data.read.reader import read_file
from gbfs.data.read.table import FileTable, Reading
from gbfs.data.shift import shift_notes
from gbfs.data.structure import Structure, declared, find_structure
from gbfs.data.target import prepare_target
from gbfs.model.tasks import Task
from gbfs.validation.splits import Rows
from gbfs.words import counted, find_name, listed, quoted

Part = Literal["table", "samples", "validation"]

BY_CHOICE = "by your choice"
GROUPS = "the groups of the split"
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
        changes: dict[str, Any] = {"roles": {k: role for k, role in choices.roles.items() if k in columns}}
        if choices.target not in columns:
            changes |= {"target": self.likely_target(), "task": None, "positive": None, "scoring": None}
        if choices.split_by and choices.split_by not in columns:
            changes |= {"split": "auto", "split_by": None}
        return self.choosing(**changes)

    def with_task(self, task: str | None) -> Self:
        return self.choosing(task=task, positive=None, scoring=None)

    def with_role(self, name: str, role: Role) -> Self:
        """A feature made from a date, such as "Day (month)", stands for that date."""
        name = name if name in self.table().frame else name.rpartition(" (")[0]
        roles = {column: held for column, held in self.choices.roles.items() if column != name}
        is_default = pd.isna(self.table().profile.at[name, "reason"]) == (role == "feature")
        return self.choosing(roles=roles if is_default else roles | {name: role})

    def table(self) -> FileTable:
        """The file as read, turned and joined to its samples, before any role is given."""
        choices = self.choices
        inputs = (choices.reading, choices.samples_reading, choices.turn, self.samples)
        return self.file.remember("join", inputs, self._joined)

    def likely_target(self) -> str | None:
        """The column that the format or its own name marks as the target."""
        table = self.table()
        named = [name for name in table.frame.columns.tolist() if name.lower() in _TARGET_NAMES]
        return named[0] if len(named) == 1 else table.target

    def left_out(self) -> Mapping[str, str]:
        """The columns, other than the target, that are no features, and why."""
        try:
            return self.dataset().ignored
        except ValueError:
            return self._never_features()

    def dataset(self) -> Dataset:
        return self.file.remember("dataset", (self.choices, self.samples, self.validation), self._dataset)

    def _never_features(self) -> dict[str, str]:
        table, choices = self.table(), self.choices
        reasons = table.profile["reason"].dropna().to_dict()
        for name, role in choices.roles.items():
            if role == "feature":
                reasons.pop(self._column(name), None)
            else:
                reasons.setdefault(self._column(name), BY_CHOICE)
        if choices.split == "group" and choices.split_by:
            reasons[self._column(choices.split_by)] = GROUPS
        if choices.target is not None:
            reasons.pop(self._column(choices.target), None)
        return reasons

    def _dataset(self) -> Dataset:
        table, choices = self.table(), self.choices
        if choices.target is None:
            raise ValueError("Choose the target: the column to predict.")
        name = self._column(choices.target)
        if table.frame.shape[1] == 1:
            raise ValueError(f"Found only one column, {quoted(name)}. Is the separator right?")
        if choices.split_by and self._column(choices.split_by) == name:
            raise ValueError(f"{quoted(name)} is the target, so it cannot also split the rows.")
        ignored = self._never_features()
        features = table.frame.columns.drop([name, *ignored]).tolist()
        if not features:
            reasons = "; ".join(f"{quoted(column)} is {why}" for column, why in list(ignored.items())[:3])
            raise ValueError(f"No column is left to be a feature: {reasons}.")

        frame, notes = table.frame, [*table.notes, *_marker_notes(table)]
        if self.validation:
            more = self._validation_table(self.validation)
            frame = joining.append_rows(frame, more, [name, *features])
            notes += [f"{self.validation.name}: {note}" for note in more.notes]
        target = prepare_target(frame[name], choices, table.frame[features])
        rows = target.y.index.to_numpy()
        if len(rows) < 4:
            raise ValueError(f"Only {len(rows)} rows have a value of {quoted(name)}, and a fit needs four.")
        frame = frame if len(rows) == len(frame) else frame.iloc[rows].reset_index(drop=True)
        X, y = as_features(frame[features], notes), target.y.reset_index(drop=True)

        n_own = int(np.searchsorted(rows, len(table.frame)))
        if self.validation and n_own == len(rows):
            raise ValueError(f"No validation row has a value of {quoted(name)}.")
        found = self._structure(table, rows[:n_own], X.iloc[:n_own], y.iloc[:n_own], target.task)
        if found and found.column and X.columns.tolist() != [found.column]:
            ignored[found.column], X = GROUPS, X.drop(columns=found.column, errors="ignore")
        if self.validation and found:
            later = rows[n_own:] - len(table.frame), X.iloc[n_own:], y.iloc[n_own:]
            found = found.followed_by(self._structure(more, *later, target.task), len(rows) - n_own)
        if self.validation:
            notes += _second_file_notes(X, n_own, found)
        files = [file and file.fingerprint for file in (self.file, self.samples, self.validation)]
        key = hashlib.sha256(json.dumps([files, choices.to_dict()], sort_keys=True).encode()).hexdigest()
        dataset = split_dataset(self.file.name, key[:24], X, target, choices, found, n_own)
        return replace(dataset, notes=(*notes, *dataset.notes), ignored=ignored, rows=rows)

    def _structure(
        self, table: FileTable, rows: Rows, X: pd.DataFrame, y: pd.Series, task: Task
    ) -> Structure | None:
        """Of these rows of one file."""
        split, by = self.choices.split, self.choices.split_by
        if split == "random":
            return None
        frame = table.frame if len(rows) == len(table.frame) else table.frame.iloc[rows]
        if split == "auto" or by is None or table is not self.table():
            return find_structure(frame, table.profile.drop(index=y.name), X, y, task)
        return declared(split, frame[self._column(by)])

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

    def _column(self, name: str) -> str:
        columns = self.table().frame.columns
        if name in columns:
            return name
        return (
            columns[int(name) - 1]
            if name.isdecimal() and 0 < int(name) <= len(columns)
            else find_name(name, columns)
        )

    def _joined(self) -> FileTable:
        table = read_file(self.file, self.choices.reading)
        if self.samples is None:
            return joining.turn(table) if self.choices.turn else table
        samples = read_file(self.samples, self.choices.samples_reading)
        turn = (
            joining.headers_name_samples(table, samples) if self.choices.turn is None else self.choices.turn
        )
        return joining.join_samples(joining.turn(table) if turn else table, samples)

    def _validation_table(self, file: DataFile) -> FileTable:
        """Read with the first file's column types, so that a code there is not a number here."""
        first, given = self.table(), self.choices.reading
        if first.turned or self.samples:
            raise ValueError("A validation file cannot be used with a turned table or a file of samples.")
        reading = Reading(None, None, None, None, given.decimal, given.day_first, given.missing, given.kinds)
        more = read_file(file, reading)
        kinds = first.profile["kind"].reindex(more.frame.columns).dropna()
        differing = kinds[kinds != more.profile["kind"][kinds.index]].to_dict()
        return read_file(file, replace(reading, kinds={**given.kinds, **differing})) if differing else more


def load_dataset(
    path: str | PathLike[str],
    choices: Choices,
    samples: str | PathLike[str] | None = None,
    validation: str | PathLike[str] | None = None,
) -> Dataset:
    """The very `Dataset` that the app and the command line make of these files and choices."""
    others = [None if other is None else DataFile.from_path(other) for other in (samples, validation)]
    return Source(DataFile.from_path(path), choices, *others).dataset()


def _second_file_notes(X: pd.DataFrame, n_own: int, found: Structure | None) -> list[str]:
    notes = shift_notes(
        X.iloc[:n_own], X.iloc[n_own:], found.codes if found and found.kind == "group" else None
    )
    if repeats := repeated_rows(X, n_own):
        rows = f"{repeats:,} of the {counted(len(X) - n_own, 'validation row')}"
        notes.insert(0, f"{rows} are also in the first file, so their score is not that of new rows.")
    return notes


def _marker_notes(table: FileTable) -> list[str]:
    markers = table.profile["marker"].dropna()
    return [
        f"{marker:g} stands apart from the other values of {listed(markers.index[markers == marker], 3)}. "
        "If it marks a gap, add it to the missing markers."
        for marker in markers.value_counts().index[:2]
    ]
