"""The kinds of target. Other code asks the task, and never which task it is."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import type_of_target

from gbfs.core.concordance import ComparablePairs
from gbfs.core.losses import Loss, Target
from gbfs.model.follow_up import EVENT, as_signed_times, read_follow_up
from gbfs.model.metrics import (
    ACCURACY,
    AUC,
    AVERAGE_PRECISION,
    BALANCED_ACCURACY,
    CONCORDANCE,
    R_SQUARED,
    Metric,
)
from gbfs.validation.splits import Rows
from gbfs.words import counted, listed, quoted

MAX_CLASSES = 200

_USE_REGRESSOR = "For a numeric target, use GBFSRegressor."


@dataclass(frozen=True, eq=False)
class Classes:
    """A class is its place among the sorted labels."""

    labels: np.ndarray

    def target(self, y: np.ndarray, weights: np.ndarray | None = None) -> Target:
        """A label that the training rows lack becomes -1, and has no weight in the loss."""
        (codes, seen), places = pd.factorize(y), {label: k for k, label in enumerate(self.labels.tolist())}
        numbers = np.array([places.get(label, -1) for label in seen.tolist()])[codes]
        if numbers.max() < 0:
            raise ValueError(f'The label "{y[0]}" is not one of the training labels, and nor is any other.')
        if numbers.min() < 0:
            known = (numbers >= 0) * (1.0 if weights is None else weights)
            weights = known / known.mean()
        return Target(numbers.astype(np.float64), len(self.labels), weights)


@dataclass(frozen=True)
class Scale:
    """A regression target is fitted in standard deviations from its mean, so its unit changes nothing."""

    centre: float
    spread: float

    def target(self, y: np.ndarray, weights: np.ndarray | None = None) -> Target:
        return Target((_numeric(y) - self.centre) / self.spread, 0, weights)


@dataclass(frozen=True)
class EventOrder:
    """Only the order of the times counts, so there is nothing to learn of them."""

    def target(self, y: np.ndarray, weights: np.ndarray | None = None) -> Target:
        return Target(y, 1, weights)


Labels = Classes | Scale | EventOrder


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
    is_quantity = False  # y is a number, which the prediction estimates
    is_censored = False  # y is a time, at which a row had its event or was last seen without it
    most_gain = 0.5  # nats a row: about the most that one split can gain
    taken_as: str  # follows "Take as"
    strata_text: str  # follows "stratified by"
    loss_text: str  # follows "Loss"
    method: str  # what a fit lowers, for a methods paragraph

    def describe(self, y: pd.Series) -> str:
        return f"a {self}"

    def outcome(self, target: Any) -> str:
        """Without classes: what a high prediction is high in. It follows "raise"."""
        return quoted(target)

    def n_classes(self, y: pd.Series) -> int:
        return y.nunique() if self.has_classes else 0

    def checked(self, y: pd.Series) -> pd.Series:
        """A table's column, which has no gaps, as a target."""
        raise NotImplementedError

    def packed(self, y: Any) -> Any:
        """What an estimator is given as `y`, as one value for each row."""
        return y

    def columns(self, y: pd.Series) -> pd.DataFrame:
        """A data set's `y`, as a user may see it."""
        return y.to_frame()

    def varies(self, y: pd.Series) -> bool:
        """Whether these rows have anything to tell apart."""
        return y.nunique() > 1

    def as_quantity(self, y: pd.Series) -> pd.Series:
        """Without classes: a number for each row that rises with the prediction, for what needs one."""
        return y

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

    def errors(self, y: np.ndarray, prediction: pd.DataFrame) -> np.ndarray:
        return self.ideal(y, prediction) - prediction.to_numpy()

    def loss(self, y: Any, prediction: pd.DataFrame, weights: Any = None) -> float:
        """The mean on held-out rows, by which a price is chosen."""
        raise NotImplementedError


class _Classification(Task):
    metrics = ACCURACY, BALANCED_ACCURACY, AUC, AVERAGE_PRECISION
    has_classes, most_gain = True, 1.0
    taken_as, strata_text = "classes", "class"
    loss_text = "also counts how sure each prediction was, so it is steadier than the score"
    method = "the log loss"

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
        is_plain = distinct.dtype.kind in "biu" or isinstance(distinct[0], str)  # and so quick to judge
        if not is_plain and (kind := type_of_target(distinct[:20], input_name="y")) not in (
            "binary",
            "multiclass",
        ):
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
    metrics, is_quantity = (R_SQUARED,), True
    taken_as, strata_text, loss_text = "a quantity", "bands of the target", "is the mean squared error"
    method = "the Gaussian likelihood's loss"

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
        return _bands(y)

    def loss(self, y: Any, prediction: pd.DataFrame, weights: Any = None) -> float:
        return float(np.average((np.asarray(y, float) - prediction.to_numpy()[:, 0]) ** 2, weights=weights))


class _Survival(Task):
    """`y` is one column, so that rows are taken as for any task: the time, negative if it is censored.

    It is the sign bit that counts, since a time may be 0.
    """

    metrics, is_censored, most_gain = (CONCORDANCE,), True, 1.0
    taken_as, strata_text = "a time to an event", "event and bands of time"
    loss_text = "is 1 for guessing, and falls as the partial likelihood rises"
    method = "the loss of Cox's partial likelihood for right-censored times, with Efron's rule for ties"

    def outcome(self, target: Any) -> str:
        return "the risk"

    def pack(self, times: pd.Series, events: pd.Series) -> pd.Series:
        y = pd.Series(as_signed_times(times, events), times.index, name=times.name)
        y.attrs[EVENT] = events.name
        return y

    def unpack(self, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """The times, and whether each ends in the event."""
        values = np.asarray(y, np.float64)
        return np.abs(values), ~np.signbit(values)

    def packed(self, y: Any) -> Any:
        return y if y is None else read_follow_up(y)

    def columns(self, y: pd.Series) -> pd.DataFrame:
        times, events = self.unpack(y)
        table = pd.DataFrame({0: times, 1: events.astype(int)}, y.index)
        return table.set_axis([y.name, y.attrs.get(EVENT) or EVENT], axis="columns")

    def describe(self, y: pd.Series) -> str:
        events = int(self.unpack(y)[1].sum())
        return f"a time to an event, with {counted(events, 'event')} and {len(y) - events:,} censored"

    def checked(self, y: pd.Series) -> pd.Series:
        self.learn(y.to_numpy(), None)
        return y

    def varies(self, y: pd.Series) -> bool:
        return ComparablePairs(np.asarray(y, np.float64)).total > 0

    def as_quantity(self, y: pd.Series) -> pd.Series:
        """The log-rank score."""
        return pd.Series(_martingale_residuals(y, 0.0), y.index, name=y.name)

    def learn(self, y: np.ndarray, weights: np.ndarray | None) -> EventOrder:
        times, events = self.unpack(y)
        if not events.any():
            raise ValueError("Every row is censored, so there is no event to learn from.")
        if times[events].min() == times.max() and events[times == times.max()].all():
            raise ValueError("No row is followed beyond the first event, so there is no order to learn.")
        return EventOrder()

    def strata(self, y: pd.Series) -> Rows:
        events, strata = self.unpack(y)[1], np.zeros(len(y), np.intp)
        strata[events] = _bands(y[events])
        strata[~events] = _bands(y[~events]) + strata.max(initial=0) + events.any()
        return strata

    def predict(self, model: Any, X: Any) -> pd.DataFrame:
        return pd.DataFrame({"risk": model.predict(X)})

    def ideal(self, y: np.ndarray, prediction: pd.DataFrame) -> np.ndarray:
        return _martingale_residuals(y, 0.0)[:, None]

    def errors(self, y: np.ndarray, prediction: pd.DataFrame) -> np.ndarray:
        return _martingale_residuals(y, prediction.to_numpy()[:, 0])[:, None]

    def loss(self, y: Any, prediction: pd.DataFrame, weights: Any = None) -> float:
        return _cox_loss(y, prediction.to_numpy()[:, 0], weights).error


def _bands(y: pd.Series) -> Rows:
    bands = max(1, min(10, len(y) // 20))
    return (y.rank(method="first").to_numpy() - 1).astype(np.intp) * bands // max(len(y), 1)


def _cox_loss(y: Any, risks: Any, weights: Any = None, step: str | None = None) -> Loss:
    target = Target(np.asarray(y, np.float64), 1, None if weights is None else weights / weights.mean())
    loss = Loss(target, np.zeros(1), step, 1)
    loss.scores[0] = risks
    loss.refresh()
    return loss


def _martingale_residuals(y: Any, risks: Any) -> np.ndarray:
    """Each row's events, less those that were to be expected of it."""
    packed, units = _cox_loss(y, risks, step="newton").gradients
    return -(packed[:, 0] >> 32) / units["g_scale"][0]


CLASSIFICATION, REGRESSION = _Classification("classification"), _Regression("regression")
SURVIVAL = _Survival("survival")
TASKS: dict[str, Task] = {str(task): task for task in (CLASSIFICATION, REGRESSION, SURVIVAL)}
