"""Which way each selected feature pushes the prediction, and its share of it, from the contributions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from gbfs.data import Dataset
from gbfs.studies.fit import Model
from gbfs.words import joined, quoted, shorten

_ROWS, _BANDS, _LEVELS = 1000, 8, 2
_OWN = 0.25  # of its contributions' variance. If its own value explains less, other features decide.
_FITS = 0.85  # of the bands' variance, for a shape to be named
_COMMON = 0.02  # of the rows: a rarer level is named only if none is commoner


@dataclass(frozen=True)
class Direction:
    share: float  # of the mean absolute contribution of all selected features
    text: str
    profile: tuple[float, ...] = ()  # its mean contribution from low values to high, between 0 and 1


def directions(dataset: Dataset, model: Model) -> dict[str, Direction]:
    """On up to a thousand of the rows that the model was fitted on."""
    if not model.selected_:
        return {}
    rows = np.sort(np.random.default_rng(0).permutation(dataset.learnable)[:_ROWS])
    X = dataset.X[model.columns_].iloc[rows].reset_index(drop=True)
    parts, weights = model.contributions(X), None if dataset.weights is None else dataset.weights[rows]
    found = {}
    for name in model.selected_:
        own = _by_outcome(dataset, model, parts, name)
        sizes = np.average(np.abs(own.to_numpy()), axis=0, weights=weights)
        found[name] = sizes.sum(), *_shape(X[name], own.iloc[:, sizes.argmax()])
    total = sum(size for size, _, _ in found.values()) or 1.0
    return {name: Direction(size / total, text, profile) for name, (size, text, profile) in found.items()}


def _by_outcome(dataset: Dataset, model: Model, parts: pd.DataFrame, name: str) -> pd.DataFrame:
    """A feature's contributions, under the words for what a positive one does."""
    if isinstance(parts.columns, pd.MultiIndex):
        own = parts.xs(name, axis="columns", level=1)
        return own.set_axis([_favours(dataset, label) for label in own.columns], axis="columns")
    if not dataset.task.has_classes:
        return parts[name].to_frame(f"raise {dataset.task.outcome(dataset.y.name)}")
    first, second = model.classes_
    if dataset.positive == first:
        return (-parts[name]).to_frame(_favours(dataset, first))
    return parts[name].to_frame(_favours(dataset, second))


def _favours(dataset: Dataset, label: Any) -> str:
    is_word = isinstance(label, str) and label.casefold() not in ("yes", "no", "true", "false")
    return f"favour {quoted(label)}" if is_word else f"favour {shorten(dataset.y.name, 30)} = {label}"


def _shape(column: pd.Series, parts: pd.Series) -> tuple[str, tuple[float, ...]]:
    if np.ptp(parts.to_numpy()) == 0:
        return "No effect on these rows", ()
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    is_ordered = column.dtype.kind in "iufmM" or getattr(column.dtype, "ordered", False)
    bands, known = _bands(column) if is_ordered else pd.Series(column.factorize()[0]), column.notna()
    own = _variance_between(parts, bands)
    if own < _OWN * parts.var(ddof=0):
        return "Depends on other features", ()
    if _variance_between(parts, known) > own / 2:
        which = "Known" if parts[known].mean() > parts[~known].mean() else "Missing"
        return f"{which} values {parts.name}", ()
    if not is_ordered:
        return _highest_levels(column[known], parts[known]), ()
    table = parts[known].groupby(bands[known]).agg(["mean", "size"])
    means, sizes = table["mean"].to_numpy(), table["size"].to_numpy(float)
    profile = tuple(((means - means.min()) / (np.ptp(means) or 1)).tolist())
    low, high = ("Early", "Late") if column.dtype.kind == "M" else ("Low", "High")
    shapes = {
        high: (1, len(means)),
        low: (-1, len(means)),
        "Middle": (1, means.argmax() + 1),
        f"{low} and {high.lower()}": (-1, means.argmin() + 1),
    }
    for which, (sign, turn) in shapes.items():
        if _fit_of_turn(sign * means, sizes, turn) >= _FITS:
            return f"{which} values {parts.name}", profile
    return "No simple direction", profile


def _bands(column: pd.Series) -> pd.Series:
    """About as many rows in each, and no value in two. A very common value has its own, and so do missing."""
    ranks = column.rank(method="dense")
    if column.nunique() <= _BANDS:
        return ranks.fillna(-1)
    shares = ranks.value_counts(normalize=True)
    common = shares.index[:1][shares.iloc[:1] > 2 / _BANDS].to_numpy()
    rest = ranks[~ranks.isin(common)].quantile(np.arange(1, _BANDS) / _BANDS, interpolation="lower")
    edges = np.unique(np.concatenate([rest, common - 1, common]))
    return pd.Series(np.searchsorted(edges, ranks)).where(ranks.notna(), -1)


def _variance_between(parts: pd.Series, groups: pd.Series) -> float:
    return float(parts.groupby(groups).transform("mean").var(ddof=0))


def _fit_of_turn(means: np.ndarray, sizes: np.ndarray, turn: int) -> float:
    """The share of their variance that a curve explains which rises over the first `turn`, and then falls."""
    sides = (slice(turn), True), (slice(turn, None), False)
    fitted = np.concatenate(
        [
            isotonic_regression(means[side], weights=sizes[side], increasing=rises).x
            for side, rises in sides
            if len(means[side])
        ]
    )
    spread = sizes @ (means - np.average(means, weights=sizes)) ** 2
    return float(1 - sizes @ (means - fitted) ** 2 / spread) if spread else 0.0


def _highest_levels(column: pd.Series, parts: pd.Series) -> str:
    table = parts.groupby(column.astype(str)).agg(["mean", "size"]).sort_values("mean", ascending=False)
    common = table[table["size"] >= _COMMON * len(parts)]
    means = (common if len(common) > 1 else table)["mean"]
    levels = means.index[means >= means.iloc[0] - np.ptp(means.to_numpy()) / 4]
    names = [quoted(shorten(level, 24)) for level in levels[:_LEVELS]]
    names += [f"{len(levels) - _LEVELS} more"] * (len(levels) > _LEVELS)
    verb, outcome = str(parts.name).split(" ", 1)
    return f"{joined(names)} {verb}{'s' * (len(levels) == 1)} {outcome}"
