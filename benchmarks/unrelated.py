"""How often `mu="best"` selects nothing when the target is unrelated to the columns.

python -m benchmarks.unrelated [--tables 40]
"""

import argparse

import numpy as np

from benchmarks.timing import print_heading, print_row
from gbfs import GBFSClassifier

CASES = {
    "small": (80, 20, 2),
    "wide": (100, 3000, 2),
    "tall": (3000, 20, 2),
    "ten classes": (2000, 20, 10),
    "costs": (200, 50, 2),
    "groups": (200, 50, 2),
    "random walks": (300, 20, 2),
}


def selects(case, seed):
    n_rows, n_columns, n_classes = CASES[case]
    random, related = np.random.default_rng(seed), {}
    values = random.normal(size=(n_rows, n_columns + 1))
    if case == "groups":
        related = {"groups": np.arange(n_rows) // 4}
        values = values[related["groups"]] + 0.3 * random.normal(size=values.shape)
    elif case == "random walks":
        values, related = values.cumsum(axis=0), {"times": np.arange(n_rows)}
    costs = dict(enumerate(np.geomspace(1, 100, n_columns))) if case == "costs" else None
    y = values[:, 0].argsort().argsort() * n_classes // n_rows
    return bool(GBFSClassifier("best", feature_costs=costs).fit(values[:, 1:], y, **related).selected_)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=40)
    count = parser.parse_args().tables
    print_heading("case", f"of {count} tables, nothing selected")
    for case in CASES:
        print_row(case, str(sum(not selects(case, seed) for seed in range(count))))


if __name__ == "__main__":
    main()
