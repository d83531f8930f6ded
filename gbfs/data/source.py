"""The user's files and choices, and the `Dataset` that follows from them."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from gbfs.data import joining, splitting
from gbfs.data.choices import Choices, Reading, Role
from gbfs.data.dataset import Dataset
from gbfs.data.features import as_features
from gbfs.data.files import DataFile
from gbfs.data.labels import merge_spellings
from gbfs.data.profile import IDENTIFIER, RUNNING_NUMBER, is_named_as_identifier
from gbfs.data.reader import read_file
from gbfs.data.splitting import Rows
from gbfs.data.table import Table
from gbfs.data.target import Target, prepare_target, scored_on
from gbfs.data.wording import counted, find_name, listed, quoted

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
        if choices.split_by not in columns:
            changes |= {"split": "random", "split_by": None}
        return self.choosing(**changes)

    def with_role(self, name: str, role: Role) -> Self:
        """A feature made from a date, such as "Day (month)", stands for that date."""
        name = name if name in self.table().frame else name.rpartition(" (")[0]
        roles = {column: held for column, held in self.choices.roles.items() if column != name}
        is_default = pd.isna(self.table().profile.at[name, "reason"]) == (role == "feature")
        return self.choosing(roles=roles if is_default else roles | {name: role})

    def table(self) -> Table:
        """The file as read, turned and joined to its samples, before any role is given."""
        choices = self.choices
        inputs = (choices.reading, choices.samples_reading, choices.turn, self.samples)
        return self.file.remember("join", inputs, self._joined)

    def likely_target(self) -> str | None:
        """The column that the format or its own name marks as the target."""
        table = self.table()
        named = [name for name in table.frame.columns.tolist() if name.lower() in _TARGET_NAMES]
        return named[0] if len(named) == 1 else table.target

    def left_out(self) -> dict[str, str]:
        """The columns, other than the target, that are no features, and why."""
        table, choices = self.table(), self.choices
        reasons = table.profile["reason"].dropna().to_dict()
        for name, role in choices.roles.items():
            if role == "feature":
                reasons.pop(self._column(name), None)
            else:
                reasons.setdefault(self._column(name), BY_CHOICE)
        if choices.split == "group" and choices.split_by and not self.validation:
            reasons[self._column(choices.split_by)] = GROUPS
        if choices.target is not None:
            reasons.pop(self._column(choices.target), None)
        return reasons

    def split_offers(self) -> list[tuple[str, str]]:
        """The splits that may be more honest than a random one: ("group" or "time", column)."""
        if self.choices.split != "random" or self.validation:
            return []
        table = self.table()
        profile = table.profile.drop(index=self.choices.target, errors="ignore")
        repeats = profile[profile["distinct"].between(4, 0.95 * (len(table.frame) - profile["gaps"]))]
        repeats = repeats[repeats["gaps"] < len(table.frame) / 2]
        groups = [
            name
            for name, reason in zip(repeats.index.tolist(), repeats["reason"].tolist(), strict=True)
            if reason == IDENTIFIER or is_named_as_identifier(name)
        ]
        dates = profile.index[(profile["kind"] == "date") & (profile["distinct"] > 2)]
        return [("group", name) for name in groups[:2]] + [("time", name) for name in dates[:2]]

    def dataset(self) -> Dataset:
        table, choices = self.table(), self.choices
        if choices.target is None:
            raise ValueError("Choose the target: the column to predict.")
        name = self._column(choices.target)
        if table.frame.shape[1] == 1:
            raise ValueError(f"Found only one column, {quoted(name)}. Is the separator right?")
        ignored = self.left_out()
        features = table.frame.columns.drop([name, *ignored]).tolist()
        if not features:
            reasons = "; ".join(f"{quoted(column)} is {why}" for column, why in list(ignored.items())[:3])
            raise ValueError(f"No column is left to be a feature: {reasons}.")

        frame, notes = table.frame, [*table.notes, *_marker_notes(table)]
        if self.validation:
            more = self._validation_table(self.validation)
            frame = joining.append_rows(frame, more, [name, *features])
            notes += [f"{self.validation.name}: {note}" for note in more.notes]
        target = prepare_target(frame[name], choices)
        rows = target.y.index.to_numpy()
        if len(rows) < 4:
            raise ValueError(f"Only {len(rows)} rows have a value of {quoted(name)}, and a fit needs four.")
        frame = frame if len(rows) == len(frame) else frame.iloc[rows].reset_index(drop=True)
        X = as_features(frame[features], notes)
        groups, times = self._groups_and_times(frame, notes)
        train, valid = self._split(target, groups, times)
        _check_split(target, train, valid, notes)
        target = scored_on(target, valid, choices)
        files = [file and file.fingerprint for file in (self.file, self.samples, self.validation)]
        made_from = json.dumps([files, choices.to_dict()], sort_keys=True)
        return Dataset(
            name=self.file.name,
            key=hashlib.sha256(made_from.encode()).hexdigest()[:24],
            X=X,
            y=target.y.reset_index(drop=True),
            task=target.task,
            train=train,
            valid=valid,
            scoring=target.scoring,
            positive=target.positive,
            notes=(*notes, *target.notes),
            ignored=ignored,
            groups=groups,
            times=times,
            rows=rows,
            external=self.validation is not None,
        )

    def naming_columns(self) -> list[str]:
        """The columns that are no features, but tell which row is which."""
        sample_names = self.table().annotations[-1:]
        reasons = IDENTIFIER, RUNNING_NUMBER, GROUPS
        return [name for name, why in self.left_out().items() if why in reasons or name in sample_names]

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

    def _joined(self) -> Table:
        table = read_file(self.file, self.choices.reading)
        if self.samples is None:
            return joining.turn(table) if self.choices.turn else table
        samples = read_file(self.samples, self.choices.samples_reading)
        turn = (
            joining.headers_name_samples(table, samples) if self.choices.turn is None else self.choices.turn
        )
        return joining.join_samples(joining.turn(table) if turn else table, samples)

    def _validation_table(self, file: DataFile) -> Table:
        """Read with the first file's column types, so that a code there is not a number here."""
        first, given = self.table(), self.choices.reading
        if first.turned or self.samples:
            raise ValueError("A validation file cannot be used with a turned table or a file of samples.")
        reading = Reading(None, None, None, None, given.decimal, given.day_first, given.missing, given.kinds)
        more = read_file(file, reading)
        kinds = first.profile["kind"].reindex(more.frame.columns).dropna()
        differing = kinds[kinds != more.profile["kind"][kinds.index]].to_dict()
        return read_file(file, replace(reading, kinds={**given.kinds, **differing})) if differing else more

    def _groups_and_times(self, frame: pd.DataFrame, notes: list[str]) -> tuple[Rows | None, Rows | None]:
        if self.choices.split_by is None or self.validation:
            return None, None
        column = frame[self._column(self.choices.split_by)]
        name = quoted(column.name)
        if self.choices.split == "time" and column.dtype.kind not in "iufmM":
            raise ValueError(f"{name} holds no dates or numbers, so it cannot put the rows in order of time.")
        if isinstance(column.dtype, pd.StringDtype):
            column = merge_spellings(column)[0]
        codes, values = pd.factorize(column, sort=True)
        if len(values) < 2:
            raise ValueError(f"{name} has fewer than two different values, so it cannot split the rows.")
        gaps = codes < 0
        if self.choices.split == "time":
            notes += [f"{counted(gaps.sum(), 'row')} with no {name} went to training."] * int(gaps.any())
            return None, np.maximum(codes, 0)
        notes += [f"{counted(gaps.sum(), 'row')} with no {name} each count as a group."] * int(gaps.any())
        codes[gaps] = len(values) + np.arange(gaps.sum())
        return codes, None

    def _split(self, target: Target, groups: Rows | None, times: Rows | None) -> tuple[Rows, Rows]:
        share, seed = self.choices.valid_share, self.choices.seed
        if self.validation:
            held = target.y.index >= len(self.table().frame)
            return np.flatnonzero(~held), np.flatnonzero(held)
        if times is not None:
            return splitting.time_holdout(times, share)
        strata = splitting.strata_of(target.y, target.task)
        if groups is not None:
            return splitting.group_holdout(strata, groups, share, seed)
        return splitting.random_holdout(strata, share, seed)


def load_dataset(
    path: str | PathLike[str],
    choices: Choices,
    samples: str | PathLike[str] | None = None,
    validation: str | PathLike[str] | None = None,
) -> Dataset:
    """The very `Dataset` that the app and the command line make of these files and choices."""
    others = [None if other is None else DataFile.from_path(other) for other in (samples, validation)]
    return Source(DataFile.from_path(path), choices, *others).dataset()


def _marker_notes(table: Table) -> list[str]:
    markers = table.profile["marker"].dropna()
    return [
        f"{marker:g} stands apart from the other values of {listed(markers.index[markers == marker], 3)}. "
        "If it marks a gap, add it to the missing markers."
        for marker in markers.value_counts().index[:2]
    ]


def _check_split(target: Target, train: Rows, valid: Rows, notes: list[str]) -> None:
    name = quoted(target.y.name)
    if not len(valid):
        raise ValueError(f"No validation row has a value of {name}.")
    learned = target.y.iloc[train].unique()
    if len(learned) < 2:
        raise ValueError(f"With this split, {name} does not vary in the training rows. Choose another split.")
    held = target.y.iloc[valid]
    if target.task == "classification" and not held.isin(learned).any():
        raise ValueError(
            f"The validation rows have other classes ({listed(held.unique())}) than the training rows."
        )
    if target.task == "classification" and len(unseen := held[~held.isin(learned)].unique()):
        notes.append(f"No training row has the class {listed(unseen)}, so it is never predicted.")
