"""Time the tuned fit and the nested result, in units of one LightGBM fit of 200 trees on the same table.

python -m benchmarks.waiting [--large] [--data DIR]
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.peers import fit_lightgbm
from benchmarks.tables import Job
from benchmarks.timing import print_heading, print_row, rounded, timed
from gbfs import GBFSClassifierCV
from gbfs.data import Choices, load_dataset
from gbfs.model.warmup import warm_up
from gbfs.studies import Recipe, final_result, recipe_for

SHAPES = [(100, 6000, 2), (500, 170, 2), (7000, 20, 2)]
LARGE = [(200, 5000, 10), (2000, 500, 10), (50_000, 20, 10), (1000, 6000, 2), (70_000, 20, 2)]
N_PLANTED, N_FACTORS = 12, 20


def planted(n_rows, n_columns, n_classes):
    """Correlated Gaussian columns, of which twelve matter, with falling strength and partly curved."""
    random = np.random.default_rng(1)
    factors = random.normal(size=(n_rows, N_FACTORS))
    X = random.normal(size=(n_rows, n_columns)) + 0.6 * factors[:, random.integers(N_FACTORS, size=n_columns)]
    effects = np.where(np.arange(N_PLANTED) % 3 == 2, np.sin(2 * X[:, :N_PLANTED]), X[:, :N_PLANTED])
    weights = random.normal(size=(N_PLANTED, n_classes)) * np.geomspace(3, 0.3, N_PLANTED)[:, None]
    return X, (effects @ weights + random.gumbel(size=(n_rows, n_classes))).argmax(axis=1)


def time_result(recipe):
    """Seconds until the score and the list, and until the whole result."""
    start, first = time.perf_counter(), None
    for step in final_result.run(Recipe(replace(recipe.dataset))):
        if first is None and step.result and step.result.repeats:
            first = time.perf_counter() - start
    return first, time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="a million values or more")
    parser.add_argument("--data", type=Path, metavar="DIR", help="also time all of kddcup99")
    options = parser.parse_args()
    warm_up()
    print_heading("table", "LightGBM", "the CV estimator", "the result's score and list", "the whole result")
    for n_rows, n_columns, n_classes in LARGE if options.large else SHAPES:
        X, y = planted(n_rows, n_columns, n_classes)
        unit = timed(fit_lightgbm, Job(X, y, X, y, n_classes), 0)[0]
        times = timed(GBFSClassifierCV().fit, X, y)[0], *time_result(recipe_for(X, y, task="classification"))
        cells = (f"{rounded(seconds)} s, {rounded(seconds / unit)} units" for seconds in times)
        print_row(f"{n_rows:,} × {n_columns:,}, {n_classes} classes", f"{rounded(unit)} s", *cells)
    if options.data:
        dataset = load_dataset(options.data / "sets" / "kddcup99.parquet", Choices("target"))
        print_row("kddcup99", "", "", *(f"{rounded(seconds)} s" for seconds in time_result(Recipe(dataset))))


if __name__ == "__main__":
    main()
