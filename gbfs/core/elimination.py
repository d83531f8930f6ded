"""Find the best k features: admit more than enough, then drop the weakest."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from gbfs.core.boosting import Boosting
from gbfs.core.closest import root_gains
from gbfs.core.losses import Loss, Target
from gbfs.core.prices import Costs, open_accounts
from gbfs.core.settings import Settings
from gbfs.core.table import Table


def best_features(
    table: Table, features: np.ndarray, target: Target, costs: Costs, k: int, settings: Settings
) -> Generator[None, None, np.ndarray]:
    """Return k of `features`, or all if there are no more. It yields after every tree."""
    settings = replace(settings, max_depth=6, lam=0.0, n_estimators=100)
    start = target.constant_scores()
    alone = root_gains(table, features, Loss(target, start, settings.step, settings.n_threads), settings)
    mu = 4.0
    while len(features) > k:
        loss, gains = Loss(target, start, settings.step, settings.n_threads), np.zeros(len(table.columns) + 1)
        for tree in Boosting(table, features, loss, open_accounts(costs, mu, 1), settings):
            np.add.at(gains, tree.nodes["feature"], tree.nodes["gain"])
            yield
        order = np.lexsort((-alone, -gains[features]))[: max(k, min(max(2 * k, 80), len(features) * 4 // 5))]
        features, alone, mu = features[order], alone[order], 0.0
    return features
