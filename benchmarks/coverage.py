"""Count how often the headline's 95% interval holds the score on fresh groups or later rows.

python -m benchmarks.coverage [--tables 100] [--seed 0] [--only WORD]

Each table comes with many more rows from the same source, on which its fit is scored. The mean of those
scores over the tables is the procedure's score. A random walk has none, so there each fit's own counts.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import ndtri

from gbfs.model.tasks import CLASSIFICATION, REGRESSION, SURVIVAL, Task
from gbfs.studies import Recipe, recipe_for
from gbfs.studies.estimate import iter_interval, pooled, predict_valid
from gbfs.studies.fit import Model, fit
from gbfs.studies.verdict import is_cross_validated, iter_cross_validation
from gbfs.validation.progress import last

COLUMNS, FRESH_ROWS = 10, 6000
SCORES = "accuracy", "balanced_accuracy", "roc_auc", "average_precision"
SURVIVES = ("concordance",)


@dataclass(frozen=True)
class Case:
    """Two of the columns drive the target, against noise of variance 1."""

    name: str
    rows: int
    effect: float = 1.0
    rate: float = 0.4  # of the positive class
    classes: int = 2
    groups: int = 0
    skew: float = 1.0  # of their sizes; at 3, the largest of 20 has over a third of the rows
    shared: float = 0.0  # the share of the variance, of columns and noise, that a group has in common
    memory: float = 0.0  # the correlation of neighbouring rows
    tails: float = np.inf  # the noise's degrees of freedom
    uneven: float = 0.0  # the spread of the weights' logarithm
    tilt: float = 0.0  # the share of that spread that follows the noise, as where a survey oversamples
    events: float = 0.6  # the share of rows that are not censored
    mu: float | str = "auto"
    scores: tuple[str, ...] = (*SCORES, "r2")

    def draw(self, random: np.random.Generator, rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The columns, a numeric target, and each row's group."""
        values, groups = random.standard_normal((rows, COLUMNS + 1)), np.arange(rows)
        if np.isfinite(self.tails):
            values[:, -1] = random.standard_t(self.tails, rows) * (1 - 2 / self.tails) ** 0.5
        if self.groups:
            place = np.arange(self.rows) / self.rows
            groups = np.add.outer(np.arange(rows // self.rows + 1), place**self.skew).ravel()[:rows]
            groups = (groups * self.groups + 1e-9).astype(int)
            common = random.standard_normal((groups[-1] + 1, COLUMNS + 1))[groups]
            values = self.shared**0.5 * common + (1 - self.shared) ** 0.5 * values
        if self.memory:
            values[1:] *= max(1 - self.memory**2, 0.01) ** 0.5
            values = lfilter([1], [1, -self.memory], values, axis=0)
        target = self.effect * (values[:, 0] + values[:, 1]) + values[:, -1]
        return values[:, :-1], target / (2 * self.effect**2 + 1) ** 0.5, groups

    def scores_for(self, task: Task) -> list[str]:
        return [metric.name for metric in task.metrics if metric.name in self.scores]

    def weights_of(self, random: np.random.Generator, X: np.ndarray, target: np.ndarray) -> np.ndarray | None:
        if not self.uneven:
            return None
        noise = target * (2 * self.effect**2 + 1) ** 0.5 - self.effect * (X[:, 0] + X[:, 1])
        logs = self.tilt * noise + (1 - self.tilt**2) ** 0.5 * random.standard_normal(len(X))
        return np.exp(self.uneven * logs.clip(-2.5, 2.5))

    def follow_up_of(self, random: np.random.Generator, target: np.ndarray) -> pd.Series:
        due, lost = np.exp(-target), np.exp(random.standard_normal(len(target)))
        lost *= np.quantile(due / lost, self.events)
        return SURVIVAL.pack(pd.Series(np.minimum(due, lost)), pd.Series(due <= lost))

    def classes_of(self, target: np.ndarray) -> np.ndarray:
        rates = np.geomspace(self.rate, 0.1, self.classes - 1)
        return np.digitize(target, ndtri(1 - rates))


CASES = [
    Case("40 rows", 40, effect=2),
    Case("100 rows", 100),
    Case("100 rows, weak", 100, effect=0.5),
    Case("100 rows, noise", 100, effect=0),
    Case("150 rows, 3 classes", 150, classes=3, scores=SCORES),
    Case("240 rows", 240),
    Case("240 rows, weak", 240, effect=0.4),
    Case("400 rows, noise at a low price", 400, effect=0, mu=1),
    Case("1,000 rows", 1000),
    Case("400 rows, heavy tails", 400, tails=4, scores=("r2",)),
    Case("rare: 7 of 200", 200, rate=0.035, scores=SCORES),
    Case("rare: 10 of 1,000", 1000, rate=0.01, scores=SCORES),
    Case("rare: 10 of 500, noise at a low price", 500, effect=0, rate=0.02, mu=1, scores=SCORES),
    Case("rare: 100 of 2,000", 2000, rate=0.05, scores=SCORES),
    Case("4 groups of 100", 400, groups=4, shared=0.3),
    Case("6 groups of 60", 360, groups=6, shared=0.3),
    Case("8 groups of 40, noise", 320, effect=0, groups=8, shared=0.6),
    Case("10 groups of 40", 400, groups=10, shared=0.3),
    Case("20 groups of 10 near copies", 200, effect=2, groups=20, shared=0.95),
    Case("30 groups of 8 near copies, strong", 240, effect=10, groups=30, shared=0.99),
    Case("20 groups, of 148 rows down to 6", 400, groups=20, skew=3, shared=0.5),
    Case("40 groups of 10", 400, groups=40, shared=0.6),
    Case("120 groups of 3 near copies", 360, groups=120, shared=0.95),
    Case("time: 150 rows, memory 0.5", 150, memory=0.5),
    Case("time: 600 rows, memory 0.5", 600, memory=0.5),
    Case("time: 600 rows, memory 0.9", 600, memory=0.9),
    Case("time: 600 rows, memory 0.9, noise", 600, effect=0, memory=0.9),
    Case("time: 600 rows, random walks", 600, memory=1),
    Case("weights: 150 rows", 150, uneven=1),
    Case("weights: 1,000 rows", 1000, uneven=1),
    Case("weights: 1,000 rows, very uneven", 1000, uneven=2),
    Case("weights: 600 rows, that follow the noise", 600, uneven=1, tilt=0.7),
    Case("weights: 400 rows, noise at a low price", 400, effect=0, uneven=1, mu=1),
    Case("weights: 40 groups of 10", 400, groups=40, shared=0.6, uneven=1),
    Case("survival: 50 rows", 50, scores=SURVIVES),
    Case("survival: 150 rows, weak", 150, effect=0.4, scores=SURVIVES),
    Case("survival: 600 rows", 600, scores=SURVIVES),
    Case("survival: 400 rows, noise at a low price", 400, effect=0, mu=1, scores=SURVIVES),
    Case("survival: 10 events of 200", 200, events=0.05, scores=SURVIVES),
    Case("survival: 100 events of 2,000", 2000, events=0.05, scores=SURVIVES),
    Case("survival: 20 groups of 20", 400, groups=20, shared=0.5, scores=SURVIVES),
    Case("survival: 600 rows, memory 0.5", 600, memory=0.5, scores=SURVIVES),
    Case("survival: 600 rows with weights", 600, uneven=1, tilt=0.5, scores=SURVIVES),
]


def tables(case: Case, random: np.random.Generator) -> Iterator[tuple[Recipe, np.ndarray, Any, Any]]:
    """One table for each task, with the fresh rows, their target and their weights."""
    fresh = case.rows // 4 if case.memory == 1 else max(FRESH_ROWS, 200 * case.rows // (case.groups or 200))
    X, target, groups = case.draw(random, case.rows + max(fresh, int(50 / case.rate)))
    seen = slice(case.rows)
    structure = {"groups": groups[seen]} if case.groups else {"times": groups[seen]} if case.memory else {}
    weights = case.weights_of(random, X, target)
    known, later = (None, None) if weights is None else np.split(weights, [case.rows])
    targets: dict[Task, Any] = {CLASSIFICATION: case.classes_of(target), REGRESSION: target}
    if case.scores_for(SURVIVAL):
        targets = {SURVIVAL: case.follow_up_of(random, target)}
    for task, y in targets.items():
        if case.scores_for(task) and task.varies(pd.Series(y[: case.rows // 2])):
            given = task.columns(y[seen]) if task.is_censored else y[seen]
            settings = {"task": task, "sample_weight": known, "random_split": not structure, "mu": case.mu}
            yield recipe_for(X[seen], given, **settings, **structure), X[case.rows :], y[case.rows :], later


def fresh_score(recipe: Recipe, model: Model, X: np.ndarray, y: Any, weights: Any) -> float:
    dataset, frame = recipe.dataset, pd.DataFrame(X, columns=recipe.columns)
    return dataset.metric.score(y, dataset.task.predict(model, frame), dataset.positive, weights)


def trials(case: Case, count: int, seed: int) -> pd.DataFrame:
    random, rows = np.random.default_rng([seed, *case.name.encode()]), []
    for _ in range(count):
        for recipe, *fresh in tables(case, random):
            model, dataset = fit(recipe), recipe.dataset
            # The fits are the same whatever the score, so this is `iter_estimate` with them made once.
            split, folds = pooled(dataset, [dataset.valid], [predict_valid(recipe, model)]), None
            for scoring in case.scores_for(dataset.task):
                scored = replace(recipe, dataset=replace(dataset, scoring=scoring))
                held_out = split
                if is_cross_validated(scored.dataset):
                    held_out = folds = folds or last(iter_cross_validation(scored))
                found = last(iter_interval(replace(held_out, dataset=scored.dataset)))
                low, high = found.interval or (np.nan, np.nan)
                rows.append((scoring, low, high, fresh_score(scored, model, *fresh), found.beats_guessing))
    return pd.DataFrame(rows, columns=["score", "low", "high", "fresh", "beats"])


def summary(case: Case, found: pd.DataFrame) -> pd.DataFrame:
    """By score, in percent. Coverage counts the intervals that were given."""
    mean = found["fresh"] if case.memory == 1 else found.groupby("score")["fresh"].transform("mean")
    given = found["low"].notna()
    columns = {
        "holds the procedure's": mean.between(found["low"], found["high"]).where(given),
        "holds the fit's": found["fresh"]
        .between(found["low"], found["high"])
        .where(given & found["fresh"].notna()),
        "none given": ~given,
        "beats guessing": found["beats"].eq(True),
    }
    shares = 100 * pd.DataFrame(columns).astype(float).groupby(found["score"], sort=False).mean()
    return shares.round().assign(
        width=(found["high"] - found["low"]).groupby(found["score"]).median().round(2)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100, help="for each case")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="the cases with this in their name")
    args = parser.parse_args()
    for case in CASES:
        if args.only in case.name:
            table = summary(case, trials(case, args.tables, args.seed))
            print(table.rename_axis(case.name).to_string(na_rep=""), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
