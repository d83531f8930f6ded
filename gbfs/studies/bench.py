"""A fold in the engine's terms, for many refits. An estimator's checks would take most of their time."""

from collections.abc import Collection, Generator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from gbfs.bags import BagSet
from gbfs.core.boosting import Boosting
from gbfs.core.elimination import best_features
from gbfs.core.forest import Forest
from gbfs.core.losses import Target
from gbfs.core.prices import Costs, open_accounts
from gbfs.core.table import Table
from gbfs.model.costs import resolve_costs
from gbfs.model.inputs import as_matrix
from gbfs.model.metrics import Scorer
from gbfs.model.parameters import Settings
from gbfs.model.problem import Problem
from gbfs.model.tasks import Scale
from gbfs.studies.fit import Recipe
from gbfs.studies.folds import Fold, Outcome


@dataclass(frozen=True, eq=False)
class Bench:
    """Its fits charge all features alike, at a price that is known."""

    problem: Problem
    settings: Settings
    costs: Costs
    allowed: np.ndarray  # whether each column may be selected
    test: tuple[Table, Target]
    scorer: Scorer
    size: float  # of the held-out rows

    @classmethod
    def of(cls, fold: Fold, settings: Settings) -> Self:
        dataset, binned = fold.held_out.dataset, fold.table
        model = Recipe(dataset, BagSet(), settings).new_refit(fold.n_threads)
        problem = model.problem(binned, fold.y)
        costs = resolve_costs(binned, {}, {}, {}, settings.member_share, problem.covariates)
        allowed = np.isin(np.arange(binned.shape[1]), problem.features)
        y, weights = dataset.y.to_numpy(), dataset.weights
        target = problem.labels.target(y, None if weights is None else weights / weights.mean())
        classes = pd.Index(getattr(problem.labels, "labels", [0]))
        positive = None if dataset.positive is None else int(classes.get_loc(dataset.positive))
        truth = dataset.metric.truth(target.values if dataset.task.is_quantity else y, classes)
        scorer = dataset.metric.scorer(truth, len(classes), positive, weights)
        test = binned.coding.encode(as_matrix(dataset.X), 1), target
        size = len(y) if weights is None else float(weights.sum())
        return cls(problem, settings, costs, allowed, test, scorer, size)

    def __sizeof__(self) -> int:
        """As for a `Fold`."""
        return self.problem.binned.shape[0] * self.problem.binned.shape[1]

    def at(self, mu: float) -> Self:
        return replace(self, settings=replace(self.settings, mu=mu))

    def without(self, columns: Collection[str]) -> Self:
        allowed, position_of = self.allowed.copy(), self.problem.binned.position_of
        allowed[[position_of[column] for column in columns]] = False
        return replace(self, allowed=allowed)

    def iter_outcome(self) -> Generator[None, None, Outcome]:
        problem, settings, features = self.problem, self.problem.settings, np.flatnonzero(self.allowed)
        table, mu = problem.binned.table, 0.0 if self.settings.max_features else self.settings.mu
        assert not isinstance(mu, str)
        if (k := self.settings.max_features) and len(features) > k:
            features = yield from best_features(
                table, features, problem.target, self.costs, k, settings, problem.dependence
            )
        prices, loss, trees = (
            open_accounts(self.costs, mu, self.settings.times_paid, settings),
            problem.new_loss(),
            [],
        )
        if len(features):
            for tree in Boosting(table, features, loss, prices, settings, problem.dependence if mu else None):
                trees.append(tree)
                yield
        held_out = problem.held_out(*self.test)
        Forest.of(trees, settings.max_depth, len(loss.scores)).add_to(held_out.scores, self.test[0], 1)
        held_out.refresh()
        unit = problem.labels.spread**2 if isinstance(problem.labels, Scale) else 1.0
        score = self.scorer(problem.task.link(held_out.scores).T)
        used = pd.unique(np.concatenate([[-1], *(tree.nodes["feature"] for tree in trees)]))[1:]
        selected = tuple(problem.binned.names[used[self.allowed[used]]])  # in order of admission
        return Outcome(self.size, held_out.error * unit, score, selected, (), mu, settings.min_split_gain)
