"""How large the bags are, and what they share."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse

from gbfs.bags.bagset import BagSet

_PAIRS_AT_ONCE = 4_000_000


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
