"""Measure how time and memory grow, what `mu="auto"` adds, and the two largest jobs.

python -m benchmarks.scaling --data DIR
"""

import argparse
import time
import tracemalloc
from pathlib import Path

import pandas as pd

from benchmarks.peers import fit_gbfs, gbfs_model
from benchmarks.tables import SHAPES, generated, generated_sparse
from benchmarks.timing import timed
from gbfs import GBFSClassifier

MU = 8


def peak_megabytes(job):
    """The most that a fit holds beyond its input. The kernels allocate nothing, so NumPy sees it all."""
    fit_gbfs(job, MU)
    tracemalloc.start()
    fit_gbfs(job, MU)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    for small, large in [
        ((5_000, 200), (50_000, 200)),
        ((50_000, 50), (500_000, 50)),
        ((500_000, 20), (5_000_000, 20)),
        ((5_000, 200), (5_000, 2_000)),
        ((1_000, 2_000), (1_000, 20_000)),
        ((200, 20_000), (200, 200_000)),
    ]:
        before, after = (timed(fit_gbfs, generated("binary", *shape, 0), MU)[0] for shape in (small, large))
        print(f"{small} to {large}: {after / before:.1f} times the time")
    for kind in ("binary", "regression"):
        for shape in SHAPES:
            job = generated(kind, *shape, 0)
            model, fit_seconds = gbfs_model(job), timed(fit_gbfs, job, MU)[0]
            share = timed(model.problem(job.X, job.y).noise_floor)[0] / fit_seconds
            megabytes = f"{peak_megabytes(job):.0f} MB beyond an input of {job.X.nbytes / 1e6:.0f} MB"
            print(f"{kind} {shape}: the noise floor adds {share:.0%}; {megabytes}")
    print(f"sparse 20,000 × 100,000: {peak_megabytes(generated_sparse(20_000, 100_000, 0.001, 0)):.0f} MB")
    X = pd.read_parquet(data / "sets" / "kddcup99.parquet")
    y = X.pop("target")
    for name, target in (("normal against the rest", y == "normal"), ("23 classes", y)):
        start = time.perf_counter()
        model = GBFSClassifier().fit(X, target)
        seconds, trees = time.perf_counter() - start, len(model.history_) - 1
        print(f"kddcup99, {name}: {seconds:.1f} s, {trees} trees, {len(model.selected_)} features")


if __name__ == "__main__":
    main()
