"""What each column holds, and whether it should be a feature."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

RUNNING_NUMBER = "a running number"
IDENTIFIER = "an identifier"
FREE_TEXT = "free text"
EMPTY = "empty"
ANNOTATION = "a description of the samples"

_KINDS = {"i": "number", "u": "number", "f": "number", "M": "date", "m": "time"}
_ID_NAME = re.compile(
    r"(?i:(?:.*[ _.-])?(?:id|uid|uuid|guid|identifier|barcode)|id[ _.-].*|unnamed: 0|index|row[ _.]?names?"
    r"|(?:patient|subject|participant|sample|customer|client|user|person|donor|animal|case|record|serial"
    r"|account|order|row|invoice)[ _.-]?(?:id|no\.?|nr\.?|num|number|code|key|#)"
    r"|patient|subject|participant|donor)|.*[a-z](?:Id|ID)"
)
_SUBJECT_NAME = re.compile(
    r"(?i)(?:mouse|rat|animal|person|individual|volunteer|speaker|twin|pair|litter|household)"
)
_MEASURE_NAME = re.compile(
    r"(?i)(?:.*[ _.-])?(?:age|dose|dosage|conc|concentration|temp|temperature)(?:[ _.(-].*)?"
)
_BLOCK_CELLS = 1 << 22


def is_named_as_identifier(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name) or _SUBJECT_NAME.fullmatch(name))


def profile_columns(frame: pd.DataFrame, annotations: Collection[str] = ()) -> pd.DataFrame:
    dtypes = frame.dtypes.tolist()
    rows, width = frame.shape
    gaps, distinct = np.zeros((2, width), int)
    plain = np.flatnonzero([isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes])
    whole = np.zeros(width, bool)
    markers = np.full(width, np.nan)
    step = max(1, _BLOCK_CELLS // rows)
    for some in np.split(plain, range(step, len(plain), step)):
        block = np.sort(frame.iloc[:, some].to_numpy(float).T, axis=1)
        missing = np.isnan(block)
        gaps[some] = missing.sum(1)
        distinct[some] = (block[:, 1:] > block[:, :-1]).sum(1) + (gaps[some] < rows)
        whole[some] = (missing | ((block == np.trunc(block)) & np.isfinite(block))).all(1)
        markers[some] = np.where(distinct[some] > 5, _likely_markers(block), np.nan)
    for k in np.setdiff1d(np.arange(width), plain):
        values = frame.iloc[:, k].array
        if isinstance(values, pd.arrays.SparseArray):
            gaps[k] = np.isnan(values.sp_values).sum()
            distinct[k] = len(np.union1d(values.sp_values[~np.isnan(values.sp_values)], 0))
        else:
            gaps[k], distinct[k] = values.isna().sum(), len(values.dropna().unique())
            whole[k] = dtypes[k].kind == "i"

    kinds = np.array([_KINDS.get(dtype.kind, "category") for dtype in dtypes])
    reasons = np.full(width, None, object)
    for k in np.flatnonzero((kinds == "category") & (distinct >= np.clip(rows - gaps, 5, 21))):
        reasons[k] = _text_reason(frame.iloc[:, k].dropna(), distinct[k])
    named = np.array([bool(_ID_NAME.fullmatch(name)) for name in frame.columns.tolist()], bool)
    suspects = whole & (distinct >= 0.85 * (rows - gaps))
    for k in np.flatnonzero(suspects)[:1000]:
        reasons[k] = _number_reason(frame, k, distinct[k])
    # With few values, a "store_id" is a category that new rows will share.
    many = distinct >= np.minimum(20, np.maximum(3, rows / 2))
    reasons[named & many & (whole | (kinds == "category")) & (reasons != RUNNING_NUMBER)] = IDENTIFIER
    reasons[frame.columns.isin(annotations)] = ANNOTATION
    reasons[gaps == rows] = EMPTY
    reason = pd.array(reasons, dtype=str)
    return pd.DataFrame(
        {
            "kind": kinds,
            "gaps": gaps,
            "distinct": distinct,
            "whole": whole,
            "reason": reason,
            "marker": markers,
        },
        frame.columns,
    )


def _likely_markers(ordered: np.ndarray) -> np.ndarray:
    """Each column's lowest value if it is like -999: whole, repeated, and far below all the others."""
    lowest, highest = ordered[:, 0], np.fmax.reduce(ordered, axis=1)
    times = (ordered == ordered[:, :1]).sum(1)
    second = ordered[np.arange(len(ordered)), np.minimum(times, ordered.shape[1] - 1)]
    with np.errstate(invalid="ignore", over="ignore"):
        apart = (second >= 0) | (second - lowest > highest - second)
        return np.where((lowest <= -9) & (lowest % 1 == 0) & (times >= 3) & apart, lowest, np.nan)


def _text_reason(texts: pd.Series, distinct: int) -> str | None:
    some = texts.head(1000).astype(str)
    if distinct > len(texts) / 2:
        return FREE_TEXT if some.str.count(" ").mean() >= 2 else IDENTIFIER
    return FREE_TEXT if distinct > 50 and some.str.count(" ").mean() >= 8 else None


def _number_reason(frame: pd.DataFrame, k: int, distinct: int) -> str | None:
    """Why a column of whole numbers that nearly all differ names its rows, if it does."""
    values = frame.iloc[:, k].dropna().to_numpy(float)
    if len(values) < 4 or _MEASURE_NAME.fullmatch(frame.columns[k]):
        return None
    steps = np.diff(values)
    span = np.ptp(values) + 1
    counts_up = max((steps == 1).mean(), (steps == -1).mean()) >= (0.8 if len(values) >= 10 else 1)
    # What is left of a running number after rows were filtered out, or shuffled.
    thinned = len(values) >= 20 and 0 < steps.min() < steps.max() and span <= 20 * len(values)
    shuffled = len(values) >= 20 and distinct == len(values) and span <= 1.5 * len(values)
    # A count starts near 1, or from a base such as 101. A few dozen values from 18 up are a measurement.
    starts_midway = max(3, 3 * span / len(values)) < values.min() < 100 and values.max() < 200
    if (counts_up or thinned or shuffled) and not (starts_midway and frame.columns[k] != "column 1"):
        return RUNNING_NUMBER
    if k == 0 and frame.columns[0] == "column 1" and values.min() >= 1000:
        others = frame.iloc[:1000, 1:50].select_dtypes("number", exclude="timedelta").max()
        if np.median(values) > 10 * others.astype(float).median():
            return IDENTIFIER
    return None
