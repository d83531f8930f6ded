"""How well a model predicts new rows that have its target."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gbfs.data import Dataset
from gbfs.data.events import event_values, happened, labels_of
from gbfs.data.intake import as_labels, as_numbers
from gbfs.data.model_file import intake_of
from gbfs.data.read.table import Reading
from gbfs.data.weights import row_weights
from gbfs.model.by_task import Model
from gbfs.model.columns import levels_of
from gbfs.model.metrics import METRICS, Metric
from gbfs.model.saved_format import SavedTable
from gbfs.model.spelling import are_genotypes, match_labels
from gbfs.model.tasks import SURVIVAL
from gbfs.studies.estimate import Estimate, HeldOut, iter_interval
from gbfs.validation.progress import last
from gbfs.words import counted, listed, quoted

_MOST_FOR_INTERVAL = 50_000  # rows: beyond them it is narrow, and takes longer than all the rest


@dataclass(frozen=True)
class NewScore:
    metric: Metric
    estimate: Estimate
    at_threshold: tuple[float, float, float] | None = None  # it, the sensitivity and the specificity

    @property
    def sentence(self) -> str:
        metric, estimate = self.metric, self.estimate
        ends = (
            " (95% interval {} to {})".format(*map(metric.text, estimate.interval))
            if estimate.interval
            else ""
        )
        guessing = f", where guessing gives {metric.text(estimate.chance)}" * (estimate.chance < 1)
        text = (
            f"{metric.title} is {metric.text(estimate.value)}{ends} on the {counted(estimate.rows, 'row')} "
            f"with a known target{guessing}."
        )
        if self.at_threshold:
            text += " At the threshold of {:g}, sensitivity is {:.1%} and specificity {:.1%}.".format(
                *self.at_threshold
            )
        return text


def score_new_rows(
    model: Model, frame: pd.DataFrame, prediction: pd.DataFrame, reading: Reading, notes: list[str]
) -> NewScore | None:
    """None if the rows do not have the target. A target that cannot be scored costs only a note."""
    name, saved = model._target_names[0], intake_of(model).table
    if name not in frame or frame[name].isna().all():
        return None
    try:
        y = _truth(model, frame, reading, notes)
        weights = None
        if saved and saved.weights in frame:
            weights = row_weights(as_numbers(frame[saved.weights], reading, notes).loc[y.index], [])
            y, weights = y.loc[weights.index], weights.to_numpy() / weights.mean()
        elif saved and saved.weights:
            notes.append(f"The table lacks the weights, {quoted(saved.weights)}, so its rows count alike.")
        return _score(model, y, prediction, weights, has_interval=not (saved and saved.related_rows))
    except ValueError as error:
        notes.append(f"There is no score. {error}")
        return None


def _truth(model: Model, frame: pd.DataFrame, reading: Reading, notes: list[str]) -> pd.Series:
    """Of the rows that have it. A class is its place in `classes_`, and unknown ones come after."""
    (name, event), task, saved = model._target_names, model.task, intake_of(model).table
    column = frame[name].sparse.to_dense() if isinstance(frame[name].dtype, pd.SparseDtype) else frame[name]
    if task.has_classes:
        known = levels_of(pd.Series(model.classes_))[1]
        codes, labels = levels_of(as_labels(column, known, reading))
        places = match_labels(labels, known, are_genotypes(known))
        if new := [label for label, place in zip(labels, places, strict=True) if place is None]:
            if len(new) == len(labels):
                raise ValueError(f"{quoted(name)} holds {listed(new)}, and the classes are {listed(known)}.")
            notes.append(f"The model has no class {listed(new)}, so it is wrong on all such rows.")
        numbers = np.array([len(known) + k if place is None else place for k, place in enumerate(places)])
        return pd.Series(numbers[codes[codes >= 0]], frame.index[codes >= 0])
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    y = as_numbers(column, reading, notes).astype(float).replace([np.inf, -np.inf], np.nan).dropna()
    if not task.is_censored:
        return y
    if event not in frame:
        raise ValueError(f"The table has the time, {quoted(name)}, but lacks the event, {quoted(event)}.")
    events = _events(frame[event], column, saved).loc[y.index].dropna()
    return SURVIVAL.pack(y.loc[events.index], events)


def _events(statuses: pd.Series, times: pd.Series, saved: SavedTable | None) -> pd.Series:
    """As they were coded in training, or else as the reader would take them."""
    labels = labels_of(statuses).unique().tolist()
    ended, censored = (
        (saved.event_values, saved.censored_values) if saved else (["1", "True"], ["0", "False"])
    )
    places = match_labels(labels, [*ended, *censored])
    if None in places:
        return happened(statuses, event_values(statuses, times))
    return happened(
        statuses, [label for label, place in zip(labels, places, strict=True) if place in range(len(ended))]
    )


def _score(model: Any, y: pd.Series, prediction: pd.DataFrame, weights: Any, has_interval: bool) -> NewScore:
    task, positive, at_threshold = model.task, None, None
    metric = METRICS[model.scoring] if task.has_classes else task.metrics[0]
    values = prediction.to_numpy() if len(y) == len(prediction) else prediction.to_numpy()[y.index]
    y = y.reset_index(drop=True)
    is_flat = not len(y) or not task.varies(y)
    if is_flat and not (len(y) and task.has_classes):
        raise ValueError("The target does not vary in these rows.")
    if is_flat:
        metric = task.metrics[0]
    if task.has_classes and model.pos_label is not None:
        positive = model.classes_.tolist().index(model.pos_label)
    if getattr(model, "threshold", None) is not None:
        called, sought = model._places_called(values), 1 if positive is None else positive
        sides = [(y == sought).to_numpy(), (y != sought).to_numpy()]
        if not is_flat and sides[0].any():
            right = (called == sought) == sides[0]
            shares = [
                np.average(right[side], weights=None if weights is None else weights[side]) for side in sides
            ]
            at_threshold = model.threshold, float(shares[0]), float(shares[1])
        values = values if metric.ranks else np.eye(2)[called]
    rows = np.arange(len(y))
    dataset = Dataset(
        "",
        "",
        pd.DataFrame(index=y.index),
        y,
        task,
        rows[:0],
        rows,
        metric.name,
        positive,
        weights=weights,
        external=True,
    )
    held_out = HeldOut(dataset, [rows], pd.DataFrame(values, copy=False))
    if has_interval and len(y) <= _MOST_FOR_INTERVAL:
        estimate = last(iter_interval(held_out))
    else:
        chance = dataset.chance([rows])
        estimate = Estimate(held_out.score(), len(y), chance=chance, external=True)
    if math.isnan(estimate.value):
        raise ValueError(f"These rows do not have the classes that {metric.label} compares.")
    return NewScore(metric, estimate, at_threshold)
