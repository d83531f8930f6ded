"""Cox's partial likelihood, with Efron's rule for tied events. A score is a log relative hazard.

A row's hessian is taken to be its expected number of events. That bounds the true curvature from above,
and makes a split's gain half its log-rank statistic.
"""

from typing import NamedTuple

import numpy as np

from gbfs.core.elementary import exp_negative, log
from gbfs.core.jit import inner, inner_sum


class RiskSets(NamedTuple):
    """Who is still followed at each moment with an event. Sorting once leaves linear work for a round."""

    exits: (
        np.ndarray
    )  # by row: 2k for an event at the k-th moment, 2k + 1 if censored then or before the next
    observed: np.ndarray  # by row: its weight if it has an event, or else 0
    moments: np.ndarray  # by event, in order of time: its row's exit
    gone: np.ndarray  # by event: the share of those tied with it that count as gone already
    weights: np.ndarray  # by event: the mean of those tied with it


def exits_of(signed_times: np.ndarray) -> np.ndarray:
    """A row outlives an event just if its exit is higher. A censored time has its sign bit set."""
    times, censored = np.abs(signed_times), np.signbit(signed_times)
    order = np.argsort(times)
    exits = np.empty(len(times), np.uint32)
    exits[order] = 2 * np.searchsorted(np.unique(times[~censored]), times[order], "right")
    return exits + censored


def risk_sets(signed_times: np.ndarray, weights: np.ndarray | None) -> RiskSets:
    exits = exits_of(signed_times)
    observed = (exits % 2 == 0) * (1.0 if weights is None else weights)
    moments = np.sort(exits[observed > 0])
    tied = np.bincount(moments)[moments]
    gone = (np.arange(len(moments)) - np.searchsorted(moments, moments)) / tied
    return RiskSets(exits, observed, moments, gone, np.bincount(exits, observed)[moments] / tied)


@inner
def cox(
    scores: np.ndarray, sets: RiskSets, weights: np.ndarray, g: np.ndarray, h: np.ndarray, by_exit: np.ndarray
) -> float:
    """`by_exit` is scratch space, with two places for each moment and two more."""
    loss = _relative_hazards(scores, sets.observed, weights, h)
    for place in range(len(by_exit)):
        by_exit[place] = 0.0
    for i in range(len(scores)):
        by_exit[sets.exits[i]] += h[i]
    at_risk = 0.0
    for place in range(len(by_exit) - 2, 0, -2):
        at_risk += by_exit[place] + by_exit[place + 1]
        by_exit[place + 1] = at_risk
    steps = g[: len(sets.moments)]
    for event in range(len(steps)):
        steps[event] = by_exit[sets.moments[event] + 1] - sets.gone[event] * by_exit[sets.moments[event]]
    loss += _hazard_steps(steps, sets.weights)
    for place in range(2):
        by_exit[place] = 0.0
    hazard = spared = 0.0  # cumulative, and the part of it that comes after a tied event's own turn
    for event in range(len(steps)):
        hazard += steps[event]
        spared = spared * (sets.gone[event] > 0) + sets.gone[event] * steps[event]
        by_exit[sets.moments[event]], by_exit[sets.moments[event] + 1] = hazard - spared, hazard
    for i in range(len(scores)):
        h[i] *= by_exit[sets.exits[i]]
        g[i] = h[i] - sets.observed[i]
    return loss


@inner_sum
def _relative_hazards(
    scores: np.ndarray, observed: np.ndarray, weights: np.ndarray, hazards: np.ndarray
) -> float:
    """Write them, weighted and over the highest. Return the events' own part of the loss."""
    highest, loss = scores[0], 0.0
    for i in range(len(scores)):
        highest = max(highest, scores[i])
    for i in range(len(scores)):
        hazards[i] = weights[i] * exp_negative(scores[i] - highest)
        loss += observed[i] * (highest - scores[i])
    return loss


@inner_sum
def _hazard_steps(at_risk: np.ndarray, weights: np.ndarray) -> float:
    """Turn what is at risk at each event into the baseline hazard's step. Return the rest of the loss."""
    loss = 0.0
    for event in range(len(at_risk)):
        loss += weights[event] * log(at_risk[event])
        at_risk[event] = weights[event] / at_risk[event]
    return loss
