"""How good a fit is: its held-out score, an interval, and the score with all features."""

from collections.abc import Iterator
from dataclasses import dataclass

from gbfs.data.wording import counted
from gbfs.studies.estimate import Estimate, HeldOut, iter_interval, pooled, predict_valid
from gbfs.studies.fit import Model, Recipe, iter_fit
from gbfs.studies.folds import fold_recipes
from gbfs.studies.progress import last, reporting
from gbfs.studies.stand_ins import StandIns, stand_ins
from gbfs.studies.wording import PERCENT_SCORES, SCORE_NAMES

FEW_ROWS = 200  # below this, one split says too little, and the score is cross-validated


@dataclass(frozen=True)
class Verdict:
    """The result of a fit. The parts that are still being computed are None."""

    selected: int
    columns: int
    bags: int
    scoring: str
    estimate: Estimate | None = None
    all_features: float | None = None
    stand_ins: StandIns | None = None

    @property
    def selection(self) -> str:
        bags = f" in {counted(self.bags, 'bag')}" if self.bags else ""
        return f"{self.selected:,} of {counted(self.columns, 'feature')}{bags}"

    @property
    def performance(self) -> str:
        if (estimate := self.estimate) is None:
            return "scoring…"
        name, value = SCORE_NAMES[self.scoring], self._number(estimate.value)
        text = f"{value}% {name}" if self.scoring in PERCENT_SCORES else f"{name} {value}"
        if estimate.interval:
            text += " ({} to {})".format(*map(self._number, estimate.interval))
        if estimate.folds:
            text += f", cross-validated on {counted(estimate.rows, 'row')}."
        else:
            text += f" on {counted(estimate.rows, 'validation row')}."
        if self.all_features is not None and self.columns > 1:
            unit = "%" if self.scoring in PERCENT_SCORES else ""
            text += f" All {self.columns:,} give {self._number(self.all_features)}{unit}."
        if self.stand_ins and self.stand_ins.sentence:
            text += f" {self.stand_ins.sentence}"
        return text

    @property
    def sentence(self) -> str:
        return f"{self.selection}: {self.performance}"

    def _number(self, value: float) -> str:
        if self.scoring in PERCENT_SCORES:
            value, digits = 100 * value, 0
        else:
            digits = 2
        top = 100 if digits == 0 else 1
        # Near the top, more digits: a score that is not perfect must not read as perfect.
        if 0.985 * top < value < top:
            digits += 1 if value < 0.9995 * top else 2
            value = min(value, top - 10**-digits)
        return f"{value:z.{digits}f}".replace("-", "−")


def whole_verdict(recipe: Recipe, model: Model) -> Verdict:
    """For `model = fit(recipe)`, with every part computed."""
    estimate, all_features = last(iter_estimate(recipe, model)), last(iter_all_features(recipe))
    return verdict_of(recipe, model, estimate, all_features, stand_ins(recipe, model))


def verdict_of(
    recipe: Recipe,
    model: Model,
    estimate: Estimate | None,
    all_features: float | None,
    found: StandIns | None = None,
) -> Verdict:
    selected, bags = len(model.selected_), len(model.selected_bags_)
    return Verdict(selected, len(recipe.columns), bags, recipe.dataset.scoring, estimate, all_features, found)


def iter_estimate(recipe: Recipe, model: Model) -> Iterator[Estimate | None]:
    """Yield None until the score is known, then the score, and at last the score with its interval."""
    dataset = recipe.dataset
    if len(dataset.y) < FEW_ROWS and not dataset.external:
        for held_out in _iter_cross_validation(recipe):
            yield None if held_out is None else held_out.estimate
    else:
        held_out = HeldOut(dataset, dataset.valid, predict_valid(recipe, model))
    assert held_out
    yield from iter_interval(held_out)


def iter_all_features(recipe: Recipe) -> Iterator[float | None]:
    """Yield None until, at last, the score of plain boosting on all the columns, measured in the same way."""
    free = recipe.with_everything_free()
    if len(free.dataset.y) < FEW_ROWS and not free.dataset.external:
        for held_out in _iter_cross_validation(free):
            yield None if held_out is None else held_out.estimate.value
    else:
        model = yield from reporting(iter_fit(free), None)
        yield float(model.history_["valid_score"].iloc[-1])


def _iter_cross_validation(recipe: Recipe) -> Iterator[HeldOut | None]:
    """Each fold makes its own bins, learned bags, noise floor and selection."""
    tested, predictions = [], []
    for fold in fold_recipes(recipe):
        model = yield from reporting(iter_fit(fold), None)
        tested.append(fold.dataset.valid)
        predictions.append(predict_valid(fold, model))
    yield pooled(recipe.dataset, tested, predictions)
