"""A pinned run: just enough of a fit to set it beside another one, or to save it."""

import math
from dataclasses import dataclass
from typing import Any, Self

import msgspec

from gbfs.data import Dataset
from gbfs.model.metrics import METRICS
from gbfs.model.parameters import SETTINGS, SIZES
from gbfs.studies.fit import Model, Recipe
from gbfs.words import check_choices, counted, nats

MOST_PINS = 4


@dataclass(frozen=True)
class Pin:
    """Two are comparable if they were made on the same rows and target."""

    name: str  # its settings, in words
    features: tuple[str, ...]  # in order of admission
    trees: tuple[int, ...]  # the round that admitted each
    bags: tuple[str, ...]
    loss: tuple[float, ...]  # on the validation rows, from the constant model on
    score: tuple[float, ...]
    scoring: str
    positive: str | None  # the class that it was scored on, as text

    def __post_init__(self) -> None:
        if not self.loss or len(self.loss) != len(self.score) or len(self.trees) != len(self.features):
            raise ValueError("its lists differ in length")
        check_choices("score", [self.scoring], tuple(METRICS))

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
        same_class = self.positive == other.positive or not METRICS[self.scoring].follows_positive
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
        return msgspec.json.decode(msgspec.json.encode(self))  # an undefined score becomes null

    @classmethod
    def from_dict(cls, values: Any) -> Self:
        try:
            curves = {key: [math.nan if v is None else v for v in values[key]] for key in ("loss", "score")}
            return msgspec.convert(values | curves, cls)
        except (KeyError, TypeError, msgspec.ValidationError) as error:
            raise ValueError(f"A pinned run is damaged ({error}).") from error


def scoring_of(dataset: Dataset) -> dict[str, Any]:
    positive = None if dataset.positive is None else str(dataset.positive)
    return {"scoring": dataset.scoring, "positive": positive}


def _describe(recipe: Recipe, model: Model) -> str:
    """μ or k, the bags, and whichever other settings are not the default."""
    settings, bags = recipe.settings, recipe.bags
    price = "nothing selected" if model.chose_nothing_ else f"μ = {nats(model.mu_)}"
    if model.tuning_ and not model.tuning_.chose_nothing:
        price += " (predicts best)"
    if settings.is_counted:
        price = f"best {settings.max_features or counted(settings.max_bags or 0, 'bag')}"
    parts = [price]
    used = vars(settings) | {"min_split_gain": model.min_split_gain_}
    parts.append(counted(len(bags.members), "bag") if bags.members else "no bags")
    if bags.has_costs:
        parts.append("costs")
    for name, declared in SETTINGS.items():
        if name not in SIZES and (value := used[name]) != declared.default:
            text = f"{value:.3g}".replace("inf", "∞") if isinstance(value, float) else value
            parts.append(f"{declared.symbol or declared.label.lower()} = {text}")
    if model.stop_reason_ == "cancelled":
        parts.append("stopped")
    return ", ".join(parts)
