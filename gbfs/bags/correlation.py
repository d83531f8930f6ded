"""Bags of columns that move together. They are learned from rows, so pass training rows only."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd
import scipy  # loads its parts on first use, which saves half a second of every start

from gbfs.bags.bagset import BagSet

# Clustering is quadratic in columns, so a wider table clusters this many and attaches the rest to them.
MOST_ANCHORS = 2_000
# Rows are sampled: 2,000 give a correlation to about ±0.02, and the 400 of a very wide table to ±0.05.
_ROWS = 400, 2_000
_VALUES = 4_000_000


@dataclass(frozen=True, eq=False)
class ColumnTree:
    """A Ward clustering of columns by absolute Spearman correlation, which is quick to cut anywhere."""

    columns: np.ndarray
    """Names of the columns that were clustered: the numeric ones that vary."""
    anchors: np.ndarray
    """Names of those that are leaves of the tree."""
    nearest: np.ndarray
    """For each column, the anchor that it is most correlated with."""
    linkage: np.ndarray
    similarity: np.ndarray
    """Absolute correlations between anchors."""

    def cut(self, n_bags: int) -> BagSet:
        """This many bags, or one for each anchor if that is fewer, numbered as the heatmap shows them."""
        if n_bags < 1:
            raise ValueError(f"The number of bags is {n_bags}, but must be at least 1.")
        labels = scipy.cluster.hierarchy.fcluster(self.linkage, n_bags, criterion="maxclust")
        in_order = pd.unique(labels[scipy.cluster.hierarchy.leaves_list(self.linkage)])
        label_of_column = labels[self.nearest]
        members = {
            f"cluster {number}": tuple(self.columns[label_of_column == label])
            for number, label in enumerate(in_order, start=1)
        }
        return BagSet(members, learned=tuple(members))

    def heatmap(self, most: int = 120) -> pd.DataFrame:
        """Absolute correlations of up to `most` columns, evenly spaced along the tree's order."""
        order = scipy.cluster.hierarchy.leaves_list(self.linkage)
        shown = order[np.linspace(0, len(order) - 1, min(most, len(order))).round().astype(int)]
        names = self.anchors[shown]
        return pd.DataFrame(self.similarity[np.ix_(shown, shown)], index=names, columns=names)


def cluster_columns(X: pd.DataFrame) -> ColumnTree:
    """Cluster the numeric columns of X. Text columns and constant ones are left out."""
    tree = _column_tree(X)
    if tree is None:
        raise ValueError("Bags by correlation need at least two numeric columns that vary.")
    return tree


def by_correlation(X: pd.DataFrame, n_bags: int) -> BagSet:
    """Divide the numeric columns of X into `n_bags` bags of correlated ones."""
    return cluster_columns(X).cut(n_bags)


def relearn(bags: BagSet, X: pd.DataFrame) -> BagSet:
    """Find the learned bags again from these rows alone; other bags stay as they are.

    Their columns are clustered into as many bags as before, and each new bag takes the name and the cost
    of the old one that it is most like. Columns that cannot be clustered on these rows stay where they were,
    and so do all of them if too few can.
    """
    if len(bags.learned) < 2:
        return bags
    old = [set(bags.members[name]) for name in bags.learned]
    learned_columns = set().union(*old)
    tree = _column_tree(X[[column for column in X.columns if column in learned_columns]])
    if tree is None or len(tree.anchors) < len(old):
        return bags
    new = list(tree.cut(len(old)).members.values())
    clustered = set(tree.columns)
    members = dict(bags.members)
    for name in bags.learned:
        members[name] = tuple(column for column in members[name] if column not in clustered)
    in_common = [[len(held.intersection(cluster)) for cluster in new] for held in old]
    for was, now in zip(*scipy.optimize.linear_sum_assignment(in_common, maximize=True), strict=True):
        members[bags.learned[was]] += new[now]
    return bags.with_members(members)


def _column_tree(X: pd.DataFrame) -> ColumnTree | None:
    random = np.random.default_rng(0)
    n_rows = np.clip(_VALUES // max(1, X.shape[1]), *_ROWS)
    if len(X) > n_rows:
        X = X.iloc[np.sort(random.choice(len(X), n_rows, replace=False))]
    X = X.select_dtypes(["number", "bool"])
    # In random order and a block at a time: the first columns that vary are the anchors, and a
    # sparse table is never dense all at once.
    order = random.permutation(X.shape[1]) if X.shape[1] > MOST_ANCHORS else np.arange(X.shape[1])
    anchors = np.empty((0, len(X)), dtype=np.float32)
    positions: list[int] = []
    nearest: list[int] = []
    for start in range(0, len(order), MOST_ANCHORS):
        block = order[start : start + MOST_ANCHORS]
        ranks, varies = _unit_ranks(X.iloc[:, block])
        positions += compress(block, varies)
        room = MOST_ANCHORS - len(anchors)
        anchors = np.vstack([anchors, ranks[:room]])
        nearest += range(len(nearest), len(anchors))
        if len(ranks) > room:
            nearest += np.abs(ranks[room:] @ anchors.T).argmax(axis=1).tolist()
    if len(anchors) < 2:
        return None

    similarity = np.minimum(np.abs(anchors @ anchors.T), 1)
    linkage = scipy.cluster.hierarchy.ward(
        np.sqrt(1 - scipy.spatial.distance.squareform(similarity, checks=False))
    )
    linkage[:, 2] = np.arange(1, len(linkage) + 1)  # distinct heights, so that ties allow every cut
    names = X.columns.to_numpy(dtype=object)[positions]
    in_table_order = np.argsort(positions)
    return ColumnTree(
        names[in_table_order], names[: len(anchors)], np.array(nearest)[in_table_order], linkage, similarity
    )


def _unit_ranks(X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """A row of centred ranks, of length 1, for each column that varies; and which those are.

    The dot product of two rows is then their Spearman correlation. A gap takes the middle rank.
    """
    values = np.ascontiguousarray(X.to_numpy(dtype=float, na_value=np.nan).T)
    gaps = np.isnan(values)
    # Gaps are ranked last, which leaves the others' ranks as they would be without them.
    ranks = scipy.stats.rankdata(np.where(gaps, np.inf, np.minimum(values, np.finfo(float).max)), axis=1)
    centred = np.where(gaps, 0, ranks - ((~gaps).sum(axis=1, keepdims=True) + 1) / 2).astype(np.float32)
    lengths = np.linalg.norm(centred, axis=1)
    varies = lengths > 0
    return centred[varies] / lengths[varies, None], varies
