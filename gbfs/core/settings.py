"""The settings of a fit, apart from its prices."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EngineSettings:
    lam: float
    n_estimators: int
    learning_rate: float
    max_depth: int
    min_leaf: int
    step: str  # "newton" or "gradient"
    search: str  # "fast" or "exhaustive"
    find_pairs: bool
    n_threads: int
    seed: int
