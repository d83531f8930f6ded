"""Rows and their target before they are split, and the pieces that generated ones are made of."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from gbfs.model.tasks import CLASSIFICATION, Task


@dataclass(frozen=True)
class Draw:
    X: pd.DataFrame
    y: pd.Series
    task: Task = CLASSIFICATION
    positive: Any = None
    truth: tuple[str, ...] = ()
    bags: dict[str, list[str]] = field(default_factory=dict)


def two_classes(name: str, is_yes: Any, no: str, yes: str) -> pd.Series:
    return pd.Series(np.where(is_yes, yes, no), name=name)


def draw_classes(rng: np.random.Generator, logit: pd.Series) -> pd.Series:
    return rng.logistic(size=len(logit)) < logit


def noise_names(count: int) -> list[str]:
    return [f"noise {k}" for k in range(1, count + 1)]
