"""What the penalised linear methods share: k features along a path, and then the step that predicts best."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from gbfs.model.tasks import SURVIVAL
from gbfs.studies.baselines.encoding import Encoder
from gbfs.studies.baselines.training import Choice, Selecting, Training

_PATIENCE = 3  # steps without a clearly lower loss, after which weaker penalties are not tried
_CLEARLY = 1e-3  # of the loss


@dataclass(frozen=True, eq=False)
class LinearModel:
    weights: np.ndarray
    intercept: float
    logistic: bool
    cox: bool = False  # then y is packed as the survival task packs it

    def predict(self, X: Any) -> np.ndarray:
        """The probability that y is 1, or for a regression its value, or for Cox's model the log hazard."""
        scores = X @ self.weights + self.intercept
        return expit(scores) if self.logistic else scores

    def measure(self, scores: np.ndarray, y: np.ndarray, weights: Any = None) -> tuple[float, np.ndarray]:
        """The loss, summed over the rows, and its slope in each row's score."""
        weights = np.ones(len(y)) if weights is None else weights
        if self.cox:
            return _breslow(scores, y, weights)
        if self.logistic:
            return weights @ (np.logaddexp(0, scores) - y * scores), weights * (expit(scores) - y)
        return weights @ (scores - y) ** 2 / 2, weights * (scores - y)

    def measure_on(self, X: Any, y: np.ndarray, weights: Any = None) -> tuple[float, np.ndarray]:
        return self.measure(X @ self.weights + self.intercept, y, weights)


def _breslow(scores: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """Cox's partial likelihood with Breslow's rule for ties, as in glmnet."""
    times, is_event = SURVIVAL.unpack(y)
    moments, scores = np.unique(times, return_inverse=True)[1], np.maximum(scores - scores.max(), -300)
    hazards, ended = weights * np.exp(scores), weights * is_event
    at_risk, events = np.cumsum(np.bincount(moments, hazards)[::-1])[::-1], np.bincount(moments, ended)
    return events @ np.log(at_risk) - ended @ scores, hazards * np.cumsum(events / at_risk)[moments] - ended


Step = list[LinearModel]  # one for each of the targets
# From encoded rows, their targets and their weights: None while it works, and a step for each of the same
# falling penalties.
Path = Callable[[Any, np.ndarray, Any], Iterator[Step | None]]


def penalised(training: Training, path: Path, ranking: Selecting | None = None) -> Selecting:
    """`ranking` chooses for each k, if the path is not to."""
    steps, seen = path(training.encoded.matrix, training.targets, training.weights), list[Step]()

    def strengths() -> Iterator[np.ndarray | None]:
        for step in steps:
            seen.extend([step] if step else [])
            yield _strength(training, step) if step else None

    yield from ranking or training.along_path(strengths())
    place = yield from _best_place(training, path)
    while len(seen) < place and (step := (yield from _next(steps))):
        seen.append(step)
    strength = _strength(training, seen[place - 1]) * ~training.is_covariate if place else np.empty(0)
    positions = np.argsort(-strength, kind="stable")[: np.count_nonzero(strength)]
    yield Choice(positions, partial(_predict, training, seen[place - 1]) if len(positions) else None)


def _best_place(training: Training, path: Path) -> Generator[None, None, int]:
    """The number of steps to the least cross-validated loss, or 0 if there is nothing to go by."""
    X, targets = training.encoded.matrix, training.targets

    def part(rows: np.ndarray) -> tuple[Any, np.ndarray, Any]:
        return X[rows], targets[:, rows], None if training.weights is None else training.weights[rows]

    paths, tests = (
        [path(*part(train)) for train, _ in training.folds],
        [part(test) for _, test in training.folds],
    )
    losses: list[float] = []
    while len(losses) <= _PATIENCE or min(losses[-_PATIENCE:]) < (1 - _CLEARLY) * min(losses[:-_PATIENCE]):
        steps = []
        for fold in paths:
            steps.append((yield from _next(fold)))
        if not steps or not all(steps):
            break
        losses.append(sum(_loss(step, *test) for step, test in zip(steps, tests, strict=True)))
    return int(np.argmin(losses)) + 1 if losses else 0


def _loss(step: Step, X: Any, targets: np.ndarray, weights: Any) -> float:
    return sum(model.measure_on(X, y, weights)[0] for model, y in zip(step, targets, strict=True))


def _next(steps: Iterator[Step | None]) -> Generator[None, None, Step]:
    """Empty at the end."""
    for step in steps:
        if step:
            return step
        yield
    return []


def _strength(training: Training, step: Step) -> np.ndarray:
    return training.encoded.by_feature(np.sum([model.weights**2 for model in step], axis=0))


def _predict(training: Training, step: Step, X: pd.DataFrame) -> pd.DataFrame:
    encoded, used = training.encoded, np.flatnonzero(_strength(training, step))
    columns = np.flatnonzero(np.isin(encoded.owner, used))
    values = Encoder(training.X.iloc[:, used]).transform(X.iloc[:, used])
    values += np.asarray(encoded.matrix[:, columns].mean(axis=0))  # sparse columns were not centred
    models = (replace(model, weights=model.weights[columns]) for model in step)
    return training.prediction(np.column_stack([model.predict(values) for model in models]))
