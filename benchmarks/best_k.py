"""Compare `max_features=k` with LightGBM's recursive elimination, by refitting LightGBM on each choice.

python -m benchmarks.best_k --data DIR [--splits 3]
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.peers import error_rate, fit_lightgbm, gbfs_model
from benchmarks.tables import CLASSIFICATION_SETS, public

KS = [40, 20, 10, 5]


def on_columns(job, columns):
    def cut(X):
        return X.iloc[:, columns] if isinstance(X, pd.DataFrame) else X[:, columns]

    return replace(job, X=cut(job.X), X_test=cut(job.X_test))


def judged(job, columns):
    narrow = on_columns(job, np.sort(columns))
    return error_rate(narrow, fit_lightgbm(narrow, 0)(narrow.X_test))


def recursive_elimination(job):
    """Yield (k, columns, seconds so far). Each round drops the fifth with the least gain."""
    columns, seconds = np.arange(job.X.shape[1]), 0.0
    for k in KS:
        while len(columns) > k:
            start = time.perf_counter()
            gains = fit_lightgbm(
                on_columns(job, columns), 0, force_col_wise=True
            ).__self__.feature_importance("gain")
            columns = np.sort(columns[np.argsort(-gains, kind="stable")[: max(k, len(columns) * 4 // 5)]])
            seconds += time.perf_counter() - start
        yield k, columns, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--splits", type=int, default=3)
    options = parser.parse_args()
    rows = []
    for name in CLASSIFICATION_SETS:
        for seed in range(options.splits):
            job = public(options.data, name, seed)
            gbfs_model(job, n_estimators=1).fit(job.X, job.y)  # so that loading the kernels is not timed
            for k, columns, seconds in recursive_elimination(job):
                if k < job.X.shape[1]:
                    start = time.perf_counter()
                    chosen = gbfs_model(job, max_features=k).fit(job.X, job.y).get_support(indices=True)
                    ours = time.perf_counter() - start
                    rows.append((name, k, judged(job, chosen), judged(job, columns), ours, seconds))
    results = pd.DataFrame(rows, columns=["set", "k", "GBFS error", "RFE error", "GBFS s", "RFE s"])
    for summary in (
        results.drop(columns="k").groupby("set").mean(),
        results.drop(columns="set").groupby("k").mean(),
        results.drop(columns=["set", "k"]).mean().to_frame("all").T,
    ):
        print(summary.assign(time=summary["GBFS s"] / summary["RFE s"]).round(2).to_string(), end="\n\n")


if __name__ == "__main__":
    main()
