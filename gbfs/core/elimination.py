"""Find the best k features: admit more than enough, then drop the weakest fifth at a time."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from gbfs.core.boosting import Boosting
from gbfs.core.losses import Target, training_loss
from gbfs.core.prices import Costs, open_accounts
from gbfs.core.scouting import root_gains
from gbfs.core.settings import Settings
from gbfs.core.table import Table

_MU = 1.5  # far below the noise floor, but enough that a feature in use keeps its near copies out
_FIRST_CUT = 80  # features, or 2k if that is more

# A split is credited with its lead over the runner-up, and only this share of the rest of its gain.
# By gain alone, two features that say the same thing both look strong.
_SHARED_CREDIT = 0.15


def best_features(
    table: Table, features: np.ndarray, target: Target, costs: Costs, k: int, settings: Settings
) -> Generator[None, None, np.ndarray]:
    """Return the best k of `features`, or all if there are no more. It yields after every tree."""
    settings = replace(settings, n_estimators=60, learning_rate=0.15, max_depth=6, lam=0.0)
    unbagged = np.diff(costs.first_bag)[features] == 0
    features = np.sort(table.distinct(features[np.lexsort((unbagged, costs.first_use[features]))]))
    alone = np.zeros(len(table.columns))  # ranks the features that no tree uses
    alone[features] = root_gains(table, features, training_loss(target, settings), settings)
    while len(features) > k:
        credit = np.zeros(len(table.columns))
        loss = training_loss(target, settings)
        for tree in Boosting(table, features, loss, open_accounts(costs, _MU, 1), settings):
            splits = tree.nodes[tree.nodes["feature"] >= 0]
            earned = splits["gain"] - (1 - _SHARED_CREDIT) * splits["runner_up"]
            np.add.at(credit, splits["feature"], np.maximum(earned, 0))
            yield
        cost = np.maximum(_shared_costs(costs, credit > 0), 1e-6)
        ranking = np.lexsort((-(alone / cost)[features], -(credit / cost)[features]))
        features = features[ranking[: max(k, min(max(2 * k, _FIRST_CUT), len(features) * 4 // 5))]]
    return features


def _shared_costs(costs: Costs, used: np.ndarray) -> np.ndarray:
    """Each feature's cost, with that of a bag split among its members in use."""
    sharers = np.bincount(costs.bag_lists, used[costs.members], len(costs.bags))
    return replace(costs, bags=costs.bags / np.maximum(sharers, 1)).first_use
