"""What a comparison is asked, and the methods' selections as tidy tables."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, product
from typing import Self

import numpy as np
import pandas as pd

from gbfs.studies.baselines.training import EPSILON
from gbfs.studies.fit import Recipe
from gbfs.studies.judges import JUDGES
from gbfs.validation.paired import mean_and_error
from gbfs.words import counted

MANY_ROWS = 20_000  # above this, the validation split alone is sure enough
MOST_KS = 20
OWN = 0  # in place of k: the size that a method chooses itself
NO_RULE = "no rule of its own: the k that scores best in cross-validation"


@dataclass(frozen=True)
class Plan:
    """All that decides a comparison, but for the methods. Make one with `Plan.of`."""

    recipe: Recipe
    ks: tuple[int, ...]
    judge: str
    n_folds: int  # 1 is the data set's own validation split, or beside a second file a split of the first
    epsilon: float
    own_size: bool = True

    @classmethod
    def of(
        cls,
        recipe: Recipe,
        ks: Iterable[int] | None = None,
        judge: str = "trees",
        n_folds: int | None = None,
        epsilon: float = EPSILON,
        own_size: bool = True,
    ) -> Self:
        """Any k above the number of features stands for all of them. `epsilon` is the capped-ℓ1 model's."""
        n_columns = len(recipe.candidates)
        wanted = default_ks(n_columns) if ks is None else list(ks)
        if not wanted or not all(k >= 1 and k == int(k) for k in wanted):
            raise ValueError("The numbers of features must be whole numbers, 1 or more.")
        sizes = tuple(sorted({min(int(k), n_columns) for k in wanted}))
        if len(sizes) > MOST_KS:
            raise ValueError(f"There are {len(sizes)} numbers of features, and the limit is {MOST_KS}.")
        if judge not in JUDGES:
            raise ValueError(f'There is no judge "{judge}". Choose from {", ".join(JUDGES)}.')
        if judge == "svm" and recipe.dataset.task.is_censored:
            raise ValueError(
                "An SVM has no form that takes survival times. Score the features with another model."
            )
        if n_folds is None:
            n_folds = 1 if len(recipe.dataset.learnable) > MANY_ROWS else 5
        if not 1 <= n_folds <= 20:
            raise ValueError(f"The number of folds must be from 1 to 20, not {n_folds}.")
        if not epsilon > 0:
            raise ValueError(f"The capped-ℓ1 model's ε must be above 0, not {epsilon:g}.")
        # k takes the place of μ, so a comparison does not depend on it.
        return cls(recipe.without_price(), sizes, judge, n_folds, epsilon, own_size)

    @property
    def key(self) -> Hashable:
        return self.recipe.key, self.ks, self.judge, self.n_folds, self.epsilon, self.own_size

    @property
    def sizes(self) -> tuple[int, ...]:
        """The ks and then `OWN`, in the order in which a method comes to them."""
        return (*self.ks, OWN) if self.own_size else self.ks


def default_ks(n_columns: int) -> list[int]:
    """Up to five, each twice the one before, and all below the number of features."""
    sizes = [k for k in (1, 2, 4, 8, 16, 32) if k < n_columns]
    return sizes[-5:] or [1]


@dataclass(frozen=True)
class Selection:
    """The features that a method chose for one k on one fold, and the judge's score of them."""

    method: str
    k: int  # or OWN
    fold: int  # from 1
    rows: int  # held out
    features: tuple[str, ...]
    bags: tuple[str, ...]
    score: float
    seconds: float  # of one core, to choose these features from the raw training rows
    parts: tuple[tuple[float, int], ...]  # the score and the size of each part of the held-out rows


@dataclass(frozen=True, eq=False)
class Selections:
    """The selections so far, by method, k and fold. A method that failed has none.

    The tables are of the plan's ks. `at_own_size` has the same tables for the sizes that the methods chose.
    """

    plan: Plan
    methods: tuple[str, ...]
    n_folds: int
    chance: float  # what guessing scores on the held-out rows
    selections: tuple[Selection, ...] = ()
    failures: Mapping[str, str] = field(default_factory=dict)
    rules: Mapping[str, str] = field(default_factory=dict)  # how each method chooses its own size

    def including(self, selections: Iterable[Selection], failures: Mapping[str, str]) -> Self:
        failures = {**failures, **self.failures}
        places = {method: place for place, method in enumerate(self.methods) if method not in failures}
        known = (s for s in chain(self.selections, selections) if s.method in places)
        both = {(places[s.method], s.k, s.fold): s for s in known}
        return replace(self, selections=tuple(both[key] for key in sorted(both)), failures=failures)

    @cached_property
    def at_own_size(self) -> Self:
        return replace(self, plan=replace(self.plan, ks=(OWN,)))

    @cached_property
    def own_size(self) -> pd.DataFrame:
        """`scores` with a row for each method at the size that it chose, and the `rule` that it chose by."""
        table = self.at_own_size.scores
        columns = ["method", "n_features", "score", "standard_error", "seconds", "n_bags"]
        return table[columns].assign(rule=[self.rules.get(name, NO_RULE) for name in table["method"]])

    @property
    def _at_ks(self) -> list[Selection]:
        return [s for s in self.selections if s.k in self.plan.ks]

    @cached_property
    def folds_done(self) -> dict[str, int]:
        """For each method that has a result, the folds on which it has reached the last size."""
        ends = Counter(s.method for s in self.selections if s.k == self.plan.sizes[-1])
        return {s.method: ends[s.method] for s in self.selections}

    @property
    def finished(self) -> list[str]:
        return [method for method, done in self.folds_done.items() if done == self.n_folds]

    @property
    def held_out(self) -> str:
        """The rows that the scores come from."""
        rows = {s.fold: s.rows for s in self.selections}.values()
        whose = " of the first file" * self.plan.recipe.dataset.external
        folds = f" in {counted(len(rows), 'fold')}" * (self.n_folds > 1)
        return f"{counted(sum(rows), 'held-out row' if whose or folds else 'validation row')}{whose}{folds}"

    @cached_property
    def by_fold(self) -> pd.DataFrame:
        """`method`, `k`, `fold`, `rows`, `score`, `seconds`, `n_features` and `n_bags`."""
        rows = [
            (s.method, s.k, s.fold, s.rows, s.score, s.seconds, len(s.features), len(s.bags))
            for s in self._at_ks
        ]
        columns = ["method", "k", "fold", "rows", "score", "seconds", "n_features", "n_bags"]
        return pd.DataFrame(rows, columns=columns)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """`method`, `k`, `score` over all held-out rows, its `standard_error`, and a fold's mean `seconds`,
        `n_features` and `n_bags`."""
        rows = []
        for (method, k), folds in self.by_fold.groupby(["method", "k"], sort=False):
            mean, error = mean_and_error(folds["score"].to_numpy(), folds["rows"].to_numpy())
            means = folds[["seconds", "n_features", "n_bags"]].mean()
            rows.append((method, k, float(mean), float(error), *means))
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
        sets = {(s.method, s.k, s.fold): set(s.features) for s in self.selections}
        folds = range(1, self.n_folds + 1)
        rows = [
            (k, a, b, np.mean([len(sets[a, k, fold] & sets[b, k, fold]) for fold in folds]))
            for k, a, b in product(self.plan.ks, self.finished, self.finished)
        ]
        return pd.DataFrame(rows, columns=["k", "method", "other", "in_common"])

    def _shares(self, kind: str) -> pd.DataFrame:
        folds = Counter((s.method, s.k) for s in self.selections)
        counts = Counter(
            (s.method, s.k, name) for s in self._at_ks for name in (s.bags if kind == "bag" else s.features)
        )
        rows = [(*chosen, count / folds[chosen[:2]]) for chosen, count in counts.items()]
        return pd.DataFrame(rows, columns=["method", "k", kind, "share"])
