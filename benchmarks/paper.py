"""Rerun the paper's experiments on one core, print their tables and draw their plots.

python -m benchmarks.paper --data DIR [--only NAME ...] [--gbfs-only] [--results DIR] [--plots DIR]

What --only and --gbfs-only leave out is reported from the results that an earlier run saved.
"""

import argparse
import sys
import time
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.paper_experiments import EXPERIMENTS, all_methods, gbfs_only
from benchmarks.paper_report import report
from gbfs.model.warmup import warm_up

ROOT = Path(__file__).resolve().parents[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="*", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    parser.add_argument("--gbfs-only", action="store_true")
    parser.add_argument("--results", type=Path, default=ROOT / "build" / "paper")
    parser.add_argument("--plots", type=Path, default=ROOT / "docs" / "experiments")
    options = parser.parse_args()
    options.results.mkdir(parents=True, exist_ok=True)
    saved = {name: options.results / f"{name}.json" for name in EXPERIMENTS}
    for name in options.only:
        is_update = options.gbfs_only and saved[name].exists()
        warm_up()
        start = time.process_time()
        with threadpool_limits(1):
            table = EXPERIMENTS[name](options.data, gbfs_only if is_update else all_methods)
        if is_update:
            earlier = pd.read_json(saved[name])
            table = pd.concat([table, earlier[~earlier["method"].isin(table["method"])]])
        table.to_json(saved[name], orient="records")
        print(f"{name}: {time.process_time() - start:.0f} CPU seconds", file=sys.stderr)
    report({name: pd.read_json(path) for name, path in saved.items() if path.exists()}, options.plots)


if __name__ == "__main__":
    main()
