"""mRMR (Peng, Long and Ding, 2005): most information on the target, least in common with those chosen."""

from collections.abc import Iterator

import numpy as np
from scipy.special import xlogy
from scipy.stats import rankdata

from gbfs.studies.baselines.encoding import Numbers
from gbfs.studies.baselines.training import Selecting, Training

_VALUES_AT_ONCE = 1 << 18


def mrmr(training: Training) -> Selecting:
    numbers = Numbers.learn(training.X)
    values, n_bins = numbers.read(training.X).T, int(np.clip(round(len(training.y) ** (1 / 3)), 3, 10))
    codes = np.empty(values.shape, np.uint8)
    for span in _spans(*values.shape):
        levels = np.nan_to_num(values[span] + 1)
        codes[span] = np.where(numbers.is_text[span, None], levels, by_rank(values[span], n_bins))
        yield None
    target = by_rank(training.y[None], n_bins)[0] if training.is_regression else training.y
    chosen: list[int] = []
    for feature in mrmr_order(codes, target):
        chosen.append(feature)
        yield np.array(chosen) if len(chosen) in training.ks else None
        if len(chosen) == training.ks[-1]:
            return


def mrmr_order(codes: np.ndarray, target: np.ndarray) -> Iterator[int]:
    """Rows of `codes`, each the one with the most relevance less mean redundancy. Constant ones come last."""
    relevance, redundancy = information(codes, target), np.zeros(len(codes))
    # A constant has no redundancy either, so it would beat any feature that repeats more than it adds.
    relevance[np.ptp(codes, axis=1) == 0] = -1e6
    for count in range(len(codes)):
        best = int(np.argmax(relevance - redundancy / max(count, 1)))
        yield best
        relevance[best] = -np.inf
        redundancy += information(codes, codes[best])


def information(codes: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The mutual information, in nats, of each row of `codes` with `other`."""
    n_levels, n_others, found = int(codes.max()) + 1, int(other.max()) + 1, np.empty(len(codes))
    cells, offsets = n_levels * n_others, other.astype(np.intp) * n_levels
    for span in _spans(len(codes), max(len(other), cells)):
        cell = codes[span] + offsets
        cell += cells * np.arange(len(cell))[:, None]
        counts = np.bincount(cell.ravel(), minlength=cells * len(cell)).reshape(-1, n_others, n_levels)
        joint = counts / len(other)
        found[span] = _entropy(joint.sum(axis=1)) + _entropy(joint.sum(axis=2)) - _entropy(joint)
    return found


def by_rank(values: np.ndarray, n_bins: int) -> np.ndarray:
    """Each row's values in bins of equal count, numbered from 1. Equal values share a bin, and a gap is 0."""
    gaps = np.isnan(values)
    ranks = rankdata(np.where(gaps, np.inf, values), axis=1) - 0.5
    known = np.maximum(np.count_nonzero(~gaps, axis=1, keepdims=True), 1)
    return np.where(gaps, 0, 1 + ranks * n_bins // known).astype(np.uint8)


def _entropy(shares: np.ndarray) -> np.ndarray:
    return -xlogy(shares, shares).reshape(len(shares), -1).sum(axis=1)


def _spans(count: int, length: int) -> Iterator[slice]:
    step = max(1, _VALUES_AT_ONCE // length)
    return (slice(first, first + step) for first in range(0, count, step))
