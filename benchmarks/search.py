"""Compare the held-out error of the fast search with that of the exhaustive one, at default settings.

python -m benchmarks.search --data DIR [--splits 10] [--mu X]
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.peers import error_rate, gbfs_model
from benchmarks.tables import CLASSIFICATION_SETS, REGRESSION_SETS, public


def error(job, **settings):
    model = gbfs_model(job, **settings).fit(job.X, job.y)
    return error_rate(job, (model.predict_proba if job.n_classes else model.predict)(job.X_test))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--mu", type=float)
    options = parser.parse_args()
    mu, differences = "auto" if options.mu is None else options.mu, []
    print("| set | fast | exhaustive | difference |\n|---|---|---|---|")
    for name in CLASSIFICATION_SETS + REGRESSION_SETS:
        jobs = (public(options.data, name, seed) for seed in range(options.splits))
        errors = [[error(job, mu=mu, search=search) for search in ("fast", "exhaustive")] for job in jobs]
        fast, exhaustive = np.mean(errors, axis=0)
        differences.append(fast - exhaustive)
        print(f"| {name} | {fast:.2f} | {exhaustive:.2f} | {fast - exhaustive:+.2f} |", flush=True)
    print(f"| mean | | | {np.mean(differences):+.2f} |")


if __name__ == "__main__":
    main()
