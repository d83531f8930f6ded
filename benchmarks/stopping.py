"""Whether a default fit ends before it overfits, and whether `mu="best"` keeps out of unrelated tables."""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd

from gbfs import GBFSClassifier, GBFSRegressor
from gbfs.bags import BagSet
from gbfs.data import Choices, load_dataset
from gbfs.studies import Recipe, fit

FEWEST_VALIDATION_ROWS, BAG_SIZE = 200, 20


def endings(folder):
    """A set without bags of its own gets bags of neighbouring columns."""
    for path in sorted(folder.glob("sets/*.parquet")):
        try:
            dataset = load_dataset(path, Choices("target"))
        except ValueError:  # a survival set
            continue
        if len(dataset.valid) < FEWEST_VALIDATION_ROWS:
            continue
        names, own = dataset.X.columns.tolist(), path.with_suffix(".bags.json")
        size = min(BAG_SIZE, len(names) // 3)
        bags = {f"from {name}": names[k * size : (k + 1) * size] for k, name in enumerate(names[::size])}
        bags = json.loads(own.read_bytes()) if own.exists() else bags
        for members in ({}, {name: tuple(held) for name, held in bags.items()}):
            loss = fit(Recipe(dataset, BagSet(members))).history_["valid_loss"].to_numpy()
            # A regression's loss is half the log of its squared error.
            loss = loss if dataset.task.has_classes else np.exp(2 * loss)
            yield path.stem, bool(members), loss[-1] / loss.min(), loss[-1] / loss[0]


def unrelated(case, seed):
    random = np.random.default_rng(seed)
    values = random.normal(size={"wide": (60, 2001), "tall": (2000, 21)}.get(case, (240, 31)))
    related, costs = {}, dict(enumerate([1, 10] * 15)) if case == "costs" else None
    if case == "groups":
        related = {"groups": np.arange(240) // 8}
        values = values[related["groups"]] + 0.3 * random.normal(size=values.shape)
    elif case == "time":
        values, related = values.cumsum(axis=0), {"times": np.arange(240)}
    X, y = values[:, 1:], values[:, 0]
    kind, y = (GBFSClassifier, y > np.median(y)) if seed % 2 else (GBFSRegressor, y)
    return kind("best", feature_costs=costs, n_jobs=1).fit(X, y, **related).selected_


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, metavar="DIR", help="without it, only the unrelated tables")
    parser.add_argument("--tables", type=int, default=40, help="of each unrelated kind")
    args = parser.parse_args()
    for case in ("plain", "wide", "tall", "costs", "groups", "time") if args.tables else ():
        empty = sum(not unrelated(case, 1000 + seed) for seed in range(args.tables))
        print(f"unrelated, {case}: nothing selected in {empty} of {args.tables}", flush=True)
    if args.data:
        table = pd.DataFrame(endings(args.data), columns=["set", "bags", "final / least", "final / constant"])
        print(table.round(3).to_string(index=False))
        print(table.groupby("bags")["final / least"].agg(["mean", "max"]).round(4))


if __name__ == "__main__":
    main()
