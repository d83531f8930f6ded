"""Columns that describe the samples and go strongly with the target, as a batch may."""

import re

import numpy as np
import pandas as pd

from gbfs.validation.splits import Rows
from gbfs.words import quoted

_BATCH = re.compile(
    r"(?i)(?:.*[ _.-])?(?:batch|plate|run|lane|flow[ _]?cell|chip|slide|sentrix|site|cent(?:er|re)"
    r"|lab|laboratory|hospital|cohort|study|scanner|operator|technician|platform)"
    r"(?:[ _.-]?(?:id|no\.?|nr|num|number|name))?"
)
_STRONG = 0.1  # of the target's variance, beyond what chance explains
_FALSE_ALARMS = 0.01  # of tables, however many columns they have
_SHUFFLES = 999
_MOST_ROWS, _MOST_COLUMNS, _MOST_NAMED = 1000, 100, 2
_BANDS = 4


def is_named_as_batch(name: str) -> bool:
    return bool(_BATCH.fullmatch(name))


def find_confounders(
    columns: pd.DataFrame, target: pd.Series, groups: Rows | None, adjusted: pd.DataFrame
) -> dict[str, str]:
    """The strongest, each with a sentence. `target` holds categories, or numbers whose order counts."""
    random = np.random.default_rng(0)
    rows = random.permutation(len(target))
    if groups is not None:  # a subject's rows would repeat a coincidence
        rows = rows[~pd.Series(groups[rows]).duplicated().to_numpy()]
    rows = rows[:_MOST_ROWS]
    levels, seen = {}, set()
    for name, column in columns.iloc[rows, :_MOST_COLUMNS].items():
        if 0 < (codes := _levels(column)).max() < len(rows) / 2 and codes.tobytes() not in seen:
            levels[str(name)] = codes
            seen.add(codes.tobytes())
    y = target.iloc[rows]
    if not levels or y.nunique() < 2:
        return {}
    basis = whole = _basis(y)
    for _, column in adjusted.iloc[rows].items():  # what is left of the target, for others to explain
        basis = basis - pd.DataFrame(basis).groupby(_levels(column)).transform("mean").to_numpy()
    explained = np.array([_explained(codes, basis, np.arange(len(rows))[None]) for codes in levels.values()])
    steps = np.array([codes.max() for codes in levels.values()])
    by_chance, most = steps * basis.shape[1] / (len(rows) - 1), np.minimum(steps, basis.shape[1])
    shares = (explained[:, 0] - by_chance) / np.maximum(most - by_chance, 1e-9)
    if shares.max() < _STRONG:
        return {}

    orders = random.permuted(np.tile(np.arange(len(rows)), (_SHUFFLES, 1)), axis=1)
    every = np.hstack([explained, [_explained(codes, basis, orders) for codes in levels.values()]]) ** (1 / 3)
    z = (every - every.mean(axis=1, keepdims=True)) / (every.std(axis=1, keepdims=True) + 1e-9)
    chances = (z.max(axis=0) >= z[:, :1] - 1e-9).mean(axis=1)
    found = {}
    for k in np.argsort(-shares, kind="stable"):
        name = list(levels)[k]
        exact = _explained(levels[name], whole, np.arange(len(rows))[None])[0] > 0.999 * steps[k]
        restates = bool(exact and steps[k] == whole.shape[1])
        if shares[k] >= _STRONG and chances[k] <= _FALSE_ALARMS and (not restates or is_named_as_batch(name)):
            found[name] = _sentence(name, str(target.name), shares[k], restates)
    return dict(sorted(found.items(), key=lambda item: not is_named_as_batch(item[0]))[:_MOST_NAMED])


def _sentence(name: str, target: str, share: float, restates: bool) -> str:
    if restates:
        return (
            f"{quoted(name)} follows {quoted(target)} exactly, so no analysis can tell their effects apart."
        )
    return (
        f"{quoted(name)} goes strongly with {quoted(target)} (it explains {share:.0%}), so a feature may be "
        "selected only for following that column."
    )


def _levels(column: pd.Series) -> Rows:
    """A measurement is cut into bands. A missing value is a level of its own."""
    is_measure = column.dtype.kind in "iufmM" and column.nunique() > 2 * _BANDS
    if is_measure and not (is_named_as_batch(str(column.name)) and column.nunique() < len(column) / 2):
        column = np.ceil(column.rank(pct=True) * _BANDS)
    return pd.factorize(column, use_na_sentinel=False)[0]


def _basis(y: pd.Series) -> np.ndarray:
    """Orthonormal columns that span the target's differences."""
    if isinstance(y.dtype, pd.CategoricalDtype):
        codes = np.minimum(y.value_counts().index.get_indexer(pd.Index(y)), 9)  # the rarest classes as one
        values = np.eye(codes.max() + 1)[codes, 1:]
    else:
        values = y.rank().to_numpy()[:, None]
    return np.linalg.qr(values - values.mean(axis=0))[0]


def _explained(codes: Rows, basis: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """The sum of squares between the levels, for each order of the rows. With classes it is χ² over n."""
    sizes = np.bincount(codes)
    cells = (codes[orders] + len(sizes) * np.arange(len(orders))[:, None]).ravel()
    sums = (np.bincount(cells, np.tile(column, len(orders))).reshape(len(orders), -1) for column in basis.T)
    return np.sum([(total**2 / sizes).sum(axis=1) for total in sums], axis=0)
