"""Scout features against a finished tree: would any of them have won one of its nodes?"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gbfs.core.gradients import Gradients, count_lanes
from gbfs.core.histograms import add_row, build_histograms, new_histograms
from gbfs.core.jit import inner, kernel
from gbfs.core.losses import Loss
from gbfs.core.scratch import SCRATCH
from gbfs.core.settings import EngineSettings
from gbfs.core.slopes import slope_gain
from gbfs.core.splits import ANY_CUT, best_split, node_terms
from gbfs.core.table import Table
from gbfs.core.threads import count_parts, run_parts
from gbfs.core.tree import unsplit
from gbfs.core.vectors import WIDTH, load, store

_BATCH_BYTES = 160_000  # of histograms: they should stay in the processor's cache
_BYTES_A_ROW = 64  # more, since each batch sorts the rows again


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
    scratch: np.ndarray
    lines: np.ndarray  # (thread, 2 × output); no columns if slopes are off
    min_leaf: int


class Scout:
    def __init__(self, table: Table, loss: Loss, settings: EngineSettings) -> None:
        n_outputs, n_threads = loss.target.n_outputs, settings.n_threads
        self._table, self._visits = table, table.visits() * n_outputs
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
            np.zeros(n_threads, SCRATCH),
            np.empty((n_threads, 2 * n_outputs * settings.slopes)),
            settings.min_leaf,
        )

    def survey(
        self,
        features: np.ndarray,
        prices: np.ndarray,
        gradients: Gradients,
        nodes: np.ndarray,
        leaves: np.ndarray,
        by_node: bool = False,
        hurdles: np.ndarray | None = None,
    ) -> Report:
        """Try `features`, at `prices`, on every node that could split. `leaves` are the rows' slots."""
        _sum_nodes(gradients, nodes, leaves, self._desk)
        gain, closeness, slope = np.zeros((3, len(features)))
        report = Report(gain, closeness, np.zeros((by_node * len(nodes) // 2, len(features))), slope)
        parts = count_parts(self._visits[features].sum(), len(self._desk.scratch))
        asked = prices, prices if hurdles is None else hurdles
        run_parts(_survey, parts, self._table, features, *asked, gradients, nodes, leaves, self._desk, report)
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


@kernel
def _sum_nodes(gradients: Gradients, nodes: np.ndarray, leaves: np.ndarray, desk: _Desk) -> None:
    """Sum the gradients of every node, and of every slot as it was before the last level was split."""
    last_level, lanes = len(nodes) // 2, gradients.packed.shape[1]
    by_leaf, addends = desk.leaf_sums, gradients.packed.reshape(-1)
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
            node, is_leaf = nodes[index], nodes[index]["feature"] < 0
            if is_leaf:
                desk.sums[index, k] = by_leaf[node["slot"] * lanes + k]
            else:
                desk.sums[index, k] = desk.sums[2 * index + 1, k] + desk.sums[2 * index + 2, k]
            if node["rows"] and index < last_level and (is_leaf or 2 * index + 1 >= last_level):
                desk.totals[node["slot"], k] = desk.sums[index, k]


@kernel
def _survey(
    table: Table,
    features: np.ndarray,
    prices: np.ndarray,
    hurdles: np.ndarray,
    gradients: Gradients,
    nodes: np.ndarray,
    leaves: np.ndarray,
    desk: _Desk,
    report: Report,
    part: int,
    parts: int,
) -> None:
    """One pass over a column fills the deepest nodes. Their parents are sums, so that serves every level."""
    scratch, units, gains = desk.scratch[part], gradients.units, desk.scratch[part]["gains"]
    batch_size = len(desk.histograms) // len(desk.scratch) - 1
    histograms = desk.histograms[part * (batch_size + 1) :]
    spare, last_level = histograms[batch_size, 0], len(nodes) // 2
    scratch["destination"][0], n_slots, n_leaves = 0, 1, 1
    for index in range(last_level):
        if nodes[index]["feature"] >= 0:
            slot, above_last = nodes[2 * index + 2]["slot"], 2 * index + 1 < last_level
            scratch["destination"][slot] = slot if above_last else nodes[index]["slot"]
            n_slots, n_leaves = n_slots + above_last, n_leaves + 1
    first = np.int64(0)  # a literal would compile the builder once more
    stop = len(features) * (part + 1) // parts
    for start in range(len(features) * part // parts, stop, batch_size):
        batch = features[start : min(stop, start + batch_size)]
        build_histograms(
            table, batch, gradients.packed, leaves, n_leaves, first, n_slots, desk.totals, histograms, scratch
        )
        for index in range(last_level - 1, -1, -1):
            node = nodes[index]
            if node["rows"] == 0:
                continue
            terms = node_terms(desk.sums[index], units, node["rows"], desk.min_leaf)
            for position in range(len(batch)):
                column, histogram = table.columns[batch[position]], histograms[position, node["slot"]]
                if node["feature"] >= 0 and 2 * index + 1 < last_level:
                    right = histograms[position, nodes[2 * index + 2]["slot"]]
                    for k in range(len(units)):
                        for code in range(0, column["bins"] + 1, WIDTH):
                            store(histogram[k], code, load(histogram[k], code) + load(right[k], code))
                gains[position] = best_split(histogram, column, units, terms, ANY_CUT, spare, scratch).gain
                if index == 0 and desk.lines.size:
                    report.slope[start + position] = slope_gain(
                        histogram, column, table.positions, units, desk.lines[part]
                    )
            _note(gains[: len(batch)], start, index, node["rival"], prices, hurdles, report)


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
