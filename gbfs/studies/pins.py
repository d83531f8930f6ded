"""A pinned run: just enough of a fit to set it beside another one, or to save it."""

import math
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from gbfs.data import Dataset
from gbfs.data.choices import SCORINGS
from gbfs.model.parameters import SETTINGS
from gbfs.studies.fit import Model, Recipe
from gbfs.words import counted, nats, quoted

MOST_PINS = 4


@dataclass(frozen=True)
class Pin:
    """Two are comparable if they were made on the same rows and target."""

    name: str  # its settings, in words
    features: tuple[str, ...]  # in order of admission
    trees: tuple[int, ...]  # the one that admitted each
    bags: tuple[str, ...]
    loss: tuple[float, ...]  # on the validation rows, from the constant model on
    score: tuple[float, ...]
    scoring: str
    positive: str | None  # the class that it was scored on, as text

    @classmethod
    def of(cls, recipe: Recipe, model: Model) -> Self:
        history, admissions = model.history_, model.admissions_
        loss, score = (tuple(history[f"valid_{name}"].round(5).tolist()) for name in ("loss", "score"))
        return cls(
            _describe(recipe, model),
            tuple(admissions["feature"].tolist()),
            tuple(admissions["iteration"].tolist()),
            tuple(model.selected_bags_),
            loss,
            score,
            **scoring_of(recipe.dataset),
        )

    def is_scored_as(self, other: "Pin") -> bool:
        """Only average precision depends on which class is the positive one."""
        same_class = self.positive == other.positive or self.scoring != "average_precision"
        return self.scoring == other.scoring and same_class

    def is_same(self, other: "Pin") -> bool:
        """Unlike `==`, this holds where a score is undefined."""
        return self.to_dict() == other.to_dict()

    def changes_to(self, other: "Pin") -> tuple[list[str], list[str], list[str]]:
        """The features that came, that went, and that stayed, on the way from this fit to `other`."""
        before, after = set(self.features), set(other.features)
        return (
            [name for name in other.features if name not in before],
            [name for name in self.features if name not in after],
            [name for name in other.features if name in before],
        )

    def to_dict(self) -> dict[str, Any]:
        """Values that strict JSON takes. `from_dict` is the way back."""
        curves = {"loss": self.loss, "score": self.score}
        return asdict(self) | {
            name: [value if math.isfinite(value) else None for value in curve]
            for name, curve in curves.items()
        }

    @classmethod
    def from_dict(cls, values: Any) -> Self:
        try:
            name, features, trees, bags, *curves, scoring, positive = (values[f.name] for f in fields(cls))
            loss, score = (tuple(math.nan if v is None else float(v) for v in curve) for curve in curves)
            names, opened = tuple(map(str, features)), tuple(map(str, bags))
            pin = cls(str(name), names, tuple(map(int, trees)), opened, loss, score, scoring, positive)
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"A pinned run is damaged ({type(error).__name__}: {error}).") from error
        if not loss or len(loss) != len(score) or len(pin.trees) != len(names):
            raise ValueError("A pinned run is damaged: its lists differ in length.")
        if scoring not in ("r2", *SCORINGS):
            raise ValueError(f"A pinned run is damaged: there is no score {quoted(scoring)}.")
        return pin


def scoring_of(dataset: Dataset) -> dict[str, Any]:
    return {
        "scoring": dataset.scoring,
        "positive": None if dataset.positive is None else str(dataset.positive),
    }


def _describe(recipe: Recipe, model: Model) -> str:
    """μ or k, the bags, and whichever other settings are not the default."""
    settings, bags = recipe.settings, recipe.bags
    parts = [f"best {settings.max_features}" if settings.max_features else f"μ = {nats(model.mu_)}"]
    parts.append(counted(len(bags.members), "bag") if bags.members else "no bags")
    if bags.has_costs:
        parts.append("costs")
    for name, declared in SETTINGS.items():
        if name not in ("mu", "max_features") and (value := getattr(settings, name)) != declared.default:
            text = f"{value:.3g}".replace("inf", "∞") if isinstance(value, float) else value
            parts.append(f"{declared.symbol or declared.label.lower()} = {text}")
    if model.stop_reason_ == "cancelled":
        parts.append("stopped")
    return ", ".join(parts)
