"""Kaplan-Meier curves for the rows that the held-out predictions put at low, middle and high risk."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import ndtri

from gbfs.figures.style import Figure
from gbfs.figures.survival import survival_figure
from gbfs.model.tasks import SURVIVAL
from gbfs.studies.fit import Recipe
from gbfs.studies.predictions import Predictions, bands
from gbfs.studies.study import Answer, Finding
from gbfs.validation.paired import LEVEL
from gbfs.validation.splits import Rows
from gbfs.words import amount, joined

_NAMES = "low risk", "middle risk", "high risk"
_FEWEST_AT_RISK = 5  # rows in each group, at the time that the finding compares them


@dataclass(frozen=True, eq=False)
class RiskGroups(Answer):
    title = "Survival by risk group"

    recipe: Recipe = field(repr=False)
    predictions: Predictions = field(repr=False)
    table: pd.DataFrame
    """A row per `group`: its `rows` and `events`, and its `median` time, which is NaN if never reached."""
    curves: pd.DataFrame
    """For each `group` and `time`: the rows `at_risk`, and the `survival` from `low` to `high`."""
    groups: pd.Series
    """Each tested row's group, by its position."""

    @property
    def finding(self) -> Finding:
        if len(self.table) == 1:
            return Finding("There are no risk groups:", "the held-out predictions give all rows one risk.")
        curves = self.curves.groupby("group", sort=False)
        enough = self.curves["at_risk"] >= min(_FEWEST_AT_RISK, self.table["rows"].min())
        latest = self.curves["time"].where(enough, 0).groupby(self.curves["group"]).max().min()
        time = float(f"{min(latest, self.curves['time'].median()):.2g}")
        shares = [f"{one['survival'][one['time'] <= time].iloc[-1]:.0%} at {name}" for name, one in curves]
        return Finding(
            f"At {self.recipe.dataset.y.name} = {amount(time)}, the share with no event yet is",
            f"{joined(shares)}.",
        )

    @property
    def figures(self) -> list[Figure]:
        return [survival_figure(self.curves, self.title, self.recipe.dataset.y.name, with_counts=True)]

    @property
    def numbers(self) -> list[pd.DataFrame]:
        return [self.curves]

    @property
    def notes(self) -> list[str]:
        within = " within each fold" * (len(self.predictions.models) > 1)
        shaded = " Shading is the 95% interval at each time." * bool(self.curves["low"].notna().any())
        return [
            f"{self.predictions.source} The groups are thirds of the predicted risk{within}, so no row's own "
            f"outcome chose its group. Ticks are censored rows.{shaded} For a p-value, run the permutation "
            "test: the log-rank test does not hold for groups that were cross-validated."
        ]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        medians = ["not reached" if math.isnan(time) else amount(time) for time in self.table["median"]]
        return {"The groups": self.table.assign(median=medians).rename(columns={"median": "median time"})}


def risk_groups(tested: Predictions) -> RiskGroups:
    risks, thirds = tested.values.to_numpy()[:, 0], np.empty(len(tested.rows), np.intp)
    for part in tested.by_fold():  # each fold's model has its own scale
        thirds[part] = bands(risks[part], len(_NAMES))
    curves = kaplan_meier(tested, thirds, _NAMES)
    groups = pd.Series(np.array(_NAMES)[thirds], tested.rows, name="group")
    rows = [
        (name, one["at_risk"].iloc[0], one["events"].sum(), one["time"][one["survival"] <= 0.5 + 1e-9].min())
        for name, one in curves.groupby("group", sort=False)
    ]
    table = pd.DataFrame(rows, columns=["group", "rows", "events", "median"])
    return RiskGroups(tested.recipe, tested, table, curves, groups)


def kaplan_meier(tested: Predictions, places: Rows, names: Sequence[str]) -> pd.DataFrame:
    """A curve for each name, of the rows that have its place. It starts with a row for time 0."""
    dataset, curves = tested.recipe.dataset, []
    times, is_event = SURVIVAL.unpack(tested.y)
    # Greenwood's variance, on the log-log scale, is that of independent rows which count alike.
    is_plain = dataset.groups is None and dataset.times is None and dataset.weights is None
    reach = ndtri((1 + LEVEL) / 2)
    for place, name in enumerate(names):
        if not (inside := places == place).any():
            continue
        distinct, moments = np.unique(times[inside], return_inverse=True)
        weights, ended = tested.weights[inside], is_event[inside]
        leaving, events, weight_leaving, weight_ended = (
            np.bincount(moments + 1, values) for values in (None, ended, weights, weights * ended)
        )
        at_risk, weight_at_risk = (np.cumsum(values[::-1])[::-1] for values in (leaving, weight_leaving))
        survival = np.cumprod(1 - weight_ended / weight_at_risk)
        with np.errstate(all="ignore"):
            spread = np.sqrt(np.cumsum(events / at_risk / (at_risk - events))) / -np.log(survival)
            low, high = (survival ** np.exp(side * reach * spread) for side in (1, -1))
        columns = {
            "group": name,
            "time": np.append(0, distinct),
            "at_risk": at_risk,
            "events": events.astype(int),
        }
        curve = pd.DataFrame(columns | {"censored": leaving - events.astype(int), "survival": survival})
        curves.append(
            curve.assign(low=low, high=high) if is_plain else curve.assign(low=math.nan, high=math.nan)
        )
    return pd.concat(curves, ignore_index=True)
