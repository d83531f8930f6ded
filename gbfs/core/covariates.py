"""The covariates' model, which takes the constant model's place.

Boosting shrinks every effect and stops early, and any column that mirrors a covariate could take what is
left. So each covariate first gets a value for each of its codes, by Newton's method, run to its end. A
slope or a level is barely shrunk, and a curve only as far as the evidence for it is weak. Trees then go on
with any covariates that show a step or an interaction beyond doubt.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement, pairwise
from typing import Any, NamedTuple

import numpy as np

from gbfs.core.boosting import Boosting
from gbfs.core.forest import Follower, Forest
from gbfs.core.losses import Loss, Target, training_loss
from gbfs.core.prices import Costs, open_accounts
from gbfs.core.products import Product, clear_products
from gbfs.core.settings import EngineSettings
from gbfs.core.strata import damped, in_nats, lookup
from gbfs.core.table import Table
from gbfs.core.tree import Tree

_RIDGE = 0.25  # a slope or a level is expected to move the score by about 2
_WAVES = 16, 400  # of one curve, and of all
_ROUGHNESS = 1.5  # the k-th wave is expected to be k to this power smaller than the first
_FIRST_CURVE_RIDGE = 4.0
_CONVERGED = 0.003  # nats
_MOST_STEPS, _HALVINGS = 40, 8
_MOST_TERMS = 2000
_TREES: dict[str, Any] = {"slopes": False, "learning_rate": 0.3, "lam": 0.1, "n_estimators": 50}
_BEYOND_DOUBT, _FINE = 4.5, 0.4  # least gains of a split


class _Effect(NamedTuple):
    """One covariate's, as a weighted sum of terms."""

    codes: np.ndarray  # by row
    terms: np.ndarray  # (code, term)
    n_waves: int  # the last terms, which make its curve


def fit_covariates(
    table: Table, covariates: np.ndarray, target: Target, settings: EngineSettings
) -> tuple[Tree, ...]:
    """A table of values for each covariate, kept as a slope is, and then any trees."""
    if len(covariates) == 0:
        return ()
    settings = replace(settings, step="newton", **_TREES)
    loss = training_loss(target, settings)
    effects = add_effects(table, covariates, loss, settings.max_depth)
    if products := clear_products(table, covariates, loss, settings, _BEYOND_DOUBT):
        loss = training_loss(target, settings)
        effects = add_effects(table, covariates, loss, settings.max_depth, products)
    trees = _trees(table, covariates, loss, settings, _BEYOND_DOUBT)
    if trees:  # a smooth interaction is many small steps, which a mirror would take all at once
        used = np.intersect1d(covariates, [tree.nodes["feature"] for tree in trees])
        trees += _trees(table, used, loss, settings, _FINE)
    return *effects, *trees


def add_effects(
    table: Table, covariates: np.ndarray, loss: Loss, max_depth: int, products: Sequence[Product] = ()
) -> list[Tree]:
    """Add each covariate's effect on what `loss` has left, and return those."""
    follower, n_waves = Follower(table, loss), min(_WAVES[0], _WAVES[1] // len(covariates))
    lookups = [lookup(covariate, table.n_rows, max_depth) for covariate in covariates]
    effects = [
        _effect(table, covariate, follower.leaves(tree).astype(np.intp), n_waves)
        for covariate, tree in zip(covariates, lookups, strict=True)
    ]
    if (n_terms := sum(effect.terms.shape[1] for effect in effects)) > _MOST_TERMS:
        raise ValueError(
            f"The covariates have {n_terms:,} slopes and levels to fit, and the limit is {_MOST_TERMS:,}. "
            "Adjust for fewer, or for their first principal components."
        )
    constant = _Effect(np.zeros(table.n_rows, np.intp), np.ones((1, 1)), 0)
    mean, *values = _newton(loss, [constant, *effects, *map(_multiple_of, products)])
    values[0] += mean
    trees = [replace(tree, values=own) for tree, own in zip(lookups, values, strict=False)]
    for product, own in zip(products, values[len(lookups) :], strict=True):
        trees += product.times(own[0])
    return trees


def offset_by(base: tuple[Tree, ...], table: Table, target: Target, settings: EngineSettings) -> Target:
    """The target of these rows, with what the covariates' model says of them."""
    if not base:
        return target
    offset = np.zeros((target.n_outputs, table.n_rows))
    Forest.of(list(base), settings.max_depth, target.n_outputs).add_to(offset, table, settings.n_threads)
    return replace(target, offset=offset)


def _trees(
    table: Table, covariates: np.ndarray, loss: Loss, settings: EngineSettings, min_split_gain: float
) -> list[Tree]:
    loss.gradients.units["toll"] = min_split_gain
    prices = open_accounts(Costs.alone(np.zeros(len(table.columns))), 0.0, 1)
    return list(Boosting(table, covariates, loss, prices, settings))


def _effect(table: Table, covariate: int, codes: np.ndarray, most_waves: int) -> _Effect:
    """A term for each level of a category. A number has one for its gaps, a slope, and waves."""
    column = table.columns[covariate]
    n_bins = int(column["bins"])
    counts = np.bincount(codes, minlength=n_bins + 1)
    levels = np.eye(n_bins + 1)[:, counts > 0]
    if column["categorical"] or n_bins <= 2:
        return _Effect(codes, levels, 0)
    positions, sizes = table.positions[column["first"] :][:n_bins].astype(np.float64), counts[:n_bins]
    # Ranks alone would crowd the tails together, and positions alone the bulk of a skewed column.
    along = (np.arange(n_bins) + 0.5) / n_bins + (positions - positions[0]) / (np.ptp(positions) or 1)
    orders = np.arange(1, min(most_waves, n_bins - 1) + 1)
    terms = np.column_stack([positions, np.cos(np.outer(along, orders) * np.pi / 2) / orders**_ROUGHNESS])
    terms -= sizes @ terms / max(sizes.sum(), 1)
    gaps = levels[:, levels.shape[1] - bool(counts[n_bins]) :]
    return _Effect(codes, np.hstack([gaps, np.vstack([terms, np.zeros(terms.shape[1])])]), len(orders))


def _multiple_of(product: Product) -> _Effect:
    """Its values are rounded to make codes. No row has the first, whose value is the coefficient."""
    distinct, codes = np.unique(product.by_row.round(2), return_inverse=True)
    return _Effect(codes + 1, np.append(1.0, distinct)[:, None], 0)


def _newton(loss: Loss, effects: list[_Effect]) -> list[np.ndarray]:
    """Fit the effects together, and return each one's (code, output). The first is the mean."""
    ends = np.cumsum([0, *(effect.terms.shape[1] for effect in effects)])
    spans = [slice(*pair) for pair in pairwise(ends)]
    curves = [slice(end - effect.n_waves, end) for effect, end in zip(effects, ends[1:], strict=True)]
    curves = [curve for curve in curves if curve.stop > curve.start]
    ridges = np.append(1e-6, np.full(ends[-1] - 1, _RIDGE))
    for curve in curves:
        ridges[curve] = _FIRST_CURVE_RIDGE
    start, (n_outputs, n_rows) = loss.scores.copy(), loss.scores.shape

    def values_at(weights: np.ndarray) -> list[np.ndarray]:
        return [effect.terms @ weights[:, span].T for effect, span in zip(effects, spans, strict=True)]

    def objective(weights: np.ndarray) -> float:
        return n_rows * loss.mean + (ridges * weights**2).sum() / 2

    def move_to(weights: np.ndarray) -> None:
        loss.scores[:] = start
        for effect, values in zip(effects, values_at(weights), strict=True):
            loss.scores += values.T.take(effect.codes, axis=1)
        loss.refresh()

    weights = np.zeros((n_outputs, ends[-1]))
    for _ in range(_MOST_STEPS):
        slope, curvature = _derivatives(loss, effects, spans)
        inverse = np.linalg.inv(curvature + np.diag(ridges))
        pull = slope + ridges * weights
        step = damped(-np.einsum("kij,kj->ki", inverse, pull))
        if -(step * pull).sum() / 2 < _CONVERGED or loss.is_exact:
            break
        highest = objective(weights)
        for _ in range(_HALVINGS):
            move_to(weights + step)
            if objective(weights + step) <= highest:
                break
            step /= 2
        else:
            move_to(weights)
            break
        weights += step
        # MacKay's rule: a curve's ridge is its degrees of freedom over its squared size.
        freedom = 1 - ridges * np.diagonal(inverse, axis1=1, axis2=2)
        for curve in curves:
            ridges[curve] = (freedom[:, curve].sum() + 0.01) / ((weights[:, curve] ** 2).sum() + 1e-8)
    return values_at(weights)


def _derivatives(loss: Loss, effects: list[_Effect], spans: list[slice]) -> tuple[np.ndarray, np.ndarray]:
    """Of the loss in nats: (output, term) and (output, term, term). Rows are summed by code first."""
    gradients, hessians, _ = in_nats(loss)
    slope = np.empty((len(gradients), spans[-1].stop))
    curvature = np.empty((*slope.shape, slope.shape[1]))
    for (a, rows), (b, columns) in combinations_with_replacement(zip(effects, spans, strict=True), 2):
        shape = len(a.terms), len(b.terms)
        cells = a.codes * shape[1] + b.codes
        sums = np.array([np.bincount(cells, h, shape[0] * shape[1]).reshape(shape) for h in hessians])
        block = a.terms.T @ sums @ b.terms
        curvature[:, rows, columns], curvature[:, columns, rows] = block, block.transpose(0, 2, 1)
        if a is b:
            slope[:, rows] = np.array([np.bincount(a.codes, g, shape[0]) for g in gradients]) @ a.terms
    return slope, curvature
