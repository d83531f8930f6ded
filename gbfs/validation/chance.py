"""What guessing gives: the score of the best single answer for all the rows that are tested."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from gbfs.data import Dataset
from gbfs.validation.splits import Rows


def chance_score(scoring: str, y: Any, positive: Any = None) -> float:
    """On rows with these targets. `positive` is the class that average precision looks for."""
    if scoring in ("r2", "roc_auc"):
        return 0.0 if scoring == "r2" else 0.5
    shares = pd.Series(y).value_counts(normalize=True)
    if scoring == "accuracy":
        return float(shares.max())
    if scoring == "average_precision" and positive is not None:
        return float(shares.get(positive, 0.0))
    return 1 / max(1, int(np.count_nonzero(shares)))


def chance_on(dataset: Dataset, tested: Iterable[Rows]) -> float:
    """By the data set's own score, on the held-out rows of one split or of several folds."""
    return chance_score(dataset.scoring, dataset.y.iloc[np.concatenate(list(tested))], dataset.positive)
