"""Training rows and prices in the engine's terms, and rehearsals of a fit on a part of those rows."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gbfs.core.boosting import Boosting
from gbfs.core.covariates import fit_covariates, offset_by
from gbfs.core.dependence import Dependence
from gbfs.core.floor import noise_floor
from gbfs.core.forest import Forest
from gbfs.core.losses import Loss, Target, training_loss
from gbfs.core.prices import Costs, open_accounts
from gbfs.core.settings import EngineSettings
from gbfs.core.table import Table
from gbfs.core.tree import Tree
from gbfs.model.inputs import BinnedTable
from gbfs.model.tasks import Labels, Task
from gbfs.validation.splits import Rows, make_folds

N_PRICES, N_FOLDS = 20, 5
MANY_ROWS = 20_000  # from here on, the rows of one fold are enough to judge a price

Folds = int | Sequence[tuple[Rows, Rows]]


@dataclass(frozen=True, eq=False)
class Problem:
    """Training rows in the engine's terms."""

    binned: BinnedTable
    target: Target
    task: Task
    labels: Labels
    settings: EngineSettings
    covariates: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    base: tuple[Tree, ...] = ()  # their model, which `target` carries as its offset

    def adjusted_for(self, covariates: np.ndarray) -> "Problem":
        """With these columns fitted first."""
        table, target = self.binned.table, replace(self.target, offset=None)
        base = fit_covariates(table, covariates, target, self.settings)
        target = offset_by(base, table, target, self.settings)
        return replace(self, target=target, covariates=covariates, base=base)

    def held_out(self, table: Table, target: Target) -> Loss:
        """The loss of other rows before the first round."""
        target = offset_by(self.base, table, target, self.settings)
        return Loss(target, self.target.constant_scores(), None, self.settings.n_threads)

    @property
    def features(self) -> np.ndarray:
        """The columns that could be selected: those with a leaf's worth of rows outside one bin."""
        table = self.binned.table
        usable = table.columns["uncommon"] * table.n_rows > self.settings.min_leaf - 0.5
        usable[self.covariates] = False
        return np.flatnonzero(usable)

    @cached_property
    def _related(self) -> tuple[Rows | None, Rows | None]:
        """The rows' groups and times. They count as independent if all share one, or no two a group."""
        groups, times = (
            codes if codes is not None and codes.any() else None
            for codes in (self.binned.groups, self.binned.times)
        )
        return None if groups is None or groups.max() + 1 == len(groups) else groups, times

    @cached_property
    def dependence(self) -> Dependence | None:
        groups, times = self._related
        if len(self.features) == 0 or (groups is None and times is None):
            return None
        return Dependence(
            self.binned.table, self.features, groups, times, self.new_loss(), self.settings.seed
        )

    def new_loss(self) -> Loss:
        return training_loss(self.target, self.settings)

    def noise_floor(self) -> float:
        return noise_floor(self.binned.table, self.features, self.target, self.settings, self.dependence)

    def rehearsals(self, folds: Folds) -> list["Rehearsal"]:
        """For these folds or so many, as far as they have something to learn from and to test."""
        values, is_one_enough = self.target.values, folds == N_FOLDS and self.binned.shape[0] >= MANY_ROWS
        if isinstance(folds, int):
            folds = make_folds(self.task.strata(pd.Series(values)), *self._related, folds, self.settings.seed)
        usable = [
            (np.sort(train), test)
            for train, test in folds
            if len(test) and len(train) and np.ptp(values[train])
        ]
        if is_one_enough:  # the last of a usual size: groups may be very uneven, and later folds learn more
            usable = sorted(usable, key=lambda fold: abs(len(fold[1]) * N_FOLDS / len(values) - 1) < 0.3)[-1:]
        return [self._rehearsal(*fold, N_FOLDS if len(usable) == 1 else 1) for fold in usable]

    def _rehearsal(self, train: Rows, test: Rows, n_parts: int) -> "Rehearsal":
        binned, related = self.binned, self.binned.groups if self.binned.times is None else self.binned.times
        order = (
            np.random.default_rng(0).permutation(len(test)) if related is None else np.argsort(related[test])
        )
        parts = [np.sort(part) for part in np.array_split(test[order], min(n_parts, len(test)))]
        tests = [(binned.table.of_rows(part), self.target.of_rows(part, train)) for part in parts]
        weights = np.ones(binned.shape[0]) if self.target.weights is None else self.target.weights
        sizes = np.array([weights[part].sum() for part in parts])
        problem = replace(self, binned=binned.of_rows(train), target=self.target.of_rows(train, train))
        return Rehearsal(problem.adjusted_for(self.covariates), tests, sizes)


@dataclass(frozen=True, eq=False)
class Pricing:
    costs: Costs
    bag_names: list[Any]
    mu: float | str  # or "auto" or "best"
    cap: float  # ε / α: the number of trees that pay
    max_features: int | None
    mus: int | Sequence[float] = N_PRICES  # the prices that "best" chooses from, or at most how many
    folds: Folds = N_FOLDS
    max_bags: int | None = None


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """A fold. It keeps the whole problem's bins, which owe nothing to the target.

    A lone fold's held-out rows come in several parts, so that its loss has a standard error too.
    """

    problem: Problem
    tests: list[tuple[Table, Target]]
    sizes: np.ndarray

    def iter_losses(
        self, pricing: Pricing, mu: float, features: np.ndarray, settings: EngineSettings
    ) -> Generator[None, None, tuple[np.ndarray, int]]:
        """Fit at this price. Return each part's log loss or squared error, and the number of features."""
        problem = self.problem
        prices, trees = open_accounts(pricing.costs, mu, pricing.cap, settings), []
        loss, dependence = training_loss(problem.target, settings), problem.dependence if mu else None
        for tree in Boosting(problem.binned.table, features, loss, prices, settings, dependence):
            trees.append(tree)
            yield
        forest, losses = Forest.of(trees, settings.max_depth, len(loss.scores)), []
        for table, target in self.tests:
            held_out = problem.held_out(table, target)
            forest.add_to(held_out.scores, table, settings.n_threads)
            held_out.add(np.zeros(table.n_rows, np.uint8), np.zeros((1, len(loss.scores))))
            losses.append(held_out.error)
        return np.array(losses), int(prices.owned.sum()) - len(problem.covariates)


def usual_leaf_rows(target: Target) -> int:
    """20, or fewer where the table is small or a leaf of 20 could not hold a rare class alone."""
    rows = min(20, len(target.values) // 20)
    if target.n_classes:
        rows = min(rows, max(5, target.rarest // 2))
    return max(1, rows)
