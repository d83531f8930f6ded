"""LightGBM's ranking: the features whose splits gain most. LightGBM is optional, so it is imported late."""

from collections.abc import Generator
from typing import Any

import numpy as np
import pandas as pd

from gbfs.studies.baselines.encoding import Numbers
from gbfs.studies.baselines.training import Choice, Selecting, Training

ROUNDS = 100  # its default
_MOST_ROUNDS, _PATIENCE = 500, 20  # of early stopping


def load() -> Any:
    import lightgbm

    return lightgbm


def lightgbm(training: Training) -> Selecting:
    numbers = Numbers.learn(training.X)
    values = numbers.read(training.X)
    booster = yield from _grown(_new_booster(training, numbers, values), ROUNDS)
    yield from training.along_path(iter([booster.feature_importance("gain")]))

    booster = yield from _stopped_early(training, numbers, values)
    yield Choice(
        np.flatnonzero(booster.feature_importance() * ~training.is_covariate),
        lambda X: training.prediction(booster.predict(numbers.read(X), num_threads=1)),
    )


def predicted(training: Training, X_test: pd.DataFrame) -> Generator[None, None, pd.DataFrame]:
    """As a judge."""
    numbers = Numbers.learn(training.X)
    booster = yield from _stopped_early(training, numbers, numbers.read(training.X))
    return training.prediction(booster.predict(numbers.read(X_test), num_threads=1))


def _stopped_early(training: Training, numbers: Numbers, values: np.ndarray) -> Generator[None, None, Any]:
    """On all the training rows, for as many rounds as were best for one of their folds."""
    losses: list[float] = []
    for train, test in training.folds[-1:]:
        trial = _new_booster(training, numbers, values, train)
        known = trial.train_set
        trial.add_valid(
            known.create_valid(values[test], training.y[test], _weights(training, test), params=known.params),
            "held out",
        )
        while not losses or len(losses) < min(_MOST_ROUNDS, int(np.argmin(losses)) + 1 + _PATIENCE):
            trial.update()
            losses.append(trial.eval_valid()[0][2])
            yield
    rounds = int(np.argmin(losses)) + 1 if losses else ROUNDS
    return (yield from _grown(_new_booster(training, numbers, values), rounds))


def _grown(booster: Any, rounds: int) -> Generator[None, None, Any]:
    for _ in range(rounds):
        booster.update()
        yield
    return booster


def _weights(training: Training, rows: Any) -> np.ndarray | None:
    return None if training.weights is None else training.weights[rows]


def _new_booster(training: Training, numbers: Numbers, values: np.ndarray, rows: Any = slice(None)) -> Any:
    y, n_classes = training.y[rows], len(training.targets)
    # Its usual 20 rows for a leaf, and 100 for a group of levels, leave a small table almost no split.
    leaf = int(np.clip(len(y) // 10, 3, 20))
    settings = {
        "objective": "regression" if training.is_regression else "multiclass" if n_classes > 1 else "binary",
        "num_class": n_classes,
        "min_data_in_leaf": leaf,
        "min_data_per_group": min(100, 2 * leaf),
        "max_bin": 63,
        "force_col_wise": True,  # or it would choose by a timing
        "num_threads": 1,
        "verbose": -1,
    }
    text = np.flatnonzero(numbers.is_text).tolist()
    return load().Booster(
        settings,
        load().Dataset(
            values[rows], y, weight=_weights(training, rows), categorical_feature=text, params=settings
        ),
    )
