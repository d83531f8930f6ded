"""Turn named bags and costs into the engine's arrays."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from statistics import fmean
from typing import Any

import numpy as np

from gbfs.core.prices import Costs
from gbfs.model.inputs import BinnedTable
from gbfs.model.positions import position_in, suggestion

_NONE = np.empty(0, np.int64)


def resolve_costs(
    binned: BinnedTable,
    bags: Mapping[Any, Iterable[Any]],
    feature_costs: Mapping[Any, float],
    bag_costs: Mapping[Any, float],
    member_share: float,
    covariates: np.ndarray = _NONE,
) -> Costs:
    """Costs divided by the mean cost of a first use, so that μ is the price of an average feature."""
    n_features = binned.shape[1]
    lists = [_members(binned, name, members) for name, members in bags.items()]
    if len(covariates):
        lists = [some[~np.isin(some, covariates)] for some in lists]
    members = np.concatenate([_NONE, *lists])
    order = np.argsort(members, kind="stable")
    bag_lists = np.repeat(np.arange(len(lists)), [len(some) for some in lists])[order]
    counts = np.bincount(members, minlength=n_features)

    for name in bag_costs.keys() - bags.keys():
        raise ValueError(f'bag_costs names "{name}", which is not a bag.{suggestion(name, map(str, bags))}')
    given = {
        position_in(binned.position_of, feature, "feature_costs names"): _checked(feature, cost)
        for feature, cost in feature_costs.items()
    }
    given = {position: cost for position, cost in given.items() if position not in covariates}
    usual, of_bags = fill_in_costs(
        dict(zip(bags, lists, strict=True)),
        given,
        {name: _checked(name, cost) for name, cost in bag_costs.items()},
    )
    own, shared = np.where(counts > 0, 0.0, usual), np.array(list(of_bags.values()), np.float64)
    own[list(given)] = list(given.values())
    own[covariates] = 0.0

    cheapest_bag = np.full(n_features, np.inf)
    np.minimum.at(cheapest_bag, members[order], shared[bag_lists])
    cheapest_bag[counts == 0] = 0.0
    unit = (own + cheapest_bag).sum() / max(n_features - len(covariates), 1) or 1.0
    first_bag = np.concatenate([[0], np.cumsum(counts)])
    # A member with a cost of its own is a purchase of its own, and must be beyond chance like any other.
    floor_shares = np.where((counts == 0) | (own > 0), 1.0, member_share)
    own, shared = (own + member_share * cheapest_bag) / unit, (1 - member_share) * shared / unit
    return Costs(own, shared, first_bag, bag_lists, floor_shares, covariates)


def fill_in_costs(
    bags: Mapping[Any, Iterable[Any]], feature_costs: Mapping[Any, float], bag_costs: Mapping[Any, float]
) -> tuple[float, dict[Any, float]]:
    """The cost of a feature that has none and is in no bag, and the cost of every bag."""
    usual_own = _usual(feature_costs) or _usual(bag_costs) or 1.0
    if bag_costs:
        usual_bag = _usual(bag_costs) or usual_own
        return usual_own, {name: bag_costs.get(name, usual_bag) for name in bags}
    # Where all of a bag's members have costs and no bag has one, the user has named the whole bill.
    return usual_own, {
        name: 0.0 if all(member in feature_costs for member in members) else usual_own
        for name, members in bags.items()
    }


def _usual(costs: Mapping[Any, float]) -> float:
    """Their mean, or 0. That some things are free says nothing of what the rest cost."""
    return fmean([cost for cost in costs.values() if cost > 0] or [0.0])


def _checked(name: Any, cost: Any) -> float:
    if not isinstance(cost, Real) or not 0 <= float(cost) < math.inf:
        raise ValueError(f'The cost of "{name}" is {cost!r}. A cost is a finite number, 0 or more.')
    return float(cost)


def _members(binned: BinnedTable, name: Any, members: Iterable[Any]) -> np.ndarray:
    if isinstance(members, str) or not isinstance(members, Iterable):
        raise ValueError(f'Bag "{name}" must be a list of columns, such as [{members!r}].')
    return np.unique(
        np.array(
            [position_in(binned.position_of, member, f'Bag "{name}" lists') for member in members], np.int64
        )
    )
