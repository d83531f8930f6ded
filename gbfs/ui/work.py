"""All that a visitor has made of one table. Nothing in it is ever carried to another."""

import hashlib
from collections.abc import Hashable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, Self
from uuid import UUID, uuid4

import numpy as np
import pandas as pd

from gbfs.bags import BagSet, relearn
from gbfs.bags.contents import Contents
from gbfs.data import DataFile, Dataset, Source
from gbfs.export.workspace_file import SavedWork
from gbfs.model.parameters import Settings
from gbfs.studies.pins import Pin
from gbfs.ui.server.jobs import Jobs

UNDO_STEPS = 50
_RESULT_BYTES = 5_000_000  # a guess at what a table's fit and studies hold


@dataclass(frozen=True)
class DroppedBags:
    """The files of bags and costs since the last edit. They are read as one, whatever their order."""

    before: BagSet
    files: dict[str, Contents]
    after: BagSet
    note: str


@dataclass
class Desk:
    """A table as the Data page has it. Fits only ever see a source that gave a data set."""

    draft: Source | None = None  # the files and choices on the page, which can be read; None for a demo
    problem: str | None = None  # why the draft gives no data set
    refused: Source | None = None  # an upload that could not be read, kept so that it can be read another way
    refusal: str | None = None
    dropped_bags: DroppedBags | None = None
    unmatched: str = ""  # why the files of bags that wait do not go with it
    wanted_split: str | None = None  # chosen, but still without its column or file
    revision: UUID = field(default_factory=uuid4)  # renews the widgets that cannot be given a value
    listed: tuple[str, pd.Index] | None = None  # the key of the table of roles, and the columns in it


@dataclass(eq=False)
class Work:
    dataset: Dataset | None = None  # None until the table has a target
    source: Source | None = None  # the files and choices behind the data set; None for a demo
    desk: Desk = field(default_factory=Desk)
    bags: BagSet = field(default_factory=BagSet)  # whole: they keep the columns that are left out
    bags_on: bool = False
    bag_history: tuple[tuple[BagSet, bool], ...] = ()
    settings: Settings = field(default_factory=Settings)
    pinned: list[Pin] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)  # the values of widgets, by key
    unapplied: dict[str, Any] = field(default_factory=dict)  # typed or drawn on the Bags page
    reported: dict[str, Hashable] = field(default_factory=dict)  # the keys of the report's studies, by slot
    jobs: Jobs = field(default_factory=Jobs)
    _other_pins: dict[bytes, tuple[Pin, ...]] = field(default_factory=dict)  # by `_scored_rows`
    _narrowed: tuple[tuple[str, str], BagSet] | None = None

    @classmethod
    def on_files(cls, draft: Source) -> Self:
        work = cls(desk=Desk(draft))
        work.settings = work.default_settings
        return work

    @property
    def default_settings(self) -> Settings:
        """A demo is there to show the noise floor. Of their own table, people ask what predicts best."""
        return Settings(mu="best") if self.desk.draft else Settings()

    @property
    def id(self) -> str:
        """The same for the same table, whatever its file is called and on any later visit."""
        return table_id(self.desk.draft.file if self.desk.draft else self._dataset)

    @property
    def name(self) -> str:
        return self.desk.draft.file.name if self.desk.draft else self._dataset.name

    @property
    def is_ready(self) -> bool:
        """Whether the data set is the one that the Data page shows."""
        return self.dataset is not None and self.desk.draft is self.source

    @property
    def active_bags(self) -> BagSet:
        """The bags and costs that a fit is given."""
        if not self.bags_on:
            return BagSet()
        key = self.bags.key, self._dataset.key
        if self._narrowed is None or self._narrowed[0] != key:
            self._narrowed = key, self.bags.within(self._dataset.candidates)
        return self._narrowed[1]

    @property
    def n_bytes(self) -> int:
        """Roughly: its files, and its numbers once as a table and once as a data set."""
        files = self.desk.draft.files.values() if self.desk.draft else ()
        numbers = 16 * self.dataset.X.size if self.source and self.dataset else 0
        return sum(len(file.content) for file in files) + numbers + _RESULT_BYTES

    @property
    def _dataset(self) -> Dataset:
        assert self.dataset is not None
        return self.dataset

    def use(self, dataset: Dataset, source: Source | None = None) -> None:
        """Take another data set of this table. A μ or k chosen for another target is not kept."""
        before, self.dataset, self.source, self.desk.draft = self.dataset, dataset, source, source
        if before is None or before.key == dataset.key:
            return
        self.jobs.drop()
        self.reported = {}
        if (dataset.y.name, dataset.event) != (before.y.name, before.event):
            self.settings = self.settings.at_price(self.default_settings.mu)
        if self.pinned or self._other_pins:
            self._other_pins[_scored_rows(before)] = tuple(self.pinned)
            self.pinned = list(self._other_pins.pop(_scored_rows(dataset), ()))
        # Bags by correlation must owe nothing to rows that now validate.
        if self.bags.learned and not np.array_equal(dataset.train, before.train):
            self.change_bags(relearn(self.bags, dataset.X.iloc[dataset.train]))

    def change_bags(self, bags: BagSet, turn_on: bool = False) -> None:
        """Every change goes through here, so that every one can be undone."""
        if bags != self.bags:
            self.bag_history = (*self.bag_history, (self.bags, self.bags_on))[-UNDO_STEPS:]
        self.bags, self.bags_on = bags, bool(bags) and (turn_on or self.bags_on)

    def undo_bags(self) -> None:
        if self.bag_history:
            (self.bags, self.bags_on), self.bag_history = self.bag_history[-1], self.bag_history[:-1]

    def saved(self) -> SavedWork:
        parts = self.bags, self.bags_on, self.settings, self.pinned, self.options
        return SavedWork.of(self._dataset, self.source, *parts)

    def restore(self, saved: SavedWork, with_pins: bool = True) -> None:
        """Take all that was saved but the choices, which have made the data set."""
        self.change_bags(saved.bags)
        self.bags_on, self.settings = saved.bags_on and bool(saved.bags), saved.settings
        self.options.update(saved.options)
        pins = saved.pins_for(self._dataset) if with_pins else []
        self.pinned = pins + [pin for pin in self.pinned if not any(map(pin.is_same, pins))]

    def copy(self) -> Self:
        """One that changes apart from this one. It has the results, but no job that is still running."""
        return replace(
            self,
            desk=replace(self.desk),
            pinned=list(self.pinned),
            options=dict(self.options),
            unapplied=deepcopy(self.unapplied),
            reported=dict(self.reported),
            jobs=self.jobs.finished(),
            _other_pins=dict(self._other_pins),
        )


def bag_columns(dataset: Dataset) -> list[str]:
    """Those that a bag may hold: the features, and the columns that are left out and may be put back."""
    return [*dataset.X.columns.tolist(), *dataset.ignored]


def table_id(table: DataFile | Dataset) -> str:
    """Of a file or a demo. static/copies.js knows a demo by its prefix."""
    return table.fingerprint if isinstance(table, DataFile) else f"demo:{table.name}"


def _scored_rows(dataset: Dataset) -> bytes:
    """Fits can be set side by side if these agree, whatever their columns and scores."""
    target = pd.util.hash_pandas_object(dataset.y, index=False).to_numpy()
    parts = (target, dataset.valid, dataset.weights_of(dataset.valid))
    return hashlib.sha256(
        dataset.task.encode() + b"".join(part.tobytes() for part in parts if part is not None)
    ).digest()
