"""When nothing is admitted: which feature came closest, and at what μ it would get in."""

import numpy as np

from gbfs.core.growth import Grower
from gbfs.core.losses import Loss
from gbfs.core.prices import Costs, open_accounts
from gbfs.core.scouting import root_gains
from gbfs.core.settings import EngineSettings
from gbfs.core.table import Table

_LOWERINGS = 0.95 ** np.arange(1, 60)


def closest_feature(
    table: Table,
    features: np.ndarray,
    loss: Loss,
    costs: Costs,
    mu: float,
    settings: EngineSettings,
    inflation: np.ndarray | None,
) -> tuple[int, float, float, float] | None:
    """The feature, its gain, its price and that μ (0 if λ keeps it out). None if no feature gains."""
    gains = root_gains(table, features, loss, settings)
    if not gains.any():
        return None
    unit_prices = costs.first_use[features]
    prices = open_accounts(costs, mu, 1, settings)
    prices.inflate(inflation)
    best = int(np.argmax(gains / np.maximum(prices.hurdles()[features], 1e-12)))
    gain, cost = float(gains[best]), float(unit_prices[best])
    found = int(features[best]), gain, mu * cost
    # The tree must also clear λ, and in regression the split must pass on ranks, so try it.
    worth = gain if inflation is None else gain / float(inflation[features[best]])
    for lower in min(mu, worth / max(cost, 1e-12)) * _LOWERINGS:
        prices = open_accounts(costs, lower, 1, settings)
        prices.inflate(inflation)
        grower = Grower(table, loss, prices, settings)
        grower.work_on(features[best : best + 1])
        tree = grower.grow()
        if (grower.better_slope(tree) or tree).net_gain > settings.lam:
            return *found, float(lower)
    return *found, 0.0
