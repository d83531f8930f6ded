"""How good the held-out predictions are: ROC, precision-recall and calibration, or a quantity's errors."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from gbfs.figures.colors import PALETTE
from gbfs.figures.curves import (
    actual_figure,
    calibration_figure,
    precision_figure,
    residual_figure,
    roc_figure,
)
from gbfs.figures.style import Figure
from gbfs.studies.fit import Recipe
from gbfs.studies.predictions import Predictions, bands, some_of
from gbfs.studies.section import cell_text
from gbfs.studies.study import Answer, Finding

_MOST_CORNERS, _MOST_POINTS = 200, 2000  # of a curve, and of a cloud
_BANDS, _BAND_ROWS = (3, 10), 30  # of a calibration chart: fewest and most, and the rows that each wants
_JUST_BEFORE = 1e-9

Line = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class ClassCurves(Answer):
    title = "ROC, precision-recall and calibration"

    recipe: Recipe = field(repr=False)
    predictions: Predictions = field(repr=False)
    table: pd.DataFrame
    """A row per `class` that is drawn, against the rest: its `share` of the rows, its `auc`, and its
    `average_precision`. Of two classes it has the positive one, and of many the ten commonest."""
    roc: pd.DataFrame
    """`class`, `false_positive_rate` and `sensitivity`."""
    precision_recall: pd.DataFrame
    """`class`, `recall` and `precision`."""
    calibration: pd.DataFrame
    """A row per band of the chance: its `rows`, the mean `predicted` chance, and the `observed` share from
    `low` to `high`. With many classes it is the chance of the likeliest, and the share that was right."""
    brier: float
    """The mean squared error of that chance."""

    @property
    def finding(self) -> Finding:
        auc, precision, share = self.table[["auc", "average_precision", "share"]].mean()
        mean = f", as means over {len(self.table)} classes" * (len(self.table) > 1)
        return Finding(
            f"AUC {auc:.3f} and average precision {precision:.3f}{mean},",
            f"where guessing gives 0.500 and {share:.3f}. The Brier score is {self.brier:.3f}.",
        )

    @property
    def figures(self) -> list[Figure]:
        positive = self.predictions.positive
        return [
            roc_figure(self.roc, self.table),
            precision_figure(self.precision_recall, self.table),
            calibration_figure(
                self.calibration, None if positive is None else self.predictions.named(positive)
            ),
        ]

    @property
    def numbers(self) -> list[pd.DataFrame]:
        return [self.roc, self.precision_recall, self.calibration]

    @property
    def notes(self) -> list[str]:
        tested = self.predictions
        mean = " A curve is the mean of the folds' curves." * (len(tested.models) > 1)
        some = f" These are the {len(PALETTE)} commonest classes." * (tested.values.shape[1] > len(PALETTE))
        lines = ", and its lines are 95% intervals" * bool(self.calibration["low"].notna().any())
        return [
            f"{tested.source}{mean}{some} Chances that can be taken at their word lie on the diagonal "
            f"of the calibration chart{lines}."
        ]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        names = {"share": "share of the rows", "auc": "AUC", "average_precision": "average precision"}
        return (
            {"Each class against the rest": self.table.rename(columns=names)} if len(self.table) > 1 else {}
        )


def class_curves(tested: Predictions) -> ClassCurves:
    commonest = pd.Series(tested.weights).groupby(tested.y).sum().nlargest(len(PALETTE)).index
    drawn = [label for label in tested.values.columns if label in commonest]
    areas, rocs, precisions = [], [], []
    for label in drawn if tested.positive is None else [tested.positive]:
        is_member = tested.y == label
        if is_member.all() or not is_member.any():
            raise ValueError(f"There are no curves to draw: {tested.whose} are all of one class.")
        # Each fold's model has its own base rate, which would count as a signal if all were ranked together.
        parts = [part for part in tested.by_fold() if 0 < is_member[part].mean() < 1]
        parts = parts or [np.arange(len(is_member))]
        chances, sizes = tested.values[label].to_numpy(), [tested.weights[part].sum() for part in parts]
        lines = zip(*(_lines(is_member[p], chances[p], tested.weights[p]) for p in parts), strict=True)
        (roc, auc), (precision, average) = (_mean_line(each, sizes) for each in lines)
        areas.append((label, np.average(is_member, weights=tested.weights), auc, average))
        rocs.append(pd.DataFrame({"class": label, "false_positive_rate": roc[0], "sensitivity": roc[1]}))
        precisions.append(pd.DataFrame({"class": label, "recall": precision[0], "precision": precision[1]}))
    table = pd.DataFrame(areas, columns=["class", "share", "auc", "average_precision"])
    roc_table, precision_table = (pd.concat(parts, ignore_index=True) for parts in (rocs, precisions))
    return ClassCurves(tested.recipe, tested, table, roc_table, precision_table, *_calibration(tested))


def _lines(is_member: np.ndarray, chances: np.ndarray, weights: np.ndarray) -> tuple[Line, Line]:
    """The corners of the ROC curve, and of the steps whose area is the average precision."""
    places = np.unique(-chances, return_inverse=True)[1]
    found, false = (np.cumsum(np.bincount(places, weights * side)) for side in (is_member, ~is_member))
    recall = np.append(0, found / found[-1])
    steps = np.repeat(recall, 2)[1:-1], np.repeat(found / (found + false), 2)
    return (np.append(0, false / false[-1]), recall), steps


def _mean_line(lines: tuple[Line, ...], sizes: list[float]) -> tuple[Line, float]:
    """The mean height at each corner and just before it, and the mean area, which is the area under those."""
    corners = np.unique(np.concatenate([x for x, _ in lines]))
    corners = corners[np.unique(np.linspace(0, len(corners) - 1, _MOST_CORNERS).astype(int))]
    across = np.column_stack([corners - _JUST_BEFORE, corners]).ravel()
    heights = np.average([np.interp(across, x, y) for x, y in lines], axis=0, weights=sizes)
    area = np.average([np.trapezoid(y, x) for x, y in lines], weights=sizes)
    return (np.repeat(corners, 2), heights), float(area)


def _calibration(tested: Predictions) -> tuple[pd.DataFrame, float]:
    if tested.positive is None:
        chances, came_true = tested.values.to_numpy().max(axis=1), tested.y == tested.likeliest
    else:
        chances, came_true = tested.values[tested.positive].to_numpy(), tested.y == tested.positive
    band, weights = bands(chances, int(np.clip(len(tested.rows) // _BAND_ROWS, *_BANDS))), tested.weights
    rows = [
        (inside.sum(), np.average(chances, weights=weights * inside), *tested.share(came_true, inside))
        for inside in (band == number for number in np.unique(band))
    ]
    table = pd.DataFrame(rows, columns=["rows", "predicted", "observed", "low", "high"])
    return table, float(np.average((chances - came_true) ** 2, weights=weights))


@dataclass(frozen=True, eq=False)
class Errors(Answer):
    title = "Predicted against actual"

    recipe: Recipe = field(repr=False)
    predictions: Predictions = field(repr=False)
    table: pd.DataFrame
    """By each tested row's position: its `actual` and `predicted` value, and the `residual`."""
    root_mean_square: float
    mean_absolute: float

    @property
    def finding(self) -> Finding:
        return Finding(
            f"A prediction is off by {cell_text(self.mean_absolute)} on average.",
            f"The root mean square error is {cell_text(self.root_mean_square)}.",
        )

    @property
    def figures(self) -> list[Figure]:
        shown, name = some_of(self.table, _MOST_POINTS), self.recipe.dataset.y.name
        return [actual_figure(shown, name), residual_figure(shown, name)]

    @property
    def numbers(self) -> list[pd.DataFrame]:
        return [self.table, self.table]

    @property
    def notes(self) -> list[str]:
        some = f" The charts have {_MOST_POINTS:,} of them." * (len(self.table) > _MOST_POINTS)
        return [
            f"{self.predictions.source}{some} A bend or a funnel in the residuals is something "
            "that the model has missed."
        ]

    @property
    def tables(self) -> dict[str, Any]:
        return {}


def errors(tested: Predictions) -> Errors:
    predicted = tested.values.to_numpy()[:, 0]
    residuals = tested.y - predicted
    table = pd.DataFrame({"actual": tested.y, "predicted": predicted, "residual": residuals}, tested.rows)
    square, absolute = np.average([residuals**2, abs(residuals)], axis=1, weights=tested.weights)
    return Errors(tested.recipe, tested, table, float(np.sqrt(square)), float(absolute))
