"""How often Compare names a winner: on tables where no method is better, and on tables where one is.

python -m benchmarks.winners --tables 8
"""

import argparse

import numpy as np
import pandas as pd

from gbfs.studies import compare, recipe_for
from gbfs.studies.standings import better_than_guessing, standings

KS = (1, 2, 4, 8)
RIVALS = ("LARS", "mRMR", "Capped L1", "HSIC Lasso")


def noise(random, rows=200, share=0.5, folds=5, **options):
    X = random.normal(size=(rows, 20))
    return recipe_for(X, random.random(rows) < share, **options), folds


def groups(random, count):
    group = np.repeat(np.arange(count), 240 // count)
    X = random.normal(size=(count, 20))[group] + 0.3 * random.normal(size=(240, 20))
    return recipe_for(X, group % 2, groups=group), 5


def walks(random):
    X = random.normal(size=(300, 21)).cumsum(axis=0)
    return recipe_for(X[:, 1:], X[:, 0], times=np.arange(300)), 5


def equals(random):
    """Every column is as good as every other, so no choice of them is better."""
    X = random.normal(size=(300, 1)) + 1.5 * random.normal(size=(300, 20))
    return recipe_for(X, X.mean(axis=1) + 0.5 * random.normal(size=300) > 0), 5


def product(random, rows, folds=5):
    """Only GBFS sees two columns that matter together."""
    X = random.normal(size=(rows, 20))
    return recipe_for(X, (X[:, 7] * X[:, 11] > 0) ^ (random.random(rows) < 0.2)), folds


TABLES = {
    "noise": noise,
    "noise, 60 rows": lambda random: noise(random, 60),
    "noise, 28% positive": lambda random: noise(random, share=0.28, scoring="accuracy"),
    "noise, 5% positive, AUC": lambda random: noise(random, 300, 0.05, scoring="roc_auc"),
    "noise, 5% positive, AP": lambda random: noise(random, 300, 0.05, scoring="average_precision"),
    "noise, one split": lambda random: noise(random, 600, folds=1),
    "noise, 6 groups": lambda random: groups(random, 6),
    "noise, 40 groups": lambda random: groups(random, 40),
    "random walks": walks,
    "equal columns": equals,
    "product, 300 rows": lambda random: product(random, 300),
    "product, 1,000 rows": lambda random: product(random, 1000),
    "product, 1,000 rows, one split": lambda random: product(random, 1000, 1),
}


def comparison(name, seed):
    recipe, folds = TABLES[name](np.random.default_rng(seed))
    return compare(recipe, RIVALS, k=KS, n_folds=folds)


def has_winner(result):
    return any(standings(sizes)["winner"].notna().any() for sizes in (result, result.at_own_size))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=8, help="of each kind")
    count = parser.parse_args().tables
    rows = {}
    for name in TABLES:
        results = [comparison(name, seed) for seed in range(count)]
        rows[name] = {
            "beat guessing": sum(bool(better_than_guessing(result)) for result in results),
            "named a winner": sum(map(has_winner, results)),
        }
    print(f"Of {count} tables:", pd.DataFrame(rows).T, sep="\n")


if __name__ == "__main__":
    main()
