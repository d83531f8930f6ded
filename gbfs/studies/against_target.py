"""Each selected feature against the target, on the rows that were held out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from gbfs.figures.against_target import boxes_figure, shares_figure, trend_figure
from gbfs.figures.colors import PALETTE
from gbfs.figures.curves import label
from gbfs.figures.style import Figure
from gbfs.figures.survival import survival_figure
from gbfs.studies.fit import Recipe
from gbfs.studies.predictions import Predictions, bands, some_of
from gbfs.studies.risk_groups import kaplan_meier
from gbfs.studies.study import Answer, Finding
from gbfs.words import amount, counted

_FEW_VALUES = 5  # a numeric column with no more is shown by level
_MOST_POINTS, _TREND_BANDS, _MOST_CURVES = 400, 10, 4
_MOST_CROSSED = 300  # rows; among more, crosses would hide the boxes
_MISSING, _OTHERS = "(missing)", "(the others)"


@dataclass(frozen=True, eq=False)
class AgainstTarget(Answer):
    title = "Each feature against the target"

    recipe: Recipe = field(repr=False)
    predictions: Predictions = field(repr=False)
    table: pd.DataFrame
    """The features' values, by each tested row's position."""
    n_selected: int

    @property
    def finding(self) -> Finding:
        some = f"{self.table.shape[1]:,} of " * (self.table.shape[1] < self.n_selected)
        if self.predictions.is_second:
            caution = "These rows had no part in choosing them."
        else:
            caution = "The same rows chose them, so they will look somewhat weaker on new ones."
        return Finding(f"The values of {some}the {counted(self.n_selected, 'selected feature')}.", caution)

    @property
    def figures(self) -> list[Figure]:
        return [_figure(self.predictions, self.table[name]) for name in self.table]

    @property
    def numbers(self) -> list[pd.DataFrame]:
        return [
            pd.concat([self.table[name], self.predictions.outcomes], axis="columns") for name in self.table
        ]

    @property
    def notes(self) -> list[str]:
        task = self.recipe.dataset.task
        if task.is_censored:
            return ["A number is cut into thirds, and each has its Kaplan-Meier curve."]
        marks = " A diamond is a mean held-out prediction."
        if task.has_classes:
            marks = " A cross is a row that was put in the wrong class." * (len(self.table) <= _MOST_CROSSED)
        some = " Points are a sample of the rows." * (len(self.table) > _MOST_POINTS)
        return [f"A box has the quartiles, and its whiskers hold 90% of the rows.{marks}{some}"]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {}


def features_against_target(tested: Predictions, names: Sequence[str], n_selected: int) -> AgainstTarget:
    return AgainstTarget(tested.recipe, tested, tested.features(names), n_selected)


def _figure(tested: Predictions, column: pd.Series) -> Figure:
    task, name, target = tested.recipe.dataset.task, str(column.name), tested.recipe.dataset.y.name
    values = _as_numbers(column)
    if task.is_censored:
        levels = _levels(column, _MOST_CURVES) if values is None else _thirds(values)
        return survival_figure(kaplan_meier(tested, levels.codes, levels.categories), label(name, 32), target)
    rows = pd.DataFrame({"weight": tested.weights})
    if task.has_classes:
        rows["class"] = _levels(pd.Series(tested.y), len(PALETTE))
        if values is None:
            sums = rows.assign(level=_levels(column)).pivot_table("weight", "level", "class", "sum", 0)
            return shares_figure(sums, name, target, tested.positive)
        rows = rows.assign(
            group=rows["class"],
            value=values,
            is_wrong=(tested.likeliest != tested.y) & (len(rows) <= _MOST_CROSSED),
        ).dropna()
        return boxes_figure(_boxes(rows), _fairly_many(rows), name, target, "")
    rows = rows.assign(value=tested.y, predicted=tested.values.to_numpy()[:, 0], is_wrong=False)
    if values is None:
        rows["group"] = _levels(column)
        boxes = _boxes(rows).join(_means(rows, ["predicted"]))
        return boxes_figure(boxes, _fairly_many(rows), name, "", target)
    rows = rows.assign(feature=values).dropna()
    means = _means(
        rows.assign(group=bands(rows["feature"].to_numpy(), _TREND_BANDS)), ["feature", "predicted"]
    )
    return trend_figure(some_of(rows, _MOST_POINTS), means, name, target)


def _as_numbers(column: pd.Series) -> np.ndarray | None:
    """None if it is shown by level. A date is in years, and a duration in days."""
    if column.dtype.kind == "M":
        column = column.dt.year + (column.dt.dayofyear - 1) / 366
    elif column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    if column.dtype.kind not in "iuf":
        return None
    values = column.to_numpy(float, na_value=np.nan)
    values = np.where(np.isfinite(values), values, np.nan)
    return values if pd.Series(values).nunique() > _FEW_VALUES else None


def _levels(column: pd.Series, most: int = 12) -> pd.Categorical:
    """In their own order, with the rarest merged."""
    codes, levels = pd.factorize(column, sort=True)
    sizes = np.bincount(codes[codes >= 0], minlength=len(levels))
    kept = np.sort(np.argsort(-sizes, kind="stable")[: most - (len(levels) > most)])
    names = np.full(len(levels) + 1, _OTHERS, object)
    names[kept], names[-1] = [in_words(level) for level in levels[kept]], _MISSING
    order = dict.fromkeys([*names[kept], _OTHERS, _MISSING])
    return pd.Categorical(names[codes], list(order)).remove_unused_categories()


def _thirds(values: np.ndarray) -> pd.Categorical:
    known = pd.Series(values).dropna()
    third = pd.Series(bands(known.to_numpy(), 3), known.index)
    ends = known.groupby(third).agg(["min", "max"]).map(in_words)
    names = ends["min"].where(ends["min"] == ends["max"], ends["min"] + " to " + ends["max"])
    named = third.map(names).reindex(range(len(values)), fill_value=_MISSING)
    return pd.Categorical(named, [*names.unique(), _MISSING])


def in_words(value: Any) -> str:
    if pd.isna(value):
        return _MISSING
    return amount(value) if pd.api.types.is_float(value) else str(value)


def _boxes(rows: pd.DataFrame) -> pd.DataFrame:
    shares = 0.05, 0.25, 0.5, 0.75, 0.95
    ends = {
        group: np.quantile(part["value"], shares, method="inverted_cdf", weights=part["weight"])
        for group, part in rows.groupby("group")
    }
    return pd.DataFrame.from_dict(ends, "index", columns=["lowerfence", "q1", "median", "q3", "upperfence"])


def _means(rows: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    sums = rows[names].mul(rows["weight"], axis="index").groupby(rows["group"]).sum()
    return sums.div(rows.groupby("group")["weight"].sum(), axis="index")


def _fairly_many(rows: pd.DataFrame) -> pd.DataFrame:
    """As many of each group, so that a rare one shows."""
    groups = rows.groupby("group")
    most = len(rows) if len(rows) <= _MOST_POINTS else _MOST_POINTS // len(groups)
    return pd.concat(some_of(part, most) for _, part in groups)
