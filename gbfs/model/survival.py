"""The estimator for a time to an event."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gbfs.core.concordance import ComparablePairs
from gbfs.core.losses import Loss, Target
from gbfs.model.estimators import BaseGBFS, from_declarations
from gbfs.model.fitting import Measure
from gbfs.model.inputs import as_vector, as_weights, check_rows_agree
from gbfs.model.tasks import SURVIVAL

_MOST_RANKED = 1000  # training rows with an event, and as many without


@from_declarations
class GBFSSurvival(BaseGBFS):
    """Gradient Boosted Feature Selection with Cox's partial likelihood.

    `y` is scikit-survival's structured array, or two columns: the time, and whether it ends in the event.
    """

    task = SURVIVAL

    def predict(self, X: Any) -> np.ndarray:
        """The risk, as a log relative hazard: the higher, the sooner the event."""
        return self._scores(X)[0]

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        return (scores[0] for scores in self._staged_scores(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Harrell's concordance index."""
        check_rows_agree(X, y, "y")
        check_rows_agree(X, sample_weight, "sample_weight")
        risks = self.predict(X)
        weights = None if sample_weight is None else as_weights(sample_weight, len(risks))
        return ComparablePairs(as_vector(self.task.packed(y), len(risks)), weights).concordance(risks)

    def problem(self, X: Any, y: Any, *args: Any, **more: Any) -> Any:
        check_rows_agree(X, y, "y")
        return super().problem(X, self.task.packed(y), *args, **more)

    def _validation_rows(self, problem: Any, eval_set: Any) -> Any:
        X, y, *rest = eval_set[0] if len(eval_set) == 1 else eval_set
        return super()._validation_rows(problem, (X, self.task.packed(y), *rest))

    def _measure_for(self, target: Target) -> Measure:
        """Ranking all of many training rows would take longer than the round, so a sample stands for them."""
        ranked: list[Any] = []

        def measure(loss: Loss) -> tuple[float, float]:
            if not ranked:
                is_training = loss.gradients.packed.size > 0
                rows, weights = _sample(target) if is_training else (slice(None), target.weights)
                ranked[:] = rows, ComparablePairs(target.values[rows], weights)
            rows, pairs = ranked
            return loss.mean, pairs.concordance(loss.scores[0][rows])

        return measure


def _sample(target: Target) -> tuple[np.ndarray, np.ndarray]:
    """Some rows, and weights that keep the events' share of all."""
    weights = np.ones(len(target.values)) if target.weights is None else target.weights.copy()
    random, samples = np.random.default_rng(0), []
    for side in (False, True):
        rows = np.flatnonzero(np.signbit(target.values) == side)
        if len(rows) > _MOST_RANKED:
            weights[rows] *= len(rows) / _MOST_RANKED
            rows = random.choice(rows, _MOST_RANKED, replace=False)
        samples.append(rows)
    rows = np.sort(np.concatenate(samples))
    return rows, weights[rows]
