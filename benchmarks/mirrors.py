"""How often a column that only mirrors a covariate gets in, and how often a true one beside it is found.

python -m benchmarks.mirrors --tables 10
python -m benchmarks.mirrors --true --tables 10
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gbfs import GBFSClassifier, GBFSRegressor, GBFSSurvival
from gbfs.model.discovery import WELL_SUPPORTED, iter_p_values, q_of_features

TASKS = "two classes", "four classes", "regression", "survival"
N_COLUMNS = 100
SHAPES: dict[str, Callable] = {
    "straight": lambda z: z,
    "U": np.square,
    "wave": lambda z: np.sin(2.5 * z),
    "step": lambda z: z > 0.5,
    "skewed": np.exp,
}


@dataclass(frozen=True)
class Case:
    rows: int = 300
    effect: float = 1.5  # of the covariates, for each standard deviation: on the score, or in units of noise
    shape: str = "straight"  # of that effect, which the mirrors follow too
    levels: int = 0  # of a categorical covariate
    n_covariates: int = 1
    product: bool = False  # the effect is the product of two covariates
    n_mirrors: int = 20
    likeness: float = 0.9  # the correlation of a mirror with the effect
    counts: bool = False  # every column is a scaled count with many zeros, and the covariate is log depth
    group_size: int = 1  # the covariate, half of all noise in the columns, and some of the target's
    uneven: bool = False  # a regression's noise grows with the effect


CASES = {
    "straight": Case(),
    "weak": Case(effect=0.3),
    "strong": Case(effect=5),
    "60 rows": Case(60),
    "5,000 rows": Case(5000, 3, likeness=0.98),
    "every column a mirror": Case(n_mirrors=N_COLUMNS, likeness=0.7),
    "U": Case(shape="U"),
    "weak U": Case(effect=0.3, shape="U"),
    "wave": Case(shape="wave"),
    "step": Case(shape="step"),
    "skewed": Case(shape="skewed"),
    "skewed, 5,000 rows": Case(5000, 3, "skewed", likeness=0.98),
    "30,000 rows": Case(30_000, 3, likeness=0.98),
    "skewed, 30,000 rows": Case(30_000, 3, "skewed", likeness=0.98),
    "two batches": Case(100, levels=2),
    "batches that nearly are the target": Case(100, 4, levels=2),
    "30 batches": Case(levels=30),
    "eight covariates": Case(n_covariates=8),
    "product of two": Case(n_covariates=2, product=True),
    "depth of counts": Case(100, counts=True),
    "groups of five": Case(group_size=5),
    "uneven noise": Case(uneven=True),
}


def standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / values.std(axis=0)


def simulate(case: Case, task: str, seed: int, true_effect: float = 0.0) -> tuple[pd.DataFrame, Any, Any]:
    """X, y and the groups. The column `true` has a correlation of 0.6 with the covariates' effect."""
    random, n = np.random.default_rng([seed, TASKS.index(task)]), case.rows
    groups = np.arange(n) // case.group_size

    def noise(width: int) -> np.ndarray:
        own, shared = random.normal(size=(2, n, width))
        return own if case.group_size == 1 else (own + shared[groups]) / 2**0.5

    z = random.normal(size=(n, case.n_covariates))[groups]
    covariates = pd.DataFrame(np.exp(z) if case.shape == "skewed" else z).add_prefix("covariate")
    effect = z.prod(axis=1) if case.product else SHAPES[case.shape](z).sum(axis=1)
    if case.levels:
        batch = random.integers(case.levels, size=n)
        covariates["covariate0"] = pd.Categorical(batch.astype(str))
        effect = random.normal(size=case.levels)[batch]
    effect, columns = standardised(effect), noise(N_COLUMNS)
    mirrors = slice(case.n_mirrors)
    columns[:, mirrors] = (
        case.likeness * effect[:, None] + (1 - case.likeness**2) ** 0.5 * columns[:, mirrors]
    )
    if case.counts:
        rates = np.exp(z + random.normal(-1, 1, N_COLUMNS) + 0.5 * noise(N_COLUMNS))
        columns = np.log1p(random.poisson(rates) / np.exp(z))
    n_mirrors = N_COLUMNS if case.counts else case.n_mirrors
    names = [f"{'mirror' if place < n_mirrors else 'noise'}{place}" for place in range(N_COLUMNS)]
    true = 0.6 * effect + 0.8 * noise(1)[:, 0]
    X = pd.DataFrame(columns, columns=names).join(covariates)
    score = case.effect * effect + true_effect * true + (case.group_size > 1) * random.normal(size=n)[groups]
    spread = np.exp(effect / 2) if case.uneven else 1.0
    return (
        X.assign(true=true) if true_effect else X,
        target(task, score, spread, random),
        groups if case.group_size > 1 else None,
    )


def target(task: str, score: np.ndarray, spread: Any, random: np.random.Generator) -> np.ndarray:
    if task == "regression":
        return score + spread * random.normal(size=len(score))
    if task == "survival":  # half are censored
        time, followed = random.exponential(size=(2, len(score))) * np.exp([-score, 0 * score])
        return np.rec.fromarrays([time <= followed, np.minimum(time, followed)], names="event,time")
    pulls = np.array([-0.5, 0.5] if task == "two classes" else [-0.75, -0.25, 0.25, 0.75])
    return (np.outer(score, pulls) + random.gumbel(size=(len(score), len(pulls)))).argmax(axis=1)


def estimator_for(task: str) -> Any:
    return {"regression": GBFSRegressor, "survival": GBFSSurvival}.get(task, GBFSClassifier)


def selections(task: str, X: pd.DataFrame, y: Any, groups: Any, ways: list[str]) -> dict[str, list[str]]:
    kind = estimator_for(task)
    adjusted: dict[str, Any] = {"adjust_for": list(X.filter(like="covariate")), "n_jobs": 1}
    settings: dict[str, Any] = {"auto": {}, "best": {"mu": "best"}, "k=1": {"max_features": 1}}
    found = {
        way: kind(**adjusted, **settings[way]).fit(X, y, groups=groups).selected_
        for way in ways
        if way != "q"
    }
    if "q" in ways:
        problem = kind(**adjusted).problem(X, y, groups=groups)
        steps = iter_p_values(problem)
        try:
            while True:
                next(steps)
        except StopIteration as end:
            found["q"] = list(X.columns[q_of_features(end.value, problem.features) <= WELL_SUPPORTED])
    return found


def measure(case: Case, task: str, seeds: range, ways: list[str], true_effect: float) -> pd.DataFrame:
    """By way: the share of tables with any mirror, a given mirror's share, and that with the true column."""
    rows = []
    for seed in seeds:
        X, y, groups = simulate(case, task, seed, true_effect)
        for way, found in selections(task, X, y, groups, ways).items():
            count = sum(name.startswith("mirror") for name in found)
            rows.append((way, count > 0, count / X.filter(like="mirror").shape[1], "true" in found))
    return pd.DataFrame(rows, columns=["way", "any", "each", "true"]).groupby("way").mean().loc[ways]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES), metavar="CASE")
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS, metavar="TASK")
    parser.add_argument("--ways", nargs="+", choices=["auto", "best", "q", "k=1"])
    parser.add_argument("--true", type=float, nargs="?", const=1.0, default=0.0, help="plant this effect")
    parser.add_argument("--tables", type=int, default=10, help="for each case and task")
    parser.add_argument("--first-seed", type=int, default=1000, help="the method was developed below 1000")
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.tables)
    ways = given.ways or ["auto", "best", *["k=1"] * bool(given.true), "q"]
    shown = ["true", "any", "each"] if given.true else ["any"]
    print(f"{'/'.join(shown)}, for {', '.join(ways)}")
    results = {}

    def show(name: str, tables: list[pd.DataFrame]) -> None:
        means = np.mean([table[shown] for table in tables], axis=0)
        print(f"{name:35}", *("/".join(map("{:.3f}".format, row)) for row in means), sep="  ", flush=True)

    for name in given.cases:
        results[name] = {task: measure(CASES[name], task, seeds, ways, given.true) for task in given.tasks}
        show(name, list(results[name].values()))
    for task in given.tasks:
        show(task, [by_task[task] for by_task in results.values()])


if __name__ == "__main__":
    main()
