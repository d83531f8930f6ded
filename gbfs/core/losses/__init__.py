"""The model's running scores on a set of rows. Each loss has a file here, which `Loss.add` calls."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gbfs.core.gradients import UNIT, Gradients, count_lanes, pack, scale_for, scale_suits, set_unit
from gbfs.core.jit import Bound, brief_kernel, inner, inner_sum, kernel
from gbfs.core.losses.cox import RiskSets, cox, risk_sets
from gbfs.core.losses.gaussian import EXACT_FIT, profiled, squared_error
from gbfs.core.losses.logistic import logistic
from gbfs.core.losses.softmax import softmax
from gbfs.core.settings import EngineSettings
from gbfs.core.threads import count_parts, run_parts

_BLOCK = 1024  # rows
_SHRUNK = 0.7, 0.5, 0.35, 0.25
_STAGGER = 8  # one more cache line for each row of scratch space, so that they do not evict each other


@dataclass(frozen=True)
class Target:
    """What a model should predict."""

    # float64: class numbers (-1: unknown), a standardised quantity, or times with the sign bit of censoring
    values: np.ndarray
    n_classes: int  # 0 for regression, and 1 for survival, whose one class is the event
    weights: np.ndarray | None = None  # with mean 1
    offset: np.ndarray | None = None  # (output, row): what the covariates add to the constant model's scores

    @property
    def n_outputs(self) -> int:
        return self.n_classes if self.n_classes > 2 else 1

    @property
    def is_censored(self) -> bool:
        return self.n_classes == 1

    @property
    def rarest(self) -> int:
        """The rows of the smallest class, or those with an event."""
        if self.is_censored:
            return len(self.risk_sets.moments)
        return int(np.bincount(self.values.astype(np.intp)).min())

    @property
    def n_informative(self) -> int:
        """The rows, or for survival the events, since a censored row tells little."""
        return self.rarest if self.is_censored else len(self.values)

    @cached_property
    def risk_sets(self) -> RiskSets:
        return risk_sets(self.values, self.weights)

    def of_rows(self, rows: np.ndarray, learned: np.ndarray) -> "Target":
        """As a model sees them that knows only the rows `learned`. A class that those lack has no weight."""
        values, weights = (
            self.values[rows],
            np.ones(len(self.values)) if self.weights is None else self.weights,
        )
        if self.n_classes > 1:
            weights = weights * np.isin(self.values, self.values[learned])
        elif not self.is_censored:
            values = values - np.average(self.values[learned], weights=weights[learned])
        weights = weights[rows] / (weights[rows].mean() or 1)
        return replace(self, values=values, weights=None if (weights == 1).all() else weights, offset=None)

    def constant_scores(self) -> np.ndarray:
        """The scores of the best model that uses no feature."""
        if self.n_classes < 2:
            return np.zeros(1)
        counts = np.bincount(self.values.astype(np.intp), self.weights, self.n_classes)
        logs = np.log(np.maximum(counts / counts.sum(), 1e-12))
        return logs if self.n_classes > 2 else logs[1:] - logs[0]


class LossRows(NamedTuple):
    target: np.ndarray
    weights: np.ndarray  # one block of ones, if the rows have no weights
    scores: np.ndarray  # (outputs, rows)
    # Sums are kept by block of rows, so that they do not depend on the number of threads.
    sums: np.ndarray  # (blocks, 2 + 3 × outputs): loss, hits, then |g|, packed h and real h by output
    packed_sums: np.ndarray  # (blocks, outputs)
    scratch: np.ndarray  # (threads, 2 × outputs + 2, rows of a block)
    packed_scratch: np.ndarray  # (threads, outputs, rows of a block)


class Loss:
    """Log loss, the Gaussian likelihood with its variance re-estimated, or Cox's, as trees are added.

    `mean` is the loss of an average row, in nats. Cox's grows with the number of rows, so it is counted from
    the constant model's. `score` is the accuracy, or for regression the mean squared error. `step` is
    "newton" or "gradient", or None on rows that need no gradients.
    """

    def __init__(
        self, target: Target, start: np.ndarray, step: str | None, n_threads: int, toll: float = 0.0
    ) -> None:
        n_rows, n_outputs = len(target.values), target.n_outputs
        self.target = target
        self.scores = np.repeat(start[:, None], n_rows, axis=1)
        packed = np.zeros((n_rows if step else 0, count_lanes(n_outputs)), np.int64)
        self.gradients = Gradients(packed, np.ones(n_outputs, UNIT))
        self.gradients.units["toll"] = toll
        # Risk sets tie all rows together, so those make one block.
        block = n_rows if target.is_censored else min(n_rows, _BLOCK)
        self._parts = 1 if target.is_censored else count_parts(8 * self.scores.size, n_threads)
        self._origin = self.mean = 0.0
        rows = LossRows(
            np.require(target.values, np.float64, ["C", "W"]),
            np.ones(block) if target.weights is None else np.require(target.weights, np.float64, ["C", "W"]),
            self.scores,
            np.zeros((-(-n_rows // block), 2 + 3 * n_outputs)),
            np.zeros((-(-n_rows // block), n_outputs), np.int64),
            np.empty((self._parts, 2 * n_outputs + 2, block + _STAGGER)),
            np.empty((self._parts, n_outputs, block + _STAGGER), np.int64),
        )
        self.state = rows, target.n_classes, step == "gradient"
        self.can_coast = self._parts == 1 and not target.is_censored
        state = rows, self.gradients, *self.state[1:]
        self._add, self._settle = Bound(add_to_rows, *state), Bound(settle, *state)
        if target.is_censored:
            by_exit = np.empty((int(target.risk_sets.exits.max()) | 1) + 1)
            self._add = Bound(_add_cox, rows, self.gradients, step == "gradient", target.risk_sets, by_exit)
        self.refresh()
        if target.is_censored:
            self._origin, self.mean = self.mean, 0.0
        if target.offset is not None:
            self.scores += target.offset
            self.refresh()

    def refresh(self) -> None:
        """Bring the loss and gradients up to date with `scores`, which the caller has changed."""
        self.add(np.zeros(self.scores.shape[1], np.uint8), np.zeros((1, len(self.scores))))

    def add(self, leaves: np.ndarray, values: np.ndarray) -> None:
        """Add `values[leaves[i]]` to row i's scores, and bring the loss and gradients up to date."""
        run_parts(self._add, self._parts, leaves, values)
        self.take_note(*self._settle())

    def take_note(self, mean: float, score: float, rescaled: bool) -> None:
        """Of what `settle` returned."""
        self.mean, self.score = mean - self._origin, score
        if rescaled:
            self.refresh()

    @property
    def error(self) -> float:
        """What held-out rows judge a price by: the log loss, or the squared error.

        For survival it is 1 less Cox and Snell's R², which is what the squared error is to regression.
        """
        if self.target.is_censored:
            return math.exp(min(2 * self._least_mean(), 100.0))
        return self.mean if self.target.n_classes else self.score

    def _least_mean(self) -> float:
        """Over a few scales of the scores: a risk counts by its order, and few events overstate it."""
        tried, least = Loss(replace(self.target, offset=None), np.zeros(1), None, 1), self.mean
        for scale in _SHRUNK:
            tried.scores[:] = scale * self.scores
            tried.refresh()
            if tried.mean >= least:  # the loss is convex
                break
            least = tried.mean
        return least

    @property
    def is_exact(self) -> bool:
        return self.target.n_classes == 0 and self.score <= EXACT_FIT


def training_loss(target: Target, settings: EngineSettings) -> Loss:
    """The loss of the constant model, with its gradients."""
    return Loss(target, target.constant_scores(), settings.step, settings.n_threads, settings.min_split_gain)


@kernel
def add_to_rows(
    rows: LossRows,
    gradients: Gradients,
    n_classes: int,
    flat_hessian: bool,
    leaves: np.ndarray,
    values: np.ndarray,
    part: int,
    parts: int,
) -> None:
    n_outputs, n_rows = rows.scores.shape
    scratch, size = rows.scratch[part], rows.scratch.shape[2] - _STAGGER
    for block in range(len(rows.sums) * part // parts, len(rows.sums) * (part + 1) // parts):
        first, last = block * size, min(n_rows, (block + 1) * size)
        target, sums = rows.target[first:last], rows.sums[block]
        weights = rows.weights[first:] if len(rows.weights) == n_rows else rows.weights
        for k in range(n_outputs):
            add_leaf_values(rows.scores[k][first:last], leaves[first:last], values, k)
        if n_classes == 0:
            sums[0] = squared_error(rows.scores[0][first:], target, weights, scratch[0])
        elif n_classes == 2:
            sums[0], sums[1] = logistic(rows.scores[0][first:], target, weights, scratch[0], scratch[1])
        else:
            sums[0], sums[1] = softmax(rows.scores, first, target, weights, scratch)
        for k in range(n_outputs if gradients.packed.size else 0):
            g, h = scratch[k], scratch[n_outputs + k]
            if flat_hessian and n_classes > 0:
                sums[3 * k + 4] = _total(h[: last - first])
            h = weights if flat_hessian or n_classes == 0 else h
            packed = gradients.packed.reshape(-1)[first:] if n_outputs == 1 else rows.packed_scratch[part, k]
            totals = pack(g, h, gradients.units[k], packed[: last - first])
            sums[3 * k + 2], sums[3 * k + 3], rows.packed_sums[block, k] = totals
        if n_outputs > 1:
            _transpose(rows.packed_scratch[part], gradients.packed[first:last])


@kernel
def _add_cox(
    rows: LossRows,
    gradients: Gradients,
    flat_hessian: bool,
    sets: RiskSets,
    by_exit: np.ndarray,
    leaves: np.ndarray,
    values: np.ndarray,
    _part: int,
    _parts: int,
) -> None:
    """A kernel of its own, so that only a survival fit waits for it to compile."""
    scores, sums, g, h = rows.scores[0], rows.sums[0], rows.scratch[0, 0], rows.scratch[0, 1]
    add_leaf_values(scores, leaves, values, 0)
    sums[0] = cox(scores, sets, rows.weights, g, h, by_exit)
    if gradients.packed.size:
        if flat_hessian:
            sums[4], h = _total(h[: len(scores)]), rows.weights
        sums[2], sums[3], rows.packed_sums[0, 0] = pack(
            g, h, gradients.units[0], gradients.packed.reshape(-1)
        )


@brief_kernel
def settle(
    rows: LossRows, gradients: Gradients, n_classes: int, flat_hessian: bool
) -> tuple[float, float, bool]:
    """Return the mean loss, the score, and whether the rows must be packed again at new scales."""
    sums, n_rows = rows.sums, len(rows.target)
    totals = sums[0]
    for block in range(1, len(sums)):
        for j in range(len(totals)):
            totals[j] += sums[block, j]
    mean, score, precision = totals[0] / n_rows, totals[1] / n_rows, 1.0
    if n_classes == 0:
        score, (mean, precision) = mean, profiled(mean)
    units, rescaled = gradients.units[: gradients.packed.size], False
    for k in range(len(units)):
        rescaled |= not scale_suits(units[k]["g_scale"], totals[3 * k + 2])
        rescaled |= not scale_suits(units[k]["h_scale"], totals[3 * k + 3])
    for k in range(len(units)):
        unit = units[k]
        if rescaled:
            unit["g_scale"], unit["h_scale"] = scale_for(totals[3 * k + 2]), scale_for(totals[3 * k + 3])
        unit["total"] = 0
        for block in range(len(sums)):
            unit["total"] += rows.packed_sums[block, k]
        # The gradient step is the Newton step with the mean hessian in every row.
        curvature = max(totals[3 * k + 4] / n_rows, 1e-30) if flat_hessian and n_classes > 0 else 1.0
        set_unit(unit, curvature, precision)
    return mean, score, rescaled


@inner
def add_leaf_values(scores: np.ndarray, leaves: np.ndarray, values: np.ndarray, output: int) -> None:
    own, step = values.reshape(-1)[output:], np.uint64(values.shape[1])
    for i in range(len(scores)):
        scores[i] += own[leaves[i] * step]


@inner
def _transpose(by_output: np.ndarray, by_row: np.ndarray) -> None:
    for i in range(len(by_row)):
        for k in range(len(by_output)):
            by_row[i, k] = by_output[k, i]


@inner_sum
def _total(values: np.ndarray) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total
