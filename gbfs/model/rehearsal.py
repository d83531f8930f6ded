"""Quick fits on a part of the training rows, to learn how a price would do on the rest.

They need only rank the prices. So they take longer steps than the real fit, and on a wide table they scout
a pool of promising columns, and all the others only as a fit ends.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import entropy

from gbfs.core.boosting import Boosting
from gbfs.core.forest import Forest
from gbfs.core.losses import Loss, Target, training_loss
from gbfs.core.pairs import find_pairs
from gbfs.core.prices import Prices, open_accounts
from gbfs.core.scouting import root_gains
from gbfs.core.settings import EngineSettings
from gbfs.core.tree import Tree
from gbfs.model.parameters import Settings
from gbfs.model.problem import MANY_ROWS, N_FOLDS, Pricing, Problem
from gbfs.validation.splits import Rows, make_folds

_STEP = 0.2  # the learning rate that they rise to
_FEWEST_ROUNDS = 20  # that the longer steps leave
_WIDE = 400  # columns
_FIRST_POOL, _NEWCOMERS = 160, 32


class Rehearsal:
    """A fold. It keeps the whole problem's bins, which owe nothing to the target.

    With few folds, the held-out rows come in several parts, so that the loss has a standard error too.
    """

    def __init__(self, whole: Problem, pricing: Pricing, train: Rows, test: Rows, n_parts: int) -> None:
        binned, target = whole.binned, whole.target
        related = binned.groups if binned.times is None else binned.times
        order = (
            np.random.default_rng(0).permutation(len(test)) if related is None else np.argsort(related[test])
        )
        parts = [np.sort(part) for part in np.array_split(test[order], min(n_parts, len(test)))]
        weights = np.ones(binned.shape[0]) if target.weights is None else target.weights
        self.sizes = np.array([weights[part].sum() for part in parts])
        self._tests = [(binned.table.of_rows(part), target.of_rows(part, train)) for part in parts]
        own = replace(whole, binned=binned.of_rows(train), target=target.of_rows(train, train))
        self._problem, self._pricing = own.adjusted_for(whole.covariates), pricing
        self._table, self._pool = own.binned.table, np.empty(0, np.int64)

    def iter_losses(
        self, mu: float, features: np.ndarray, settings: EngineSettings
    ) -> Iterator[tuple[np.ndarray, int] | None]:
        """Fit at this price, yielding None. At last yield each part's loss, and the number of features."""
        problem, pricing = self._problem, self._pricing
        if pricing.cap <= 1:  # a higher cap counts the rounds
            settings = replace(settings, **longer_steps(settings, _STEP))
        prices, loss = (
            open_accounts(pricing.costs, mu, pricing.cap, settings),
            training_loss(problem.target, settings),
        )
        # A bag makes its weak members free, and a pool would leave those out.
        pools = len(features) > _WIDE and not len(pricing.costs.bags) and settings.search == "fast"
        if pools and not len(self._pool):
            self._fill_pool(features, loss, settings)
        trees: list[Tree] = []
        while len(features):
            rest = replace(settings, n_estimators=settings.n_estimators - len(trees))
            dependence, before = problem.dependence if mu else None, len(trees)
            for tree in Boosting(
                self._table, self._pool if pools else features, loss, prices, rest, dependence
            ):
                trees.append(tree)
                yield None
            if not (pools and len(trees) > before and self._recruit(features, loss, prices, settings)):
                break
        forest, losses = Forest.of(trees, settings.max_depth, len(loss.scores)), []
        for table, target in self._tests:
            held_out = problem.held_out(table, target)
            forest.add_to(held_out.scores, table, settings.n_threads)
            held_out.refresh()
            losses.append(held_out.error)
        yield np.array(losses), int(prices.owned.sum()) - len(problem.covariates)

    def _fill_pool(self, features: np.ndarray, loss: Loss, settings: EngineSettings) -> None:
        """With the columns that gain most for their cost at first, alone or in pairs."""
        costs = self._pricing.costs.first_use[features]
        worth = root_gains(self._table, features, loss, settings) / np.maximum(costs, 1e-300)
        self._pool = np.sort(features[np.argsort(-worth, kind="stable")[:_FIRST_POOL]])
        if settings.find_pairs:
            random = np.random.default_rng(settings.seed)
            pairs = find_pairs(self._table, features, loss.gradients, random, settings.n_threads)
            self._pool = np.union1d(self._pool, np.array(pairs, np.int64))

    def _recruit(self, features: np.ndarray, loss: Loss, prices: Prices, settings: EngineSettings) -> bool:
        """Add the columns that come nearest to paying now. Return whether one of them would."""
        others = np.setdiff1d(features, self._pool, assume_unique=True)
        needed = np.maximum(prices.quote()[0] + settings.lam, prices.slope_hurdles())[others]
        closeness = root_gains(self._table, others, loss, settings) / np.maximum(needed, 1e-9)
        count = max(_NEWCOMERS, 2 * int(prices.owned.sum()))  # the next price may admit as many again
        self._pool = np.union1d(self._pool, others[np.argsort(-closeness, kind="stable")[:count]])
        return bool(closeness.max(initial=0) > 1)


def rehearsals(problem: Problem, pricing: Pricing) -> list[Rehearsal]:
    """For the pricing's folds, as far as they have something to learn from and to test."""
    values, folds = problem.target.values, pricing.folds
    enough = _folds_needed(problem.target) if folds == N_FOLDS else math.inf
    if isinstance(folds, int):
        strata = problem.task.strata(pd.Series(values))
        folds = make_folds(strata, *problem.related, folds, problem.settings.seed)
    usable = [
        (np.sort(train), test) for train, test in folds if len(test) and len(train) and np.ptp(values[train])
    ]
    if enough < N_FOLDS:  # the last of a usual size: groups may be very uneven, and later folds learn more
        usable.sort(key=lambda fold: abs(len(fold[1]) * N_FOLDS / len(values) - 1) < 0.3)
        usable = usable[-int(enough) :]
    n_parts = math.ceil(N_FOLDS / len(usable)) if len(usable) in (1, enough) else 1
    return [Rehearsal(problem, pricing, *fold, n_parts) for fold in usable]


def _folds_needed(target: Target) -> int:
    """Of five, to judge a price. A row of many even classes tells as much as several rows of two."""
    rows = float(len(target.values))
    if rows >= MANY_ROWS or target.n_outputs == 1:
        return 1 if rows >= MANY_ROWS else N_FOLDS
    rows *= math.exp(entropy(np.bincount(target.values.astype(np.intp)))) - 1
    return min(N_FOLDS, math.ceil(MANY_ROWS / rows))


def longer_steps(settings: EngineSettings | Settings, step: float) -> dict[str, Any]:
    """The changes that go the same way in fewer rounds, at a learning rate of up to `step`."""
    stride = max(1, min(step / settings.learning_rate, settings.n_estimators / _FEWEST_ROUNDS))
    return {
        "learning_rate": settings.learning_rate * stride,
        "n_estimators": math.ceil(settings.n_estimators / stride),
    }
