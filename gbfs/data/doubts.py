"""Where new rows are unlike those that a model learned from, so that their predictions deserve less trust."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbfs.model.columns import Conversion, Grades, Levels, Origin, levels_of, to_floats
from gbfs.model.predictor import Census, Predictor
from gbfs.words import counted, listed, quoted

_FAR = 0.5  # beyond the training range, as a share of its width


class Doubt(NamedTuple):
    feature: str
    rows: np.ndarray  # a mask
    note: str


def find_doubts(X: pd.DataFrame, predictor: Predictor, census: Census) -> Iterator[Doubt]:
    coding = predictor.coding
    names = predictor.names[coding.positions].tolist()
    for name, conversion, counts, known in zip(names, coding.conversions, *census, strict=True):
        column = X[name]
        if isinstance(conversion, Levels | Grades):
            yield from _unseen(column, conversion)
        else:
            yield from _far_out(column, conversion, *known)
        if (missing := column.isna().to_numpy()).any() and (not counts[-1] or missing.all()):
            where = "every row" if missing.all() else _rows(missing)
            never = ", and never was in training" * (not counts[-1])
            if never or len(missing) * np.log(counts[-1] / counts.sum()) < np.log(0.01):
                yield Doubt(name, missing, f"{quoted(name)} is missing in {where}{never}.")


def _unseen(column: pd.Series, conversion: Levels | Grades) -> Iterator[Doubt]:
    codes, labels = levels_of(column)
    is_new = np.array([place is None for place in conversion.places(labels)], bool)
    if is_new.any() and (rows := np.append(is_new, False)[codes]).any():
        sizes = np.bincount(codes[rows], minlength=len(labels))
        new = [labels[code] for code in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]
        if isinstance(conversion, Levels) and conversion.pooled:
            what = "unseen or rare in training", "one of the rare levels"
        else:
            what = "unseen in training", "its neighbour" if getattr(column.dtype, "ordered", 0) else "missing"
        found = f"{quoted(column.name)} has {counted(len(new), 'level')} {what[0]}, in {_rows(rows)}"
        yield Doubt(str(column.name), rows, f"{found}: {listed(new)}. Such a level counts as {what[1]}.")


def _far_out(column: pd.Series, conversion: Conversion | None, low: float, high: float) -> Iterator[Doubt]:
    values, reach = to_floats(column.to_frame(), [conversion])[:, 0], _FAR * float(high) - _FAR * float(low)
    if (rows := (values < float(low) - reach) | (values > float(high) + reach)).any():
        farthest = max(values[rows].min(), values[rows].max(), key=lambda value: abs(value - low))
        ends = [_shown(value, conversion) for value in (low, high, farthest)]
        yield Doubt(
            str(column.name),
            rows,
            f"{quoted(column.name)} is far outside its training range ({ends[0]} to {ends[1]}) in "
            f"{_rows(rows)}, as far as {ends[2]}. Such a value counts as the nearest in training. "
            "Is its unit the same?",
        )


def _shown(value: float, conversion: Conversion | None) -> str:
    return conversion.show(value) if isinstance(conversion, Origin) else f"{value:,.6g}"


def _rows(mask: np.ndarray) -> str:
    return counted(int(mask.sum()), "row")
