"""A visitor's work as JSON, without the data. docs/export.md gives the format.

A release opens every earlier version. A new or changed key needs a new version, and a step from the old.
"""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import msgspec
import pandas as pd

from gbfs import __version__
from gbfs.bags import BagSet
from gbfs.data import DEMOS, Choices, DataFile, Dataset, Source
from gbfs.data.demos import demo_id, scored_by
from gbfs.data.source import Part
from gbfs.data.target import may_be_classes, prepare_target
from gbfs.model.parameters import Settings
from gbfs.studies.pins import MOST_PINS, Pin, scoring_of
from gbfs.words import quoted

FORMAT = "gbfs-workspace"
VERSION = 2
SUFFIX = ".gbfs.json"

Option = bool | int | float | str


@dataclass(frozen=True)
class SavedFile:
    name: str
    sha256: str


@dataclass(frozen=True)
class SavedFiles:
    files: Mapping[Part, SavedFile]
    choices: Choices

    def __post_init__(self) -> None:
        if "table" not in self.files or self.choices.target is None:
            raise ValueError("It names no table, or no target")

    def find(self, offered: Iterable[DataFile]) -> dict[Part, DataFile]:
        """The saved files that are among those offered, whatever they are called now."""
        by_content = {file.fingerprint: file for file in offered}
        return {
            part: by_content[held.sha256] for part, held in self.files.items() if held.sha256 in by_content
        }


@dataclass(frozen=True)
class SavedDemo:
    id: str
    scoring: str
    positive: str | None


@dataclass(frozen=True)
class SavedWork:
    """One of `data` and `demo` is set."""

    data: SavedFiles | None
    demo: SavedDemo | None
    shape: tuple[int, int, int]  # training rows, validation rows and features
    bags: BagSet
    bags_on: bool
    settings: Settings
    pinned: tuple[dict[str, Any], ...] = field(repr=False)
    options: Mapping[str, Option] = field(default_factory=dict)  # version 1 has none
    version: int = VERSION  # of the file that it was read from

    def __post_init__(self) -> None:
        if (self.data is None) == (self.demo is None):
            raise ValueError("It must name either its files or a demo")
        self._pins({"scoring": "r2", "positive": None})

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        source: Source | None,
        bags: BagSet,
        bags_on: bool,
        settings: Settings,
        pins: Sequence[Pin],
        options: Mapping[str, Any],
    ) -> Self:
        data = demo = None
        if source:
            files = {part: SavedFile(file.name, file.fingerprint) for part, file in source.files.items()}
            data = SavedFiles(files, source.choices)
        else:
            demo = SavedDemo(demo_id(dataset), **scoring_of(dataset))
        plain = {key: value for key, value in dict(options).items() if isinstance(value, Option)}
        pinned = tuple(pin.to_dict() for pin in pins)
        return cls(data, demo, shape_of(dataset), bags, bags_on, settings, pinned, plain)

    def source(self, files: Mapping[Part, DataFile]) -> Source:
        """These files under the saved choices. A role for a column that is gone does no harm, so it goes."""
        assert self.data
        source = Source(files["table"], self.data.choices, files.get("samples"), files.get("validation"))
        source = source.choosing(roles=source.pruned().choices.roles)
        return _as_in_version_1(source) if self.version == 1 else source

    def load_demo(self) -> Dataset:
        assert self.demo
        return scored_by(DEMOS[self.demo.id].load(), self.demo.scoring, self.demo.positive)

    def pins_for(self, dataset: Dataset) -> list[Pin]:
        """In version 1 a pin does not name its score, which is that of the data set."""
        return self._pins(scoring_of(dataset))

    def _pins(self, scoring: dict[str, Any]) -> list[Pin]:
        return [Pin.from_dict(scoring | pin) for pin in self.pinned[:MOST_PINS]]

    def to_json(self) -> bytes:
        header = {"format": FORMAT, "version": VERSION, "written_by": __version__}
        # JSON has no infinity.
        knobs = {name: "inf" if value == math.inf else value for name, value in vars(self.settings).items()}
        content = header | msgspec.to_builtins(self) | {"version": VERSION, "settings": knobs}
        return msgspec.json.format(msgspec.json.encode(content), indent=1) + b"\n"


def _as_in_version_1(source: Source) -> Source:
    """It took ratings and small counts for classes, and knew neither a follow-up nor counts to scale."""
    table, choices = source.table(), source.choices
    if choices.target not in table.frame:
        return source
    if choices.task is None and may_be_classes(table.frame[choices.target]):
        source = source.choosing(task="classification")
    elif source.roles().event:
        source = source.choosing(task="regression")
    if source.roles().pair and choices.positive is None:  # today the event would be the positive class
        positive = prepare_target(table.frame[choices.target], source.choices, table.frame).positive
        source = source.choosing(positive=None if positive is None else str(positive))
    later = [name for name in source.roles().later if name not in choices.roles]
    used = dict.fromkeys(table.profile["reason"][later].loc[pd.isna].index, "feature")
    return source.choosing(roles={**choices.roles, **used}, scale=False if table.sequenced else None)


def shape_of(dataset: Dataset) -> tuple[int, int, int]:
    return len(dataset.train), len(dataset.valid), dataset.X.shape[1]


def is_workspace_file(file: DataFile) -> bool:
    """By its name or its first lines, so that a damaged one is not taken for a table or for bags."""
    named = ".gbfs" in file.name.lower() and file.name.lower().endswith(".json")  # "a.gbfs (1).json" too
    start = file.content[:200].replace(b"\0", b"")
    return named or (b"{" in start and f'"{FORMAT}"'.encode() in start)


def read_workspace(file: DataFile) -> SavedWork:
    name = quoted(file.name)
    try:
        content = json.loads(file.content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"The workspace file {name} is damaged or cut short ({error}).") from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise ValueError(f"{name} is not a workspace file of GBFS Explorer.")
    version = content.get("version")
    if type(version) is not int or version < 1:
        raise ValueError(f"The workspace file {name} is damaged: it has no version number.")
    if version > VERSION:
        raise ValueError(
            f"{name} was saved by a newer GBFS Explorer, in version {version} of the format. This one "
            f"({__version__}) reads up to version {VERSION}. Update it to open the file."
        )
    try:
        if isinstance(content.get("settings"), dict):
            content["settings"] = Settings.restored(content["settings"])
        return msgspec.convert(content, SavedWork, strict=False)
    except (ValueError, msgspec.ValidationError) as error:
        cause = (
            str(error).replace("`", '"').replace(". - at", " at").replace(" - at", " at").replace("$.", "")
        )
        raise ValueError(f"The workspace file {name} is damaged: {cause.rstrip('.')}.") from error
