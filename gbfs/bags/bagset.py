"""The bags and costs that go with one table: how large the bags are, and what they share."""

import hashlib
import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from gbfs.data import Dataset

_PAIRS_AT_ONCE = 4_000_000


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


def describe(bags: BagSet) -> pd.DataFrame:
    """A row per bag: `bag`, `size`, `shared` (members that another bag holds too), `closest` (the bag
    that it shares most with, if any), `in_common` (how many) and `cost`."""
    names = np.array(list(bags.members), dtype=object)
    holds = _incidence(bags)
    held_by = holds.T.tocsr()
    closest, in_common = np.zeros((2, len(names)), dtype=int)
    step = max(1, _PAIRS_AT_ONCE // max(1, len(names)))
    for start in range(0, len(names), step):
        block = slice(start, start + step)
        common = (holds[block] @ held_by).toarray()
        np.fill_diagonal(common[:, block], 0)
        closest[block], in_common[block] = common.argmax(axis=1), common.max(axis=1)
    return pd.DataFrame(
        {
            "bag": pd.Series(names, dtype="str"),
            "size": np.diff(holds.indptr),
            "shared": holds @ (np.diff(held_by.indptr) > 1),
            "closest": pd.Series(names[closest], dtype="str").where(in_common > 0),
            "in_common": in_common,
            "cost": np.array([bags.bag_costs.get(name, np.nan) for name in names], dtype=float),
        }
    )


def homes(bags: BagSet, columns: Iterable[str]) -> dict[str, list[str]]:
    """The bags that hold each of these columns."""
    found: dict[str, list[str]] = {column: [] for column in columns}
    for name, held in bags.members.items():
        for column in filter(found.__contains__, held):
            found[column].append(name)
    return found


def _incidence(bags: BagSet) -> sparse.csr_array:
    """Bags by columns, with 1 where the bag holds the column."""
    position = {column: i for i, column in enumerate(bags.bagged)}
    members = np.fromiter(map(position.__getitem__, chain.from_iterable(bags.members.values())), np.int32)
    starts = np.cumsum([0, *map(len, bags.members.values())], dtype=np.int32)
    return sparse.csr_array((np.ones_like(members), members, starts), shape=(len(starts) - 1, len(position)))
