"""Scout features against a finished tree: would any of them have won one of its nodes?"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gbfs.core.ceilings import most_of_children, sum_sides
from gbfs.core.gradients import Gradients, count_lanes
from gbfs.core.histograms import add_histogram, add_row, build_histograms, new_histograms
from gbfs.core.jit import Bound, brief_kernel, inner, kernel
from gbfs.core.losses import Loss
from gbfs.core.scratch import SCRATCH
from gbfs.core.settings import EngineSettings
from gbfs.core.slopes import slope_gain
from gbfs.core.splits import ANY_CUT, best_split, node_terms
from gbfs.core.table import Table
from gbfs.core.threads import count_parts, run_parts
from gbfs.core.tree import unsplit

_BATCH_BYTES = 160_000  # of histograms: they should stay in the processor's cache
_BYTES_A_ROW = 64  # more, since each batch sorts the rows again
_MANY_FEATURES = 100  # the ceilings take as long as several

_PLAN = np.dtype(
    [
        ("place", np.int64),  # the slot of the node's histogram
        ("tried", np.bool_),
        ("parted", np.bool_),  # a node below it is tried, so its children have a histogram each
    ],
    align=True,
)


class Report(NamedTuple):
    """For each feature, how it did at the node where it came closest to winning."""

    gain: np.ndarray
    closeness: np.ndarray  # gain / max(price + rival, hurdle): from 1 on, it would have won
    by_node: np.ndarray  # (node, feature): the gain at every node that could split. No rows unless asked for.
    slope: np.ndarray  # the gain of its slope, which has no part in the others; 0 if slopes are off


class _Desk(NamedTuple):
    histograms: np.ndarray  # (thread × (batch + 1), slot, output, code); the extra one is to sort levels in
    sums: np.ndarray  # (node, output)
    totals: np.ndarray  # (slot, output)
    leaf_sums: np.ndarray  # slot × lane
    sides: np.ndarray  # for the ceilings
    plan: np.ndarray  # by node
    scratch: np.ndarray
    lines: np.ndarray  # (thread, 2 × output); no columns if slopes are off
    min_leaf: int


class Scout:
    def __init__(self, table: Table, loss: Loss, settings: EngineSettings) -> None:
        n_outputs, n_threads = loss.target.n_outputs, settings.n_threads
        self._visits = table.visits() * n_outputs
        n_slots = 2 ** (settings.max_depth - 1)
        fitting = (_BATCH_BYTES + _BYTES_A_ROW * table.n_rows) // new_histograms(
            table, 1, n_slots, n_outputs
        ).nbytes
        batch = min(max(fitting // 4 * 4, 8), 64)  # columns are filled four at a time
        self._root = unsplit(3, table.n_rows)
        self._desk = _Desk(
            new_histograms(table, n_threads * (batch + 1), n_slots, n_outputs),
            np.empty((4 * n_slots - 1, n_outputs), np.int64),
            np.empty((n_slots, n_outputs), np.int64),
            np.empty(2 * n_slots * count_lanes(n_outputs), np.int64),
            np.empty((6 * n_slots, n_outputs, 2, 2)),
            np.empty(4 * n_slots - 1, _PLAN),
            np.zeros(n_threads, SCRATCH),
            np.empty((n_threads, 2 * n_outputs * settings.slopes)),
            settings.min_leaf,
        )
        self._plan, self._survey = Bound(_plan, self._desk), Bound(_survey, table, self._desk)

    def survey(
        self,
        features: np.ndarray,
        prices: np.ndarray,
        gradients: Gradients,
        nodes: np.ndarray,
        leaves: np.ndarray,
        by_node: bool = False,
        hurdles: np.ndarray | None = None,
        from_closeness: float = 0.0,
    ) -> Report:
        """Try `features`, at `prices`, on every node that could split. `leaves` are the rows' slots.

        A feature whose closeness is below `from_closeness` may be reported as less close than it is.
        """
        features, prices = np.ascontiguousarray(features, np.int64), np.ascontiguousarray(prices, np.float64)
        asked = prices, prices if hurdles is None else np.ascontiguousarray(hurdles, np.float64)
        is_pruned = from_closeness and len(features) >= _MANY_FEATURES
        least = (from_closeness, asked[0].min(), asked[1].min()) if is_pruned else (0.0, 0.0, 0.0)
        counts = self._plan(gradients, nodes, leaves, *least)
        gain, closeness, slope = np.zeros((3, len(features)))
        report = Report(gain, closeness, np.zeros((by_node * len(nodes) // 2, len(features))), slope)
        parts = count_parts(self._visits[features].sum(), len(self._desk.scratch))
        run_parts(self._survey, parts, features, *asked, gradients, nodes, leaves, report, *counts)
        return report

    def survey_root(self, features: np.ndarray, gradients: Gradients) -> Report:
        """Each feature's best cut of all rows, and its slope."""
        return self.survey(features, np.ones(len(features)), gradients, *self._root)

    def root_gains(self, features: np.ndarray, gradients: Gradients, margin: float = 0.0) -> np.ndarray:
        """Each feature's best gain on all rows, by a slope or by a cut less `margin`. It is at least 0."""
        report = self.survey_root(features, gradients)
        return np.maximum(report.gain - margin, report.slope)


def survey_root(table: Table, features: np.ndarray, loss: Loss, settings: EngineSettings) -> Report:
    """`Scout.survey_root`, for one look at the present gradients."""
    return Scout(table, loss, replace(settings, max_depth=1)).survey_root(features, loss.gradients)


def root_gains(table: Table, features: np.ndarray, loss: Loss, settings: EngineSettings) -> np.ndarray:
    """`Scout.root_gains`, for one look at the present gradients."""
    return Scout(table, loss, replace(settings, max_depth=1)).root_gains(features, loss.gradients)


@brief_kernel
def _plan(
    desk: _Desk,
    gradients: Gradients,
    nodes: np.ndarray,
    leaves: np.ndarray,
    share: float,
    price: float,
    hurdle: float,
) -> tuple[int, int]:
    """Choose the nodes to try, and give each a histogram. Return how many that takes, and the leaves' number.

    With a `share`, no node is tried where a feature at this price and hurdle could not come so close.
    """
    _sum_nodes(gradients, nodes, leaves, desk)
    if share:
        sum_sides(gradients, leaves, nodes, desk.sides)
    plan, units = desk.plan, gradients.units
    for index in range(len(nodes) - 1, -1, -1):
        node, own = nodes[index], plan[index]
        own["tried"] = own["parted"] = False
        if node["rows"] and index < len(nodes) // 2:
            terms = node_terms(desk.sums[index], units, node["rows"], desk.min_leaf, desk.scratch[0])
            most = most_of_children(desk.sides[index], units) - terms.own if share else 0.0
            own["tried"] = terms.least <= terms.most and most >= share * max(price + node["rival"], hurdle)
            for child in range(2 * index + 1, 2 * index + 3):
                own["parted"] |= plan[child]["tried"] | plan[child]["parted"]
    plan[0]["place"], n_places, n_leaves = 0, 1, 0
    for index in range(len(nodes)):
        node, own = nodes[index], plan[index]
        if node["feature"] >= 0:
            plan[2 * index + 1]["place"] = own["place"]
            plan[2 * index + 2]["place"] = n_places if own["parted"] else own["place"]
            n_places += own["parted"]
        elif node["rows"]:
            n_leaves += 1
            for part in range(len(desk.scratch)):
                desk.scratch[part]["destination"][node["slot"]] = own["place"]
        if node["rows"] and (index == 0 or plan[(index - 1) // 2]["parted"]):
            for k in range(len(units)):
                desk.totals[own["place"], k] = desk.sums[index, k]
    return n_places, n_leaves


@inner
def _sum_nodes(gradients: Gradients, nodes: np.ndarray, leaves: np.ndarray, desk: _Desk) -> None:
    lanes, by_leaf, addends = gradients.packed.shape[1], desk.leaf_sums, gradients.packed.reshape(-1)
    for cell in range(len(by_leaf)):
        by_leaf[cell] = 0
    if nodes[0]["feature"] < 0:
        for k in range(len(gradients.units)):
            by_leaf[k] = gradients.units[k]["total"]
    else:
        for i in range(len(leaves)):
            add_row(by_leaf, leaves[i] * lanes, addends, i * lanes, lanes)
    for k in range(len(gradients.units)):
        for index in range(len(nodes) - 1, -1, -1):
            if nodes[index]["feature"] < 0:
                desk.sums[index, k] = by_leaf[nodes[index]["slot"] * lanes + k]
            else:
                desk.sums[index, k] = desk.sums[2 * index + 1, k] + desk.sums[2 * index + 2, k]


@kernel
def _survey(
    table: Table,
    desk: _Desk,
    features: np.ndarray,
    prices: np.ndarray,
    hurdles: np.ndarray,
    gradients: Gradients,
    nodes: np.ndarray,
    leaves: np.ndarray,
    report: Report,
    n_places: int,
    n_leaves: int,
    part: int,
    parts: int,
) -> None:
    """One pass over a column fills the deepest nodes. Their parents are sums, so that serves every level."""
    scratch, units, gains = desk.scratch[part], gradients.units, desk.scratch[part]["gains"]
    batch_size = len(desk.histograms) // len(desk.scratch) - 1
    histograms = desk.histograms[part * (batch_size + 1) :]
    spare, plan, totals = histograms[batch_size, 0], desk.plan, desk.totals
    stop = len(features) * (part + 1) // parts
    for start in range(len(features) * part // parts, stop, batch_size):
        batch = features[start : min(stop, start + batch_size)]
        build_histograms(
            table, batch, gradients.packed, leaves, n_leaves, 0, n_places, totals, histograms, scratch, 0, 1
        )
        for index in range(len(nodes) // 2 - 1, -1, -1):
            node, place = nodes[index], plan[index]["place"]
            for position in range(len(batch) if plan[index]["parted"] else 0):
                left, right = histograms[position, place], histograms[position, plan[2 * index + 2]["place"]]
                add_histogram(left, right, len(units), table.columns[batch[position]])
            if plan[index]["tried"]:
                terms = node_terms(desk.sums[index], units, node["rows"], desk.min_leaf, scratch)
                for position in range(len(batch)):
                    column, histogram = table.columns[batch[position]], histograms[position, place]
                    gains[position] = best_split(
                        histogram, column, units, terms, ANY_CUT, spare, scratch
                    ).gain
                _note(gains[: len(batch)], start, index, node["rival"], prices, hurdles, report)
        for position in range(len(batch) if desk.lines.size else 0):
            column, lines = table.columns[batch[position]], desk.lines[part]
            report.slope[start + position] = slope_gain(
                histograms[position, 0], column, table.positions, units, lines
            )


@inner
def _note(
    gains: np.ndarray,
    start: int,
    node: int,
    rival: float,
    prices: np.ndarray,
    hurdles: np.ndarray,
    report: Report,
) -> None:
    """Enter a batch's gains at one node in the report."""
    for position in range(len(gains)):
        place, gain = np.uint64(start + position), gains[position]
        if len(report.by_node):
            report.by_node[node, place] = gain
        closeness = gain / max(prices[place] + rival, hurdles[place], 1e-9)
        report.gain[place] = gain if closeness > report.closeness[place] else report.gain[place]
        report.closeness[place] = max(report.closeness[place], closeness)
