"""What every lesson is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from gbfs.data import DEMOS
from gbfs.data.generator import Blueprint
from gbfs.figures.style import Figure
from gbfs.model.parameters import SETTINGS, Settings
from gbfs.studies.fit import Model, Recipe
from gbfs.words import counted, joined

Values = Mapping[str, Any]  # by the name of a control
PAPER = Settings(slopes=False, min_split_gain=0.0, lam=2.0)  # trees alone, whose splits are free


@dataclass(frozen=True)
class Control:
    """A slider through a few numbers, or a row of buttons for a few words."""

    name: str
    label: str
    stops: tuple[Any, ...]
    start: Any
    symbol: str = ""

    @property
    def is_words(self) -> bool:
        return isinstance(self.start, str)


@dataclass(frozen=True)
class Exhibit:
    """What a lesson shows for one setting of its controls."""

    reading: str  # what happened, in a sentence or two
    solved: bool  # by the numbers as the reading rounds them
    figures: tuple[Figure, ...]
    footnote: str = ""


@dataclass(frozen=True)
class Lesson:
    """`recipe` and `exhibit` take the controls' values by name, and a `seed` for the data."""

    id: str
    name: str  # in the list of lessons
    title: str
    text: str  # Markdown
    formula: str  # LaTeX
    controls: tuple[Control, ...]
    challenge: str
    recipe: Callable[..., Recipe]  # the fit that opens on the Fit page
    exhibit: Callable[..., Exhibit]

    @property
    def start(self) -> dict[str, Any]:
        return {control.name: control.start for control in self.controls}


def knob(name: str, stops: tuple[Any, ...], start: Any) -> Control:
    """A control for one of the fit's settings, named as on the Fit page."""
    return Control(name, SETTINGS[name].label, stops, start, SETTINGS[name].symbol)


def price_knob(start: float) -> Control:
    return knob("mu", (0, 1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 80, 120, 200, 300, 500), start)


def generated(blueprint: Blueprint, base: Settings = PAPER, /, **settings: Any) -> Recipe:
    return Recipe(DEMOS[blueprint.id].load(), settings=replace(base, **settings))


def validation_score(model: Model) -> float:
    """Rounded as it is shown, since a challenge is judged by the numbers on the page."""
    return round(float(model.history_["valid_score"].iloc[-1]), 3)


def bought(model: Model) -> str:
    """The selection in words: by name if it is short."""
    names = sorted(model.selected_)
    return counted(len(names), "feature") if len(names) > 4 else joined(names) or "nothing"


def summary(model: Model) -> str:
    return f"GBFS buys {bought(model)}, and gets {validation_score(model):.1%} of the validation rows right."
