"""When nothing is admitted: which feature came closest, and at what μ it would get in."""

import numpy as np

from gbfs.core.growth import Grower
from gbfs.core.losses import Loss
from gbfs.core.prices import Costs, open_accounts
from gbfs.core.replay import binding_floors
from gbfs.core.scouting import survey_root
from gbfs.core.settings import EngineSettings
from gbfs.core.table import Table
from gbfs.core.tree import NODE

_LOWERINGS = 0.95 ** np.arange(1, 60)


def closest_feature(
    table: Table,
    features: np.ndarray,
    loss: Loss,
    costs: Costs,
    mu: float,
    settings: EngineSettings,
    inflation: np.ndarray | None,
) -> tuple[int, float, float, float, float, bool] | None:
    """None if no feature gains.

    Else the feature, its gain, its price, that μ (0 if λ keeps it out), its floor as `binding_floors`
    gives it, and whether that gain is its slope's.
    """
    report = survey_root(table, features, loss, settings)
    gains = np.array([report.gain, report.slope])
    if not gains.any():
        return None
    prices = open_accounts(costs, mu, 1, settings)
    prices.inflate(inflation)
    hurdles = np.array([prices.hurdles(), prices.slope_hurdles()])[:, features]
    sloped, best = divmod(int(np.argmax(gains / np.maximum(hurdles, 1e-12))), len(features))
    gain, cost = float(gains[sloped, best]), float(costs.first_use[features[best]])
    found = int(features[best]), gain, mu * cost
    terms = float(binding_floors(prices, np.empty(0, NODE), bool(sloped))[features[best]]), bool(sloped)
    # The round must also clear λ, and in regression it must pass on ranks, so try it.
    worth = gain if inflation is None else gain / float(inflation[features[best]])
    for lower in min(mu, worth / max(cost, 1e-12)) * _LOWERINGS:
        prices = open_accounts(costs, lower, 1, settings)
        prices.inflate(inflation)
        grower = Grower(table, loss, prices, settings)
        grower.work_on(features[best : best + 1])
        tree = grower.grow()
        if (grower.better_slope(tree) or tree).net_gain > settings.lam:
            return *found, float(lower), *terms
    return *found, 0.0, *terms
