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


def mean_and_error(values: Any, sizes: Any) -> tuple[np.ndarray, np.ndarray]:
    """`fold_mean` and its standard error, which is NaN with one fold.

    Folds share most of their training rows, so their spread understates the error. Nadeau and Bengio's
    correction adds tested rows over training rows, 1 / (folds - 1), to the variance's factor of 1 / folds.
    """
    mean, folds = fold_mean(values, sizes), np.isfinite(values).sum(axis=-1)
    spread = fold_mean((values - mean[..., None]) ** 2, sizes)
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = spread * folds / (folds - 1) * (1 / folds + np.divide(1, len(sizes) - 1))
        return mean, np.sqrt(np.where(folds > 1, variance, np.nan))


def paired_interval(differences: Any, sizes: Any, comparisons: int = 1) -> dict[str, np.ndarray]:
    """The `mean` of each row of differences, from `low` to `high`.

    So many `comparisons` all hold their true values at once, as often as `LEVEL` says.
    """
    mean, error = mean_and_error(differences, sizes)
    freedom = np.isfinite(differences).sum(axis=-1) - 1
    reach = stdtrit(freedom, 1 - (1 - LEVEL) / (2 * comparisons)) * error
    return {"mean": mean, "low": mean - reach, "high": mean + reach}
