"""Why a row got its held-out prediction: each feature's part, in the model that never saw that row."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from gbfs.figures.reasons import reasons_figure
from gbfs.figures.style import Figure
from gbfs.model.predicting import BASELINE
from gbfs.studies.against_target import in_words
from gbfs.studies.fit import Recipe
from gbfs.studies.predictions import Predictions
from gbfs.studies.study import Answer, Finding
from gbfs.validation.splits import Rows
from gbfs.words import amount, quoted


@dataclass(frozen=True, eq=False)
class Reasons(Answer):
    title = "One row's reasons"

    recipe: Recipe = field(repr=False)
    predictions: Predictions = field(repr=False)
    row: int
    label: Any
    """The class whose score is explained, or None."""
    table: pd.DataFrame
    """A row per `feature`, the largest part first: its `value`, and its `contribution`."""
    baseline: float
    """With the contributions, it adds up to the prediction, in `unit`."""

    @property
    def unit(self) -> str:
        dataset = self.recipe.dataset
        if self.label is None:
            return "log of the relative hazard" if dataset.task.is_censored else f"predicted {dataset.y.name}"
        scale = "score" if self.predictions.positive is None else "log odds"
        return f"{scale} of {self.predictions.named(self.label)}"

    @property
    def finding(self) -> Finding:
        dataset, tested = self.recipe.dataset, self.predictions
        place = np.searchsorted(tested.rows, self.row)
        outcome, values = tested.outcomes.iloc[place], tested.values.iloc[place]
        if dataset.task.has_classes:
            said = f"A chance of {values[self.label]:.1%} for {quoted(tested.named(self.label))}"
            was = f"it is {quoted(tested.y[place])}"
        elif dataset.task.is_censored:
            fold = tested.values[tested.folds == tested.folds[place]].iloc[:, 0]
            said = f"A higher risk than {(fold < values.iloc[0]).mean():.0%} of the rows tested with it"
            was = f"it {'had the event' if outcome['event'] else 'was censored'} at {amount(outcome['time'])}"
        else:
            said, was = f"Predicted {amount(values.iloc[0])}", f"it is {amount(tested.y[place])}"
        if self.table.empty:
            return Finding(f"{said}, and {was}.", "Its model has no feature, so all rows get that answer.")
        first = self.table.iloc[0]
        way = "raises" if first["contribution"] > 0 else "lowers"
        return Finding(f"{said}, and {was}.", f"{quoted(first['feature'])} counts most, and {way} it.")

    @property
    def figures(self) -> list[Figure]:
        table = self.table.assign(value=list(map(in_words, self.table["value"])))
        return [reasons_figure(table, self.baseline, self.unit)]

    @property
    def notes(self) -> list[str]:
        whose = "the final model"
        if not self.predictions.is_second:
            whose = "the model that was fitted without this row, whose features may differ from your list"
        return [f"These are Shapley values, in {whose}. They explain the model, and are not causes."]


def reasons_of(tested: Predictions, row: int, label: Any = None) -> Reasons:
    if not len(places := np.flatnonzero(tested.rows == row)):
        raise ValueError("That row was never held out, so it has no prediction to explain.")
    model = tested.models[tested.folds[places[0]]]
    if tested.recipe.dataset.task.has_classes:
        if label is None:
            label = tested.likeliest[places[0]] if tested.positive is None else tested.positive
        if label not in model.classes_.tolist():
            raise ValueError(f"The model that predicted this row has no class {quoted(label)}.")
    parts = _parts(tested, places, label).iloc[0]
    baseline, values = parts.pop(BASELINE), tested.features(model.columns_, places).astype(object).iloc[0]
    table = pd.DataFrame({"value": values, "contribution": parts}).reset_index(names="feature")
    table = table.sort_values("contribution", key=abs, ascending=False, ignore_index=True)
    return Reasons(tested.recipe, tested, row, label, table, float(baseline))


def all_reasons(tested: Predictions) -> pd.DataFrame:
    """By each tested row's position, for the positive class or else the row's likeliest one."""
    labels = np.full(len(tested.rows), tested.positive)
    if tested.recipe.dataset.task.has_classes and tested.positive is None:
        labels = tested.likeliest
    together = pd.Series(tested.folds).groupby([tested.folds, pd.factorize(labels)[0]]).indices.values()
    parts = pd.concat(_parts(tested, places, labels[places[0]]) for places in together)
    return parts[[*parts.columns.drop(BASELINE), BASELINE]].fillna(0.0).sort_index()


def _parts(tested: Predictions, places: Rows, label: Any) -> pd.DataFrame:
    """Of some rows of one fold."""
    model = tested.models[tested.folds[places[0]]]
    parts = model.contributions(tested.features(model.columns_, places))
    if label is None:
        return parts
    return parts[label] if len(model.classes_) > 2 else parts if label == model.classes_[1] else -parts
