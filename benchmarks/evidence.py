"""How often the Result page says that there is evidence: python -m benchmarks.evidence"""

import argparse
from typing import Any

import numpy as np

from gbfs.studies import final_result, recipe_for

ROWS, COLUMNS = 120, 30


def table(design: str, seed: int) -> tuple[np.ndarray, np.ndarray, dict[str, Any]]:
    random = np.random.default_rng(seed)
    X, noise = random.normal(size=(ROWS, COLUMNS)), random.logistic(size=ROWS)
    if design == "no signal, 15 groups of near copies":
        groups = np.arange(ROWS) // 8
        return X[groups] + 0.3 * X[::-1], noise[groups] > np.median(noise[:15]), {"groups": groups}
    if design == "no signal, wandering series":
        return X.cumsum(axis=0), noise.cumsum(), {"times": np.arange(ROWS)}
    targets = {
        "no signal, two classes": noise > 0,
        "no signal, a class of 10 rows": np.arange(ROWS) < 10,
        "no signal, a skewed quantity": np.exp(noise / 2),
        "three features of 0.7 on the logit": 0.7 * X[:, :3].sum(axis=1) + noise > 0,
        "three features of 1.4 on the logit": 1.4 * X[:, :3].sum(axis=1) + noise > 0,
    }
    return X, targets[design], {"random_split": True}


DESIGNS = [
    "no signal, two classes",
    "no signal, a class of 10 rows",
    "no signal, a skewed quantity",
    "no signal, 15 groups of near copies",
    "no signal, wandering series",
    "three features of 0.7 on the logit",
    "three features of 1.4 on the logit",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=20)
    count = parser.parse_args().tables
    print(f"| of {count} tables | recommended size | 3 features |\n|---|---|---|")
    for design in DESIGNS:
        tables = [table(design, seed) for seed in range(count)]
        found = [
            sum(
                final_result(recipe_for(X, y, max_features=k, **rest), n_jobs=1, n_repeats=1).has_evidence
                for X, y, rest in tables
            )
            for k in (None, 3)
        ]
        print(f"| {design} | {found[0]} | {found[1]} |", flush=True)


if __name__ == "__main__":
    main()
