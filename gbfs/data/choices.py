"""Everything that a user can choose between a file and a fit. None means: work it out from the data."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self, get_args

from gbfs.data.read.table import Reading
from gbfs.model.metrics import METRICS
from gbfs.model.tasks import TASKS
from gbfs.validation.splits import VALID_SHARE
from gbfs.words import check_choices, listed

Role = Literal["feature", "always", "weight", "ignored"]
SplitKind = Literal["auto", "random", "group", "time"]


@dataclass(frozen=True)
class Choices:
    """How files become a `Dataset`."""

    target: str | None = None
    reading: Reading = field(default_factory=Reading)
    samples_reading: Reading = field(default_factory=Reading)
    turn: bool | None = None  # the file has features in rows and samples in columns
    roles: Mapping[str, Role] = field(default_factory=dict)  # only where they differ from the default
    task: str | None = None
    positive: str | None = None  # the class, as text
    scoring: str | None = None
    split: SplitKind = "auto"  # beside a validation file, it decides only the folds of the first file
    split_by: str | None = None  # the column of groups or times
    valid_share: float = VALID_SHARE
    seed: int = 0
    event: str | None = None  # with one, the target is the time until it, or until follow-up ended
    scale: bool | None = None  # the features are counts, to be divided by each sample's total

    def __post_init__(self) -> None:
        check_choices("role", self.roles.values(), get_args(Role))
        if len(weights := [name for name, role in self.roles.items() if role == "weight"]) > 1:
            raise ValueError(f"Only one column can hold the weights, not {listed(weights)}.")
        check_choices("task", [self.task], (None, *TASKS))
        check_choices("score", [self.scoring], (None, *METRICS))
        check_choices("split", [self.split], get_args(SplitKind))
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
