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
    slopes: bool
    min_split_gain: float

    @property
    def cut_margin(self) -> float:
        """A cut has tried every threshold, so it gains some 3 nats more by chance than a slope does.

        Half of that comes off every split, by default. The noise floor asks the other half of a new feature.
        """
        return self.min_split_gain if self.slopes else 0.0
