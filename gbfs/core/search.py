"""Find the best tree without summing every column at every level.

Few features ever win a split. So trees are grown on a working set: the features that are owned or
free, and a shortlist of near misses. The dormant rest is scouted against the finished tree, and any
that would have won a node or the slope joins the set before the tree is grown again.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from gbfs.core.coasting import Added, coast
from gbfs.core.dependence import Dependence
from gbfs.core.growth import Grower
from gbfs.core.jit import Bound, brief_kernel
from gbfs.core.losses import Loss
from gbfs.core.pairs import find_pairs
from gbfs.core.prices import Prices, hurdle_of, mark_paid, price_of
from gbfs.core.scouting import Scout
from gbfs.core.settings import EngineSettings
from gbfs.core.splits import ANY_CUT
from gbfs.core.strata import Strata
from gbfs.core.table import Table
from gbfs.core.tree import Tree

_LONGEST_WAIT = 32  # trees between scouts
_SHORTLIST = 32
_NEAR_MISS = 0.6  # of what it would have taken to win
_WINS = 1 - 1e-9  # a tie may win
_FREE_BYTES = 16_000_000  # of histograms for free features; beyond that they are scouted like the rest
_FREE_WAIT = 8  # the longest, when they are
_PAIR_SPACING = 6  # each search for pairs comes this many times later in the fit than the one before


class Search:
    """`best_tree` gives the next tree, with its rows' slots in `leaves`. Only `features` take part."""

    def __init__(
        self,
        table: Table,
        features: np.ndarray,
        loss: Loss,
        prices: Prices,
        settings: EngineSettings,
        dependence: Dependence | None,
    ) -> None:
        self._table, self._loss, self._prices, self._settings = table, loss, prices, settings
        self._dependence = dependence
        self._inflation: np.ndarray | None = None
        self._grower = Grower(table, loss, prices, settings)
        self._scout = Scout(table, loss, settings)
        self._strata = Strata(table, loss, prices, settings.max_depth) if prices.owned.any() else None
        self._random = np.random.default_rng(settings.seed)
        self._allowed = np.zeros(len(table.columns), bool)
        self._allowed[features] = True
        self._bagged = np.diff(prices.first_bag) > 0
        self._some_may_be_free = len(prices.bag_lists) or not prices.accounts["full_price"].all()
        self._contenders, self._terms = (
            np.empty(len(table.columns), np.int64),
            np.empty((3, len(table.columns))),
        )
        self._list_contenders = Bound(_list_contenders, prices, self._contenders, self._terms)
        self._shortlist = np.empty(0, np.int64)
        self._pairs: list[tuple[int, int]] = []
        self._winning_pair: tuple[int, int] | None = None
        self._n_trees = self._next_scout = self._next_pair_search = 0
        self._wait = 1
        self._overflows = False  # too many features are free for the working set
        self._has_scouted = False  # for the tree at hand
        self._is_calm = False  # the last round was quiet, so the next may well be
        self.leaves = self._grower.leaves

    @cached_property
    def _opener(self) -> Grower:
        return Grower(self._table, self._loss, self._prices, replace(self._settings, max_depth=2))

    def best_tree(self) -> Tree:
        """The better of the best tree and the best slope. Scout when that is due, and before the fit ends."""
        self._grow()
        last_chance = self._best.net_gain <= self._settings.lam
        scouting = last_chance or self._n_trees >= self._next_scout or self._settings.search == "exhaustive"
        if self._dependence and (scouting or self._admits(self._best)):
            self._inflate(self._dependence)
        if scouting:
            self._scout_dormant()
        mirror = self._adjust(self._strata) if self._strata and self._admits(self._best) else None
        best = self._best
        if self._settings.find_pairs and self._settings.max_depth > 1 and (scouting or self._winning_pair):
            best = self._paired(best, scouting)
        if best.is_slope:
            self._grower.follow(best)
        if mirror is not None:
            best = replace(best, mirror=mirror)
        if self._strata and self._n_trees and (best.net_gain <= self._settings.lam or self._admits(best)):
            best = self._strata.round_of_levels(self._settings.lam, self.leaves) or best
        return replace(best, inflation=self._inflation) if self._dependence else best

    def coast(self, most: int, least_fall: float) -> list[Added]:
        """Add the quiet rounds that come next, if any. Each is then to be `taken`, like any other."""
        if not self._is_calm or self._settings.search == "exhaustive":
            return []
        most = min(most, self._next_scout - self._n_trees)
        rounds = coast(self._grower, self._loss, most, least_fall, self._settings)
        if self._dependence:
            return [added._replace(tree=replace(added.tree, inflation=self._inflation)) for added in rounds]
        return rounds

    def _grow(self) -> None:
        self._best = self._tree = self._grower.grow()
        if self._settings.slopes:
            self._best = self._grower.better_slope(self._tree) or self._tree

    def _admits(self, tree: Tree) -> bool:
        used = tree.nodes["feature"]
        return not self._prices.owned[used[used >= 0]].all()

    def _adjust(self, strata: Strata) -> int | None:
        """Return the mirror that was turned away, if any."""
        if self._n_trees == 0:  # covariates join only now, so that a fit which selects nothing has no rounds
            self._grower.work_on(np.union1d(self._grower.features, strata.covariates))
            self._grow()
        if (mirror := strata.mirror_in(self._best, self.leaves)) is not None:
            root = self._best.nodes["feature"][:1]
            self._grower.work_on(np.union1d(np.flatnonzero(self._prices.owned), root))
            self._grow()
        return mirror

    def _inflate(self, dependence: Dependence) -> None:
        """What the trees so far have left of the target may be more alike within groups than it was."""
        self._inflation = dependence.inflation(self._loss)
        self._prices.inflate(self._inflation)
        if not self._prices.owned[self._grower.features].all():
            self._grow()

    def taken(self, tree: Tree, admits: bool) -> None:
        """Take note that a tree has been charged and added."""
        self._n_trees += 1
        self._winning_pair, self._is_calm = tree.pair, not (admits or tree.price or tree.pair)
        if self._has_scouted:
            # Among thousands of free features nearly every tree admits one, so that is no news.
            longest = 1 if admits else _LONGEST_WAIT
            self._wait = min(2 * self._wait, _FREE_WAIT if self._overflows and not tree.price else longest)
            self._next_scout = self._n_trees - 1 + self._wait
        if self._has_scouted or admits or tree.price:
            working = self._prices.owned
            if self._some_may_be_free:
                free = self._allowed & (self._prices.hurdles() == 0)
                self._overflows = int(free.sum()) * self._grower.bytes_per_feature > _FREE_BYTES
                if not self._overflows:
                    working |= free
            working[self._shortlist] = True
            self._grower.work_on(working.nonzero()[0])
            self._has_scouted = False

    def _in_precedence(self, chosen: np.ndarray) -> np.ndarray:
        """The chosen features, in the order in which they win ties."""
        features = np.flatnonzero(chosen)
        unowned = ~self._prices.owned[features]
        return features[np.argsort(2 * unowned.astype(np.int8) + ~self._bagged[features], kind="stable")]

    def _scout_dormant(self) -> None:
        """Grow again until no dormant feature would change the tree, or offer a better slope."""
        self._has_scouted = True
        room = _SHORTLIST
        while True:
            tree, dormant = self._tree, self._allowed.copy()
            dormant[self._grower.features] = False
            # The shortlist is scouted too, so that it has to keep earning its place.
            contending = dormant.copy()
            contending[self._shortlist] = True
            terms, to_beat = self._terms, max(self._best.net_gain, 0.0)
            count = self._list_contenders(tree.nodes, to_beat, contending)
            if count == 0:
                return
            features, (prices, hurdles, needed) = self._contenders[:count], terms[:, :count]
            report = self._scout.survey(
                features,
                prices,
                self._loss.gradients,
                tree.nodes,
                self.leaves,
                hurdles=hurdles,
                from_closeness=_NEAR_MISS,
            )
            if self._settings.slopes:
                np.maximum(report.closeness, report.slope / needed, out=report.closeness)
            near = (report.closeness >= _NEAR_MISS).nonzero()[0]
            near = near[(-report.closeness[near]).argsort(kind="stable")]
            self._shortlist = features[near[:_SHORTLIST]]
            waking = near[dormant[features[near]]]
            n_winners = np.count_nonzero(report.closeness[waking] >= _WINS)
            if n_winners == 0:
                return
            self._grower.work_on(np.sort(np.concatenate([self._grower.features, features[waking[:room]]])))
            self._grow()
            if n_winners <= room and tree.nodes.tobytes() == self._tree.nodes.tobytes():
                return
            room *= 2

    def _paired(self, tree: Tree, scouting: bool) -> Tree:
        """The best of this tree and those that begin with a pair."""
        if scouting and (self._n_trees >= self._next_pair_search or tree.net_gain <= self._settings.lam):
            features = self._in_precedence(self._allowed)
            self._pairs = find_pairs(
                self._table, features, self._loss.gradients, self._random, self._settings.n_threads
            )
            self._next_pair_search = _PAIR_SPACING * max(self._n_trees, 3)
        offered = self._pairs if scouting else [pair for pair in self._pairs if pair == self._winning_pair]
        # Two levels on two columns are quick to try, and say which pair, if any, deserves a whole tree.
        best, to_beat = None, _opening_net_gain(tree)
        for pair in offered:
            self._opener.work_on(np.array(pair))
            opening = self._opener.grow(self._given(pair))
            if opening.net_gain > to_beat and self._clears_hurdles(pair, opening):
                best, to_beat = pair, opening.net_gain
        if best is None:
            return tree
        leaves = self.leaves.copy()
        self._grower.work_on(np.union1d(self._grower.features, best))
        paired = self._grower.grow(self._given(best))
        if paired.net_gain > tree.net_gain:
            return replace(paired, pair=best)
        self.leaves[:] = leaves
        return tree

    def _clears_hurdles(self, pair: tuple[int, int], opening: Tree) -> bool:
        """Where hurdles exceed prices, the second level must clear both, lest one carry the other in."""
        hurdles = self._prices.hurdles()[list(pair)].sum()
        barred = (
            hurdles > self._prices.quote()[0][list(pair)].sum() * (1 + 1e-9)
            and opening.nodes["gain"][1:3].sum() <= hurdles
        )
        return bool((opening.nodes["feature"][:3] >= 0).all()) and not barred

    def _given(self, pair: tuple[int, int]) -> np.ndarray:
        """The root halves the rows on the first feature, and both children split on the second."""
        first, second = pair
        return np.array([[first, self._table.columns["middle"][first]], *[[second, ANY_CUT]] * 2], np.int64)


@brief_kernel
def _list_contenders(
    prices: Prices,
    features: np.ndarray,
    terms: np.ndarray,
    nodes: np.ndarray,
    to_beat: float,
    chosen: np.ndarray,
) -> int:
    """List the chosen features that are not owned, members of bags first, and count them.

    Their terms are the price and the hurdle within the tree, and the gain at which a slope would win.
    """
    count = 0
    for turn in range(2):
        for feature in range(len(chosen)):
            is_loose = prices.first_bag[feature] == prices.first_bag[feature + 1]
            if chosen[feature] and is_loose == turn and prices.accounts[feature]["trees"] == 0:
                outbidding = price_of(prices, feature)[0] + to_beat
                features[count], terms[2, count] = (
                    feature,
                    max(outbidding, hurdle_of(prices, feature, False), 1e-9),
                )
                count += 1
    mark_paid(prices, nodes, True, 0)
    for place in range(count):
        terms[0, place] = price_of(prices, features[place])[0]
        terms[1, place] = hurdle_of(prices, features[place], True)
    mark_paid(prices, nodes, False, 0)
    return count


def _opening_net_gain(tree: Tree) -> float:
    """Of the first two levels."""
    return float((tree.nodes["gain"][:3] - tree.nodes["price"][:3]).sum())
