"""What a feature costs a tree.

Every feature has an account, and so has every bag. An account is charged by each tree that uses it
until its cap is paid, and a feature's price is what its own account asks plus what its cheapest bag asks.

Splits compete on gain minus price. But one that would admit a feature must first clear a hurdle: the
noise floor, if that is above its price, and more where related rows inflate what it gains by chance.
A free member of an open bag must gain what the luckiest of that many members would.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from gbfs.core.jit import brief_kernel, inlined, inner, kernel
from gbfs.core.settings import EngineSettings
from gbfs.core.tree import NODE

_NO_NODES = np.empty(0, NODE)
_RIDER = 2 / 3  # of min_split_gain × log(size): by default that is about what the luckiest member gains

ACCOUNT = np.dtype(
    [
        ("full_price", np.float64),  # μ × cost
        ("floor_share", np.float64),  # as in Costs
        ("rider", np.float64),  # of a bag: what a member must gain to be used, once it is open
        ("inflation", np.float64),  # of a feature's hurdle
        ("trees", np.int64),  # that have been charged to it: w / α
        ("in_tree", np.bool_),  # the tree that is being grown has paid already
    ],
    align=True,
)


class NoiseFloor(float):
    """A μ that also bars cheap features which gain less than it. Any other number is a price alone."""


@dataclass(frozen=True)
class Costs:
    """Costs in units of an average first use, and the bags of each feature in order of preference."""

    features: np.ndarray
    bags: np.ndarray
    first_bag: np.ndarray  # feature f's bags are bag_lists[first_bag[f]:first_bag[f + 1]]
    bag_lists: np.ndarray
    floor_shares: np.ndarray  # of the noise floor, that each feature must gain if its bag, if any, is open
    # They cost nothing, are in no bag, and are owned from the start.
    covariates: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))

    @classmethod
    def alone(cls, features: np.ndarray) -> "Costs":
        """Without bags. A feature that costs nothing has no floor to beat either."""
        no_bags = np.empty(0), np.zeros(len(features) + 1, np.int64), np.empty(0, np.int64)
        return cls(features, *no_bags, np.sign(features))

    @property
    def members(self) -> np.ndarray:
        """The feature of each entry of `bag_lists`."""
        return np.repeat(np.arange(len(self.features)), np.diff(self.first_bag))

    @property
    def first_use(self) -> np.ndarray:
        """What each feature costs while nothing is paid for."""
        return open_accounts(self, 1.0, 1).quote()[0]

    @property
    def overlap(self) -> bool:
        """Whether a feature is in several bags."""
        return bool((np.diff(self.first_bag) > 1).any())

    def charging(self, features: np.ndarray, bags: np.ndarray) -> "Costs":
        """Each of these features keeps only the bags that stand beside it here."""
        members, n_features = self.members, len(self.features)
        kept = ~np.isin(members, features) | np.isin(
            self.bag_lists * n_features + members, bags * n_features + features
        )
        first_bag = np.searchsorted(members[kept], np.arange(n_features + 1))
        return replace(self, first_bag=first_bag, bag_lists=self.bag_lists[kept])

    def preferring(self, gains: np.ndarray) -> "Costs":
        """Among equally priced bags, prefer the one whose members gain most on average, then the first."""
        members, n_bags = self.members, len(self.bags)
        sizes = np.maximum(np.bincount(self.bag_lists, minlength=n_bags), 1)
        mean_gains = np.bincount(self.bag_lists, gains[members], n_bags) / sizes
        order = np.lexsort((self.bag_lists, -mean_gains[self.bag_lists], members))
        return replace(self, bag_lists=self.bag_lists[order])


class Prices(NamedTuple):
    accounts: np.ndarray  # the features', then the bags'
    first_bag: np.ndarray
    bag_lists: np.ndarray
    cap: float  # ε / α: the number of trees that pay
    floor: float  # 0 if μ is a price alone
    cut_margin: float  # by which the floor is higher for a cut than for a slope

    @property
    def owned(self) -> np.ndarray:
        """Which features a tree has used. The covariates count as used."""
        return self.accounts["trees"][: len(self.first_bag) - 1] > 0

    def quote(self, nodes: np.ndarray = _NO_NODES) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's price, and the bag that it would be charged to, for a tree that has these nodes."""
        return self._terms(nodes)[:2]

    def hurdles(self, nodes: np.ndarray = _NO_NODES) -> np.ndarray:
        """The gain that a split on each feature must exceed, in a tree that has these nodes."""
        return self._terms(nodes)[2]

    def slope_hurdles(self) -> np.ndarray:
        return self._replace(cut_margin=0.0).hurdles()

    def inflate(self, inflation: np.ndarray | None) -> None:
        """Set each feature's inflation, as `Dependence` gives it. None stands for independent rows."""
        self.accounts["inflation"][: len(self.first_bag) - 1] = 1.0 if inflation is None else inflation

    def _terms(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        n_features = len(self.first_bag) - 1
        terms = np.empty(n_features), np.empty(n_features, np.int64), np.empty(n_features)
        _quote(self, nodes, *terms)
        return terms


def open_accounts(costs: Costs, mu: float, cap: float, settings: EngineSettings | None = None) -> Prices:
    accounts = np.zeros(len(costs.features) + len(costs.bags), ACCOUNT)
    accounts["full_price"] = mu * np.concatenate([costs.features, costs.bags])
    accounts["floor_share"][: len(costs.features)], accounts["inflation"] = costs.floor_shares, 1.0
    accounts["trees"][costs.covariates] = 1
    floor, margin = float(mu) if isinstance(mu, NoiseFloor) else 0.0, 0.0
    if settings:
        margin, bags = settings.cut_margin if floor else 0.0, accounts[len(costs.features) :]
        sizes = np.maximum(np.bincount(costs.bag_lists, minlength=len(bags)), 1)
        bags["rider"] = np.minimum(_RIDER * settings.min_split_gain * np.log(sizes), mu)
    return Prices(accounts, costs.first_bag, costs.bag_lists, float(cap), floor, margin)


@inner
def _unused(account: np.void) -> bool:
    return account["trees"] == 0 and not account["in_tree"]


@inner
def _asking(account: np.void, cap: float) -> float:
    """μ · cost · (min(w + α, ε) − min(w, ε)) / α"""
    return 0.0 if account["in_tree"] else account["full_price"] * min(max(cap - account["trees"], 0.0), 1.0)


@inner
def _opened_first(prices: Prices, bag: int, other: int) -> bool:
    """Of two bags that ask nothing, one that is paid for goes before one that merely costs nothing."""
    bags = prices.accounts[len(prices.first_bag) - 1 :]
    return _unused(bags[other]) and not _unused(bags[bag])


@inlined
def price_of(prices: Prices, feature: int) -> tuple[float, int]:
    """The feature's price now, and the bag that would be charged (-1 for none)."""
    n_features = len(prices.first_bag) - 1
    cheapest, lowest = -1, 0.0
    for bag in prices.bag_lists[prices.first_bag[feature] : prices.first_bag[feature + 1]]:
        asking = _asking(prices.accounts[n_features + bag], prices.cap)
        if cheapest < 0 or asking < lowest or (asking == 0 and _opened_first(prices, bag, cheapest)):
            cheapest, lowest = bag, asking
    return _asking(prices.accounts[feature], prices.cap) + lowest, cheapest


@inlined
def hurdle_of(prices: Prices, feature: int, is_cut: bool) -> float:
    """The gain that a cut or a slope on the feature must exceed now."""
    account = prices.accounts[feature]
    price, bag = price_of(prices, feature)
    if not _unused(account):
        return price
    share = account["floor_share"]
    if bag >= 0 and _unused(prices.accounts[len(prices.first_bag) - 1 + bag]):
        share = 1.0
    rider = prices.accounts[len(prices.first_bag) - 1 + bag]["rider"] if bag >= 0 else 0.0
    return account["inflation"] * max(price, share * (prices.floor + is_cut * prices.cut_margin), rider)


@inner
def precedence(prices: Prices, feature: int) -> int:
    """Ties go to the lowest: a feature in use, then a member of a bag, then the first column."""
    unused = _unused(prices.accounts[feature])
    unbagged = prices.first_bag[feature] == prices.first_bag[feature + 1]
    return (2 * unused + unbagged) * len(prices.first_bag) + feature


@inner
def mark_paid(prices: Prices, nodes: np.ndarray, paid: bool, trees: int) -> None:
    """Set `in_tree` on the accounts that the nodes use, and add `trees` to each one that this changes."""
    for index in range(len(nodes)):
        feature, bag = nodes[index]["feature"], nodes[index]["bag"]
        if feature >= 0:
            own = np.int64(feature)
            for place in (own, len(prices.first_bag) - 1 + bag if bag >= 0 else own):
                account = prices.accounts[place]
                account["trees"] += trees * (account["in_tree"] != paid)
                account["in_tree"] = paid


@inner
def opens_account(prices: Prices, nodes: np.ndarray) -> bool:
    """Whether the tree is the first to use some feature or bag."""
    opens, bags = False, prices.accounts[len(prices.first_bag) - 1 :]
    for index in range(len(nodes)):
        feature, bag = nodes[index]["feature"], nodes[index]["bag"]
        opens |= (feature >= 0 and _unused(prices.accounts[feature])) or (bag >= 0 and _unused(bags[bag]))
    return opens


@brief_kernel
def charge(prices: Prices, nodes: np.ndarray) -> bool:
    """Charge a finished tree to its accounts, once each. Return whether it admits a feature."""
    admits = False
    for index in range(len(nodes)):
        feature = nodes[index]["feature"]
        admits |= feature >= 0 and prices.accounts[feature]["trees"] == 0
    mark_paid(prices, nodes, True, 1)
    mark_paid(prices, nodes, False, 0)
    return admits


@kernel
def _quote(
    prices: Prices, nodes: np.ndarray, quoted: np.ndarray, bags: np.ndarray, hurdles: np.ndarray
) -> None:
    mark_paid(prices, nodes, True, 0)
    for feature in range(len(quoted)):
        quoted[feature], bags[feature] = price_of(prices, feature)
        hurdles[feature] = hurdle_of(prices, feature, True)
    mark_paid(prices, nodes, False, 0)
