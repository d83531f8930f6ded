"""Differences of score, costs and folds, as the Tune page says them."""

import math

from gbfs.data import Dataset
from gbfs.studies.wording import PERCENT_SCORES, SCORE_NAMES


def gap_scale(scoring: str) -> int:
    """A difference between two percentages is given in points."""
    return 100 if scoring in PERCENT_SCORES else 1


def gap_number(gap: float, scoring: str) -> str:
    return (f"{100 * gap:z.1f}" if scoring in PERCENT_SCORES else f"{gap:z.3f}").replace("-", "−")


def gap_unit(scoring: str) -> str:
    return f"points of {SCORE_NAMES[scoring]}" if scoring in PERCENT_SCORES else SCORE_NAMES[scoring]


def amount(value: float) -> str:
    """A cost, a price or a mean count, without idle digits."""
    if not 0 < abs(value) < math.inf:
        return f"{value:zg}"
    digits = max(2 if abs(value) < 1000 else 0, 1 - math.floor(math.log10(abs(value))))
    text = f"{value:,.{digits}f}"
    return text.rstrip("0").rstrip(".") if digits else text


def folds_text(dataset: Dataset) -> str:
    """Cross-validation, for someone who has not met it."""
    if dataset.times is not None:
        return "Each of up to five folds learns from earlier rows and is tested on the next stretch of time."
    whose = "the first file's" if dataset.external else "the"
    if dataset.groups is not None:
        return f"Each of up to five folds is tested on some of {whose} groups, and learns from the rest."
    return f"Each of five folds is tested on a fifth of {whose} rows, and learns from the rest."


def folds_method(dataset: Dataset) -> str:
    """The same, for a methods paragraph."""
    if dataset.times is not None:
        return f"{len(dataset.folds())}-fold forward-chaining cross-validation in order of time"
    kind = "grouped" if dataset.groups is not None else "stratified"
    return f"{kind} {len(dataset.folds())}-fold cross-validation"
