"""The kinds of target. Other code asks the task, and never which task it is."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import type_of_target

from gbfs.core.losses import Target
from gbfs.model.metrics import ACCURACY, AUC, AVERAGE_PRECISION, BALANCED_ACCURACY, R_SQUARED, Metric
from gbfs.validation.splits import Rows
from gbfs.words import listed, quoted

MAX_CLASSES = 200

_USE_REGRESSOR = "For a numeric target, use GBFSRegressor."


@dataclass(frozen=True, eq=False)
class Classes:
    """A class is its place among the sorted labels."""

    labels: np.ndarray

    def target(self, y: np.ndarray, weights: np.ndarray | None = None) -> Target:
        """A label that the training rows lack becomes -1, and has no weight in the loss."""
        numbers = pd.Index(self.labels).get_indexer(pd.Index(y, dtype=y.dtype if y.dtype == object else None))
        if numbers.max() < 0:
            raise ValueError(f'The label "{y[0]}" is not one of the training labels, and nor is any other.')
        if numbers.min() < 0:
            weights = (numbers >= 0) / np.mean(numbers >= 0)
        return Target(numbers.astype(np.float64), len(self.labels), weights)


@dataclass(frozen=True)
class Scale:
    """A regression target is fitted in standard deviations from its mean, so its unit changes nothing."""

    centre: float
    spread: float

    def target(self, y: np.ndarray, weights: np.ndarray | None = None) -> Target:
        return Target((_numeric(y) - self.centre) / self.spread, 0, weights)


def _numeric(y: np.ndarray) -> np.ndarray:
    try:
        values = y.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"y is not numeric ({error}). For labels, use GBFSClassifier.") from None
    assert_all_finite(values, input_name="y")
    return values


class Task(str):
    """It is its own name too, so it is compared, shown and saved as that text."""

    metrics: tuple[Metric, ...]  # the usual one first
    has_classes = False
    most_gain = 0.5  # nats a row: about the most that one split can gain
    taken_as: str  # follows "Take as"
    strata_text: str  # follows "stratified by"
    loss_text: str  # follows "Loss"

    def describe(self, y: pd.Series) -> str:
        return f"a {self}"

    def n_classes(self, y: pd.Series) -> int:
        return y.nunique() if self.has_classes else 0

    def checked(self, y: pd.Series) -> pd.Series:
        """A table's column, which has no gaps, as a target."""
        raise NotImplementedError

    def learn(self, y: np.ndarray, weights: np.ndarray | None) -> Any:
        """What puts targets like these in the engine's terms, and so chooses its loss."""
        raise NotImplementedError

    def strata(self, y: pd.Series) -> Rows:
        """What a split keeps in proportion."""
        raise NotImplementedError

    def link(self, scores: np.ndarray) -> np.ndarray:
        """From a row of the trees' sums for each output, to the columns of a prediction."""
        return scores.T

    def predict(self, model: Any, X: Any) -> pd.DataFrame:
        """One column of values, or the chances with a column named after each class."""
        return pd.DataFrame({"predicted": model.predict(X)})

    def for_export(self, prediction: pd.DataFrame) -> pd.DataFrame:
        return prediction

    def ideal(self, y: np.ndarray, prediction: pd.DataFrame) -> np.ndarray:
        """What the prediction for these targets would be, were it perfect."""
        return y[:, None]

    def loss(self, y: Any, prediction: pd.DataFrame, weights: Any = None) -> float:
        """The mean on held-out rows, by which a price is chosen."""
        raise NotImplementedError


class _Classification(Task):
    metrics = ACCURACY, BALANCED_ACCURACY, AUC, AVERAGE_PRECISION
    has_classes, most_gain = True, 1.0
    taken_as, strata_text = "classes", "class"
    loss_text = "also counts how sure each prediction was, so it is steadier than the score"

    def describe(self, y: pd.Series) -> str:
        return f"a classification into {y.nunique()} classes"

    def checked(self, y: pd.Series) -> pd.Series:
        name, count = quoted(y.name), y.nunique()
        if count > MAX_CLASSES:
            raise ValueError(f"The target {name} has {count:,} classes, and the limit is {MAX_CLASSES}.")
        if count == len(y):
            raise ValueError(f"Every row has its own value of {name}, so there are no classes to learn.")
        return y.astype(str) if y.dtype.kind == "f" else y  # scikit-learn never takes 0.5 for a class

    def learn(self, y: np.ndarray, weights: np.ndarray | None) -> Classes:
        distinct = pd.unique(y)
        if distinct.dtype == object and pd.api.types.infer_dtype(distinct) == "boolean":
            distinct = distinct.astype(bool)
        if distinct.dtype.kind == "f":
            assert_all_finite(distinct, input_name="y")
        if len({isinstance(label, str) for label in distinct[: MAX_CLASSES + 1]}) > 1:
            raise ValueError("y mixes text and numbers. Make its labels all of one kind.")
        if (kind := type_of_target(distinct[:20], input_name="y")) not in ("binary", "multiclass"):
            advice = (
                _USE_REGRESSOR if kind == "continuous" else "Make the labels text, as y.astype(str) does."
            )
            raise ValueError(f"Unknown label type: {kind}. {advice}")
        if len(distinct) == 1:
            raise ValueError(f'y has only one class, "{distinct[0]}", so there is nothing to tell apart.')
        if len(distinct) > MAX_CLASSES:
            raise ValueError(
                f"y has {len(distinct)} classes, and the limit is {MAX_CLASSES}. {_USE_REGRESSOR}"
            )
        return Classes(np.sort(distinct))

    def strata(self, y: pd.Series) -> Rows:
        return pd.factorize(y, sort=True)[0]

    def link(self, scores: np.ndarray) -> np.ndarray:
        if len(scores) > 1:
            return softmax(scores.T, axis=1)
        return expit(np.column_stack([-scores[0], scores[0]]))

    def predict(self, model: Any, X: Any) -> pd.DataFrame:
        return pd.DataFrame(model.predict_proba(X), columns=model.classes_)

    def for_export(self, prediction: pd.DataFrame) -> pd.DataFrame:
        table = prediction.rename(columns="P({})".format)
        table.insert(0, "predicted", prediction.columns[prediction.to_numpy().argmax(axis=1)])
        return table

    def ideal(self, y: np.ndarray, prediction: pd.DataFrame) -> np.ndarray:
        return y[:, None] == prediction.columns.to_numpy()

    def loss(self, y: Any, prediction: pd.DataFrame, weights: Any = None) -> float:
        truth = prediction.columns.get_indexer(pd.Index(y))
        # No fit can foresee a class that its fold never trained on, so such rows tell no two fits apart.
        if not len(seen := np.flatnonzero(truth >= 0)):
            return 0.0
        losses = -np.log(np.maximum(prediction.to_numpy()[seen, truth[seen]], 1e-15))
        return float(np.average(losses, weights=None if weights is None else weights[seen]))


class _Regression(Task):
    metrics = (R_SQUARED,)
    taken_as, strata_text, loss_text = "a quantity", "bands of the target", "is the mean squared error"

    def checked(self, y: pd.Series) -> pd.Series:
        if y.dtype.kind not in "iufb":
            held = listed(y.value_counts().index, 3)
            raise ValueError(f"Regression needs numbers, and {quoted(y.name)} holds {held}.")
        return y.astype(float)

    def learn(self, y: np.ndarray, weights: np.ndarray | None) -> Scale:
        values = _numeric(y)
        if values.min() == values.max():
            return Scale(float(values[0]), 1.0)
        centre = np.average(values, weights=weights)
        offsets = values - centre
        reach = np.abs(offsets).max()  # so that squares neither overflow nor vanish
        spread = reach * np.sqrt(np.average((offsets / reach) ** 2, weights=weights))
        return Scale(float(centre), float(spread))

    def strata(self, y: pd.Series) -> Rows:
        bands = max(1, min(10, len(y) // 20))
        return (y.rank(method="first").to_numpy() - 1).astype(np.intp) * bands // len(y)

    def loss(self, y: Any, prediction: pd.DataFrame, weights: Any = None) -> float:
        return float(np.average((np.asarray(y, float) - prediction.to_numpy()[:, 0]) ** 2, weights=weights))


CLASSIFICATION, REGRESSION = _Classification("classification"), _Regression("regression")
TASKS: dict[str, Task] = {str(task): task for task in (CLASSIFICATION, REGRESSION)}
