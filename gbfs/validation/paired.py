"""Means over folds, their errors, and paired tests. Values have a column for each fold."""

from typing import Any

import numpy as np
from scipy.special import stdtrit

LEVEL = 0.95  # of confidence


def fold_mean(values: Any, sizes: Any) -> np.ndarray:
    """Folds count by their held-out rows. A NaN, such as the AUC of one class, is left out."""
    known = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return (np.where(known, values, 0.0) * sizes).sum(axis=-1) / (known * np.asarray(sizes)).sum(axis=-1)


def overlap(folds: int) -> float:
    """Folds share most of their training rows, which multiplies the variance of their mean by this much.

    It is Nadeau and Bengio's correction, where a fold tests one row for every `folds - 1` that it trains on.
    """
    return 1 + folds / (folds - 1) if folds > 1 else 1.0


def mean_and_error(values: Any, sizes: Any) -> tuple[np.ndarray, np.ndarray]:
    """`fold_mean` and its standard error, corrected for overlap. One fold has NaN."""
    return fold_mean(values, sizes), np.sqrt(_variance(values, sizes) * overlap(len(sizes)))


def paired_interval(
    differences: Any, sizes: Any, comparisons: int = 1, parts: tuple[Any, Any] | None = None
) -> dict[str, np.ndarray]:
    """The `mean` of each row of differences, from `low` to `high`. So many `comparisons` all hold at once.

    A few folds tell their own error roughly, and one not at all. `parts` are the differences and sizes of
    the folds cut smaller. They add degrees of freedom, but the error is never taken below the folds' own.
    """
    mean, error = mean_and_error(differences, sizes)
    if parts:
        error = np.fmax(error, np.sqrt(_variance(*parts) * overlap(len(sizes))))
    freedom = np.isfinite(parts[0] if parts else differences).sum(axis=-1) - 1
    reach = stdtrit(freedom, 1 - (1 - LEVEL) / (2 * comparisons)) * error
    return {"mean": mean, "low": mean - reach, "high": mean + reach}


def _variance(values: Any, sizes: Any) -> np.ndarray:
    """Of the mean, were the folds independent."""
    spread = fold_mean((values - fold_mean(values, sizes)[..., None]) ** 2, sizes)
    count = np.isfinite(values).sum(axis=-1)
    return spread / np.where(count > 1, count - 1, np.nan)
