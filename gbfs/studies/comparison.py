"""What a comparison is asked, and its result as tidy tables."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from gbfs.data.wording import counted
from gbfs.studies.baselines.training import EPSILON
from gbfs.studies.fit import Recipe
from gbfs.studies.judges import JUDGES

MANY_ROWS = 20_000  # above this, the validation split alone is sure enough
MOST_KS = 20


@dataclass(frozen=True)
class Plan:
    """All that decides a comparison, but for the methods. Make one with `Plan.of`."""

    recipe: Recipe
    ks: tuple[int, ...]
    judge: str
    n_folds: int  # 1 is the data set's own validation split
    epsilon: float

    @classmethod
    def of(
        cls,
        recipe: Recipe,
        ks: Iterable[int] | None = None,
        judge: str = "trees",
        n_folds: int | None = None,
        epsilon: float = EPSILON,
    ) -> Self:
        """Any k above the number of features stands for all of them. `epsilon` is the capped-ℓ1 model's."""
        n_columns = len(recipe.columns)
        wanted = default_ks(n_columns) if ks is None else list(ks)
        if not wanted or not all(k >= 1 and k == int(k) for k in wanted):
            raise ValueError("The numbers of features must be whole numbers, 1 or more.")
        sizes = tuple(sorted({min(int(k), n_columns) for k in wanted}))
        if len(sizes) > MOST_KS:
            raise ValueError(f"There are {len(sizes)} numbers of features, and the limit is {MOST_KS}.")
        if judge not in JUDGES:
            raise ValueError(f'There is no judge "{judge}". Choose from {", ".join(JUDGES)}.')
        if n_folds is None:
            n_folds = 1 if len(recipe.dataset.y) > MANY_ROWS else 5
        if not 1 <= n_folds <= 20:
            raise ValueError(f"The number of folds must be from 1 to 20, not {n_folds}.")
        if not epsilon > 0:
            raise ValueError(f"The capped-ℓ1 model's ε must be above 0, not {epsilon:g}.")
        # k takes the place of μ, so a comparison does not depend on it.
        return cls(recipe.with_settings(mu=None, max_features=None), sizes, judge, n_folds, epsilon)

    @property
    def key(self) -> Hashable:
        return self.recipe.key, self.ks, self.judge, self.n_folds, self.epsilon


def default_ks(n_columns: int) -> list[int]:
    """Up to five, each twice the one before, and all below the number of features."""
    sizes = [k for k in (1, 2, 4, 8, 16, 32) if k < n_columns]
    return sizes[-5:] or [1]


@dataclass(frozen=True)
class Pick:
    """The features that a method chose for one k, and the judge's score of them."""

    k: int
    features: tuple[str, ...]
    bags: tuple[str, ...]
    score: float
    seconds: float  # of one core, to choose these features from the raw training rows


@dataclass(frozen=True)
class Trial:
    """One method on one fold."""

    method: str
    fold: int
    rows: int  # held out
    picks: tuple[Pick, ...] = ()
    failure: str = ""


@dataclass(frozen=True, eq=False)
class Comparison:
    """The trials so far. The tables leave out any method that failed."""

    plan: Plan
    methods: tuple[str, ...]
    n_folds: int
    trials: tuple[Trial, ...]

    @cached_property
    def failures(self) -> dict[str, str]:
        return {trial.method: trial.failure for trial in reversed(self.trials) if trial.failure}

    @cached_property
    def folds_done(self) -> dict[str, int]:
        """For each method that has a result."""
        counts = Counter(trial.method for trial in self.trials if trial.method not in self.failures)
        return {method: counts[method] for method in self.methods if counts[method]}

    @property
    def finished(self) -> list[str]:
        return [method for method, done in self.folds_done.items() if done == self.n_folds]

    @property
    def held_out(self) -> str:
        """The rows that the scores come from."""
        rows = sum({trial.fold: trial.rows for trial in self.trials}.values())
        if self.n_folds == 1:
            return counted(rows, "validation row")
        return f"{counted(rows, 'held-out row')} in {self.n_folds} folds"

    @cached_property
    def by_fold(self) -> pd.DataFrame:
        """`method`, `k`, `fold`, `rows`, `score`, `seconds`, `n_features` and `n_bags`."""
        rows = [
            (t.method, p.k, t.fold + 1, t.rows, p.score, p.seconds, len(p.features), len(p.bags))
            for t, p in self._picks
        ]
        columns = ["method", "k", "fold", "rows", "score", "seconds", "n_features", "n_bags"]
        return pd.DataFrame(rows, columns=columns)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """`method`, `k`, `score` over all held-out rows, its `standard_error`, and a fold's mean `seconds`,
        `n_features` and `n_bags`."""
        rows = []
        for (method, k), folds in self.by_fold.groupby(["method", "k"], sort=False):
            scored = folds.dropna(subset="score")  # a fold with one class only has no AUC
            mean = np.average(scored["score"], weights=scored["rows"]) if len(scored) else math.nan
            means = folds[["seconds", "n_features", "n_bags"]].mean()
            rows.append((method, k, mean, scored["score"].sem(), *means))
        columns = ["method", "k", "score", "standard_error", "seconds", "n_features", "n_bags"]
        return pd.DataFrame(rows, columns=columns)

    @cached_property
    def features(self) -> pd.DataFrame:
        """`method`, `k`, `feature`, and the `share` of the folds that chose it."""
        return self._shares("feature")

    @cached_property
    def bags(self) -> pd.DataFrame:
        """`method`, `k`, `bag`, and the `share` of the folds that chose from it."""
        return self._shares("bag")

    @cached_property
    def overlap(self) -> pd.DataFrame:
        """`k`, `method`, `other`, and the mean number of features that they have `in_common` on a fold."""
        sets = {(t.method, p.k, t.fold): set(p.features) for t, p in self._picks}
        rows = [
            (k, a, b, np.mean([len(sets[a, k, fold] & sets[b, k, fold]) for fold in range(self.n_folds)]))
            for k, a, b in product(self.plan.ks, self.finished, self.finished)
        ]
        return pd.DataFrame(rows, columns=["k", "method", "other", "in_common"])

    @cached_property
    def _picks(self) -> list[tuple[Trial, Pick]]:
        pairs = [(t, pick) for t in self.trials if t.method in self.folds_done for pick in t.picks]
        return sorted(pairs, key=lambda pair: (self.methods.index(pair[0].method), pair[1].k, pair[0].fold))

    def _shares(self, kind: str) -> pd.DataFrame:
        counts = Counter(
            (trial.method, pick.k, name)
            for trial, pick in self._picks
            for name in (pick.bags if kind == "bag" else pick.features)
        )
        rows = [(*chosen, count / self.folds_done[chosen[0]]) for chosen, count in counts.items()]
        return pd.DataFrame(rows, columns=["method", "k", kind, "share"])
