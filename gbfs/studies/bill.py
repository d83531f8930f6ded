"""What a set of bags and features costs, in the user's own unit."""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from gbfs.bags import BagSet
from gbfs.model.costs import fill_in_costs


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
        features = dict.fromkeys(features)
        return self.parts(features, self.opened(features, bags))

    def opened(self, features: Iterable[str], bags: Iterable[str] = ()) -> list[str]:
        """The bags that `total` pays for."""
        opened = dict.fromkeys(bags)
        for feature in features:
            if (homes := self._bags_of.get(feature)) and opened.keys().isdisjoint(homes):
                opened[min(homes, key=self._shared.__getitem__)] = None
        return list(opened)

    def parts(self, features: Iterable[str], bags: Iterable[str]) -> float:
        """These features' own costs and these bags' costs, with nothing opened for the features."""
        own = (self._own.get(name, 0.0 if name in self._bags_of else self._usual_own) for name in features)
        return math.fsum(chain(own, map(self._shared.__getitem__, bags)))
