"""How good a fit is: its held-out score, an interval, and the score with all features."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from gbfs.data import Dataset
from gbfs.model.metrics import METRICS, Metric
from gbfs.studies.estimate import Estimate, HeldOut, iter_interval, pooled, predict_valid, worth_in_rows
from gbfs.studies.fit import Model, Recipe, iter_fit
from gbfs.studies.folds import fold_recipes, in_strides
from gbfs.studies.stand_ins import StandIns, stand_ins
from gbfs.validation.paired import LEVEL
from gbfs.validation.progress import last, reporting
from gbfs.words import counted

_LATE_FOLDS = 3
_LONG_STEP = 0.3
_FEW_ROWS, _WIDE = 200, 10  # and columns for each row
_ENOUGH_ROWS, _ENOUGH_GROUPS = 50, 25  # held out; with fewer, the score is cross-validated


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
        counts = f"{self.selected:,} of {counted(self.columns, 'feature')}"
        if self.stand_ins and self.stand_ins.no_bag_stands_out:
            return f"No bag stands out. {counts}"
        return f"{counts} in {counted(self.bags, 'bag')}" if self.bags else counts

    @property
    def performance(self) -> str:
        if self.estimate is None:
            return "scoring…"
        sentences = [estimate_text(self.estimate, self.scoring)]
        if self.all_features is not None and math.isfinite(self.all_features) and self.columns > 1:
            sentences.append(
                f"All {self.columns:,} give {score_text(self.all_features, METRICS[self.scoring])}."
            )
        if self.stand_ins and self.stand_ins.sentence:
            sentences.append(self.stand_ins.sentence)
        return " ".join(sentences)

    @property
    def sentence(self) -> str:
        return f"{self.selection}: {self.performance}"


def estimate_text(estimate: Estimate, scoring: str) -> str:
    """The score, its interval, the rows that it rests on, and how it stands to guessing."""
    metric = METRICS[scoring]
    if math.isnan(estimate.value):
        return f"{metric.label} cannot be measured: {estimate.basis}." if estimate.basis else "scoring…"
    text, value = " ".join(filter(None, with_interval(estimate, metric))), score_text(estimate.value, metric)
    if estimate.external:
        text += f" on the second file's {counted(estimate.rows, 'row')}."
    elif estimate.folds:
        text += f", cross-validated on {counted(estimate.rows, 'row')}."
    else:
        text += f" on {counted(estimate.rows, 'validation row')}."
    chance = score_text(estimate.chance, metric)
    if estimate.beats_guessing is False:
        is_higher = estimate.value > estimate.chance and value != chance
        text += f" {'Not clearly' if is_higher else 'No'} better than guessing ({chance})."
    else:
        text += f" Guessing gives {chance}."
    if estimate.basis and not estimate.interval:
        luck = ", so this may be luck" if estimate.beats_guessing is None else ""
        text += f" No interval{luck}: {estimate.basis}."
    return text


def with_interval(estimate: Estimate, metric: Metric, is_fine: bool = False) -> tuple[str, str]:
    """As in "93% accuracy" and "(88 to 96)"."""
    value = score_text(estimate.value, metric, is_fine)
    if math.isnan(estimate.value):
        return f"no measurable {metric.label}", ""
    score = f"{value} {metric.label}" if metric.is_percent else f"{metric.label} {value}"
    ends = [score_text(end, metric, is_fine).rstrip("%") for end in estimate.interval or ()]
    return score, f"({' to '.join(ends)})" if ends else ""


def interval_method(estimate: Estimate) -> str:
    """For a methods paragraph."""
    if estimate.interval:
        return f"Its {LEVEL:.0%} interval is {estimate.basis}."
    return estimate.basis and f"No interval is given, because {estimate.basis}."


def score_text(value: float, metric: Metric, is_fine: bool = False) -> str:
    top, digits, unit = (100, 0, "%") if metric.is_percent else (1, 2, "")
    value *= top
    # Near the top, more digits: a score that is not perfect must not read as perfect.
    if 0.985 * top < value < top:
        digits += 1 if value < 0.9995 * top else 2
        value = min(value, top - 10**-digits)
    elif metric.follows_positive and 0 < value < 0.01:  # as small as that class is rare
        digits = 1 - math.floor(math.log10(value))
    else:
        digits += is_fine
    return f"{value:z.{digits}f}{unit}".replace("-", "−")


def is_cross_validated(dataset: Dataset) -> bool:
    """Whether the validation rows, their positives or their groups are too few to give the score alone."""
    if dataset.external:
        return False
    valid, groups = dataset.valid, dataset.groups
    few_groups = groups is not None and worth_in_rows(dataset, valid, groups[valid]) < _ENOUGH_GROUPS
    return few_groups or worth_in_rows(dataset, valid) < _ENOUGH_ROWS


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
    return Verdict(
        selected, len(recipe.candidates), bags, recipe.dataset.scoring, estimate, all_features, found
    )


def iter_estimate(recipe: Recipe, model: Model) -> Iterator[Estimate | None]:
    """Yield None until the score is known, then the score, and at last the score with its interval."""
    dataset = recipe.dataset
    if is_cross_validated(dataset):
        for held_out in iter_cross_validation(recipe):
            yield None if held_out is None else held_out.estimate
    else:
        held_out = pooled(dataset, [dataset.valid], [predict_valid(recipe, model)])
    assert held_out
    yield from iter_interval(held_out)


def with_all_features(recipe: Recipe) -> Recipe:
    """Plain boosting. On few rows of many columns, fine bins and short steps only slow it."""
    free, n_rows = recipe.with_everything_free(), len(recipe.dataset.learnable)
    if n_rows > _FEW_ROWS or len(recipe.columns) < _WIDE * n_rows:
        return free
    # Bins are kept by table, for one `max_bins`. These must not displace the fit's.
    apart = replace(free, dataset=replace(free.dataset, X=free.dataset.X.copy(deep=False)))
    max_bins = min(free.settings.max_bins, max(4, math.isqrt(n_rows)))
    return in_strides(apart.with_settings(max_bins=max_bins), _LONG_STEP)


def iter_all_features(recipe: Recipe) -> Iterator[float | None]:
    """Yield None until, at last, the score of plain boosting on all the columns, measured in the same way."""
    free = with_all_features(recipe)
    if is_cross_validated(free.dataset):
        for held_out in iter_cross_validation(free):
            yield None if held_out is None else held_out.estimate.value
    else:
        model = yield from reporting(iter_fit(free), None)
        yield float(model.history_["valid_score"].iloc[-1])


def iter_cross_validation(recipe: Recipe) -> Iterator[HeldOut | None]:
    """Each fold makes its own bins, learned bags, price and selection."""
    tested, predictions = [], []
    folds = list(fold_recipes(recipe))
    # In time, the first folds learn from too few rows to stand for the fit.
    for fold in folds if recipe.dataset.times is None else folds[-_LATE_FOLDS:]:
        model = yield from reporting(iter_fit(fold), None)
        tested.append(fold.dataset.valid)
        predictions.append(predict_valid(fold, model))
    yield pooled(recipe.dataset, tested, predictions)
