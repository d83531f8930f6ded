"""Count the unrelated columns that `mu="auto"` admits, and the planted ones that it finds.

python -m benchmarks.trust --data DIR [--seeds 40] [--only WORD]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.signal import lfilter
from scipy.special import expit

from benchmarks.tables import N_PLANTED, planted_effects
from gbfs import GBFSClassifier, GBFSRegressor


def gaussian(random, n_rows=2000, n_columns=200):
    return random.standard_normal((n_rows, n_columns), np.float32)


def coin(random, X, chance=0.5):
    return random.permutation(np.arange(X.shape[0]) < chance * X.shape[0])


def mostly_zero(random, n_rows):
    return (random.random(n_rows) < 0.15) * random.lognormal(0, 1, n_rows)


def unrelated(X, y, weights=None, bags=None, **costs):
    """The number of features, or of bags, that get in."""
    model = (GBFSRegressor if y.dtype.kind == "f" else GBFSClassifier)(bags=bags, **costs)
    model.fit(X, y, weights)
    return len(model.selected_bags_ if bags else model.selected_), 0


def planted(X, y, n_true, groups=None, times=None, **costs):
    """The numbers of unrelated and of planted features that get in. The planted ones come first in X."""
    model = (GBFSRegressor if y.dtype.kind == "f" else GBFSClassifier)(**costs)
    chosen = model.fit(X, y, groups=groups, times=times).get_support()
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
        "a target that is 85% zero": lambda r: unrelated(gaussian(r), mostly_zero(r, 2000)),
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

    def multiplied(r):
        X = gaussian(r, 1500)
        return planted(X, mostly_zero(r, 1500) * np.where(X[:, 0] > 0, 20, 1), 1)

    def bands(r):
        X = pd.DataFrame(gaussian(r, 400, 50))
        grades, X[0] = pd.qcut(X[0], 40, labels=False), pd.qcut(X[0], 40)
        return planted(X, grades / 40 + r.standard_normal(400), 1)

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
        "a column multiplies a target that is 85% zero": multiplied,
        "a trend over 40 ordered bands": bands,
        "ames and 100 noise columns": ames,
    }


def related_cases():
    """Twenty columns unless said otherwise. With a driver, it is the first column."""

    def by_group(r, groups, likeness, n_columns=20):
        """Columns whose variance is shared within a group to this degree."""
        shared = gaussian(r, groups.max() + 1, n_columns)[groups]
        return np.sqrt(likeness) * shared + np.sqrt(1 - likeness) * gaussian(r, len(groups), n_columns)

    def grouped(sizes, of_columns, of_target, effect=0.0, classes=None, n_columns=20):
        def case(r):
            groups = r.permutation(np.repeat(np.arange(len(counts := sizes(r))), counts))
            X = by_group(r, groups, of_columns, n_columns)
            y = effect * X[:, 0] + by_group(r, groups, of_target, 1)[:, 0]
            if classes and of_target == 1:
                y = (np.bincount(groups, y) / counts)[groups]
            y = np.searchsorted(np.quantile(y, classes), y) if classes else y
            return planted(X, y, int(effect > 0), groups=groups)

        return case

    def paired(effect):
        def case(r):
            groups, y = np.arange(172) // 2, np.arange(172) % 2
            X = by_group(r, groups, 0.7, 200)
            X[:, 0] += effect * y
            return planted(X, y, int(effect > 0), groups=groups)

        return case

    def series(make, effect=0.0, n_rows=600, classes=False, noise=None):
        def case(r):
            X = make(r, n_rows, 20)
            y = effect * X[:, 0] + (noise or make)(r, n_rows, 1)[:, 0]
            return planted(X, y > np.median(y) if classes else y, int(effect > 0), times=np.arange(n_rows))

        return case

    def walks(r, n_rows, n_columns):
        return gaussian(r, n_rows, n_columns).cumsum(axis=0)

    def fading(r, n_rows, n_columns):
        return lfilter([1], [1, -0.9], gaussian(r, n_rows, n_columns), axis=0)

    def trends(r, n_rows, n_columns):
        powers = np.linspace(-1, 1, n_rows)[:, None] ** [1, 2, 3]
        return 3 * powers @ r.standard_normal((3, n_columns)) + gaussian(r, n_rows, n_columns)

    def smooth(r, n_rows, n_columns):
        return walks(r, n_rows, n_columns).cumsum(axis=0)

    def volatile(r, n_rows, n_columns):
        return np.exp(walks(r, n_rows, n_columns) / 8) * gaussian(r, n_rows, n_columns)

    def cycles(r, n_rows, n_columns):
        turns = np.arange(n_rows)[:, None] / r.uniform(10, 200, n_columns) + r.random(n_columns)
        return np.sin(2 * np.pi * turns) + 0.3 * gaussian(r, n_rows, n_columns)

    def hidden(kind):
        """A strong driver that varies from row to row hides, until it is fitted, what related rows share."""

        def case(r):
            codes = np.arange(600) // 20 if kind == "groups" else np.arange(600)
            X = by_group(r, codes, 0.9, 21) if kind == "groups" else walks(r, 600, 21) / 10
            y, X[:, 0] = X[:, 0].copy(), r.standard_normal(600)
            return planted(X, y + 4 * X[:, 0], 1, **{kind: codes})

        return case

    def panel(effect, own_walks):
        def case(r):
            times, groups = np.divmod(np.arange(1200), 12)
            X = walks(r, 100, 21)[times] + 3 * gaussian(r, 1200, 21)
            if own_walks:
                X += walks(r, 100, 12 * 21).reshape(1200, 21) + 5 * gaussian(r, 12, 21)[groups]
            sampling = {"times": times, "groups": groups if own_walks else None}
            return planted(X[:, :20], effect * X[:, 0] + X[:, 20], int(effect > 0), **sampling)

        return case

    def people(r):
        return np.full(30, 8)

    def uneven(r):
        return np.ceil(r.lognormal(1.5, 1.2, 60)).astype(int)

    def copies(r):
        return r.integers(1, 4, 2000)

    def giants(r):
        return np.append([3000, 1500, 500], np.ones(2000, int))

    mixed = np.tile([0.0, 0.5, 0.9, 1.0], 5)
    return {
        "30 × 8 visits": grouped(people, 0.9, 1, classes=[0.5]),
        "30 × 8 visits, a driver": grouped(people, 0.9, 1, 3, classes=[0.5]),
        "30 × 8 visits, regression": grouped(people, 0.9, 1),
        "30 × 8 visits, 2,000 columns": grouped(people, 0.7, 1, classes=[0.5], n_columns=2000),
        "30 × 8 visits, 3 people in a class": grouped(people, 0.9, 1, classes=[0.9]),
        "30 × 8 visits, 4 classes": grouped(people, 0.9, 1, classes=[0.25, 0.5, 0.75]),
        "30 × 8 visits, a group effect": grouped(people, mixed, 0.5),
        "30 × 8 visits, a group effect and a driver": grouped(people, mixed, 0.5, 0.5),
        "6 sites of 100": grouped(lambda r: np.full(6, 100), mixed, 0.5),
        "6 sites of 100, a driver": grouped(lambda r: np.full(6, 100), 0.5, 0.5, 0.7),
        "uneven groups": grouped(uneven, mixed, 1, classes=[0.5]),
        "uneven groups, a driver": grouped(uneven, 0.8, 0.6, 1),
        "2,000 sets of 1 to 3 copies": grouped(copies, 1, 1, classes=[0.5]),
        "2,000 sets of 1 to 3 copies, a driver": grouped(copies, 1, 1, 0.2, classes=[0.5]),
        "three rows copied up to 3,000 times": grouped(giants, 1, 1),
        "three rows copied up to 3,000 times, a driver": grouped(giants, 1, 1, 0.5),
        "86 pairs, 200 columns": paired(0),
        "86 pairs, 200 columns, a driver": paired(0.7),
        "a group effect behind a driver": hidden("groups"),
        "random walks": series(walks),
        "random walks, two classes": series(walks, classes=True),
        "random walks, 20,000 rows": series(walks, n_rows=20_000),
        "random walks, a driver": series(walks, 1),
        "random walks, a driver and fresh noise": series(walks, 0.5, noise=gaussian),
        "random walks, a driver of two classes": series(walks, 0.5, classes=True, noise=gaussian),
        "smooth curves": series(smooth),
        "columns whose spread wanders": series(volatile, noise=walks),
        "cycles of 10 to 200 rows": series(cycles),
        "curved trends": series(trends, n_rows=3000),
        "curved trends, a driver": series(trends, 1, n_rows=3000),
        "autocorrelation 0.9": series(fading),
        "autocorrelation 0.9, a driver": series(fading, 0.5),
        "a random walk behind a driver": hidden("times"),
        "12 rows a moment": panel(0, False),
        "12 rows a moment, a driver": panel(0.5, False),
        "12 subjects through time": panel(0, True),
        "12 subjects through time, a driver": panel(1, True),
    }


def cost_cases():
    def priced(effect, **prices):
        def case(r):
            X = gaussian(r, 400, 100)
            return planted(X, effect * X[:, 0] + r.standard_normal(400) > 0, int(effect > 0), **prices)

        return case

    costs = {j: 10 if j % 2 else 1 for j in range(100)}
    bags = {"bags": {j: range(10 * j, 10 * j + 10) for j in range(10)}}
    return {
        "costs of 1 and 10": priced(0, feature_costs=costs),
        "costs of 1 and 10, a driver": priced(1, feature_costs=costs),
        "half cost nothing": priced(0, feature_costs={j: j % 2 for j in range(100)}),
        "bags of ten that cost 1 and 10": lambda r: unrelated(
            X := gaussian(r, 400, 100), coin(r, X), **bags, bag_costs={j: costs[j] for j in range(10)}
        ),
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
        "related rows": related_cases(),
        "costs": cost_cases(),
        "pairs": pair_cases(),
    }.items():
        for name, case in cases.items():
            if options.only in f"{group}: {name}":
                seeds = range(options.first_seed, options.first_seed + options.seeds)
                wrong, right = np.mean([case(np.random.default_rng(seed)) for seed in seeds], axis=0)
                print(f"| {group}: {name} | {wrong:.2f} | {right:.2f} |", flush=True)


if __name__ == "__main__":
    main()
