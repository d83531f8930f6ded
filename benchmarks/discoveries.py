"""True and false finds at q ≤ 0.1 on simulated tables, beside the `ipss` package with boosting.

python -m benchmarks.discoveries --tables 100
python -m benchmarks.discoveries --method ipss --tables 3    # needs `pip install ipss`
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

from gbfs.model.discovery import WELL_SUPPORTED
from gbfs.studies import q_values, recipe_for

N_COLUMNS, N_TRUE, BLOCK = 500, 10, 10
PLANTED = np.arange(N_TRUE) * 5 * BLOCK + 3
CURVES: list[Callable] = [np.square, np.abs, lambda x: np.sin(2 * x), lambda x: x > 0.5, lambda x: x.clip(0)]


@dataclass(frozen=True)
class Case:
    rows: int
    effect: float  # of each planted column, for each standard deviation: on the logit, or in units of noise
    curved: bool = False
    correlation: float = 0.0  # within blocks of ten columns
    regression: bool = False
    group_size: int = 1  # half of each column's variance, and some of the target's, is its group's
    memory: float = 0.0  # the correlation of each row with the one before
    bags: bool = False  # of ten columns. Each planted column has a planted neighbour, and bags are counted.
    offset: float = 0.0  # of the logit
    skewed: bool = False  # columns are log-normal, and a regression's noise has heavy tails


CASES = {
    "straight, 200 rows": Case(200, 0.9),
    "straight": Case(500, 0.5),
    "curved": Case(500, 0.6, curved=True),
    "correlated blocks": Case(500, 0.5, correlation=0.7),
    "regression": Case(200, 0.3, regression=True),
    "groups": Case(500, 0.6, group_size=5),
    "bags": Case(300, 0.5, bags=True),
    "unrelated": Case(200, 0.0),
}
HARD_CASES = {
    "near copies": Case(300, 0.7, correlation=0.95),
    "curved near copies": Case(2000, 1.0, curved=True, correlation=0.95),
    "strong blocks": Case(2000, 1.0, correlation=0.8, regression=True),
    "60 rows": Case(60, 1.0, regression=True),
    "rare class": Case(600, 0.7, offset=-4.5),
    "skewed": Case(200, 0.5, regression=True, skewed=True),
    "12 groups": Case(360, 0.6, group_size=30),
    "time": Case(500, 0.4, regression=True, memory=0.8),
    "unrelated, groups": Case(300, 0.0, group_size=5),
    "unrelated, 12 groups": Case(360, 0.0, group_size=30),
    "unrelated, time": Case(300, 0.0, regression=True, memory=0.8),
    "unrelated, rare and skewed": Case(300, 0.0, offset=-3, skewed=True),
    "unrelated, bags": Case(200, 0.0, bags=True, correlation=0.7),
}


def planted(case: Case) -> np.ndarray:
    return np.concatenate([PLANTED, PLANTED + 1] if case.bags else [PLANTED])[: None if case.effect else 0]


def simulate(case: Case, seed: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(seed)

    def noise(width: int) -> np.ndarray:
        values = random.normal(size=(case.rows, width))
        if case.group_size > 1:
            shared = random.normal(size=(case.rows // case.group_size, width))
            return (values + shared.repeat(case.group_size, axis=0)) / np.sqrt(2)
        return lfilter([np.sqrt(1 - case.memory**2)], [1, -case.memory], values, axis=0)

    X = np.sqrt(1 - case.correlation) * noise(N_COLUMNS)
    X += np.sqrt(case.correlation) * noise(N_COLUMNS // BLOCK).repeat(BLOCK, axis=1)
    signal = np.full(case.rows, case.offset, np.float64)
    for number, column in enumerate(planted(case)):
        part = CURVES[number % len(CURVES)](X[:, column]) if case.curved else X[:, column]
        signal += case.effect * (-1) ** number * (part - part.mean()) / part.std()
    if case.regression:
        y = signal + (random.standard_t(2, case.rows) if case.skewed else noise(1)[:, 0])
    else:
        signal += 1.5 * noise(1)[:, 0] * (case.group_size > 1)
        y = (random.random(case.rows) < expit(signal)).astype(int)
    return np.exp(X) if case.skewed else X, y


def by_q_values(case: Case, X: np.ndarray, y: np.ndarray) -> Callable[[], list[int]]:
    rows = np.arange(case.rows)
    bags = {str(bag): range(bag * BLOCK, (bag + 1) * BLOCK) for bag in range(N_COLUMNS // BLOCK * case.bags)}
    groups = rows // case.group_size if case.group_size > 1 else None
    recipe = recipe_for(X, y, bags, groups=groups, times=rows if case.memory else None, random_split=True)

    def find() -> list[int]:
        result = q_values(recipe)
        if case.bags:
            return [int(bag) for bag in result.bags.query(f"q <= {WELL_SUPPORTED}")["bag"]]
        return [int(name[1:]) for name in result.well_supported]

    return find


def by_ipss(case: Case, X: np.ndarray, y: np.ndarray) -> Callable[[], list[int]]:
    """It knows neither groups nor bags. A bag is found if a member is."""
    from ipss import ipss

    def find() -> list[int]:
        found = [int(column) for column, q in ipss(X, y, "gb")["q_values"].items() if q <= WELL_SUPPORTED]
        return list({column // BLOCK for column in found}) if case.bags else found

    return find


def count_true(case: Case, found: list[int]) -> int:
    """A find is true if it is planted, or the only one taken from a planted column's block."""
    blocks, true = [column // BLOCK for column in found], planted(case)
    if case.bags:
        return int(np.isin(found, true // BLOCK).sum())
    alone = [case.correlation > 0 and block in true // BLOCK and blocks.count(block) == 1 for block in blocks]
    return int((np.isin(found, true) | np.array(alone, bool)).sum())


def measure(case: Case, method: Callable, seeds: range) -> dict[str, float]:
    outcomes = []
    for seed in seeds:
        find = method(case, *simulate(case, seed))
        start = time.process_time()
        found = find()
        true = count_true(case, found)
        outcomes.append(
            (true, len(found) - true, 1 - true / len(found) if found else 0, time.process_time() - start)
        )
    table = pd.DataFrame(outcomes, columns=["true", "false", "false share", "seconds"])
    return {**table.mean(), "seconds": table["seconds"].median(), "share's error": table["false share"].sem()}


def main() -> None:
    methods, cases = {"gbfs": by_q_values, "ipss": by_ipss}, CASES | HARD_CASES
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--method", choices=methods, default="gbfs")
    parser.add_argument("--cases", nargs="+", choices=cases, default=list(CASES), metavar="CASE")
    parser.add_argument("--hard", action="store_true", help="the cases that strain the method, instead")
    parser.add_argument("--tables", type=int, default=100, help="for each case")
    parser.add_argument("--first-seed", type=int, default=1000, help="the method was developed below 1000")
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.tables)
    for name in HARD_CASES if given.hard else given.cases:
        figures = measure(cases[name], methods[given.method], seeds)
        print(f"{name:28}", *(f"{key} {value:.3f} " for key, value in figures.items()), flush=True)


if __name__ == "__main__":
    main()
