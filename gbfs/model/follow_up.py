"""Read a survival estimator's `y`: a time for each row, and whether it ends in the event."""

from typing import Any

import numpy as np
import pandas as pd

from gbfs.words import counted, listed, quoted

EVENT = "event"  # in the `attrs` of a data set's y, the name of its event column

_FORMS = "Pass two columns, the time and the event (1 or True, or else 0 or False), or a structured array."


def read_follow_up(y: Any) -> np.ndarray:
    """Signed times, from a structured array or two columns in either order. Signed times pass as they are."""
    is_ours = isinstance(y, pd.Series) and EVENT in y.attrs
    if isinstance(y, tuple) and len(y) == 2 and np.ndim(y[0]) == 1:
        y = pd.DataFrame({place: np.asarray(column) for place, column in enumerate(y)})
    elif hasattr(y, "to_pandas"):
        y = y.to_pandas()
    table = pd.DataFrame(y if isinstance(y, pd.DataFrame) else np.asarray(y)).infer_objects()
    first = table.iloc[:, 0]
    if table.shape[1] == 1 and first.dtype.kind in "if":
        signed = first.to_numpy(np.float64)
        if is_ours or np.signbit(signed).any():
            return as_signed_times(first.abs(), pd.Series(~np.signbit(signed)))
    if table.shape[1] != 2:
        raise ValueError(f"y has {counted(table.shape[1], 'column')}. {_FORMS}")
    if gaps := int(table.isna().any(axis="columns").sum()):
        raise ValueError(
            f"Input y contains NaN or another missing value in {counted(gaps, 'row')}. Drop those rows."
        )
    # A column of True and False is surer to be the event than one of ones and zeros.
    likeness = [(column.dtype.kind == "b") + column.isin([0, 1]).all() * 1 for _, column in table.items()]
    if not any(likeness):
        held = listed(min((column.unique() for _, column in table.items()), key=len), 3)
        raise ValueError(f"Neither column of y says whether the event was seen: one holds {held}. {_FORMS}")
    if likeness[0] == likeness[1]:
        raise ValueError("Either column of y could be the event. Make the event True or False.")
    event = int(np.argmax(likeness))
    return as_signed_times(table.iloc[:, 1 - event], table.iloc[:, event])


def as_signed_times(times: pd.Series, events: pd.Series) -> np.ndarray:
    """With the sign bit set where a row is censored."""
    name = f"The time {quoted(times.name)}" if isinstance(times.name, str) else "The time"
    if times.dtype.kind == "m":
        times = times / pd.Timedelta(days=1)
    if times.dtype.kind not in "iuf":
        raise ValueError(
            f"{name} must be a length of time, as a number, but holds {listed(times.unique(), 3)}."
        )
    values = times.to_numpy(np.float64)
    if wrong := int(np.count_nonzero(~np.isfinite(values) | (values < 0))):
        raise ValueError(f"{name} is negative, infinite or missing in {counted(wrong, 'row')}.")
    return np.copysign(values, np.where(events.to_numpy(bool), 1.0, -1.0))
