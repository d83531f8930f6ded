"""The estimator for a time to an event."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from gbfs.core.concordance import ComparablePairs
from gbfs.core.losses import Loss, Target
from gbfs.model.estimators import BaseGBFS, from_declarations
from gbfs.model.fitting import Measure
from gbfs.model.follow_up import EVENT
from gbfs.model.inputs import as_vector, as_weights, check_rows_agree
from gbfs.model.saved_format import SavedSurvival, SavedTarget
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

    def _names_of(self, y: Any) -> tuple[str | None, str | None]:
        if isinstance(y, pd.Series):
            return super()._names_of(y)[0], y.attrs.get(EVENT)
        names = list(getattr(getattr(y, "dtype", None), "names", None) or getattr(y, "columns", ()))
        if len(names) != 2 or not all(isinstance(name, str) for name in names):
            return None, None
        is_event = np.array_equal(y[names[0]], self.task.unpack(self.task.packed(y))[1])
        return names[is_event], names[not is_event]

    def _saved_target(self) -> SavedTarget:
        return SavedSurvival(name=self._target_names[0], event=self._target_names[1])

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

        return Measure(measure)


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
