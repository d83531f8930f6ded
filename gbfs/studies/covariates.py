"""What does the selection add to the covariates? Both models are scored on the same held-out rows."""

from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from gbfs.studies.estimate import Estimate, HeldOut, iter_interval
from gbfs.validation.intervals import Jackknife
from gbfs.validation.paired import LEVEL
from gbfs.validation.progress import reporting

METHOD = (
    "The covariates were fitted first, by an additive model with trees for any clear interactions. They cost "
    "nothing, stayed free to later rounds, and every other feature was judged by what it added to them."
)


@dataclass(frozen=True, eq=False)
class _Added(HeldOut):
    """Its score is the lead over `alone`, so the jackknife leaves each unit out of both."""

    alone: HeldOut

    @property
    def is_count(self) -> bool:
        return False

    def score(self, kept: np.ndarray | None = None) -> float:
        return super().score(kept) - self.alone.score(kept)

    def interval(self, jackknife: Jackknife) -> tuple[tuple[float, float], str]:
        freedom = len(jackknife.without) - 1
        # One more row might have told the models apart, even if no fold selected anything.
        variance = (freedom * jackknife.without.var() + jackknife.worth**-2) * jackknife.shared
        reach = float(stdtrit(freedom, (1 + LEVEL) / 2) * variance**0.5)
        # A feature that just missed admission in every fold would have added this much.
        missed = jackknife.luck * min(1 - self.alone.score(), 1)
        return (jackknife.value - reach, max(jackknife.value + reach, missed)), "a paired t interval"


def iter_added(held_out: HeldOut, alone: HeldOut) -> Generator[None, None, Estimate]:
    """The score with the selection less that of the covariates `alone`. Its `chance` is 0."""
    added = _Added(held_out.dataset, held_out.tested, held_out.prediction, alone)
    return replace((yield from reporting(iter_interval(added), None)), chance=0.0)
