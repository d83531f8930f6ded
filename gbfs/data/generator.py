"""Tables made to order, whose true features are known."""

from collections.abc import Callable
from dataclasses import astuple, dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from gbfs.model.tasks import CLASSIFICATION, REGRESSION, Task
from gbfs.words import counted, quoted

MOST_VALUES = 1_000_000  # rows × columns of noise; anyone with a link can ask for a table
_LIMITS = {"rows": (50, 5000), "noise": (0, 2000), "copies": (0, 8), "flips": (0, 50), "seed": (0, 9999)}
_COPY_BLUR = 0.1  # of the original's standard deviation
SLOPES = {"a": 2.5, "b": 2.0, "c": 1.5, "d": 1.0}  # of the log-odds, in the shape "slope"


@dataclass(frozen=True)
class Draw:
    """Those fields of a `Dataset` that are known before it is split."""

    X: pd.DataFrame
    y: pd.Series
    task: Task = CLASSIFICATION
    positive: Any = None
    truth: tuple[str, ...] = ()
    bags: dict[str, list[str]] = field(default_factory=dict)


def two_classes(name: str, is_yes: Any, no: str, yes: str) -> pd.Series:
    return pd.Series(np.where(is_yes, yes, no), name=name)


def draw_classes(rng: np.random.Generator, logit: pd.Series) -> pd.Series:
    return rng.logistic(size=len(logit)) < logit


def noise_names(count: int) -> list[str]:
    return [f"noise {k}" for k in range(1, count + 1)]


def _yes_or_no(X: pd.DataFrame, is_yes: Any, truth: tuple[str, ...]) -> Draw:
    return Draw(X, two_classes("answer", is_yes, "no", "yes"), positive="yes", truth=truth)


def _plane(rng: np.random.Generator, rows: int) -> pd.DataFrame:
    return pd.DataFrame(rng.uniform(-1, 1, size=(rows, 2)), columns=["x", "y"])


def _with_z(X: pd.DataFrame) -> pd.DataFrame:
    return X.assign(z=0.6 * X["x"] + 0.4 * X["y"])


def _square(rng: np.random.Generator, rows: int) -> Draw:
    X = _plane(rng, rows)
    return _yes_or_no(_with_z(X), X.abs().max(axis="columns") < 0.7, ("x", "y"))


def _disc(rng: np.random.Generator, rows: int) -> Draw:
    X = _plane(rng, rows)
    return _yes_or_no(_with_z(X), np.hypot(X["x"], X["y"]) < 0.8, ("x", "y"))


def _xor(rng: np.random.Generator, rows: int) -> Draw:
    X = _plane(rng, rows)
    return _yes_or_no(X, X["x"] * X["y"] < 0, ("x", "y"))


def _slope(rng: np.random.Generator, rows: int) -> Draw:
    X = pd.DataFrame(rng.normal(size=(rows, 4)), columns=list(SLOPES))
    return _yes_or_no(X, draw_classes(rng, X @ pd.Series(SLOPES)), tuple(X))


def _pathways(rng: np.random.Generator, rows: int) -> Draw:
    bags = {f"pathway {letter}": [f"{letter}{k}" for k in range(1, 9)] for letter in "ABCDEF"}
    X = pd.DataFrame(rng.normal(size=(rows, 48)), columns=[gene for bag in bags.values() for gene in bag])
    truth = (*bags["pathway B"], *bags["pathway E"])
    logit = X[list(truth)] @ np.tile([2.0, *[0.7] * 7], 2)
    return replace(_yes_or_no(X, draw_classes(rng, logit), truth), bags=bags)


def wave(x: Any) -> Any:
    return np.sin(5 * x)


def _wave(rng: np.random.Generator, rows: int) -> Draw:
    X = _plane(rng, rows)[["x"]]
    y = wave(X["x"]) + 0.2 * rng.normal(size=rows)
    return Draw(X, y.rename("height"), REGRESSION, truth=("x",))


def _coin(rng: np.random.Generator, rows: int) -> Draw:
    return _yes_or_no(_plane(rng, rows), rng.permutation(rows) % 2 == 0, ())


SHAPES: dict[str, tuple[str, Callable[[np.random.Generator, int], Draw]]] = {
    "square": ("Is (x, y) inside a square? z mixes x and y.", _square),
    "disc": ("Is (x, y) inside a disc? z mixes x and y.", _disc),
    "xor": ("Is just one of x and y above 0?", _xor),
    "slope": ("The odds rise with a, b, c and d, each weaker than the last.", _slope),
    "pathways": (
        "Six pathways of eight genes. B and E matter, each by one strong and seven faint genes.",
        _pathways,
    ),
    "wave": ("A regression: the height is a wave in x.", _wave),
    "coin": ("The answer is the toss of a coin, so no column tells anything.", _coin),
}


@dataclass(frozen=True)
class Blueprint:
    """What to generate. The same blueprint always gives the same table."""

    shape: str
    rows: int = 1000
    noise: int = 0  # columns that have nothing to do with the target
    copies: int = 0  # near copies of each true feature
    flips: int = 0  # percent of rows with the wrong class, or in a regression another row's target
    seed: int = 0

    def __post_init__(self) -> None:
        if self.shape not in SHAPES:
            raise ValueError(f"There is no shape {quoted(self.shape)}. The shapes are {', '.join(SHAPES)}.")
        for name, (low, high) in _LIMITS.items():
            if not low <= getattr(self, name) <= high:
                raise ValueError(f"For generated data, {name} must be {low} to {high:,}.")
        if self.rows * self.noise > MOST_VALUES:
            raise ValueError(f"For generated data, rows × columns of noise may be {MOST_VALUES:,} at most.")

    @property
    def id(self) -> str:
        return "-".join(map(str, astuple(self)))

    @classmethod
    def from_id(cls, text: str) -> Self:
        shape, *numbers = text.split("-")
        if len(numbers) != len(_LIMITS) or not all(part.isdecimal() and len(part) < 10 for part in numbers):
            raise ValueError(f"There is no demo {quoted(text)}.")
        return cls(shape, *map(int, numbers))

    @property
    def description(self) -> str:
        extras = [
            f"{self.rows:,} rows",
            self.noise and f"{counted(self.noise, 'column')} of noise",
            self.copies and f"each true feature copied {counted(self.copies, 'time')}",
            self.flips and f"{self.flips}% wrong labels",
        ]
        return f"{SHAPES[self.shape][0]} {', '.join(extra for extra in extras if extra)}."

    def sample(self) -> Draw:
        # A stream each, so that turning one knob leaves the rest of the table as it was.
        shaping, copying, noising, flipping = np.random.default_rng(self.seed).spawn(4)
        plain = SHAPES[self.shape][1](shaping, self.rows)
        copies = {
            f"{name} copy {k}": plain.X[name] + copying.normal(0, _COPY_BLUR * plain.X[name].std(), self.rows)
            for k in range(1, self.copies + 1)
            for name in plain.truth
        }
        noise = pd.DataFrame(noising.normal(size=(self.noise, self.rows)).T, columns=noise_names(self.noise))
        X = pd.concat([plain.X, pd.DataFrame(copies, index=plain.X.index), noise], axis="columns")
        wrong = plain.y.map({"yes": "no", "no": "yes"}) if plain.positive else flipping.permutation(plain.y)
        return replace(plain, X=X, y=plain.y.mask(flipping.random(self.rows) < self.flips / 100, wrong))
