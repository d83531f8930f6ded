"""Check `y` and the sample weights, and put them in the engine's terms."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import assert_all_finite, check_array, column_or_1d
from sklearn.utils.multiclass import type_of_target

from gbfs.core.losses import Target
from gbfs.data.read.limits import MAX_CLASSES
from gbfs.model.inputs import row_index

_USE_REGRESSOR = "For a numeric target, use GBFSRegressor."


def check_rows_agree(X: Any, other: Any, name: str) -> None:
    """Refuse to pair rows by position when their labels say that they belong elsewhere."""
    ours, theirs = row_index(X), row_index(other)
    if ours is not None and theirs is not None and len(ours) == len(theirs) and not ours.equals(theirs):
        raise ValueError(
            f"The index of {name} is not that of X, so their rows may not belong together. Pass "
            f"{name}.loc[X.index] to match them by label, or {name}.to_numpy() to match them by position."
        )


def as_vector(y: Any, n_rows: int, name: str = "y") -> np.ndarray:
    if y is None:
        raise ValueError("GBFS requires y to be passed, but the target y is None.")
    values = y.to_numpy() if isinstance(y, pd.Series | pd.DataFrame) else np.asarray(y)
    if values.ndim != 1:
        values = column_or_1d(values, warn=True)
    if len(values) != n_rows:
        raise ValueError(f"X has {n_rows} rows but {name} has {len(values)}.")
    if values.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name}.")
    if gaps := np.count_nonzero(pd.isna(values)):
        raise ValueError(f"Input {name} contains NaN or another gap in {gaps} rows. Drop those rows.")
    return values


def as_sampling(X: Any, groups: Any, times: Any, n_rows: int) -> tuple[Any, Any]:
    """Each row's group and its moment, as numbers. Either may be None."""
    check_rows_agree(X, groups, "groups")
    check_rows_agree(X, times, "times")
    if groups is not None:
        groups = pd.factorize(as_vector(groups, n_rows, "groups"))[0]
    if times is not None:
        if isinstance(getattr(times, "dtype", None), pd.CategoricalDtype) and times.dtype.ordered:
            times = np.where(pd.isna(times), np.nan, pd.Categorical(times).codes)
        times = as_vector(times, n_rows, "times")
        if pd.api.types.infer_dtype(times) in ("string", "bytes", "mixed", "mixed-integer"):
            raise ValueError(
                "times holds text, whose order may not be that of time. Pass numbers or dates, as "
                "pd.to_datetime(times) gives."
            )
        times = pd.factorize(times, sort=True)[0]
    return groups, times


def as_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    weights = np.full(n_rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights = check_array(weights, dtype=np.float64, ensure_2d=False, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but X has {n_rows} rows.")
    if weights.min() < 0:
        raise ValueError("sample_weight holds negative values.")
    if weights.max() == 0:
        raise ValueError("Every sample weight is zero, so there is no row to fit.")
    return weights


@dataclass(frozen=True, eq=False)
class Classes:
    """A class is its place among the sorted labels."""

    labels: np.ndarray

    @classmethod
    def of(cls, y: np.ndarray) -> "Classes":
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
        return cls(np.sort(distinct))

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

    @classmethod
    def of(cls, y: np.ndarray, weights: np.ndarray | None) -> "Scale":
        values = _numeric(y)
        if values.min() == values.max():
            return cls(float(values[0]), 1.0)
        centre = np.average(values, weights=weights)
        offsets = values - centre
        reach = np.abs(offsets).max()  # so that squares neither overflow nor vanish
        return cls(float(centre), float(reach * np.sqrt(np.average((offsets / reach) ** 2, weights=weights))))

    def target(self, y: np.ndarray, weights: np.ndarray | None = None) -> Target:
        return Target((_numeric(y) - self.centre) / self.spread, 0, weights)


def _numeric(y: np.ndarray) -> np.ndarray:
    try:
        values = y.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"y is not numeric ({error}). For labels, use GBFSClassifier.") from None
    assert_all_finite(values, input_name="y")
    return values
