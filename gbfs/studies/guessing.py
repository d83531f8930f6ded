"""What guessing gives on a study's folds, and a score beside it in words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gbfs.bags import BagSet
from gbfs.data import Dataset
from gbfs.model.metrics import METRICS
from gbfs.studies.folds import Fold, Outcome
from gbfs.validation.paired import paired_interval


def chance_in_folds(dataset: Dataset, n_folds: int) -> float:
    return dataset.chance(test for _, test in dataset.folds(n_folds))


def iter_guess(fold: Fold) -> Iterator[Outcome | None]:
    """The constant model's outcome. It buys nothing, so no noise floor need be found."""
    return fold.iter_outcome(BagSet(), replace(fold.held_out.settings, mu=1.0), [])


def is_clearly_above(fits: Sequence[Outcome], chance: float) -> bool:
    leads = np.array([fit.score for fit in fits]) - chance
    return bool(paired_interval(leads, [fit.rows for fit in fits])["low"] > 0)


def against_guessing(value: float, chance: float, scoring: str, is_clear: bool = True) -> str:
    """As in "accuracy is 66.0%, no better than guessing (72.0%)"."""
    metric = METRICS[scoring]
    ours, guess = metric.text(value), metric.text(chance)
    if value <= chance or ours == guess:
        return f"{metric.label} is {ours}, no better than guessing ({guess})"
    rest = f"where guessing gives {guess}" if is_clear else f"not clearly better than guessing ({guess})"
    return f"{metric.label} is {ours}, {rest}"
