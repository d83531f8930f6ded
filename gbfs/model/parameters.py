"""Each parameter is declared once. The estimators' checks and help, the app's controls, the flags, links,
the workspace file and the manual's tables follow from that. This imports nothing heavy, for `--help`.
"""

import math
import sys
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, FrozenInstanceError, dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, Self, get_args


@dataclass(frozen=True)
class Parameter:
    """A value is one of the `words`, or a number of its `kind` from `low` to `high`."""

    default: Any
    label: str
    help: str  # short enough to stand under a slider
    more: str = ""  # for the reference
    symbol: str = ""
    words: tuple[Any, ...] = ()
    kind: type | None = None  # int or float, as the field is annotated
    low: float = 0
    high: float = sys.float_info.max  # any number but infinity
    constraints: Any = None  # scikit-learn's, for what is neither a word nor a number
    takes: str = ""  # those, in words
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
        top = "or more" if self.high >= Parameter.high else f"to {self.high:.10g}"
        numbers = [f"a {'whole ' * (self.kind is int)}number, {self.low:g} {top}"] if self.kind else []
        return self.takes or " or ".join([*map(repr, self.words), *numbers])

    def for_app(self) -> Self:
        return replace(self, low=self.in_app[0], high=self.in_app[1]) if self.in_app else self

    def read(self, text: str) -> Any:
        """The value that `str` turns into this text."""
        value = {str(word).lower(): word for word in self.words}.get(text.lower(), text)
        with suppress(TypeError, ValueError):
            value = self.kind(value) if self.kind else value
        return self.checked(value)

    def checked(self, given: Any) -> Any:
        """The value. A NumPy scalar becomes Python's own, which JSON and scripts can hold."""
        value: Any = given.item() if getattr(given, "shape", None) == () else given
        is_number = self.kind and isinstance(value, Integral if self.kind is int else Real)
        is_word = isinstance(value, Hashable) and value in self.words
        if is_word or (is_number and self.low <= value <= self.high):
            return value
        raise ValueError(f"{self.title} must be {self.values}, not {value!r}.")


def parameter(default: Any, label: str, help: str, more: str = "", **details: Any) -> Any:
    """A dataclass field that carries its declaration. A default that is no number is one of its words."""
    words = (True, False) if isinstance(default, bool) else () if isinstance(default, Real) else (default,)
    details.setdefault("words", words)
    return field(default=default, metadata={Parameter: Parameter(default, label, help, more, **details)})


def parameters_of(cls: Any) -> dict[str, Parameter]:
    found = {}
    for part in filter(lambda part: part.metadata, fields(cls)):
        kind = next((kind for kind in (float, int) if kind in (part.type, *get_args(part.type))), None)
        found[part.name] = replace(part.metadata[Parameter], kind=kind)
    return found


@dataclass(eq=False, repr=False)
class Parameters:
    """Those that the estimators, the app and the command line share."""

    # fmt: off
    mu: float | str = parameter(
        "auto", "Price of a feature", "A new feature must gain more than this.",
        "It is an amount of loss, summed over the rows (in nats). Auto is the noise floor, which a feature "
        "must beat however little it costs. Best is the price that cross-validation on the "
        "training rows recommends.",
        symbol="μ", words=("auto", "best"), is_price=True)
    _: KW_ONLY
    max_features: int | None = parameter(
        None, "Number of features", "The best set of this size that it can find.",
        "It replaces μ. If fewer features are usable, all of those are taken.",
        symbol="k", low=1, is_price=True)
    max_bags: int | None = parameter(
        None, "Number of bags", "The best set of this many bags that it can find.",
        "It replaces μ. A feature in no bag counts as a bag of its own.", low=1, is_price=True)
    epsilon: float | None = parameter(
        None, "Times it pays", "After paying this often, a feature is free.",
        "The step size is its least value and its default, and pays once. Three times the step size pays "
        "in three trees, and infinity always.",
        symbol="ε", high=math.inf, is_price=True)
    lam: float = parameter(
        0.4, "Price of a round", "A round must gain more than this.", "A round adds a tree or a slope.",
        symbol="λ", is_price=True, was=2.0)
    member_share: float = parameter(
        0.0, "Members' share of the price",
        "The share of a bag's price that each member pays for itself: 0 is the paper's rule, 1 is no bags.",
        high=1, step=0.1, is_price=True)
    n_estimators: int = parameter(
        200, "Most rounds", "The fit ends here at the latest.", low=1, in_app=(1, 1000))
    learning_rate: float = parameter(
        0.1, "Step size", "The share of each tree or slope that is added to the model.",
        symbol="α", low=1e-9, high=1, in_app=(0.01, 1), step=0.05)
    min_split_gain: float = parameter(
        1.5, "Least gain of a split", "This comes off the gain of every split, so that trees fit no noise.",
        "It is in the same units as μ, and also sets what a free member of a bag must gain. With μ at best "
        "or with k, a sixth of it, or on under 500 rows three times it, is used where that clearly predicts "
        "better.",
        step=0.25, was=0.0)
    max_depth: int = parameter(4, "Tree depth", "The most splits from root to leaf.", low=1, high=8)
    max_bins: int = parameter(
        63, "Bins", "The most values that a numeric column is cut into.", low=2, high=255)
    min_samples_leaf: int | str = parameter(
        "auto", "Rows in a leaf", "The fewest rows that a split may leave on either side.",
        "Auto is the least of 20, a twentieth of the rows, and half the rarest class (but 5 at least, for "
        "that last). A child's rows are judged by its share of its parent's hessian. A column with fewer "
        "rows than this outside its commonest bin is not used.",
        low=1, in_app=(1, 100_000))
    step: str = parameter(
        "newton", "Step", "Newton uses the loss's curvature; gradient is the paper's.",
        words=("newton", "gradient"))
    search: str = parameter(
        "fast", "Search", "Exhaustive scouts every waiting feature for every tree.",
        words=("fast", "exhaustive"))
    random_state: int = parameter(
        0, "Seed", "The same seed gives the same model.", "It seeds the noise floor and the pair search.",
        high=2**32 - 1, in_app=(0, 2**31 - 1), constraints=["random_state"])
    slopes: bool = parameter(
        True, "Slopes", "Let one feature's straight-line effect compete with the trees.", was=False)
    find_pairs: bool = parameter(True, "Find pairs", "Look for two features that matter only together.")
    # fmt: on

    @property
    def is_counted(self) -> bool:
        """Whether a number of features or of bags replaces μ."""
        return self.max_features is not None or self.max_bags is not None

    @property
    def times_paid(self) -> float:
        """ε ÷ α: in how many trees a feature pays."""
        times = 1.0 if self.epsilon is None else round(self.epsilon / self.learning_rate, 9)
        if times < 1:
            raise ValueError(
                f"epsilon ({self.epsilon:g}) is below learning_rate ({self.learning_rate:g}), which would "
                "only rescale mu. Give at least the step size, or leave it out to pay once."
            )
        return times


SETTINGS = parameters_of(Parameters)
SIZES = "mu", "max_features", "max_bags"  # the ways to say how much is selected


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
        values = {
            name: declared.unwritten if saved.get(name) is None else declared.for_app().read(str(saved[name]))
            for name, declared in SETTINGS.items()
        }
        if "times_paid" in saved:
            times = SETTINGS["epsilon"].read(str(saved["times_paid"])) or 0
            values["epsilon"] = epsilon_for(times, values["learning_rate"])
        return cls(**values)

    def parameters(self) -> dict[str, Any]:
        """These values as the estimators take them."""
        return vars(self) | ({"mu": "auto"} if self.is_counted else {})

    def at_price(self, mu: float | str) -> Self:
        """With this μ, and no number of features or bags to replace it."""
        return replace(self, mu=mu, max_features=None, max_bags=None)


def epsilon_for(times_paid: float, learning_rate: float) -> float:
    return float(f"{times_paid * learning_rate:.12g}")  # 0.3, and not 0.30000000000000004
