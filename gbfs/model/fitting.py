"""Run a fit, and keep its record."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gbfs.core.boosting import Boosting
from gbfs.core.closest import closest_feature
from gbfs.core.dependence import Dependence
from gbfs.core.elimination import best_features
from gbfs.core.floor import noise_floor
from gbfs.core.forest import Follower
from gbfs.core.losses import Loss, Target, training_loss
from gbfs.core.prices import Costs
from gbfs.core.scouting import root_gains
from gbfs.core.settings import EngineSettings
from gbfs.core.table import Table
from gbfs.model.inputs import BinnedTable
from gbfs.model.record import Closest, Record, Step
from gbfs.model.tasks import Classes, Scale

Measure = Callable[[Loss], tuple[float, float]]  # the mean loss and the score, as the history shows them


@dataclass(frozen=True, eq=False)
class Problem:
    """Training rows in the engine's terms."""

    binned: BinnedTable
    target: Target
    labels: Classes | Scale
    settings: EngineSettings

    @property
    def features(self) -> np.ndarray:
        """The columns that a tree could split on: those with a leaf's worth of rows outside one bin."""
        table = self.binned.table
        return np.flatnonzero(table.columns["uncommon"] * table.n_rows > self.settings.min_leaf - 0.5)

    @cached_property
    def dependence(self) -> Dependence | None:
        """None where the rows count as independent, as they must if all share one group or moment."""
        binned, features = self.binned, self.features
        groups, times = (
            codes if codes is not None and codes.any() else None for codes in (binned.groups, binned.times)
        )
        if groups is not None and groups.max() + 1 == len(groups):
            groups = None
        if len(features) == 0 or (groups is None and times is None):
            return None
        return Dependence(binned.table, features, groups, times, self.new_loss(), self.settings.seed)

    def new_loss(self) -> Loss:
        return training_loss(self.target, self.settings)

    def noise_floor(self) -> float:
        return noise_floor(self.binned.table, self.features, self.target, self.settings, self.dependence)


@dataclass(frozen=True, eq=False)
class Pricing:
    costs: Costs
    bag_names: list[Any]
    mu: float | None  # None: the noise floor
    cap: float  # ε / α: the number of trees that pay
    max_features: int | None


def usual_leaf_rows(target: Target) -> int:
    """20, or fewer where the table is small or a leaf of 20 could not hold a rare class alone."""
    rows = min(20, len(target.values) // 20)
    if target.n_classes:
        rows = min(rows, max(5, int(np.bincount(target.values.astype(np.intp)).min()) // 2))
    return max(1, rows)


def run_fit(
    problem: Problem,
    pricing: Pricing,
    valid: tuple[Table, Target] | None,
    measure_for: Callable[[Target], Measure],
) -> Iterator[Record | None]:
    """Yield None while preparing, then the record, once for the constant model and after every tree."""
    table, features, settings = problem.binned.table, problem.features, problem.settings
    loss, costs = problem.new_loss(), pricing.costs
    if costs.overlap:
        costs = costs.preferring(root_gains(table, np.arange(len(table.columns)), loss, settings))
    if pricing.max_features is not None:
        features = yield from best_features(
            table, features, problem.target, costs, pricing.max_features, settings, problem.dependence
        )
        mu = 0.0
    else:
        mu = problem.noise_floor() if pricing.mu is None else pricing.mu
    start = problem.target.constant_scores()
    record = Record(
        names=problem.binned.names,
        bag_names=pricing.bag_names,
        coding=problem.binned.coding,
        costs=costs,
        settings=settings,
        mu=mu,
        cap=pricing.cap,
        n_rows=table.n_rows,
        start=start,
        leaf_unit=problem.labels.spread if isinstance(problem.labels, Scale) else 1.0,
        features=features,
        chosen=pricing.max_features is not None,
    )
    measure = measure_for(problem.target)
    if valid:
        valid_table, valid_target = valid
        follower = Follower(valid_table, Loss(valid_target, start, None, settings.n_threads))
        measure_valid = measure_for(valid_target)

    def measures() -> tuple[float, ...]:
        return measure(loss) + measure_valid(follower.loss) if valid else measure(loss)

    dependence = problem.dependence if mu else None
    boosting = Boosting(table, features, loss, record.open_accounts(), settings, dependence)
    try:
        record.steps.append(Step(None, measures()))
        yield record
        for tree in boosting:
            if valid:
                follower.add(tree)
            record.steps.append(Step(tree, measures()))
            yield record
        inflation = boosting.refused.inflation if boosting.refused else None
        if (
            len(record.steps) == 1
            and not record.chosen
            and (found := closest_feature(table, features, loss, costs, mu, settings, inflation))
        ):
            record.closest = Closest(record.names[found[0]], *found[1:])
        record.stop_reason, record.refused = boosting.stop_reason, boosting.refused
    finally:  # a fitted model keeps nothing of the columns that it does not use
        record.coding = record.coding.take(np.sort(record.selected()))
