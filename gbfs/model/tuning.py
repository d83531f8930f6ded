"""The recommended price: the highest that predicts about as well as any, within the training rows."""

import math
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gbfs.core.boosting import Boosting
from gbfs.core.losses import Target
from gbfs.core.prices import NoiseFloor, open_accounts
from gbfs.core.scouting import root_gains
from gbfs.core.settings import EngineSettings
from gbfs.model.evidence import lacks_evidence
from gbfs.model.problem import Pricing, Problem
from gbfs.model.rehearsal import Rehearsal, rehearsals
from gbfs.validation.paired import fold_mean, mean_and_error
from gbfs.validation.progress import reporting, side_by_side

_LOWEST_PRICE = 0.2
_NEAR = 0.02, 0.05  # as good as the least loss: within this share of it, and of its lead over the constant
_TURNED = 1.05  # two prices in a row that lose this many times the least end the way down
_WORTH_GOING_ON = 0.25  # of what is near. Two prices in a row that gain less end it too,
_STEADY_ROWS = 400  # on this many held-out rows. On fewer, a level stretch often ends in a fall.
_CLEAR = 2 / 3  # standard errors. An unrelated target gains this much in under one table of ten.
_BOLD, _CAUTIOUS = 1 / 6, 3.0  # times min_split_gain
_BOLD_ROWS = 500
_WANDERING = 3.0  # times the usual chance gain, on some column


class Grid(NamedTuple):
    prices: list[float]  # falling; the first stands for the constant model
    floor: float  # the noise floor, as it stands among them if they were not given
    is_barred: bool = False  # whatever the losses, nothing is to be selected
    split_gains: tuple[float, float | None] = (math.nan, None)  # the prices are tried with the first


class Places(NamedTuple):
    """Of two prices in a grid."""

    least: int  # with the lowest loss
    recommended: int


@dataclass(frozen=True, eq=False)
class Tuning:
    """How a price was chosen, or how far that has got. These losses choose, so they are no score."""

    grid: Grid
    sizes: np.ndarray  # of the folds' held-out rows
    losses: dict[int, np.ndarray] = field(default_factory=dict)  # by place in the grid, for each fold
    n_features: dict[int, float] = field(default_factory=dict)
    places: Places | None = None  # None while prices are being tried
    min_split_gain: float = math.nan  # to fit with, once all is decided

    @property
    def mu(self) -> float:
        return self.grid.prices[self.places.recommended] if self.places else math.nan

    @property
    def chose_nothing(self) -> bool:
        """No price beat the constant model by more than chance would."""
        return self.places is not None and self.places.recommended == 0

    @property
    def table(self) -> pd.DataFrame:
        """A row for each price that was tried. A regression's losses are shares of the target's variance."""
        places = sorted(self.losses)
        losses = np.array([self.losses[place] for place in places]).reshape(len(places), len(self.sizes))
        loss, error = mean_and_error(losses, self.sizes)
        prices, counts = (
            [values[place] for place in places] for values in (self.grid.prices, self.n_features)
        )
        return pd.DataFrame({"mu": prices, "loss": loss, "loss_se": error, "n_features": counts})


def price_grid(problem: Problem, pricing: Pricing) -> Grid:
    """The constant model's price, and then `pricing.mus`: these prices, or at most so many in all.

    They halve, or fall faster if they must, from the highest that admits a feature. The floor is among them.
    """
    floor = NoiseFloor(round(problem.noise_floor(), 1))
    costs = pricing.costs.first_use[problem.features]
    costs = np.where(costs > 0, costs, np.inf)
    # A first tree gains at most half a nat for each row and output, on these rows or on any part of them.
    ceiling = _rounded(max(2 * problem.new_loss().scores.size / min(costs.min(initial=1), 1), 8 * floor))
    table, settings, dependence = problem.binned.table, problem.settings, problem.dependence
    accounts = open_accounts(pricing.costs, floor, pricing.cap, settings)
    first = next(
        iter(Boosting(table, problem.features, problem.new_loss(), accounts, settings, dependence)), None
    )
    # Any wandering column tells the time, and so predicts a wandering target better than its old mean does.
    # Held-out rows cannot expose that, and the noise floor can.
    is_barred = (
        first is None
        and problem.binned.times is not None
        and accounts.accounts["inflation"].max() > _WANDERING
    )
    is_barred = is_barred or (first is None and lacks_evidence(problem))
    tolls = split_gains(settings.min_split_gain, problem.target)
    if not isinstance(pricing.mus, Integral):
        given = np.asarray(pricing.mus, np.float64).ravel()
        if not (len(given) and np.isfinite(given).all() and given.min() >= 0):
            raise ValueError("mus must be a count, or a list of finite prices of 0 or more.")
        listed = sorted({max(ceiling, 2 * float(given.max())), *given.tolist()}, reverse=True)
        return Grid(listed, floor, is_barred, tolls)
    if (count := int(pricing.mus)) < 2:
        raise ValueError(f"mus must be at least 2, not {count}.")
    gains = root_gains(table, problem.features, problem.new_loss(), settings)
    highest = max(float((gains / costs).max(initial=0)), 2 * floor)
    # Two features that matter only together gain far more than either shows.
    if first and first.pair and first.price:
        highest = max(highest, floor * first.nodes["gain"][:3].sum() / first.nodes["price"][:3].sum())
    ratio = max(2, (highest / _LOWEST_PRICE) ** (1 / max(count - 2, 1)))
    up = min(round(math.log(highest / floor, ratio)), count - 2)
    down = min(int(math.log(floor / _LOWEST_PRICE, ratio)), count - 2 - up)
    prices = [
        _rounded(min(floor * ratio**step, 0.9 * highest)) if step else floor
        for step in range(up, -down - 1, -1)
    ]
    return Grid([ceiling, *prices], floor, is_barred, tolls)


def _rounded(price: float) -> float:
    return float(f"{price:.2g}")


def recommend(grid: Grid, losses: Mapping[int, Any] | np.ndarray, sizes: Any) -> Places:
    """The rule. `losses[place]` are the folds' held-out losses at that place in the grid.

    From the noise floor it goes down until the loss has turned or levelled, and up while it falls or is near
    the least. It asks for no other prices, so a KeyError names the next one that must be tried.
    """
    start = 1 + int(np.abs(np.array(grid.prices[1:]) - grid.floor).argmin())
    constant, means = float(fold_mean(losses[0], sizes)), dict[int, float]()

    def margin(least: float) -> float:
        return max(0, min(_NEAR[0] * least, _NEAR[1] * (constant - least)))

    def is_near(place: int) -> bool:
        return means[place] <= min(means.values()) + margin(min(means.values()))

    def tried(place: int) -> float:
        return means.setdefault(place, float(fold_mean(losses[place], sizes)))

    idle, is_steady = 0, np.sum(sizes) >= _STEADY_ROWS
    for place in range(start, len(grid.prices)):
        before = min(means.values(), default=constant)
        is_idle = before - tried(place) < _WORTH_GOING_ON * margin(before)
        idle = idle + 1 if is_idle and is_steady and before < (1 - _NEAR[0]) * constant else 0
        if idle == 2 or min(means[place], means.get(place - 1, 0)) > _TURNED * min(means.values()):
            break
    place, stride = start, 1
    while place > 1:  # on many rows the loss stays level for a long way up, so the strides lengthen
        higher = max(1, place - stride)
        if tried(higher) < means[place] or is_near(higher):
            place, stride = higher, stride + (is_steady and is_near(higher))
        elif higher == place - 1:
            break
        else:
            stride = 1
    least = min(sorted(means), key=means.__getitem__)
    if grid.is_barred or not is_clearly_lower(losses[least], losses[0], sizes):
        return Places(least if means[least] < constant else 0, 0)
    return Places(least, min(filter(is_near, means)))


def is_clearly_lower(losses: Any, others: Any, sizes: Any) -> bool:
    lead, error = mean_and_error(np.subtract(others, losses), sizes)
    return bool(lead > _CLEAR * np.nan_to_num(error) + 1e-9 * fold_mean(others, sizes))


def split_gains(given: float, target: Target) -> tuple[float, float | None]:
    """The `min_split_gain` to begin with, and another that is worth a try: many rows may bear finer trees."""
    if target.n_informative >= _BOLD_ROWS:
        return given, given * _BOLD or None
    # On few events, cuts fit so much noise that they would hide what a price is worth.
    first, other = (given * _CAUTIOUS, given) if target.is_censored else (given, given * _CAUTIOUS)
    return first, other or None


def iter_tuning(
    problem: Problem, pricing: Pricing, folds: Sequence[Rehearsal]
) -> Generator[Tuning, None, Tuning]:
    """Try the prices that the rule asks for, and any that were listed. Then try another split gain."""
    tuning = Tuning(price_grid(problem, pricing), _sizes(folds))
    settings = replace(problem.settings, min_split_gain=tuning.grid.split_gains[0])
    wanted = [] if isinstance(pricing.mus, Integral) else list(range(len(tuning.grid.prices)))
    while tuning.places is None:
        for place in wanted:
            features = problem.features if place else problem.features[:0]
            fits = _iter_losses(folds, tuning.grid.prices[place], features, settings)
            losses, count = yield from reporting(fits, tuning)
            tuning = replace(
                tuning, losses=tuning.losses | {place: losses}, n_features=tuning.n_features | {place: count}
            )
        try:
            tuning = replace(tuning, places=recommend(tuning.grid, tuning.losses, tuning.sizes))
        except KeyError as untried:
            wanted = list(untried.args)
    if tuning.chose_nothing:
        return replace(tuning, min_split_gain=problem.settings.min_split_gain)
    known = tuning.losses[tuning.places.recommended]
    trial = iter_split_gain(problem, pricing, tuning.mu, problem.features, folds, known)
    return replace(tuning, min_split_gain=(yield from reporting(trial, tuning)))


def iter_split_gain(
    problem: Problem,
    pricing: Pricing,
    mu: float,
    features: np.ndarray,
    folds: Sequence[Rehearsal] = (),
    known: np.ndarray | None = None,
) -> Generator[None, None, float]:
    """The `min_split_gain` to fit with. `known` are the folds' losses with the first of the two."""
    first, other = split_gains(problem.settings.min_split_gain, problem.target)
    settings = replace(problem.settings, min_split_gain=first)
    if other is None or not (folds := folds or rehearsals(problem, pricing)):
        return problem.settings.min_split_gain
    if known is None:
        known, _ = yield from _iter_losses(folds, mu, features, settings)
    losses, _ = yield from _iter_losses(folds, mu, features, replace(settings, min_split_gain=other))
    return other if is_clearly_lower(losses, known, _sizes(folds)) else first


def _sizes(folds: Iterable[Rehearsal]) -> np.ndarray:
    return np.concatenate([fold.sizes for fold in folds])


def _iter_losses(
    folds: Sequence[Rehearsal], mu: float, features: np.ndarray, settings: EngineSettings
) -> Generator[None, None, tuple[np.ndarray, float]]:
    """The held-out losses of all folds, and their mean number of features."""
    each = replace(settings, n_threads=max(1, settings.n_threads // len(folds)))
    outcomes = []
    for outcome in side_by_side((fold.iter_losses(mu, features, each) for fold in folds), settings.n_threads):
        outcomes += [outcome] if outcome else []
        yield
    losses, counts = zip(*outcomes, strict=True)
    return np.concatenate(losses), float(np.mean(counts))
