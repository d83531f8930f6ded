"""The noise floor: the price that keeps unrelated columns out."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.stats import rankdata

from gbfs.core.dependence import Dependence
from gbfs.core.gradients import Gradients
from gbfs.core.losses import Target, training_loss
from gbfs.core.prices import NoiseFloor
from gbfs.core.scouting import Scout
from gbfs.core.settings import EngineSettings
from gbfs.core.table import Table

# Columns that may beat the floor at the root, on average, when none is related. On few rows a chance
# winner stays alone. On many it keeps the fit going, and every further tree is a chance for others.
_CHANCE_WINNERS = 0.01, 0.1  # on many rows and on few; 1 / √rows in between
_GAINS_WANTED = 4000
_MOST_STEPS = 300_000_000
_CLUSTER_STEPS = 50  # for a row and output, to shuffle whole groups or moments
_SHUFFLES = 4, 40  # fewest and most
_TAIL = 100  # gains


def noise_floor(
    table: Table,
    features: np.ndarray,
    target: Target,
    settings: EngineSettings,
    dependence: Dependence | None,
) -> NoiseFloor:
    """Shuffle the target, collect each column's best gain, and extend the tail of those gains.

    The tail is taken to be exponential, which lets a few shuffles do the work of hundreds.
    """
    if len(features) == 0:
        return NoiseFloor(1.0)
    if target.n_classes == 0:
        # A paying split must pass on ranks too, so outliers need no higher price.
        target = _standardised(replace(target, values=rankdata(_residuals(target)), offset=None))
    clustered = dependence if dependence and dependence.has_clusters else None
    steps = (
        table.visits()[features].sum() + bool(clustered) * _CLUSTER_STEPS * table.n_rows * target.n_outputs
    )
    n_shuffles = int(np.clip(min(_GAINS_WANTED // len(features), _MOST_STEPS // steps), *_SHUFFLES))
    gains = np.concatenate(list(chance_gains(table, features, target, settings, clustered, n_shuffles)))
    n_tail = min(_TAIL, len(gains) // 4)
    threshold, *tail = np.sort(gains)[-n_tail - 1 :]
    spread = np.mean(tail) - threshold
    winners = np.clip(table.n_rows**-0.5, *_CHANCE_WINNERS)
    floor = threshold + spread * math.log(n_tail / (n_shuffles * winners))
    if clustered:  # on few groups gains come in lumps, which a smooth tail can pass under
        floor = max(floor, np.sort(gains)[-1 - int(n_shuffles * winners)])
    return NoiseFloor(max(1.0, floor))


def chance_gains(
    table: Table,
    features: np.ndarray,
    target: Target,
    settings: EngineSettings,
    dependence: Dependence | None,
    n_shuffles: int,
) -> Iterator[np.ndarray]:
    """Each feature's best gain on each shuffle, over the inflation that its hurdle would have there."""
    loss, random = training_loss(target, settings), np.random.default_rng(settings.seed)
    scout = Scout(table, loss, replace(settings, max_depth=1))
    if dependence:
        for rows in islice(dependence.shuffles(random), n_shuffles):
            weights = None if target.weights is None else target.weights[rows] / target.weights[rows].mean()
            offset = None if target.offset is None else target.offset[:, rows]
            shuffled = replace(target, values=target.values[rows], weights=weights, offset=offset)
            loss = training_loss(shuffled if target.n_classes else _standardised(shuffled), settings)
            yield scout.root_gains(
                features, loss.gradients, settings.cut_margin
            ) / dependence.chance_inflation(loss)
        return
    packed, units = loss.gradients
    twice = packed.take(np.tile(random.permutation(table.n_rows), 2), axis=0)
    # Rotating one shuffle is as good as a new one, and much quicker.
    for shift in np.arange(n_shuffles) * table.n_rows // n_shuffles:
        rotated = twice[table.n_rows - shift :][: table.n_rows]
        yield scout.root_gains(features, Gradients(rotated, units), settings.cut_margin)


def _standardised(target: Target) -> Target:
    values = _residuals(target) - np.average(_residuals(target), weights=target.weights)
    spread = math.sqrt(np.average(values**2, weights=target.weights)) or 1.0
    return replace(target, values=values / spread, offset=None)


def _residuals(target: Target) -> np.ndarray:
    return target.values if target.offset is None else target.values - target.offset[0]
