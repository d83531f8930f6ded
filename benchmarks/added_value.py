"""Count how often the 95% interval for what a selection adds to the covariates holds what it does add.

python -m benchmarks.added_value [--tables 25]

That is the mean over the tables of what their models add on fresh rows. Each table has a covariate, three
mirrors of it, six unrelated columns, and one that goes with the covariate and may have an effect of its own.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.mirrors import Case, simulate
from gbfs.studies import Recipe, recipe_for
from gbfs.studies.covariates import iter_added
from gbfs.studies.estimate import pooled, predict_valid
from gbfs.studies.fit import training_rows
from gbfs.studies.folds import fold_recipes, keeping
from gbfs.validation.progress import last

FRESH_ROWS = 3000
TASKS = {
    "two classes": ("classification", ["accuracy", "roc_auc"]),
    "regression": ("regression", ["r2"]),
    "survival": ("survival", ["concordance"]),
}
CASES: dict[str, tuple[Case, float, str]] = {  # with the true column's effect, and the price
    "100 rows, nothing to add": (Case(100, 0.7), 1e-9, "best"),
    "100 rows, a little": (Case(100, 0.7), 0.5, "best"),
    "100 rows, much": (Case(100, 0.7), 1.2, "best"),
    "100 rows, a little, at the floor": (Case(100, 0.7), 0.5, "auto"),
    "500 rows, a little, at the floor": (Case(500, 0.7), 0.3, "auto"),
    "500 rows, much, at the floor": (Case(500, 0.7), 1.0, "auto"),
    "20 groups of ten, at the floor": (Case(200, 0.7, group_size=10), 1.0, "auto"),
}


def outcomes(case: Case, effect: float, mu: str, task: str, seed: int) -> Iterator[tuple[Any, ...]]:
    """For each score: its name, the estimate, its interval, and what the last fold's model adds afresh."""
    X, y, groups = simulate(replace(case, rows=case.rows + FRESH_ROWS, n_mirrors=3), task, seed, effect)
    X, known, (kind, scores) = X.iloc[:, [*range(9), -2, -1]], slice(case.rows), TASKS[task]
    how: dict[str, Any] = {
        "task": kind,
        "adjust_for": ["covariate0"],
        "mu": mu,
        "random_split": groups is None,
    }
    recipe = recipe_for(X[known], y[known], groups=None if groups is None else groups[known], **how)
    fresh = recipe_for(X[case.rows :], y[case.rows :], **how | {"random_split": True}).dataset
    folds, tested, afresh = list(fold_recipes(recipe)), [], []
    for parts in (folds, [keeping(fold.without_price(), []) for fold in folds]):
        models = [part.new_model().set_params(n_jobs=1).fit(*training_rows(part)) for part in parts]
        tested.append(list(map(predict_valid, parts, models)))
        afresh.append(fresh.task.predict(models[-1], fresh.X[parts[-1].columns]))
    for score in scores:
        ours, theirs = (
            pooled(replace(fresh, scoring=score), [np.arange(FRESH_ROWS)], [one]).score() for one in afresh
        )
        estimate = last(_iter_estimate(Recipe(replace(recipe.dataset, scoring=score)), folds, tested))
        yield score, estimate.value, *(estimate.interval or (np.nan, np.nan)), ours - theirs


def _iter_estimate(recipe: Recipe, folds: list[Recipe], tested: list[list[pd.DataFrame]]) -> Iterator[Any]:
    rows = [fold.dataset.valid for fold in folds]
    yield (yield from iter_added(*(pooled(recipe.dataset, rows, predictions) for predictions in tested)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tables", type=int, default=25, help="for each case and task")
    parser.add_argument("--first-seed", type=int, default=1000)
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.tables)
    for name, case in CASES.items():
        rows = [row for task in TASKS for seed in seeds for row in outcomes(*case, task, seed)]
        table = pd.DataFrame(rows, columns=["score", "value", "low", "high", "fresh"])
        for score, own in table.groupby("score", sort=False):
            truth = own["fresh"].mean()
            covered = ((own["low"] <= truth) & (truth <= own["high"])).mean()
            print(
                f"{name:33} {score:12} adds {truth:6.3f}  covered {covered:.0%}  "
                f"width {(own['high'] - own['low']).mean():.3f}  above 0 in {(own['low'] > 0).mean():.0%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
