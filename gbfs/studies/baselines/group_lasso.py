"""The Group Lasso (Yuan and Lin, 2006), by skglm: least squares with one penalty for each bag."""

import threading
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from gbfs.studies.baselines.encoding import centred, check_size
from gbfs.studies.baselines.penalised import LinearModel, Step, penalised
from gbfs.studies.baselines.training import Selecting, Training, penalties

_COMPILING = threading.Lock()


def group_lasso(training: Training) -> Selecting:
    return penalised(training, partial(_path, training))


def compile_solver() -> None:
    """skglm compiles itself in each process, which is no part of the method's time."""
    with _COMPILING:
        _solve_once()


@cache
def _solve_once() -> None:
    X = np.asfortranarray(np.random.default_rng(0).normal(size=(20, 4)))
    _solve(X, X.sum(axis=1), np.array([2, 2]), 0.1, np.zeros(4))


def _path(training: Training, matrix: Any, targets: np.ndarray, _: None) -> Iterator[Step | None]:
    groups = _groups(training)
    columns, sizes = np.concatenate(groups), np.array([len(group) for group in groups])
    check_size(len(training.y), len(columns))
    # A column that is in two bags gets a copy in each, so that either bag can bring it in.
    X, means = centred(matrix[:, columns])
    pulls = np.add.reduceat(training.covariances[:, columns] ** 2, np.cumsum(sizes) - sizes, axis=1)
    weights = np.zeros((len(training.targets), len(columns)))
    for lam in penalties(np.sqrt(pulls / sizes).max()):
        step = []
        for place, y in enumerate(targets):
            weights[place] = _solve(X, y - y.mean(), sizes, lam, weights[place])
            summed = np.bincount(columns, weights[place], matrix.shape[1])
            step.append(LinearModel(summed, y.mean() - means @ weights[place], logistic=False))
            yield None
        yield step


def _groups(training: Training) -> list[np.ndarray]:
    """The encoded columns of each bag, and of each feature that is in none."""
    bags, names = training.recipe.bags, training.recipe.columns
    columns_of: dict[str, list[int]] = {}
    for column, owner in enumerate(training.encoded.owner.tolist()):
        columns_of.setdefault(names[owner], []).append(column)
    members = [*bags.members.values(), *([name] for name in names if name not in bags.bagged)]
    groups = ([column for name in held for column in columns_of.get(name, ())] for held in members)
    return [np.array(group) for group in groups if group]


def _solve(X: np.ndarray, y: np.ndarray, sizes: np.ndarray, lam: float, start: np.ndarray) -> np.ndarray:
    from skglm.datafits import QuadraticGroup  # seconds of import time that the other methods do without
    from skglm.penalties import WeightedGroupL2
    from skglm.solvers import GroupBCD

    ends, columns = np.cumsum([0, *sizes], dtype=np.int32), np.arange(X.shape[1], dtype=np.int32)
    penalty = WeightedGroupL2(float(lam), np.sqrt(sizes), ends, columns)
    solver = GroupBCD(max_iter=10, tol=lam / 100)
    return solver.solve(X, y, QuadraticGroup(ends, columns), penalty, start.copy(), X @ start)[0]
