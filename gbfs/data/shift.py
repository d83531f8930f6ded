"""Whether a second file's columns are spread like the first file's."""

import numpy as np
import pandas as pd
from scipy.special import kolmogorov
from scipy.stats import false_discovery_control

from gbfs.validation.splits import Rows
from gbfs.words import counted, listed

SHIFTED = "The second file is shifted"
_FALSE_ALARMS = 0.01
_LEAST_DISTANCE = 0.2  # about that of two bell curves which are half a standard deviation apart
_CELLS = 2_000_000  # of each file, that are looked at
_FEWEST_ROWS, _MOST_ROWS = 100, 2000


def shift_notes(first: pd.DataFrame, second: pd.DataFrame, groups: Rows | None = None) -> list[str]:
    """A note that names the shifted columns, if any. `groups` covers the first's rows, then the second's."""
    step = 1 + (first.shape[1] - 1) * _FEWEST_ROWS // _CELLS
    names = first.columns[::step]
    owners = np.arange(len(first) + len(second)) if groups is None else groups
    most = min(_MOST_ROWS, _CELLS // len(names))
    samples = [
        frame.iloc[_one_of_each(own, most), ::step]
        for frame, own in ((first, owners[: len(first)]), (second, owners[len(first) :]))
    ]
    sizes = np.array([len(sample) for sample in samples])
    distances = _distances(_as_numbers(samples), sizes[0])
    rates = false_discovery_control(kolmogorov(distances * np.sqrt(sizes.prod() / sizes.sum())))
    order = np.argsort(-distances, kind="stable")
    shifted = names[order[((rates < _FALSE_ALARMS) & (distances >= _LEAST_DISTANCE))[order]]]
    if shifted.empty:
        return []
    checked = counted(len(names), "column") + " that were checked" * (step > 1)
    return [
        f"{SHIFTED} against the first in {len(shifted):,} of {checked}: "
        f"{listed(shifted, 3)}. Another unit, batch or population can lower its score."
    ]


def _one_of_each(owners: Rows, most: int) -> Rows:
    """Rows of one group are alike, and would make chance look like a shift."""
    order = np.random.default_rng(0).permutation(len(owners))
    return order[~pd.Series(owners[order]).duplicated().to_numpy()][:most]


def _as_numbers(frames: list[pd.DataFrame]) -> np.ndarray:
    """A row for each column. Labels are numbered by their spelling, and a missing value is the largest."""
    is_number = np.array([dtype.kind in "biuf" for dtype in frames[0].dtypes])
    values = np.empty((len(is_number), sum(map(len, frames))))
    values[is_number] = np.vstack([f.loc[:, is_number].to_numpy(float, na_value=np.nan) for f in frames]).T
    for place in np.flatnonzero(~is_number):
        values[place] = pd.concat([f.iloc[:, place].astype(str) for f in frames]).factorize(sort=True)[0]
    return np.where(np.isnan(values), np.inf, values)


def _distances(values: np.ndarray, n_first: int) -> np.ndarray:
    """Kolmogorov and Smirnov's, for all columns at once: SciPy takes them one by one."""
    order = np.argsort(values, axis=1)
    ranked = np.take_along_axis(values, order, axis=1)
    gaps = np.where(order < n_first, 1 / n_first, -1 / (values.shape[1] - n_first)).cumsum(axis=1)
    return (np.abs(gaps[:, :-1]) * (ranked[:, 1:] > ranked[:, :-1])).max(axis=1)
