"""Count the unrelated columns that `mu="auto"` admits, and the planted ones that it finds.

python -m benchmarks.trust --data DIR [--seeds 40] [--only WORD]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from benchmarks.tables import N_PLANTED, planted_effects
from gbfs import GBFSClassifier, GBFSRegressor


def gaussian(random, n_rows=2000, n_columns=200):
    return random.standard_normal((n_rows, n_columns), np.float32)


def coin(random, X, chance=0.5):
    return random.permutation(np.arange(X.shape[0]) < chance * X.shape[0])


def unrelated(X, y, weights=None, bags=None):
    """The number of features, or of bags, that get in."""
    model = GBFSRegressor(bags=bags) if y.dtype.kind == "f" else GBFSClassifier(bags=bags)
    model.fit(X, y, weights)
    return len(model.selected_bags_ if bags else model.selected_), 0


def planted(X, y, n_true):
    """The numbers of unrelated and of planted features that get in. The planted ones come first in X."""
    model = (GBFSRegressor() if y.dtype.kind == "f" else GBFSClassifier()).fit(X, y)
    chosen = model.get_support()
    return chosen[n_true:].sum(), chosen[:n_true].sum()


def null_cases():
    def of_shape(n_rows, n_columns, regression):
        def case(r):
            X = gaussian(r, n_rows, n_columns)
            return unrelated(X, r.standard_normal(n_rows) if regression else coin(r, X))

        return case

    def with_columns(make):
        return lambda r: unrelated(X := make(r), coin(r, X))

    def bags(r):
        ends = np.cumsum([0, 1, 1, 2, 2, 5, 10, 30, 100, 300, 1000])
        X = gaussian(r, 1000, ends[-1])
        return unrelated(X, coin(r, X), bags={str(j): range(ends[j], ends[j + 1]) for j in range(10)})

    def categories(r):
        chances = 1 / np.arange(1, 501)
        levels = [r.choice(500, 5000, p=chances / chances.sum() if j % 2 else None) for j in range(20)]
        return pd.DataFrame(np.transpose(levels)).astype("category")

    shapes = [
        (60, 20),
        (60, 2000),
        (60, 20_000),
        (500, 20),
        (500, 20_000),
        (5000, 500),
        (50_000, 20),
        (50_000, 500),
    ]
    return {
        **{f"{n} × {d}": of_shape(n, d, False) for n, d in shapes},
        **{f"{n} × {d}, regression": of_shape(n, d, True) for n, d in shapes[::3]},
        "Cauchy target": lambda r: unrelated(gaussian(r), r.standard_cauchy(2000)),
        "log-normal target": lambda r: unrelated(gaussian(r), r.lognormal(0, 2, 2000)),
        "a 2% class": lambda r: unrelated(X := gaussian(r), coin(r, X, 0.02)),
        "a 2% class, 300 rows": lambda r: unrelated(X := gaussian(r, 300, 2000), coin(r, X, 0.02)),
        "10 classes": lambda r: unrelated(gaussian(r), r.integers(10, size=2000)),
        "log-normal weights": lambda r: unrelated(X := gaussian(r), coin(r, X), r.lognormal(0, 1.5, 2000)),
        "log-normal weights, regression": lambda r: unrelated(
            gaussian(r), r.standard_normal(2000), r.lognormal(0, 1.5, 2000)
        ),
        "sparse counts": with_columns(
            lambda r: sparse.random_array(
                (2000, 5000), density=0.01, rng=r, data_sampler=lambda size: 1 + r.poisson(1, size)
            )
        ),
        "90% missing": with_columns(lambda r: np.where(r.random((2000, 200)) < 0.9, np.nan, gaussian(r))),
        "500-level categories": with_columns(categories),
        "bags of 1 to 1,000": bags,
    }


def signal_cases(data):
    def regression(noise, n_rows=2000, n_columns=200):
        def case(r):
            X = gaussian(r, n_rows, n_columns)
            return planted(X, planted_effects(X).sum(axis=1) + noise(r, X), N_PLANTED)

        return case

    def binary(n_rows, n_columns, shift=0.0, flipped=0.0, sharpness=1.0):
        def case(r):
            X = gaussian(r, n_rows, n_columns)
            y = r.random(n_rows) < expit(sharpness * planted_effects(X).sum(axis=1) + shift)
            return planted(X, y ^ (r.random(n_rows) < flipped), N_PLANTED)

        return case

    def classes(r):
        X = gaussian(r)
        logits = planted_effects(X) @ r.standard_normal((N_PLANTED, 10))
        return planted(X, (logits + r.gumbel(size=logits.shape)).argmax(axis=1), N_PLANTED)

    def ames(r):
        table = pd.read_parquet(data / "sets" / "ames.parquet")
        y = table.pop("target").to_numpy(float)
        noise = pd.DataFrame(gaussian(r, len(y), 100)).add_prefix("noise")
        return planted(pd.concat([table, noise], axis=1), y, table.shape[1])

    return {
        "binary, 500 × 200": binary(500, 200),
        "binary, 2,000 × 20": binary(2000, 20),
        "binary, 5,000 × 2,000": binary(5000, 2000),
        "binary, 50,000 × 100": binary(50_000, 100),
        "binary, no noise": binary(2000, 200, sharpness=1000),
        "binary, 10% flipped": binary(5000, 200, sharpness=1000, flipped=0.1),
        "a 2% class": binary(10_000, 200, shift=-7.5),
        "10 classes": classes,
        "regression, 5,000 × 2,000": regression(lambda r, X: 2 * r.standard_normal(len(X)), 5000, 2000),
        "regression, 50,000 × 100": regression(lambda r, X: 2 * r.standard_normal(len(X)), 50_000, 100),
        "regression, 300 × 200": regression(lambda r, X: r.standard_normal(len(X)), 300),
        "regression, no noise": regression(lambda r, X: 0),
        "regression, skewed noise": regression(lambda r, X: r.lognormal(0, 1, len(X))),
        "regression, heavy-tailed noise": regression(lambda r, X: r.standard_t(2, len(X))),
        "regression, uneven noise": regression(lambda r, X: np.exp(X[:, 1]) * r.standard_normal(len(X))),
        "ames and 100 noise columns": ames,
    }


def pair_cases():
    """Each counts 1 as planted when both of the first two columns get in."""

    def case(make):
        def run(r):
            X = gaussian(r, 2000, 2000)
            y = make(r, X, (X[:, 0] > 0) ^ (X[:, 1] > 0))
            chosen = (GBFSRegressor() if y.dtype.kind == "f" else GBFSClassifier()).fit(X, y).get_support()
            return chosen[5:].sum(), chosen[:2].all()

        return run

    def flipped(r, y):
        return y ^ (r.random(len(y)) < 0.1)

    return {
        "XOR": case(lambda r, X, xor: flipped(r, xor)),
        "XOR beside three effects": case(
            lambda r, X, xor: flipped(r, 2 * xor - 1 + X[:, 2:5].sum(axis=1) > 0)
        ),
        "a product": case(lambda r, X, _: X[:, 0] * X[:, 1] + r.standard_normal(2000)),
        "a product beside three effects": case(
            lambda r, X, _: X[:, 0] * X[:, 1] + 2 * X[:, 2:5].sum(axis=1) + r.standard_normal(2000)
        ),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    print("| case | unrelated admitted | planted found |\n|---|---|---|")
    for group, cases in {
        "no signal": null_cases(),
        "signal": signal_cases(options.data),
        "pairs": pair_cases(),
    }.items():
        for name, case in cases.items():
            if options.only in f"{group}: {name}":
                seeds = range(options.first_seed, options.first_seed + options.seeds)
                wrong, right = np.mean([case(np.random.default_rng(seed)) for seed in seeds], axis=0)
                print(f"| {group}: {name} | {wrong:.2f} | {right:.2f} |", flush=True)


if __name__ == "__main__":
    main()
