"""How often the permutation test claims a signal, where there is none and where there is one."""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from gbfs.studies import permutation_test, recipe_for

ROWS, COLUMNS = 150, 8
QUICK = {"n_estimators": 8, "learning_rate": 0.5, "mu": 0.3, "max_depth": 2}  # it takes what chance offers

Drawn = tuple[np.ndarray, dict[str, Any]]  # unrelated columns, the last of which becomes the target


def independent(random: np.random.Generator) -> Drawn:
    return random.normal(size=(ROWS, COLUMNS + 1)), {}


def weighted(random: np.random.Generator) -> Drawn:
    values, _ = independent(random)
    return values, {"sample_weight": np.exp(values[:, -1] + 0.5 * random.normal(size=ROWS))}


def uneven_groups(random: np.random.Generator) -> Drawn:
    groups = np.r_[:12, random.choice(12, ROWS - 12, p=random.dirichlet(np.ones(12)))]
    values = random.normal(size=(12, COLUMNS + 1))[groups] + 0.4 * independent(random)[0]
    return values, {"groups": groups}


def series(memory: float) -> Callable[[np.random.Generator], Drawn]:
    def draw(random: np.random.Generator) -> Drawn:
        values = lfilter([1], [1, -memory], independent(random)[0], axis=0)
        return (values - values.mean(axis=0)) / values.std(axis=0), {"times": np.arange(ROWS)}

    return draw


def mirrored(base: Callable[[np.random.Generator], Drawn], is_batch: bool) -> Callable[..., Drawn]:
    def draw(random: np.random.Generator) -> Drawn:
        values, given = base(random)
        values[:, 1] = np.sign(values[:, 1]) if is_batch else values[:, 1]
        values[:, 2:] += 1.5 * values[:, 1:2]
        return values, given | {"adjust_for": [1]}

    return draw


DESIGNS = {
    "independent rows": independent,
    "weights that follow the target": weighted,
    "12 uneven groups": uneven_groups,
    "a series with a memory of 0.9": series(0.9),
    "random walks": series(1.0),
    "columns that mirror a batch": mirrored(independent, True),
    "columns that mirror an age": mirrored(independent, False),
    "the same, in groups": mirrored(uneven_groups, False),
    "the same, in a series": mirrored(series(0.9), False),
}


def claims(design: str, effect: float, seed: int) -> bool:
    values, given = DESIGNS[design](np.random.default_rng(seed))
    X, y = pd.DataFrame(values[:, :-1]), values[:, -1] + effect * values[:, 0]
    y = y if seed % 2 else y > np.quantile(y, 0.7)
    recipe = recipe_for(X, y, random_split=True, random_state=seed, **given, **QUICK)
    return permutation_test(recipe, 19, n_folds=3).p_value <= 0.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100, help="with no signal; a tenth as many have one")
    parser.add_argument("--designs", nargs="+", default=list(DESIGNS), choices=list(DESIGNS))
    args = parser.parse_args()
    for design in args.designs:
        false = sum(claims(design, 0.0, seed) for seed in range(args.tables))
        true = sum(claims(design, 1.5, seed) for seed in range(args.tables // 10))
        print(f"| {design} | {false} of {args.tables} | {true} of {args.tables // 10} |", flush=True)


if __name__ == "__main__":
    main()
