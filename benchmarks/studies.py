"""Time the Tune page's studies, and the μ path against the same grid in LightGBM.

python -m benchmarks.studies --data DIR [--only landing madelon pcmac heart large]
"""

import argparse
import json
import time
from pathlib import Path

import joblib
import lightgbm
import numpy as np
import pandas as pd

from benchmarks.peers import TREES, lightgbm_settings
from benchmarks.tables import Job, planted_effects
from gbfs import read_bags
from gbfs.bags import BagSet
from gbfs.data import DEMOS
from gbfs.studies import (
    Recipe,
    best_set,
    drop_each,
    drop_together,
    final_result,
    mu_path,
    recipe_for,
    selection_stability,
)


def timed(label, study, *arguments, **options):
    """The result, and the seconds on the clock and on the processor."""
    start = np.array([time.perf_counter(), time.process_time()])
    result = study(*arguments, **options)
    seconds = np.array([time.perf_counter(), time.process_time()]) - start
    print(f"  {label}: {seconds[0]:.2f} s ({seconds[1]:.2f} s of processor)", flush=True)
    return result, seconds


def public_recipe(data, name, bags=None):
    table = pd.read_parquet(Path(data) / "sets" / f"{name}.parquet")
    return recipe_for(table.drop(columns="target"), table["target"], bags)


def lightgbm_path(dataset, prices):
    """On the same folds, binned once each, and stopping as soon as a tree finds no split."""
    X, y = dataset.X.to_numpy(np.float32), pd.factorize(dataset.y)[0]
    threads = {"num_threads": joblib.cpu_count()}  # as many as GBFS takes, also under taskset
    for train, test in dataset.folds():
        job = Job(X[train], y[train], X[test], y[test], 2)
        rows = lightgbm.Dataset(job.X, job.y, params=lightgbm_settings(job, 0) | threads).construct()
        for price in prices:
            booster = lightgbm.Booster(lightgbm_settings(job, price) | threads, rows)
            for _ in range(TREES):
                if booster.update():
                    break
            booster.predict(job.X_test, **threads)


def landing(_):
    recipe = Recipe(next(iter(DEMOS.values())).load())
    path, _ = timed("path, 20 prices by 5 folds", mu_path, recipe)
    assert len(path.table) == 20
    timed("drop each", drop_each, recipe)
    timed("best 5", best_set, recipe, 5)
    timed("stability", selection_stability, recipe)
    timed("final result", final_result, recipe)


def against_lightgbm(recipe):
    path, ours = timed("path", mu_path, recipe)
    _, in_app = timed("path, one fit at a time as in the app", mu_path, recipe, n_jobs=1)
    _, theirs = timed(
        f"LightGBM, the same {len(path.table)} prices", lightgbm_path, recipe.dataset, path.table["mu"]
    )
    for clock, ratio, singly in zip(("clock", "processor"), ours / theirs, in_app / theirs, strict=True):
        print(f"  {clock} ratio {ratio:.3f}, and {singly:.3f} one fit at a time")


def report_drops(recipe, together, **goal):
    print(timed("drop each", drop_each, recipe)[0].table.round(4).to_string())
    print(timed("drop together", drop_together, recipe, together)[0].table.round(4).to_string())
    found, _ = timed(f"best set for {goal}", best_set, recipe, **goal)
    print(f"  {found.kept}, cost {found.cost:g} of {found.full_cost:g}")
    print(f"  {found.estimate}, against {found.everything:.4f} with everything")


def heart(data):
    stem = Path(data) / "sets" / "heart_cleveland"
    costs = json.loads(stem.with_suffix(".costs.json").read_text(encoding="utf-8"))
    bags = BagSet(read_bags(stem.with_suffix(".bags.json")), feature_costs=costs)
    report_drops(public_recipe(data, stem.name, bags), ["B thallium scan", "C exercise ECG"], budget=150)


def large(_):
    """Ten bags of three columns have one cause each. Two dearer bags are close copies of the first two."""
    random = np.random.default_rng(0)
    X = random.standard_normal((300_000, 36), np.float32)
    X[:, 30:] = X[:, :6] + 0.01 * X[:, 30:]
    y = random.logistic(size=len(X)) < planted_effects(X[:, ::3]) @ np.geomspace(2.0, 0.6, 10)
    names = [*(f"bag {k}" for k in range(10)), "copy of 0", "copy of 1"]
    members = {name: [f"x{3 * k + j}" for j in range(3)] for k, name in enumerate(names)}
    bags = BagSet(members, {name: 10 * (k + 1) for k, name in enumerate(names)})
    report_drops(recipe_for(X, y, bags), ["bag 0", "copy of 0"], tolerance=0.002)


PARTS = {
    "landing": landing,
    "madelon": lambda data: against_lightgbm(public_recipe(data, "madelon")),
    "pcmac": lambda data: against_lightgbm(public_recipe(data, "pcmac")),
    "heart": heart,
    "large": large,
}


def main():
    parser = argparse.ArgumentParser(description="Time the studies of the Tune page.")
    parser.add_argument("--data", required=True, help="the folder that holds sets/")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    mu_path(Recipe(DEMOS["wine"].load()), 3)  # loads the compiled kernels
    for name in arguments.only:
        print(name, flush=True)
        PARTS[name](arguments.data)


if __name__ == "__main__":
    main()
