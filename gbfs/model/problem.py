"""Training rows and prices in the engine's terms."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from gbfs.core.covariates import fit_covariates, offset_by
from gbfs.core.dependence import Dependence
from gbfs.core.floor import noise_floor
from gbfs.core.losses import Loss, Target, training_loss
from gbfs.core.prices import Costs
from gbfs.core.settings import EngineSettings
from gbfs.core.table import Table
from gbfs.core.tree import Tree
from gbfs.model.inputs import BinnedTable
from gbfs.model.tasks import Labels, Task
from gbfs.validation.splits import Rows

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
    def related(self) -> tuple[Rows | None, Rows | None]:
        """The rows' groups and times. They count as independent if all share one, or no two a group."""
        groups, times = (
            codes if codes is not None and codes.any() else None
            for codes in (self.binned.groups, self.binned.times)
        )
        return None if groups is None or groups.max() + 1 == len(groups) else groups, times

    @cached_property
    def dependence(self) -> Dependence | None:
        groups, times = self.related
        if len(self.features) == 0 or (groups is None and times is None):
            return None
        return Dependence(
            self.binned.table, self.features, groups, times, self.new_loss(), self.settings.seed
        )

    def new_loss(self) -> Loss:
        return training_loss(self.target, self.settings)

    def noise_floor(self) -> float:
        return noise_floor(self.binned.table, self.features, self.target, self.settings, self.dependence)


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


def usual_leaf_rows(target: Target) -> int:
    """20, or fewer where the table is small or a leaf of 20 could not hold a rare class alone."""
    rows = min(20, len(target.values) // 20)
    if target.n_classes:
        rows = min(rows, max(5, target.rarest // 2))
    return max(1, rows)
