"""The one table of settings. It drives the controls, the command line and whatever is saved."""

import math
import sys
from dataclasses import dataclass, field, fields
from typing import Any

_ANY_NUMBER = sys.float_info.max  # but not infinity


@dataclass(frozen=True)
class Setting:
    """How one setting is named, explained and limited."""

    label: str
    help: str
    symbol: str = ""
    low: float = 0
    high: float = _ANY_NUMBER
    step: float | None = None  # 1 for whole numbers
    choices: tuple[Any, ...] = ()

    def check(self, value: Any) -> None:
        name = f"{self.label} ({self.symbol})" if self.symbol else self.label
        if self.choices:
            if value not in self.choices:
                raise ValueError(f"{name} must be one of {', '.join(map(str, self.choices))}, not {value!r}.")
            return
        kind, word = (int, "whole number") if self.step == 1 else (int | float, "number")
        if not (isinstance(value, kind) and self.low <= value <= self.high):
            span = f"{self.low:g} or more" if self.high >= _ANY_NUMBER else f"{self.low:g} to {self.high:g}"
            raise ValueError(f"{name} must be a {word}, {span}, not {value!r}.")


def _setting(default: Any, label: str, help: str, **limits: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(label, help, **limits)})


@dataclass(frozen=True)
class Settings:
    """The values of one fit. `mu=None` is the noise floor; `max_features`, when set, replaces μ."""

    mu: float | None = _setting(
        None, "Price of a feature", "A new feature must gain more than this.", symbol="μ"
    )
    max_features: int | None = _setting(
        None, "Number of features", "The best set of this size that it can find.", symbol="k", low=1, step=1
    )
    # ε is kept as a count of trees, so that it means the same when the step size changes.
    times_paid: float = _setting(
        1, "Times it pays", "After paying this often, a feature is free.", symbol="ε", low=1, high=math.inf
    )
    lam: float = _setting(2.0, "Price of a tree", "Each tree must gain more than this.", symbol="λ")
    member_share: float = _setting(
        0.0,
        "Members' share of the price",
        "The share of a bag's price that each member pays for itself: 0 is the paper's rule, 1 is no bags.",
        high=1,
        step=0.1,
    )
    n_estimators: int = _setting(
        200, "Most trees", "The fit ends here at the latest.", low=1, high=1000, step=1
    )
    learning_rate: float = _setting(
        0.1,
        "Step size",
        "The share of each tree that is added to the model.",
        symbol="α",
        low=0.01,
        high=1,
        step=0.05,
    )
    max_depth: int = _setting(4, "Tree depth", "The most splits from root to leaf.", low=1, high=8, step=1)
    max_bins: int = _setting(
        63, "Bins", "The most values that a column is cut into.", low=2, high=255, step=1
    )
    step: str = _setting(
        "newton",
        "Step",
        "Newton uses the loss's curvature; gradient is the paper's.",
        choices=("newton", "gradient"),
    )
    search: str = _setting(
        "fast",
        "Search",
        "Exhaustive scouts every waiting feature for every tree.",
        choices=("fast", "exhaustive"),
    )
    find_pairs: bool = _setting(
        True, "Find pairs", "Look for two features that matter only together.", choices=(True, False)
    )
    random_state: int = _setting(0, "Seed", "The same seed gives the same model.", high=2**31 - 1, step=1)

    def __post_init__(self) -> None:
        for part in fields(self):
            value = getattr(self, part.name)
            if value is not None or part.default is not None:
                TABLE[part.name].check(value)

    @property
    def epsilon(self) -> float:
        return self.times_paid * self.learning_rate

    def parameters(self) -> dict[str, Any]:
        """These values as the estimators take them."""
        values = {name: getattr(self, name) for name in TABLE if name != "times_paid"}
        mu = "auto" if self.mu is None or self.max_features else self.mu
        return values | {"mu": mu, "epsilon": self.epsilon}


TABLE: dict[str, Setting] = {part.name: part.metadata["setting"] for part in fields(Settings)}
