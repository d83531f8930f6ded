"""Grow one tree, level by level, on a working set of features. Its root's histograms give the slopes too."""

from typing import NamedTuple

import numpy as np

from gbfs.core.forest import find_all_leaves
from gbfs.core.gradients import Gradients, gradient_of, hessian_of
from gbfs.core.histograms import MAX_BATCH, add_histogram, build_histograms, new_histograms
from gbfs.core.jit import Bound, inlined, inner, kernel
from gbfs.core.losses import Loss
from gbfs.core.partition import send_right
from gbfs.core.prices import Prices, hurdle_of, mark_paid, precedence, price_of
from gbfs.core.ranks import rank_gain, tail_gain
from gbfs.core.scratch import SCRATCH
from gbfs.core.settings import EngineSettings
from gbfs.core.slopes import best_slope, slope_gain
from gbfs.core.splits import ANY_CUT, best_split, chance_gain, node_terms, record_split
from gbfs.core.table import CHUNK, Table
from gbfs.core.threads import count_parts, run_parts
from gbfs.core.tree import LEAST_GAIN, NODE, Tree, clear
from gbfs.core.vectors import WIDTH, load, store

NOTHING_GIVEN = np.empty((0, 2), np.int64)

# Threads share the rows of a tall table with few features, since each would else read every row's gradient.
_FEW_FEATURES = 64
_MANY_ROWS = 10_000  # for each thread


class Growth(NamedTuple):
    features: np.ndarray  # the working set
    histograms: np.ndarray  # (feature, slot, output, code), and one more for each thread to sort levels in
    gains: np.ndarray  # (slot, feature)
    slopes: np.ndarray  # (feature, 1 + 2 × output): its gain, then its lines. No rows if slopes are off.
    sums: np.ndarray  # (node, output)
    totals: np.ndarray  # (thread, slot, output)
    slots: np.ndarray  # by row
    scratch: np.ndarray  # by thread
    row_parts: int  # 1 if threads share the features. Each further part has a set of histograms of its own.
    min_leaf: int
    learning_rate: float
    check_ranks: bool  # in regression, a paying split must pass on ranks too


class Grower:
    """Grows trees for the present gradients and prices. `leaves` holds each row's slot in the latest one."""

    def __init__(self, table: Table, loss: Loss, prices: Prices, settings: EngineSettings) -> None:
        self._table, self._loss, self._prices, self._settings = table, loss, prices, settings
        self._n_outputs = loss.target.n_outputs
        self._n_slots = 2**settings.max_depth
        self.n_codes = int(table.columns["bins"].max()) + 1
        self._visits = table.visits() * self._n_outputs
        self._scratch = np.zeros(settings.n_threads, SCRATCH)
        self._histograms = self._new_histograms(1)
        self.bytes_per_feature = self._histograms.nbytes
        self.leaves = np.zeros(table.n_rows, np.uint8)
        self._follow = Bound(find_all_leaves, table, self.leaves, self._scratch)
        self._listed: bytes | None = None
        self.work_on(np.empty(0, np.int64))

    def _new_histograms(self, n_features: int) -> np.ndarray:
        return new_histograms(self._table, n_features, self._n_slots // 2, self._n_outputs)

    def work_on(self, features: np.ndarray) -> None:
        self.features = features
        if self._listed == (listed := features.tobytes()):
            return
        self._listed, features = listed, features.astype(np.int64)
        visits = int(self._visits[features].sum())
        self._parts = count_parts(visits / 2, self._settings.n_threads)
        self.is_serial, self.steps = self._parts == 1, 2 * visits + 8 * self._loss.scores.size  # of a round
        is_tall = len(features) <= _FEW_FEATURES and self._table.n_rows >= _MANY_ROWS * self._parts
        row_parts = self._parts if is_tall else 1
        if len(self._histograms) < (needed := len(features) * row_parts + self._parts):
            self._histograms = self._new_histograms(needed * 5 // 4 + 16)
        growth = Growth(
            features,
            self._histograms,
            np.empty((self._n_slots // 2, len(features))),
            np.empty((len(features) * self._settings.slopes, 1 + 2 * self._n_outputs)),
            np.empty((2 * self._n_slots - 1, self._n_outputs), np.int64),
            np.empty((self._parts, self._n_slots, self._n_outputs), np.int64),
            self.leaves,
            self._scratch,
            row_parts,
            self._settings.min_leaf,
            self._settings.learning_rate,
            self._loss.target.n_classes == 0,
        )
        self.state = self._table, self._loss.gradients, self._prices, growth
        offers = features, growth.slopes, growth.check_ranks, growth.learning_rate, self._scratch
        self._grow, self._best_slope = (
            Bound(grow_stages, *self.state),
            Bound(best_slope, *self.state[:3], *offers),
        )

    def grow(self, given: np.ndarray = NOTHING_GIVEN) -> Tree:
        """`given` holds (feature, cut or ANY_CUT) for the first nodes, which split so at any price."""
        nodes, values = np.empty(2 * self._n_slots - 1, NODE), np.empty((self._n_slots, self._n_outputs))
        job = given, nodes, values
        last = 2 * self._settings.max_depth
        if self.is_serial:  # one call, since Python between the stages would take as long as a small tree
            return Tree(nodes, values, *self._grow(*job, 0, last, 0, 1))
        for stage in range(0, last, 2):
            self._grow(*job, stage, stage, 0, 1)
            run_parts(self._grow, self._parts, *job, stage + 1, stage + 1)
        return Tree(nodes, values, *self._grow(*job, last, last, 0, 1))

    def better_slope(self, tree: Tree) -> Tree | None:
        """The best slope on the gradients that `tree` was just grown on, if it nets more."""
        nodes, values = np.empty(len(tree.nodes), NODE), np.empty((self.n_codes, self._n_outputs))
        gain, price = self._best_slope(max(tree.net_gain, 0.0), nodes, values)
        return Tree(nodes, values, gain, price) if gain else None

    def follow(self, slope: Tree) -> None:
        """Let `leaves` be those of a slope: the rows' codes."""
        self._follow(slope.nodes)


@kernel
def grow_stages(
    table: Table,
    gradients: Gradients,
    prices: Prices,
    growth: Growth,
    given: np.ndarray,
    nodes: np.ndarray,
    values: np.ndarray,
    first_stage: int,
    last_stage: int,
    part: int,
    parts: int,
) -> tuple[float, float]:
    """Plant the root, then for each level find the gains and split. Each of those steps is a stage.

    Threads can share the odd stages, which find gains. The last stage returns the tree's gain and price.
    """
    for stage in range(first_stage, last_stage + 1):
        if stage == 0:
            clear(nodes, values)
            _plant(gradients.units, growth, nodes)
            continue
        if stage % 2 or growth.row_parts > 1:
            _find_gains(table, gradients, growth, nodes, stage, part, parts)
        if stage % 2 == 0:
            _split_level(table, gradients, prices, growth, given, nodes, stage // 2 - 1)
    if last_stage % 2 or 2 << last_stage // 2 < len(nodes):
        return 0.0, 0.0
    mark_paid(prices, nodes, False, 0)
    return _finish(gradients.units, growth, nodes, values)


@inner
def _plant(units: np.ndarray, growth: Growth, nodes: np.ndarray) -> None:
    nodes[0]["rows"] = len(growth.slots)
    for i in range(len(growth.slots)):
        growth.slots[i] = 0
    for k in range(len(units)):
        growth.sums[0, k] = units[k]["total"]


@inner
def _route(growth: Growth, nodes: np.ndarray, depth: int, part: int) -> tuple[int, int]:
    """Say where a level's rows are summed, and return the range of those slots.

    Of two siblings only the smaller is summed, into the right one's slot. The other is their parent,
    still in the left one's slot, less that.
    """
    destination, totals = growth.scratch[part]["destination"], growth.totals[part]
    for slot in range(1 << depth):
        destination[slot] = growth.histograms.shape[1] - 1
    first, last = 256, 0
    for right in range((2 << depth) - 2, (1 << depth) - 2, -2):
        if nodes[right]["rows"]:
            smaller = right - 1 if depth and nodes[right - 1]["rows"] < nodes[right]["rows"] else right
            slot = destination[nodes[smaller]["slot"]] = nodes[right]["slot"]
            first, last = min(first, slot), max(last, slot + 1)
            for k in range(totals.shape[1]):
                totals[slot, k] = growth.sums[smaller, k]
    return first, last


@inner
def _find_gains(
    table: Table, gradients: Gradients, growth: Growth, nodes: np.ndarray, stage: int, part: int, parts: int
) -> None:
    """Find each feature's best gain at each node of a level.

    Threads that share the rows only sum them. The next stage comes here again, to add up their parts.
    """
    scratch, totals, histograms = growth.scratch[part], growth.totals[part], growth.histograms
    depth, n_features = (stage - 1) // 2, len(growth.features)
    first, last = _route(growth, nodes, depth, part)
    if last == 0:
        return
    spare = histograms[len(histograms) - 1 - part, 0]
    row_part, row_parts = part % growth.row_parts, growth.row_parts
    part, parts = part // row_parts, max(1, parts // row_parts)
    stop = n_features * (part + 1) // parts
    for start in range(n_features * part // parts, stop, MAX_BATCH):
        batch = growth.features[start : min(stop, start + MAX_BATCH)]
        own = histograms[start + row_part * n_features :]
        if stage % 2:
            rows = gradients.packed, growth.slots, 1 << depth
            build_histograms(table, batch, *rows, first, last, totals, own, scratch, row_part, row_parts)
            if row_parts > 1:
                return
        for other in range(n_features, row_parts * n_features):
            column, sums = table.columns[batch[other % n_features]], own[other % n_features]
            for slot in range(first, last):
                add_histogram(sums[slot], own[other, slot], totals.shape[1], column)
        for index in range((1 << depth) - 1, (2 << depth) - 1):
            node = nodes[index]
            if node["rows"] == 0:
                continue
            terms = node_terms(growth.sums[index], gradients.units, node["rows"], growth.min_leaf, scratch)
            for position in range(len(batch)):
                column, histogram = table.columns[batch[position]], own[position, node["slot"]]
                if index % 2:
                    sibling = nodes[index + 1]
                    summed = own[position, sibling["slot"]]
                    is_smaller = node["rows"] < sibling["rows"]
                    _subtract(histogram[: totals.shape[1]], summed, column["bins"] + 1, is_smaller)
                if index == 0 and len(growth.slopes):
                    slope = growth.slopes[start + position]
                    slope[0] = slope_gain(histogram, column, table.positions, gradients.units, slope[1:])
                split = best_split(histogram, column, gradients.units, terms, ANY_CUT, spare, scratch)
                growth.gains[node["slot"], start + position] = split.gain


@inlined
def _subtract(left: np.ndarray, right: np.ndarray, n_codes: int, left_is_smaller: bool) -> None:
    for k in range(len(left)):
        for start in range(0, n_codes, WIDTH):
            smaller = load(right[k], start)
            larger = load(left[k], start) - smaller
            store(left[k], start, smaller if left_is_smaller else larger)
            store(right[k], start, larger if left_is_smaller else smaller)


@inner
def _split_level(
    table: Table,
    gradients: Gradients,
    prices: Prices,
    growth: Growth,
    given: np.ndarray,
    nodes: np.ndarray,
    depth: int,
) -> None:
    """Split the level's nodes in order of net gain. What one split pays for is free for the next."""
    level = range((1 << depth) - 1, (2 << depth) - 1)
    scratch, units = growth.scratch[0], gradients.units
    spare = growth.histograms[len(growth.histograms) - 1, 0]
    next_slot = 1
    for index in range(level.start):
        next_slot += nodes[index]["feature"] >= 0
    # A free root may owe its toll to the splits below it, since features that interact show little alone.
    lowest_net, least = np.inf, -units[0]["toll"] if depth == 0 and len(nodes) > 3 else 0.0
    while True:
        net, index, position = _best_offer(prices, growth, given, nodes, level.start, level.stop, least)
        if net <= least + LEAST_GAIN:
            return
        node, left, right = nodes[index], 2 * index + 1, 2 * index + 2
        feature, histogram = growth.features[position], growth.histograms[position, node["slot"]]
        terms = node_terms(growth.sums[index], units, node["rows"], growth.min_leaf, scratch)
        cut = given[index, 1] if index < len(given) else ANY_CUT
        split = best_split(histogram, table.columns[feature], units, terms, cut, spare, scratch)
        record_split(histogram, table.columns[feature], split, units, spare, scratch, node, growth.sums[left])
        node["feature"] = feature
        node["price"], node["bag"] = price_of(prices, feature)
        refused = split.gain == -np.inf
        hurdle = hurdle_of(prices, feature, True)
        if growth.check_ranks and hurdle > 0 and index >= len(given):
            by_rank = rank_gain(
                table, node, gradients.packed.reshape(-1), growth.sums[index, 0], growth.slots, scratch
            )
            by_tail = tail_gain(scratch["tally"], units[0]["ridge"])
            refused = (
                max(by_rank / units[0]["ridge"], by_tail) - chance_gain(split.n_levels) - units[0]["toll"]
                <= hurdle
            )
        if refused:
            growth.gains[node["slot"], position] = -np.inf
            node["feature"] = node["bag"] = -1
            node["gain"] = node["price"] = 0.0
            continue
        node["rival"] = lowest_net = min(lowest_net, max(net, 0.0))
        for other, gain in enumerate(growth.gains[node["slot"]]):
            if (
                other != position
                and gain > node["runner_up"]
                and gain > hurdle_of(prices, growth.features[other], True)
            ):
                node["runner_up"] = max(node["runner_up"], gain - price_of(prices, growth.features[other])[0])
        mark_paid(prices, nodes[index : index + 1], True, 0)
        moved = 0
        for start in range(0, len(growth.slots), CHUNK):
            moved += send_right(table, node, next_slot, start, growth.slots[start : start + CHUNK], scratch)
        nodes[left]["rows"], nodes[left]["slot"] = node["rows"] - moved, node["slot"]
        nodes[right]["rows"], nodes[right]["slot"] = moved, next_slot
        next_slot += 1
        for k in range(len(units)):
            growth.sums[right, k] = growth.sums[index, k] - growth.sums[left, k]


@inner
def _best_offer(
    prices: Prices, growth: Growth, given: np.ndarray, nodes: np.ndarray, first: int, last: int, least: float
) -> tuple[float, int, int]:
    """The highest net gain that clears its hurdle at an unsplit node, that node, and its feature's place."""
    best, best_node, best_position = least, -1, -1
    for index in range(first, last):
        if nodes[index]["rows"] == 0 or nodes[index]["feature"] >= 0:
            continue
        gains = growth.gains[nodes[index]["slot"]]
        for position in range(len(gains)):
            feature = growth.features[position]
            if index < len(given):
                if feature == given[index, 0] and gains[position] > -np.inf:
                    return np.inf, index, position
            elif gains[position] >= best and gains[position] > (hurdle_of(prices, feature, True) or least):
                net = gains[position] - price_of(prices, feature)[0]
                if net > best or (
                    net == best
                    and index == best_node
                    and precedence(prices, feature) < precedence(prices, growth.features[best_position])
                ):
                    best, best_node, best_position = net, index, position
    return best, best_node, best_position


@inner
def _finish(units: np.ndarray, growth: Growth, nodes: np.ndarray, values: np.ndarray) -> tuple[float, float]:
    """Give each leaf α times its Newton step. Return the tree's gain and price."""
    gain = price = 0.0
    for index in range(len(nodes)):
        node = nodes[index]
        gain += node["gain"]
        price += node["price"]
        if node["rows"] and node["feature"] < 0:
            for k in range(len(units)):
                total = growth.sums[index, k]
                step = units[k]["leaf"] * gradient_of(total) / (hessian_of(total) + units[k]["ridge"])
                values[node["slot"], k] = growth.learning_rate * step
    return gain, price
