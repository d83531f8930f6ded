"""How many of three planted bags `max_bags=3` finds, beside the first three that open at a low price.

python -m benchmarks.best_bags [--tables 10]

There are 50 bags of 5 to 200 columns, drawn from 2,000, so they overlap. Three members of a planted bag
matter, and are in no other.
"""

import argparse

import numpy as np

from benchmarks.mirrors import TASKS, estimator_for, target

N_COLUMNS, SIZES = 2000, np.geomspace(5, 200, 50).astype(int)
CASES = {"200 rows": (200, 0.7), "500 rows, weaker": (500, 0.35)}


def found(task: str, n_rows: int, effect: float, seed: int) -> tuple[int, int]:
    random = np.random.default_rng([seed, TASKS.index(task)])
    X, planted = random.normal(size=(n_rows, N_COLUMNS)), random.choice(len(SIZES), 3, replace=False)
    bags = {bag: 9 + random.choice(N_COLUMNS - 9, size, replace=False) for bag, size in enumerate(SIZES)}
    for place, bag in enumerate(planted):
        bags[bag][:3] = 3 * place + np.arange(3)
    y, kind = target(task, effect * X[:, :9].sum(axis=1), 1.0, random), estimator_for(task)
    best, first = (kind(bags=bags, n_jobs=1, **how).fit(X, y) for how in ({"max_bags": 3}, {"mu": 4}))
    return np.isin(planted, best.selected_bags_).sum(), np.isin(planted, first.selected_bags_[:3]).sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tables", type=int, default=10, help="for each case and task")
    seeds = range(parser.parse_args().tables)
    for name, case in CASES.items():
        best, first = np.mean([found(task, *case, seed) for task in TASKS for seed in seeds], axis=0)
        print(f"{name:18} max_bags {best:.2f}  the first three {first:.2f}", flush=True)


if __name__ == "__main__":
    main()
