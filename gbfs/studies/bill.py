"""What a set of bags and features costs, in the user's own unit."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from gbfs.bags import BagSet


class Bill:
    """Adds up costs. With none given, each bag and each feature outside a bag counts as 1.

    A missing cost is the mean of those given, or 0 for a member of a bag. Where only features have costs,
    a bag costs what its members do and no more.
    """

    def __init__(self, bags: BagSet) -> None:
        self.is_priced = bool(bags.bag_costs or bags.feature_costs)
        self._own = bags.feature_costs
        self._usual_own = fmean((bags.feature_costs or bags.bag_costs).values()) if self.is_priced else 1.0
        usual = fmean(bags.bag_costs.values()) if bags.bag_costs else self._usual_own
        self._shared: dict[str, float] = {}
        self._bags_of: dict[str, list[str]] = defaultdict(list)
        for name, members in bags.members.items():
            by_members = not bags.bag_costs and any(member in self._own for member in members)
            self._shared[name] = bags.bag_costs.get(name, 0.0 if by_members else usual)
            for member in members:
                self._bags_of[member].append(name)

    def total(self, features: Iterable[str], bags: Iterable[str] = ()) -> float:
        """Each feature's own cost and each bag's, once. A member of none of `bags` opens its cheapest."""
        opened, own = dict.fromkeys(bags), 0.0
        for feature in dict.fromkeys(features):
            homes = self._bags_of.get(feature, [])
            own += self._own.get(feature, 0.0 if homes else self._usual_own)
            if homes and opened.keys().isdisjoint(homes):
                opened[min(homes, key=self._shared.__getitem__)] = None
        return own + sum(self._shared[name] for name in opened)
