"""False-discovery q-values: how much of a list, down to a feature, chance alone would have put there.

Features are admitted one at a time, the most convincing first, and a model is fitted on those that are in.
Each is judged by what it gains on that model's residuals, against the gains on a shuffled target. So a near
copy of an admitted feature has nothing left to show, and a weak feature is no longer drowned by strong ones.
"""

import math
from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import chdtrc, ndtri
from scipy.stats import false_discovery_control, rankdata

from gbfs.core.boosting import Boosting
from gbfs.core.covariates import add_effects
from gbfs.core.floor import chance_gains
from gbfs.core.losses import Loss, Target
from gbfs.core.prices import Costs, NoiseFloor, Prices, open_accounts
from gbfs.core.scouting import Scout
from gbfs.core.table import Table
from gbfs.model.problem import Problem

WELL_SUPPORTED = 0.1  # the highest q of a feature that is called so

_CUT_TOLL = 3.0  # nats: what a cut gains by chance beyond a slope, and a deeper node beyond the root
_FITTING: dict[str, Any] = {"slopes": True, "min_split_gain": _CUT_TOLL, "step": "newton", "search": "fast"}
_PACE: dict[str, Any] = {"learning_rate": 0.5, "lam": 0.2, "n_estimators": 100}
_CLEAR = 0.5  # chance winners. A model that takes in more doubtful features makes its own luck.
_SURE = 0.02  # chance winners: beyond doubt, as a feature must be that only helps below the root
_BEND_SHARE = 0.8  # of its gain that counts: fewer effects are U-shaped than straight
_LEAST_DISPERSION = 0.3  # of the first. Below it a few rows hold all that is left to explain.
_CAUTION = 1.25  # on p, whose tail is estimated, and whose residuals may owe something to a lucky feature
_SHORTLIST = 64
_GAINS_WANTED = 20_000
_MOST_STEPS = 300_000_000
_SHUFFLES = 4, 200  # fewest and most
_TAIL = 100  # gains


class _Chance:
    """What an unrelated column gains. The tail beyond the shuffles is taken to be exponential."""

    def __init__(self, gains: np.ndarray, is_adjusted: bool) -> None:
        self._gains, self._is_adjusted = np.sort(gains, axis=None), is_adjusted
        n_tail = min(_TAIL, gains.size // 4)
        self._edge, self._beyond = self._gains[-n_tail - 1], n_tail / gains.size
        self._spread = max(self._gains[-n_tail:].mean() - self._edge, 0.5)

    def p(self, gains: np.ndarray) -> np.ndarray:
        seen = 1 - np.searchsorted(self._gains, gains - 1e-6) / len(self._gains)
        tail = self._beyond * np.exp(np.minimum(self._edge - gains, 0) / self._spread)
        # Covariates that nearly settle the target leave a shuffle nothing to gain, and a mirror a little.
        least = self._is_adjusted * chdtrc(1, 2 * np.maximum(gains, 0))
        return np.max([seen, tail * (gains > self._edge), least], axis=0)

    def gain(self, p: float) -> float:
        return max(1.0, self._edge + self._spread * math.log(self._beyond / p))


class _Fit:
    """A model of the admitted features, and what others would add to it."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._table = problem, problem.binned.table
        self.loss = problem.new_loss()
        self.owned = np.zeros(len(self._table.columns), bool)
        self.owned[problem.covariates] = True
        shallow = replace(problem.settings, max_depth=1)
        self._bent = _bent(self._table)
        self._scouts = [Scout(table, self.loss, shallow) for table in (self._table, self._bent)]
        self._first_dispersion = _dispersion(self.loss)

    def gains(self, features: np.ndarray) -> np.ndarray:
        """On the scale of the shuffles, which were made before anything was fitted."""
        if self.loss.is_exact:
            return np.zeros(len(features))
        dependence = self._problem.dependence
        straight, bent = (scout.survey_root(features, self.loss.gradients) for scout in self._scouts)
        scale = max(_dispersion(self.loss) / self._first_dispersion, _LEAST_DISPERSION)
        cuts = np.where(straight.gain > 0, (straight.gain + _CUT_TOLL) / scale - _CUT_TOLL, 0)
        gains = np.max([cuts, straight.slope / scale, _BEND_SHARE * bent.slope / scale], axis=0)
        return gains / dependence.inflation(self.loss)[features] if dependence else gains

    def admit(self, feature: int) -> Generator[None, None, None]:
        """Spend the admitted features. What is left of a bend would be credited to their near copies."""
        self.owned[feature] = True
        settings, covariates = replace(self._problem.settings, find_pairs=False), self._problem.covariates
        for table in (self._table, self._bent):
            for _ in Boosting(table, np.flatnonzero(self.owned), self.loss, self._prices(0.0), settings):
                yield
        if len(covariates):  # they give back what the feature took over, or their mirrors would
            add_effects(self._table, covariates, self.loss, settings.max_depth)

    def iter_deep(self, others: np.ndarray, price: float) -> Generator[None, None, dict[int, float]]:
        """Offer `others` at a price, also below the root and in pairs. Return the gains of any that join."""
        problem, joined = self._problem, {}
        features = np.union1d(np.flatnonzero(self.owned), others)
        for tree in Boosting(
            self._table, features, self.loss, self._prices(price), problem.settings, problem.dependence
        ):
            used, gains = tree.nodes["feature"], tree.nodes["gain"]
            for feature in used[(used >= 0) & ~self.owned[used]].tolist():
                gain = gains[:3].sum() / 2 if feature in (tree.pair or ()) else gains[used == feature].max()
                inflation = 1 if tree.inflation is None else tree.inflation[feature]
                joined[feature], self.owned[feature] = max(gain / inflation - _CUT_TOLL, price), True
            yield
        return joined

    def _prices(self, price: float) -> Prices:
        costs = replace(Costs.alone((~self.owned).astype(np.float64)), covariates=self._problem.covariates)
        return open_accounts(costs, NoiseFloor(price), 1, self._problem.settings)


def _bent(table: Table) -> Table:
    """With its bins along a parabola, so that a slope finds a U or a hump, of which a cut sees half."""
    bins, positions = table.columns["bins"], np.zeros_like(table.positions)
    codes = np.arange(bins.sum()) - np.repeat(np.cumsum(bins) - bins, bins)
    from_middle = (2 * codes + 1) / np.repeat(bins, bins) - 1
    positions[np.repeat(table.columns["first"], bins) + codes] = 3.35 * from_middle**2  # a spread of 1
    return table._replace(positions=positions)


def _dispersion(loss: Loss) -> float:
    """What a slope gains by chance, up to a factor. It falls as a classifier learns its rows by heart."""
    packed, units = loss.gradients
    squares = np.square(packed[:, : len(units)] >> 32, dtype=np.float64).sum(axis=0)
    return float((units["worth"] * squares / (units["total"] % 2**31 + units["ridge"])).sum()) or 1.0


def _normal_scores(target: Target) -> Target:
    """A regression's target by rank, so that no outlier lends a column its gain."""
    if target.n_classes:
        return target
    values = ndtri(rankdata(target.values) / (len(target.values) + 1))
    values -= np.average(values, weights=target.weights)
    return replace(target, values=values / (math.sqrt(np.average(values**2, weights=target.weights)) or 1.0))


def _iter_chance(problem: Problem) -> Generator[None, None, _Chance]:
    table, features, dependence = problem.binned.table, problem.features, problem.dependence
    clustered = dependence if dependence and dependence.has_clusters else None
    steps = table.visits()[features].sum() * problem.target.n_outputs + 200 * bool(clustered) * table.n_rows
    count = int(np.clip(min(_GAINS_WANTED // len(features), _MOST_STEPS // steps), *_SHUFFLES))
    # A cut pays its toll and then as much again as its margin. The second time, none can pay.
    straight, bent = (
        chance_gains(
            one, features, problem.target, replace(problem.settings, min_split_gain=toll), clustered, count
        )
        for one, toll in ((table, _CUT_TOLL / 2), (_bent(table), 1e9))
    )
    gains = []
    for first, second in zip(straight, bent, strict=True):
        gains.append(np.maximum(first, _BEND_SHARE * second))
        yield
    return _Chance(np.array(gains), bool(problem.base))


def iter_p_values(problem: Problem, among: np.ndarray | None = None) -> Generator[None, None, np.ndarray]:
    """For every column, the chance that an unrelated one would be as convincing.

    Only the columns `among` may be admitted, and the others get 1. Of those that are beyond doubt the first
    listed goes first, and so keeps the credit that its near copies might take. No price or bag plays a part.
    """
    settings = replace(problem.settings, **_FITTING, **_PACE)
    problem = replace(problem, target=_normal_scores(problem.target), settings=settings)
    problem = problem.adjusted_for(problem.covariates)
    p, n_tried = np.ones(problem.binned.shape[1]), len(problem.features)
    waiting = problem.features if among is None else np.intersect1d(problem.features, among)
    if len(waiting) == 0:
        return p
    turns = np.zeros(len(p))
    if among is not None:
        turns[among] = np.arange(len(among))
    sure = _SURE / n_tried
    chance, fit = (yield from _iter_chance(problem)), _Fit(problem)

    def iter_admit(features: np.ndarray, least: np.ndarray, enough: float) -> Generator[None, None, None]:
        """Admit the best of `features` while its p, which is at least `least`, is small `enough`."""
        while len(features):
            p[features] = np.maximum(chance.p(fit.gains(features)), least[features])
            best = features[np.lexsort((p[features], turns[features], np.maximum(p[features], sure)))[0]]
            if p[best] > enough:
                return
            yield from fit.admit(best)
            features = features[features != best]

    def iter_clear(enough: float) -> Generator[None, None, None]:
        """Only a shortlist is watched from one admission to the next."""
        while len(rest := waiting[~fit.owned[waiting]]):
            gains = fit.gains(rest)
            p[rest] = chance.p(gains)
            if p[rest].min() > enough:
                return
            yield from iter_admit(rest[np.argsort(-gains, kind="stable")[:_SHORTLIST]], 0 * p, enough)

    yield from iter_clear(sure)
    joined = yield from fit.iter_deep(waiting[~fit.owned[waiting]], chance.gain(sure))
    p[list(joined)] = chance.p(np.array(list(joined.values())))
    yield from iter_clear(min(_CLEAR / n_tried, WELL_SUPPORTED))
    # From here on an admission can only take evidence from the others, as it does from its near copies.
    rest = waiting[~fit.owned[waiting]]
    doubtful = rest[np.argsort(p[rest], kind="stable")[:_SHORTLIST]]
    enough = 2 * WELL_SUPPORTED * (fit.owned[waiting].sum() + 5) / n_tried
    yield from iter_admit(doubtful, p.copy(), enough)
    rest = waiting[~fit.owned[waiting]]
    p[rest] = np.maximum(p[rest], chance.p(fit.gains(rest)))
    return p


def q_of_features(p: np.ndarray, tried: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's step-up, over the columns that could have been found."""
    q = np.ones(len(p))
    q[tried] = false_discovery_control(np.minimum(_CAUTION * p[tried], 1))
    return q


def q_of_bags(p: np.ndarray, tried: np.ndarray, bags: Sequence[np.ndarray]) -> np.ndarray:
    """The same over bags, each with Simes's p for the claim that none of its members matters."""
    is_tried = np.isin(np.arange(len(p)), tried)
    members = [np.sort(p[bag[is_tried[bag]]]) for bag in bags]
    simes = [(own * len(own) / np.arange(1, len(own) + 1)).min(initial=1) for own in members]
    return q_of_features(np.array(simes), np.flatnonzero([len(own) for own in members]))
