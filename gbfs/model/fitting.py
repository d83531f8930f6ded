"""Run a fit, and keep its record."""

import sys
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gbfs.core.best_bags import best_bags
from gbfs.core.boosting import Boosting
from gbfs.core.closest import closest_feature
from gbfs.core.elimination import best_features
from gbfs.core.forest import Follower
from gbfs.core.losses import Loss, Target, training_loss
from gbfs.core.prices import Costs
from gbfs.core.scouting import root_gains
from gbfs.core.table import Table
from gbfs.model.problem import Pricing, Problem
from gbfs.model.record import Closest, Record, Step
from gbfs.model.rehearsal import rehearsals
from gbfs.model.tasks import Scale
from gbfs.model.tuning import Tuning, iter_split_gain, iter_tuning


class Measure(NamedTuple):
    of: Callable[[Loss], tuple[float, float]]  # the mean loss and the score, as the history shows them
    reads_rows: bool = True  # and not only the loss's own `mean` and `score`


def _count_out(problem: Problem, pricing: Pricing) -> Generator[None, None, tuple[np.ndarray, Costs]]:
    """The members of the best bags, and of those the best features."""
    table, features, target, costs = problem.binned.table, problem.features, problem.target, pricing.costs
    how = problem.settings, problem.dependence
    if pricing.max_bags is not None and len(features):
        features, costs = yield from best_bags(table, features, target, costs, pricing.max_bags, *how)
    if pricing.max_features is not None:
        features = yield from best_features(table, features, target, costs, pricing.max_features, *how)
    return features, costs


def _decide(
    problem: Problem, pricing: Pricing
) -> Generator[Tuning | None, None, tuple[float, np.ndarray, float, Tuning | None]]:
    """The price, the features that take part, `min_split_gain`, and how "best" chose those."""
    features, settings = problem.features, problem.settings
    if pricing.mu == "best" and (folds := rehearsals(problem, pricing)):
        yield (tuning := (yield from iter_tuning(problem, pricing, folds)))
        if any(tuning.n_features.values()) or not isinstance(pricing.mus, int):
            return (
                tuning.mu,
                features[:0] if tuning.chose_nothing else features,
                tuning.min_split_gain,
                tuning,
            )
    # With too few rows to hold any out, or a λ that lets nothing in, "best" can only go by the floor.
    mu = problem.noise_floor() if isinstance(pricing.mu, str) else pricing.mu
    return mu, features, settings.min_split_gain, None


def run_fit(
    problem: Problem,
    pricing: Pricing,
    valid: tuple[Table, Target] | None,
    measure_for: Callable[[Target], Measure],
) -> Iterator[Record | Tuning | None]:
    """Yield None or the tuning so far, then the record: for the constant model, and after every round."""
    table, features, costs = problem.binned.table, problem.features, pricing.costs
    if costs.overlap:
        costs = costs.preferring(
            root_gains(table, np.arange(len(table.columns)), problem.new_loss(), problem.settings)
        )
        pricing = replace(pricing, costs=costs)
    if is_counted := pricing.max_features is not None or pricing.max_bags is not None:
        features, costs = yield from _count_out(problem, pricing)
        mu, tuning = 0.0, None
        min_split_gain = yield from iter_split_gain(problem, replace(pricing, costs=costs), mu, features)
    else:
        mu, features, min_split_gain, tuning = yield from _decide(problem, pricing)
    settings = replace(problem.settings, min_split_gain=min_split_gain)
    loss = training_loss(problem.target, settings)
    record = Record(
        names=problem.binned.names,
        bag_names=pricing.bag_names,
        coding=problem.binned.coding,
        costs=costs,
        settings=settings,
        mu=mu,
        cap=pricing.cap,
        n_rows=table.n_rows,
        start=problem.target.constant_scores(),
        leaf_unit=problem.labels.spread if isinstance(problem.labels, Scale) else 1.0,
        features=features,
        base=problem.base,
        chosen=is_counted,
    )
    measure = measure_for(problem.target)
    if valid:
        valid_table, valid_target = valid
        follower = Follower(valid_table, problem.held_out(valid_table, valid_target))
        measure_valid = measure_for(valid_target)

    def measures() -> tuple[float, ...]:
        return measure.of(loss) + measure_valid.of(follower.loss) if valid else measure.of(loss)

    dependence = problem.dependence if mu else None
    boosting = Boosting(
        table, features, loss, record.open_accounts(), settings, dependence, measure.reads_rows
    )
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
            and (found := closest_feature(table, problem.features, loss, costs, mu, settings, inflation))
        ):
            record.closest = Closest(record.names[found[0]], *found[1:])
        record.stop_reason, record.refused = boosting.stop_reason, boosting.refused
        if tuning and tuning.chose_nothing:
            record.stop_reason, record.refused = "no_evidence", None
    finally:  # a fitted model keeps nothing of the columns that it does not use
        if not sys.is_finalizing():  # NumPy no longer works by then
            record.coding = record.coding.take(np.union1d(record.selected(), problem.covariates))
