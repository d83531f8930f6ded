"""Find the best k features: admit more than enough, then drop the weakest, with a refit after each cut."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gbfs.core.boosting import Boosting
from gbfs.core.dependence import Dependence
from gbfs.core.losses import Target, training_loss
from gbfs.core.prices import Costs, open_accounts
from gbfs.core.scouting import root_gains
from gbfs.core.settings import EngineSettings
from gbfs.core.table import Table
from gbfs.core.tree import join_nodes

_MU = 1.5  # far below the noise floor, but enough that a feature in use keeps its near copies out
_FIRST_CUT = 80  # features, or 2k if that is more
_FEW = 16  # from this many survivors down, they go one at a time, and refits choose among the weakest
_COST_WEIGHT = 0.5  # an average cost weighs as much as this share of the credit at the cut

# A split is credited with its lead over the runner-up, and a share of the rest of its gain. By gain alone
# two features that say the same thing both look strong, and by their lead alone both look useless.
_SHARE = 0.6
_RIVAL_SHARES = 1.0, 0.05  # each names two features that might be dropped
_CLEARLY_BETTER = 3.0  # nats by which a refit must win to overrule the ranking


@dataclass(frozen=True)
class _Refit:
    features: np.ndarray
    loss: float  # of all rows
    gains: np.ndarray  # by feature
    leads: np.ndarray  # of its splits over their runners-up


def best_features(
    table: Table,
    features: np.ndarray,
    target: Target,
    costs: Costs,
    k: int,
    settings: EngineSettings,
    dependence: Dependence | None,
) -> Generator[None, None, np.ndarray]:
    """Return the best k of `features`, or all if there are no more. It yields after every tree."""
    deep = replace(settings, n_estimators=60, learning_rate=0.15, max_depth=6, lam=0.0)
    # Whole trees show in a few rounds what each feature can do. Slopes would take hundreds.
    deep = replace(deep, slopes=False, min_split_gain=0.0)
    # Refits are compared by their training loss, so they must not be able to learn the rows by heart.
    shallow = replace(deep, n_estimators=40, learning_rate=0.2, max_depth=4)
    unbagged = np.diff(costs.first_bag)[features] == 0
    features = np.sort(table.distinct(features[np.lexsort((unbagged, costs.first_use[features]))]))
    alone = np.zeros(len(table.columns))
    loss = training_loss(target, settings)
    # Among related rows, what a feature gains counts for as much less as chance would give it more.
    inflation = dependence.inflation(loss) if dependence else np.ones(len(alone))
    alone[features] = root_gains(table, features, loss, settings) / inflation[features]
    refit_on = partial(_refit, table, target, costs, dependence, inflation)

    while len(features) > max(k, _FEW):
        refit = yield from refit_on(features, deep)
        count = max(k, _FEW, min(max(2 * k, _FIRST_CUT), len(features) * 4 // 5))
        features = np.sort(_ranked(refit, _SHARE, count, alone, costs)[:count])
    if len(features) > k:
        refit = yield from refit_on(features, shallow)
    while len(features) > k:
        rankings = [_ranked(refit, share, len(features) - 1, alone, costs) for share in _RIVAL_SHARES]
        weakest, *others = dict.fromkeys(np.concatenate([ranking[:-3:-1] for ranking in rankings]))
        was_used = refit.gains[features == weakest].any()
        refit = yield from refit_on(features[features != weakest], shallow)
        to_beat = refit.loss - _CLEARLY_BETTER * inflation[weakest]
        for other in others if was_used else ():
            rival = yield from refit_on(features[features != other], shallow)
            if rival.loss < to_beat:
                refit, to_beat = rival, rival.loss
        features = refit.features
    return features


def _refit(
    table: Table,
    target: Target,
    costs: Costs,
    dependence: Dependence | None,
    inflation: np.ndarray,
    features: np.ndarray,
    settings: EngineSettings,
) -> Generator[None, None, _Refit]:
    loss, nodes = training_loss(target, settings), []
    for tree in Boosting(table, features, loss, open_accounts(costs, _MU, 1), settings, dependence):
        nodes.append(tree.nodes)
        yield
    splits = join_nodes(nodes)
    splits = splits[splits["feature"] >= 0]
    gains, leads = (
        np.bincount(splits["feature"], np.maximum(credit, 0), len(table.columns))[features]
        / inflation[features]
        for credit in (splits["gain"], splits["gain"] - splits["runner_up"])
    )
    return _Refit(features, table.n_rows * loss.mean, gains, leads)


def _ranked(refit: _Refit, share: float, count: int, alone: np.ndarray, costs: Costs) -> np.ndarray:
    """Best first. Costs tip the balance near the cut after `count`, but never outweigh a strong feature."""
    used = np.isin(costs.members, refit.features[refit.gains > 0])
    sharers = np.bincount(costs.bag_lists, used, len(costs.bags))
    cost = replace(costs, bags=costs.bags / np.maximum(sharers, 1)).first_use[refit.features]
    keys = [
        _COST_WEIGHT * np.sort(credit)[-count] * cost - credit
        for credit in (alone[refit.features], refit.leads + share * (refit.gains - refit.leads))
    ]
    return refit.features[np.lexsort(keys)]
