"""Each parameter is declared once. The estimators' checks and help, the app's controls, the flags, links,
the workspace file and the manual's tables follow from that. This imports nothing heavy, for `--help`.
"""

import math
import sys
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, FrozenInstanceError, dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, Self

_FINITE = sys.float_info.max


@dataclass(frozen=True)
class Parameter:
    """A value is one of the `words`, or a number of its `kind` from `low` to `high`."""

    default: Any
    label: str
    help: str  # short enough to stand under a slider
    more: str = ""  # for the reference
    symbol: str = ""
    words: tuple[Any, ...] = ()
    kind: type | None = None  # int or float
    low: float = 0
    high: float = _FINITE
    above_low: bool = False  # `low` itself is refused
    constraints: tuple[Any, ...] = ()  # scikit-learn's, where the estimators take more than that
    is_price: bool = False  # the others shape the trees
    in_app: tuple[float, float] | None = None  # a narrower range, which bounds the work a link can ask for
    step: float = 1  # of its control
    was: Any = ...  # the value that fits as 0.2.0 did, where that is not the default

    @property
    def title(self) -> str:
        return f"{self.label} ({self.symbol})" if self.symbol else self.label

    @property
    def explanation(self) -> str:
        return f"{self.title}. {self.help} {self.more}".strip()

    @property
    def unwritten(self) -> Any:
        """What a link or a workspace file means by leaving it out, whatever the default has become."""
        return self.default if self.was is ... else self.was

    @property
    def values(self) -> str:
        """What it takes, in words."""
        options = [f'"{word}"' if isinstance(word, str) else str(word) for word in self.words]
        if self.kind:
            low = f"above {self.low:g}" if self.above_low else f"{self.low:g}"
            span = (
                f"{low} to {self.high:.10g}"
                if self.high < _FINITE
                else low + " or more" * (not self.above_low)
            )
            options.append(f"a {'whole ' * (self.kind is int)}number, {span}")
        return " or ".join(options)

    def allows(self, value: Any) -> bool:
        if self.kind and isinstance(value, Integral if self.kind is int else Real):
            number: Any = value if isinstance(value, Integral) else float(value)
            return bool(self.low <= number <= self.high) and not (self.above_low and number == self.low)
        return isinstance(value, Hashable) and value in self.words

    def read(self, text: str) -> Any:
        """The value that `str` turns into this text."""
        value = {str(word).lower(): word for word in self.words}.get(text.lower(), text)
        with suppress(TypeError, ValueError):
            value = self.kind(value) if self.kind else value
        return self.checked(value)

    def checked(self, value: Any) -> Any:
        """The value, and a NumPy scalar as Python's own, which JSON and scripts can hold."""
        if not self.allows(value):
            raise ValueError(f"{self.title} must be {self.values}, not {value!r}.")
        return value.item() if hasattr(value, "item") else value

    def for_app(self) -> Self:
        return (
            replace(self, low=self.in_app[0], high=self.in_app[1], above_low=False) if self.in_app else self
        )


def parameter(default: Any, label: str, help: str, more: str = "", **details: Any) -> Any:
    """A dataclass field that carries its declaration."""
    return field(default=default, metadata={Parameter: Parameter(default, label, help, more, **details)})


def parameters_of(cls: Any) -> dict[str, Parameter]:
    return {part.name: part.metadata[Parameter] for part in fields(cls) if Parameter in part.metadata}


@dataclass(eq=False, repr=False)
class Parameters:
    """Those that the estimators, the app and the command line share."""

    mu: float | str = parameter(
        "auto",
        "Price of a feature",
        "A new feature must gain more than this.",
        "It is in nats. Auto is the noise floor, which a feature must beat however little it costs.",
        symbol="μ",
        words=("auto",),
        kind=float,
        is_price=True,
    )
    _: KW_ONLY
    max_features: int | None = parameter(
        None,
        "Number of features",
        "The best set of this size that it can find.",
        "It replaces μ. If fewer features are usable, all of those are taken.",
        symbol="k",
        words=(None,),
        kind=int,
        low=1,
        is_price=True,
    )
    epsilon: float | None = parameter(
        None,
        "Times it pays",
        "After paying this often, a feature is free.",
        "It is given in step sizes: one, the least and the default, pays once; three times the step size "
        "pays in three trees; and infinity always.",
        symbol="ε",
        words=(None,),
        kind=float,
        above_low=True,
        high=math.inf,
        is_price=True,
    )
    lam: float = parameter(
        2.0, "Price of a tree", "Each tree must gain more than this.", symbol="λ", kind=float, is_price=True
    )
    member_share: float = parameter(
        0.0,
        "Members' share of the price",
        "The share of a bag's price that each member pays for itself: 0 is the paper's rule, 1 is no bags.",
        kind=float,
        high=1,
        step=0.1,
        is_price=True,
    )
    n_estimators: int = parameter(
        200, "Most trees", "The fit ends here at the latest.", kind=int, low=1, in_app=(1, 1000)
    )
    learning_rate: float = parameter(
        0.1,
        "Step size",
        "The share of each tree that is added to the model.",
        symbol="α",
        kind=float,
        above_low=True,
        high=1,
        in_app=(0.01, 1),
        step=0.05,
    )
    max_depth: int = parameter(4, "Tree depth", "The most splits from root to leaf.", kind=int, low=1, high=8)
    max_bins: int = parameter(
        63, "Bins", "The most values that a numeric column is cut into.", kind=int, low=2, high=255
    )
    min_samples_leaf: int | str = parameter(
        "auto",
        "Rows in a leaf",
        "The fewest rows that a split may leave on either side.",
        "Auto is the least of 20, a twentieth of the rows, and half the rarest class (but 5 at least, for "
        "that last). A child's rows are judged by its share of its parent's hessian. A column with fewer "
        "rows than this outside its commonest bin is not used.",
        words=("auto",),
        kind=int,
        low=1,
        in_app=(1, 100_000),
    )
    step: str = parameter(
        "newton",
        "Step",
        "Newton uses the loss's curvature; gradient is the paper's.",
        words=("newton", "gradient"),
    )
    search: str = parameter(
        "fast",
        "Search",
        "Exhaustive scouts every waiting feature for every tree.",
        words=("fast", "exhaustive"),
    )
    random_state: Any = parameter(  # noqa: RUF009
        0,
        "Seed",
        "The same seed gives the same model.",
        "It seeds the noise floor and the search for pairs.",
        kind=int,
        high=2**32 - 1,
        constraints=("random_state",),
        in_app=(0, 2**31 - 1),
    )
    find_pairs: bool = parameter(
        True, "Find pairs", "Look for two features that matter only together.", words=(True, False)
    )

    @property
    def times_paid(self) -> float:
        """ε ÷ α: in how many trees a feature pays."""
        times = 1.0 if self.epsilon is None else round(self.epsilon / self.learning_rate, 9)
        if times < 1:
            raise ValueError(
                f"epsilon ({self.epsilon:g}) must be at least the step size, learning_rate "
                f"({self.learning_rate:g}): less would only rescale mu. Leave it out to pay once."
            )
        return times


SETTINGS = parameters_of(Parameters)


@dataclass(unsafe_hash=True)  # it cannot be frozen as a dataclass, since the estimators share its fields
class Settings(Parameters):
    """The checked values of one fit. Equal settings make equal fits, so results are kept under them."""

    def __post_init__(self) -> None:
        vars(self).update({name: SETTINGS[name].checked(value) for name, value in vars(self).items()})
        if self.times_paid == 1:
            vars(self)["epsilon"] = None

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self):
            raise FrozenInstanceError(f"Settings do not change. Use with_settings({name}=...) on a recipe.")
        super().__setattr__(name, value)

    @classmethod
    def restored(cls, saved: Mapping[str, Any]) -> Self:
        """From a link or a workspace file, of any release. 0.2.0 wrote a null μ, and ε as `times_paid`."""
        values = {name: declared.unwritten for name, declared in SETTINGS.items()}
        for name, declared in SETTINGS.items():
            if saved.get(name) is not None:
                values[name] = declared.for_app().read(str(saved[name]))
        if "times_paid" in saved:
            times = SETTINGS["epsilon"].read(str(saved["times_paid"])) or 0
            values["epsilon"] = epsilon_for(times, values["learning_rate"])
        return cls(**values)

    def parameters(self) -> dict[str, Any]:
        """These values as the estimators take them."""
        return vars(self) | ({"mu": "auto"} if self.max_features else {})


def epsilon_for(times_paid: float, learning_rate: float) -> float:
    return float(f"{times_paid * learning_rate:.12g}")  # 0.3, and not 0.30000000000000004


# Until every caller has switched to SETTINGS, mu="auto" and epsilon.
TABLE, _init = SETTINGS, Settings.__init__


def _old_init(self: Any, mu: Any = "auto", *, times_paid: Any = None, **values: Any) -> None:
    if times_paid:
        values["epsilon"] = epsilon_for(times_paid, values.get("learning_rate", 0.1))
    _init(self, "auto" if mu is None else mu, **values)


Settings.__init__ = _old_init  # type: ignore[method-assign]
