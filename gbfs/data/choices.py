"""Everything that a user can choose between a file and a fit. None means: work it out from the data."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self, get_args

from gbfs.data.dataset import Task
from gbfs.data.splitting import VALID_SHARE
from gbfs.data.wording import listed, quoted

Kind = Literal["number", "category", "date", "time"]
Role = Literal["feature", "ignored"]
Split = Literal["auto", "random", "group", "time"]
RANKING_SCORES = ("roc_auc", "average_precision")
SCORINGS = ("accuracy", "balanced_accuracy", *RANKING_SCORES)


@dataclass(frozen=True)
class Reading:
    """How one file becomes a table."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # a space stands for any run of spaces
    header_row: int | None = None  # counted from 1; 0 is a table without column names
    decimal: str | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] = ()  # markers of a gap, besides the usual ones
    kinds: Mapping[str, Kind] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "missing", tuple(map(str, self.missing)))
        _check("decimal mark", [self.decimal], (None, ".", ","))
        _check("column type", self.kinds.values(), get_args(Kind))
        if self.separator is not None and (len(self.separator.encode()) != 1 or self.separator in '"\r\n'):
            raise ValueError(f"The separator must be one plain character, not {quoted(self.separator)}.")
        if self.header_row is not None and self.header_row < 0:
            raise ValueError("The header row is counted from 1, and 0 means that there is none.")


@dataclass(frozen=True)
class Choices:
    """How files become a `Dataset`."""

    target: str | None = None
    reading: Reading = field(default_factory=Reading)
    samples_reading: Reading = field(default_factory=Reading)
    turn: bool | None = None  # the file has features in rows and samples in columns
    roles: Mapping[str, Role] = field(default_factory=dict)  # only where they differ from the default
    task: Task | None = None
    positive: str | None = None  # the class, as text
    scoring: str | None = None
    split: Split = "auto"  # beside a validation file, it decides only the folds of the first file
    split_by: str | None = None  # the column of groups or times
    valid_share: float = VALID_SHARE
    seed: int = 0

    def __post_init__(self) -> None:
        _check("role", self.roles.values(), get_args(Role))
        _check("task", [self.task], (None, *get_args(Task)))
        _check("score", [self.scoring], (None, "r2", *SCORINGS))
        _check("split", [self.split], get_args(Split))
        if (self.split in ("auto", "random")) != (self.split_by is None):
            raise ValueError("A split by group or by time needs a column, and no other takes one.")
        if not 0 < self.valid_share < 1:
            raise ValueError("The share of validation rows must lie between 0 and 1.")
        if not 0 <= self.seed < 2**32:
            raise ValueError(f"The split's seed must be from 0 to {2**32 - 1:,}, not {self.seed}.")

    def to_dict(self) -> dict[str, Any]:
        """Plain values, fit for JSON."""
        return asdict(self)

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        try:
            readings = {key: Reading(**saved[key]) for key in ("reading", "samples_reading") if key in saved}
            return cls(**{**saved, **readings})
        except (TypeError, AttributeError) as error:
            raise ValueError(f"These are not saved data choices: {error}.") from error


def _check(what: str, values: Any, allowed: tuple[str | None, ...]) -> None:
    for value in values:
        if value not in allowed:
            known = [option for option in allowed if option]
            raise ValueError(f"{quoted(value)} is not a {what}. Choose from {listed(known)}.")
