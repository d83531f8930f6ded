"""What a final result's held-out predictions show. With `second`, those for the second file's rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from gbfs.studies.against_target import AgainstTarget, features_against_target
from gbfs.studies.curves import ClassCurves, Errors, class_curves, errors
from gbfs.studies.final import FinalResult
from gbfs.studies.predictions import predictions_of
from gbfs.studies.reasons import Reasons, all_reasons, reasons_of
from gbfs.studies.risk_groups import RiskGroups, risk_groups
from gbfs.studies.section import Section
from gbfs.studies.study import Answer
from gbfs.studies.thresholds import Confusion, confusion_of
from gbfs.words import find_name

_FEATURES = 12  # that are drawn, unless others are named


def curves(result: FinalResult, second: bool = False) -> ClassCurves | Errors | RiskGroups:
    """ROC, precision-recall and calibration; predicted against actual; or survival by risk group."""
    tested, task = predictions_of(result, second), result.recipe.dataset.task
    if curves not in tested.kept:
        tested.kept[curves] = (
            class_curves if task.has_classes else risk_groups if task.is_censored else errors
        )(tested)
    return tested.kept[curves]


def confusion(result: FinalResult, threshold: float | None = None, second: bool = False) -> Confusion:
    """Sensitivity, specificity, precision and the confusion matrix. Two classes take a threshold."""
    if not result.recipe.dataset.task.has_classes:
        raise ValueError("A confusion matrix needs a target with classes.")
    return confusion_of(predictions_of(result, second), threshold)


def against_target(
    result: FinalResult, features: Sequence[str] | None = None, second: bool = False
) -> AgainstTarget:
    """A chart for each of these features, or of the twelve that count most."""
    tested, columns = predictions_of(result, second), result.recipe.dataset.X.columns
    if features is None:
        features = strongest_first(result)[:_FEATURES]
    names = [find_name(name, columns) for name in ([features] if isinstance(features, str) else features)]
    return features_against_target(tested, list(dict.fromkeys(names)), len(result.model.selected_))


def reasons(result: FinalResult, row: int, label: Any = None) -> Reasons:
    """Each feature's part in the held-out prediction for the row at this position, or for one class."""
    is_second = result.second is not None and row in result.second.rows
    return reasons_of(predictions_of(result, is_second), row, label)


def held_out_predictions(result: FinalResult, second: bool = False) -> pd.DataFrame:
    """By each tested row's position: its target, its prediction, and each feature's `part of` that."""
    tested = predictions_of(result, second)
    return tested.outcomes.join(all_reasons(tested).add_prefix("part of "))


def strongest_first(result: FinalResult) -> list[str]:
    """The selected features, in the order of the list."""
    features = result.table.sort_values("contribution", ascending=False, kind="stable")["feature"]
    return features[features.isin(result.model.selected_)].tolist()


def has_list(result: FinalResult) -> bool:
    """Features that were chosen from noise would look convincing against the target."""
    return result.has_evidence and bool(result.model.selected_)


def sections_below(result: FinalResult, threshold: float | None = None) -> list[Section]:
    """For the report: all that needs no choice of a row, for the folds and for any second file."""
    sections = []
    for second in (False, True)[: 1 + (result.second is not None)]:
        answers: list[Answer] = [curves(result, second)]
        if result.recipe.dataset.task.has_classes:
            answers.append(confusion(result, threshold, second))
        if has_list(result) and second == (result.second is not None):
            answers.append(against_target(result, second=second))
        ending = ", on the second file" * second
        sections += [replace(answer.section, title=answer.title + ending) for answer in answers]
    return sections
