"""The bags and costs that go with one table."""

import hashlib
import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

from gbfs.data import Dataset


@dataclass(frozen=True, eq=False)
class BagSet:
    """Named groups of columns, which may overlap, and what bags and columns cost.

    Order is kept, because it breaks ties in a fit. `BagSet()` is no bags and no costs.
    """

    members: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    bag_costs: Mapping[str, float] = field(default_factory=dict)
    feature_costs: Mapping[str, float] = field(default_factory=dict)
    only_bagged: bool = False
    """Whether the columns that are in no bag are left out of a fit."""
    learned: tuple[str, ...] = ()
    """The bags that were found by correlation, and that each fold must find again for itself."""

    def __post_init__(self) -> None:
        members = {name: tuple(dict.fromkeys(columns)) for name, columns in self.members.items()}
        for name, columns in members.items():
            if not name.strip():
                raise ValueError("A bag needs a name.")
            if not columns:
                raise ValueError(f'Bag "{name}" has no members.')
        self.require(chain(self.bag_costs, self.learned))
        object.__setattr__(self, "members", members)
        object.__setattr__(self, "bag_costs", _checked(self.bag_costs))
        object.__setattr__(self, "feature_costs", _checked(self.feature_costs))
        object.__setattr__(self, "only_bagged", bool(self.only_bagged and members))
        object.__setattr__(self, "learned", tuple(self.learned))

    @classmethod
    def natural_to(cls, dataset: Dataset) -> Self:
        """The bags that come with a demo."""
        return cls({name: tuple(columns) for name, columns in dataset.bags.items()})

    @cached_property
    def key(self) -> str:
        """A fingerprint of the content, for caches."""
        return hashlib.sha256(json.dumps(self.to_dict()).encode()).hexdigest()[:24]

    @cached_property
    def bagged(self) -> frozenset[str]:
        """The columns that are in at least one bag."""
        return frozenset(chain.from_iterable(self.members.values()))

    @property
    def has_costs(self) -> bool:
        return bool(self.bag_costs or self.feature_costs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BagSet) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __bool__(self) -> bool:
        return bool(self.members or self.feature_costs)

    def require(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.members:
                raise ValueError(f'There is no bag "{name}".')

    def taking_part(self, columns: Iterable[str]) -> list[str]:
        """Those of a table's columns that a fit should be given."""
        return [column for column in columns if not self.only_bagged or column in self.bagged]

    def parameters(self) -> dict[str, Any]:
        """The estimator's `bags`, `bag_costs` and `feature_costs`, for the columns that take part."""
        return {
            "bags": {name: list(columns) for name, columns in self.members.items()} or None,
            "bag_costs": dict(self.bag_costs) or None,
            "feature_costs": {c: self.feature_costs[c] for c in self.taking_part(self.feature_costs)} or None,
        }

    def with_members(self, members: Mapping[str, Iterable[str]]) -> Self:
        """These bags instead. Empty ones are dropped; those that keep their name keep their cost."""
        kept = {name: held for name, columns in members.items() if (held := tuple(columns))}
        costs = {name: cost for name, cost in self.bag_costs.items() if name in kept}
        learned = tuple(name for name in self.learned if name in kept)
        return replace(self, members=kept, bag_costs=costs, learned=learned)

    def within(self, columns: Iterable[str]) -> Self:
        """What still applies to a table with these columns."""
        present = set(columns)
        bags = self.with_members(
            {name: filter(present.__contains__, held) for name, held in self.members.items()}
        )
        costs = {column: cost for column, cost in self.feature_costs.items() if column in present}
        return replace(bags, feature_costs=costs)

    def to_dict(self) -> dict[str, Any]:
        """Values that `json.dumps` takes. `BagSet(**values)` is the way back."""
        return {part.name: getattr(self, part.name) for part in fields(self)}


def _checked(costs: Mapping[str, float]) -> dict[str, float]:
    for name, cost in costs.items():
        if not 0 <= cost < math.inf:
            raise ValueError(f'The cost of "{name}" is {cost:g}. A cost must be a finite number, 0 or more.')
    return {name: float(cost) for name, cost in costs.items()}
