"""The noise floor: the price that keeps unrelated columns out."""

import math
from dataclasses import replace

import numpy as np
from scipy.stats import rankdata

from gbfs.core.gradients import Gradients
from gbfs.core.losses import Target, training_loss
from gbfs.core.scouting import Scout
from gbfs.core.settings import Settings
from gbfs.core.table import Table

# Columns that may beat the floor at the root, on average, when none is related. On few rows a chance
# winner stays alone. On many it keeps the fit going, and every further tree is a chance for others.
_CHANCE_WINNERS = 0.01, 0.1  # on many rows and on few; 1 / √rows in between
_GAINS_WANTED = 4000
_MOST_STEPS = 300_000_000
_SHUFFLES = 4, 40  # fewest and most
_TAIL = 100  # gains


def noise_floor(table: Table, features: np.ndarray, target: Target, settings: Settings) -> float:
    """Shuffle the target, collect each column's best gain, and extend the tail of those gains.

    The tail is taken to be exponential, which lets a few shuffles do the work of hundreds.
    """
    if len(features) == 0:
        return 1.0
    if target.n_classes == 0:
        target = _ranked(target)  # a paying split must pass on ranks too, so outliers need no higher price
    loss = training_loss(target, settings)
    packed, units = loss.gradients
    random = np.random.default_rng(settings.seed)
    packed = packed.take(random.permutation(table.n_rows), axis=0)
    scout = Scout(table, loss, replace(settings, max_depth=1))
    affordable = _MOST_STEPS // table.visits()[features].sum()
    n_shuffles = int(np.clip(min(_GAINS_WANTED // len(features), affordable), *_SHUFFLES))
    # Rotating one shuffle is as good as a new one, and much quicker.
    shifts = np.arange(n_shuffles) * table.n_rows // n_shuffles
    gains = np.concatenate(
        [scout.root_gains(features, Gradients(np.roll(packed, shift, axis=0), units)) for shift in shifts]
    )
    n_tail = min(_TAIL, len(gains) // 4)
    threshold, *tail = np.sort(gains)[-n_tail - 1 :]
    spread = np.mean(tail) - threshold
    winners = np.clip(table.n_rows**-0.5, *_CHANCE_WINNERS)
    return max(1.0, float(threshold + spread * math.log(n_tail / (n_shuffles * winners))))


def _ranked(target: Target) -> Target:
    ranks = rankdata(target.values)
    ranks -= np.average(ranks, weights=target.weights)
    return Target(ranks / (math.sqrt(np.average(ranks**2, weights=target.weights)) or 1.0), 0, target.weights)
