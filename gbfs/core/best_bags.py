"""Find the best k bags: fit, keep the bags whose members did most, and fit again on fewer.

A feature in no bag counts as a bag of its own. The luckiest of m members gains about log m by chance, so
that comes off what each member is credited with, and size alone does not help a bag.
"""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gbfs.core.boosting import Boosting
from gbfs.core.dependence import Dependence
from gbfs.core.losses import Target, training_loss
from gbfs.core.prices import Costs, open_accounts
from gbfs.core.scouting import root_gains
from gbfs.core.settings import EngineSettings
from gbfs.core.table import Table

_MU = 1.5  # far below the noise floor, but enough that an open bag keeps near copies in other bags out
_PACE: dict[str, Any] = {"learning_rate": 0.4, "lam": 0.4, "n_estimators": 60}
_FIRST_CUT = 24  # bags, or 2k if that is more
_LAST_FEW = 3  # the last so many go one at a time, and refits choose among so many of the weakest
_TIE = 1e-3  # the weight of the members' mean gain alone, which ranks the bags that no round used


@dataclass(frozen=True)
class _Refit:
    bags: np.ndarray
    credits: np.ndarray  # by column: about how far it lowered the loss
    loss: float  # of all rows, with the luck of each feature in use put back


class _Search:
    """It keeps an entry for each member of each bag. Those of `costs` come first, then the lone features."""

    def __init__(
        self,
        table: Table,
        features: np.ndarray,
        target: Target,
        costs: Costs,
        settings: EngineSettings,
        dependence: Dependence | None,
    ) -> None:
        self._table, self._target, self._costs, self._dependence = table, target, costs, dependence
        self._settings = replace(settings, **_PACE)
        lone, usable = features[np.diff(costs.first_bag)[features] == 0], np.isin(costs.members, features)
        self._member = np.append(costs.members[usable], lone)
        self._bag = np.append(costs.bag_lists[usable], len(costs.bags) + np.arange(len(lone)))
        self._prices = _MU * np.append(costs.bags, costs.features[lone])
        self._sizes = np.bincount(self._bag, minlength=len(self._prices))
        self.bags = np.flatnonzero(self._sizes)
        loss, self._alone = training_loss(target, settings), np.zeros(len(table.columns))
        self._inflation = dependence.inflation(loss) if dependence else np.ones(len(table.columns))
        self._alone[features] = root_gains(table, features, loss, settings) / self._inflation[features]

    def refit(self, bags: np.ndarray) -> Generator[None, None, _Refit]:
        entries, n_columns = np.isin(self._bag, bags), len(self._alone)
        luck = np.full(n_columns, np.inf)
        np.minimum.at(luck, self._member[entries], np.log(self._sizes[self._bag[entries]]))
        costs = self._costs.charging(self._member[entries], self._bag[entries])
        loss, prices = training_loss(self._target, self._settings), open_accounts(costs, _MU, 1)
        prices.accounts["rider"][n_columns:] = np.log(np.maximum(self._sizes[: len(costs.bags)], 1))
        features, gains = np.flatnonzero(np.isfinite(luck)), np.zeros(n_columns + 1)  # a leaf's feature is -1
        for tree in Boosting(self._table, features, loss, prices, self._settings, self._dependence):
            np.add.at(gains, tree.nodes["feature"], np.maximum(tree.nodes["gain"], 0))
            yield
        rate, used = self._settings.learning_rate, features[prices.owned[features]]
        credits = gains[:-1] * rate * (2 - rate) / self._inflation
        return _Refit(bags, credits, self._table.n_rows * loss.mean + luck[used] @ self._inflation[used])

    def ranked(self, refit: _Refit, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Up to `count` bags, best first, and by column the one that has it, or -1.

        A member of several bags counts for the first of them alone.
        """
        entries = np.isin(self._bag, refit.bags)
        member, bag = self._member[entries], self._bag[entries]
        worth = np.maximum(refit.credits[member] - np.log(self._sizes[bag]), 0)
        worth += _TIE * (self._alone[member] + _TIE) / self._sizes[bag]
        order, holders = list[int](), np.full(len(self._alone), -1)
        while len(order) < count and len(bag):
            totals = np.bincount(bag, worth, len(self._prices))
            order.append(int(np.argmax(np.where(totals > 0, totals - self._prices, -np.inf))))
            holders[member[bag == order[-1]]] = order[-1]
            unheld = holders[member] < 0
            member, bag, worth = member[unheld], bag[unheld], worth[unheld]
        return np.array(order, np.int64), holders

    def chosen(self, refit: _Refit) -> tuple[np.ndarray, Costs]:
        """The members in use, or a bag's best if it has none, each charged to its own bag."""
        bags, holders = self.ranked(refit, len(refit.bags))
        chosen = (refit.credits > 0) & (holders >= 0)
        for bag in np.setdiff1d(bags, holders[chosen]):
            chosen[np.argmax(np.where(holders == bag, self._alone, -1))] = True
        return np.flatnonzero(chosen), self._costs.charging(np.flatnonzero(chosen), holders[chosen])


def best_bags(
    table: Table,
    features: np.ndarray,
    target: Target,
    costs: Costs,
    k: int,
    settings: EngineSettings,
    dependence: Dependence | None,
) -> Generator[None, None, tuple[np.ndarray, Costs]]:
    """Return the features to use, and costs that charge them to k bags. It yields after every round."""
    search = _Search(table, features, target, costs, settings, dependence)
    refit = yield from search.refit(search.bags)
    while len(refit.bags) > k + _LAST_FEW:
        count = min(max(2 * k, _FIRST_CUT), len(refit.bags) * 2 // 3)
        refit = yield from search.refit(search.ranked(refit, max(count, k + _LAST_FEW))[0])
    while len(bags := search.ranked(refit, len(refit.bags))[0]) > k:
        rivals = []
        for dropped in bags[::-1][:_LAST_FEW]:
            rivals.append((yield from search.refit(bags[bags != dropped])))
        refit = min(rivals, key=lambda rival: rival.loss)
    return search.chosen(refit)
