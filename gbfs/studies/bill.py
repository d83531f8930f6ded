"""What a set of bags and features costs, in the user's own unit."""

from collections import defaultdict
from collections.abc import Iterable

from gbfs.bags import BagSet
from gbfs.costs import fill_in_costs


class Bill:
    """Adds up costs, filling in missing ones as a fit does. With none given, each purchase counts as 1."""

    def __init__(self, bags: BagSet) -> None:
        self._own = bags.feature_costs
        self._usual_own, self._shared = fill_in_costs(bags.members, bags.feature_costs, bags.bag_costs)
        self._bags_of: dict[str, list[str]] = defaultdict(list)
        for name, members in bags.members.items():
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
