"""The scores that a fit can be judged by. Higher is better for all of them, and 1 is perfect."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from gbfs.core.concordance import ComparablePairs
from gbfs.validation.intervals import Jackknife, effective_count, variance_of

Scorer = Callable[[np.ndarray], float]  # of a row for each class, or one row of values or log odds


@dataclass(frozen=True)
class Metric:
    """How a score is computed, judged and written. What a subclass leaves as it is suits classes."""

    name: str  # scikit-learn's, which `scoring` takes
    label: str  # within a sentence
    error_title: str  # of 1 less the score

    is_percent = False
    ranks = False  # it orders the rows of one class against the others, so it needs both
    is_mean_of_rows = False  # so it is the same however they are divided, and defined on any
    follows_positive = False  # it depends on which class is the positive one

    def score(self, y: Any, prediction: pd.DataFrame, positive: Any = None, weights: Any = None) -> float:
        """Of what `Task.predict` returns."""
        classes = prediction.columns
        place = None if positive is None else int(classes.get_loc(positive))
        return self.scorer(self.truth(y, classes), len(classes), place, weights)(prediction.to_numpy().T)

    def truth(self, y: Any, classes: pd.Index) -> np.ndarray:
        """Each row's place among `classes`. Classes that were never trained on are numbered after them."""
        truth, seen = pd.Series(y).factorize()
        numbers = classes.get_indexer(seen)
        numbers[numbers < 0] = len(classes) + np.arange(np.count_nonzero(numbers < 0))
        return numbers[truth]

    def scorer(self, truth: np.ndarray, n_classes: int, positive: int | None, weights: Any) -> Scorer:
        """`score`, with all that does not depend on the prediction done beforehand.

        It runs after every tree, where scikit-learn's checks alone would take longer than the tree.
        """
        raise NotImplementedError

    def chance(self, y: pd.Series, positive: Any = None, weights: Any = None) -> float:
        """What guessing gives: the score of the best single answer for all these rows."""
        return 1 / max(1, y.nunique())

    def worth(self, y: np.ndarray, owners: pd.Series, positive: Any, weights: Any = None) -> float:
        """So many independent rows give as steady an accuracy. The rows of one owner count as copies."""
        classes = owners.groupby(y).indices.values()
        counts = np.array([effective_count(owners, weights, rows) for rows in classes])
        return min(len(counts) ** 2 / (1 / counts).sum(), owners.nunique())

    def fold_weight(self, truth: np.ndarray, weights: Any = None) -> float:
        """What a fold counts for in the mean of several."""
        return len(truth) if weights is None else weights.sum()

    def interval(self, jackknife: Jackknife, truth: np.ndarray) -> tuple[tuple[float, float], str]:
        """Its ends, and the name of its method."""
        return jackknife.of_share(), "Wilson's for the effective size"

    @property
    def title(self) -> str:
        return self.label[0].upper() + self.label[1:]

    @property
    def format(self) -> str:
        """Python and Plotly both understand it."""
        return ".1%" if self.is_percent else ".3f"

    def text(self, value: float) -> str:
        if math.isnan(value):  # such as the AUC of a fold that holds one class
            return "none"
        return f"{value:z{self.format}}".replace("-", "−")

    @property
    def gap_scale(self) -> int:
        """A difference between two percentages is given in points."""
        return 100 if self.is_percent else 1

    @property
    def gap_unit(self) -> str:
        return f"points of {self.label}" if self.is_percent else self.label

    def gap_number(self, gap: float) -> str:
        return self.text(gap).removesuffix("%")


class _Accuracy(Metric):
    is_percent = True

    def scorer(self, truth: np.ndarray, n_classes: int, positive: int | None, weights: Any) -> Scorer:
        groups = np.zeros_like(truth) if self.is_mean_of_rows else truth  # each of them counts alike
        sizes = np.bincount(groups, weights)

        def mean(chances: np.ndarray) -> float:
            predicted = chances.argmax(axis=0) if len(chances) == n_classes else chances[0] > 0
            wrong = np.flatnonzero(predicted != truth)
            missed = np.bincount(groups[wrong], None if weights is None else weights[wrong], len(sizes))
            return float(np.mean((sizes - missed)[sizes > 0] / sizes[sizes > 0]))

        return mean


class _PlainAccuracy(_Accuracy):
    is_mean_of_rows = True

    def chance(self, y: pd.Series, positive: Any = None, weights: Any = None) -> float:
        sizes = np.bincount(y.factorize()[0], weights)
        return float(sizes.max() / sizes.sum()) if len(y) else np.nan

    def worth(self, y: np.ndarray, owners: pd.Series, positive: Any, weights: Any = None) -> float:
        return effective_count(owners, weights)


class _Ranking(NamedTuple):
    chances: np.ndarray  # ascending
    weight_before: np.ndarray | None  # each of them, and then the total; None if every row weighs 1

    def below(self, chances: np.ndarray, side: Literal["left", "right"] = "left") -> np.ndarray:
        """The weight of the rows with a lower chance; from the right, with an equal one too."""
        places = np.searchsorted(self.chances, chances, side)
        return places if self.weight_before is None else self.weight_before[places]

    @property
    def total(self) -> float:
        return len(self.chances) if self.weight_before is None else self.weight_before[-1]

    def mean(self, values: np.ndarray) -> float:
        return np.average(values, weights=None if self.weight_before is None else np.diff(self.weight_before))


def _ranking(chance: np.ndarray, rows: np.ndarray, weights: np.ndarray | None) -> _Ranking:
    if weights is None:  # sorting values is several times quicker than finding their order
        return _Ranking(np.sort(chance[rows]), None)
    rows = rows[np.argsort(chance[rows])]
    return _Ranking(chance[rows], np.append(0, np.cumsum(weights[rows])))


class _OneAgainstRest(Metric):
    """Ranks the positive class, or else the second of two, or each of several. NaN without both sides."""

    ranks = True

    def measure(self, members: _Ranking, others: _Ranking) -> float:
        raise NotImplementedError

    def scorer(self, truth: np.ndarray, n_classes: int, positive: int | None, weights: Any) -> Scorer:
        ranked = [positive] if positive is not None else [1] if n_classes == 2 else range(n_classes)
        sides = {k: (np.flatnonzero(truth == k), np.flatnonzero(truth != k)) for k in ranked}

        def mean(chances: np.ndarray) -> float:
            each = []
            for k, (members, others) in sides.items():
                if len(members) and len(others):
                    chance = chances[k] if len(chances) == n_classes else chances[0] if k else -chances[0]
                    rankings = _ranking(chance, members, weights), _ranking(chance, others, weights)
                    each.append(self.measure(*rankings))
            return float(np.mean(each)) if each else np.nan

        return mean


class _Auc(_OneAgainstRest):
    def measure(self, members: _Ranking, others: _Ranking) -> float:
        """The chance that a member ranks above one of the others. A tie counts half."""
        if len(members.chances) > len(others.chances):  # the smaller side has fewer to look up
            return 1 - self.measure(others, members)
        beaten = others.below(members.chances) + others.below(members.chances, "right")
        return members.mean(beaten) / (2 * others.total)

    def chance(self, y: pd.Series, positive: Any = None, weights: Any = None) -> float:
        return 0.5

    def worth(self, y: np.ndarray, owners: pd.Series, positive: Any, weights: Any = None) -> float:
        return 0.75 * super().worth(y, owners, positive, weights)


class _AveragePrecision(_OneAgainstRest):
    follows_positive = True

    def measure(self, members: _Ranking, others: _Ranking) -> float:
        found, false = (side.total - side.below(members.chances) for side in (members, others))
        return members.mean(np.divide(found, found + false, np.zeros(len(found)), where=found > 0))

    def chance(self, y: pd.Series, positive: Any = None, weights: Any = None) -> float:
        return super().chance(y) if positive is None else float(np.average(y == positive, weights=weights))

    def worth(self, y: np.ndarray, owners: pd.Series, positive: Any, weights: Any = None) -> float:
        if positive is None:
            return super().worth(y, owners, positive, weights)
        return effective_count(owners, weights, y == positive)

    def interval(self, jackknife: Jackknife, truth: np.ndarray) -> tuple[tuple[float, float], str]:
        (_, high), method = super().interval(jackknife, truth)
        # It runs high on few positives, which the jackknife measures.
        return (jackknife.of_share(less_bias=True)[0], high), method


class _OfNumbers(Metric):
    def truth(self, y: Any, classes: pd.Index) -> np.ndarray:
        return np.asarray(y, np.float64)


class _Concordance(_OfNumbers):
    """Harrell's. A censored time has its sign bit set."""

    ranks = True

    def scorer(self, truth: np.ndarray, n_classes: int, positive: int | None, weights: Any) -> Scorer:
        pairs = ComparablePairs(truth, weights)
        return lambda risks: pairs.concordance(risks[0])

    def chance(self, y: pd.Series, positive: Any = None, weights: Any = None) -> float:
        return 0.5

    def worth(self, y: np.ndarray, owners: pd.Series, positive: Any, weights: Any = None) -> float:
        """As for the AUC of the events against all rows."""
        events = effective_count(owners, weights, ~np.signbit(y))
        return 3 / (1 / max(events, 1) + 1 / effective_count(owners, weights))

    def fold_weight(self, truth: np.ndarray, weights: Any = None) -> float:
        """Its events, for they are what it is tested on."""
        return float(np.sum(~np.signbit(truth) * (1 if weights is None else weights)))


class _RSquared(_OfNumbers):
    def scorer(self, truth: np.ndarray, n_classes: int, positive: int | None, weights: Any) -> Scorer:
        variance = variance_of(truth, weights)
        return lambda values: r_squared(np.average((truth - values[0]) ** 2, weights=weights), variance)

    def chance(self, y: pd.Series, positive: Any = None, weights: Any = None) -> float:
        return 0.0

    def worth(self, y: np.ndarray, owners: pd.Series, positive: Any, weights: Any = None) -> float:
        return effective_count(owners, weights)

    def fold_weight(self, truth: np.ndarray, weights: Any = None) -> float:
        """By its squares about its mean, a fold whose target hardly moves cannot swamp the others."""
        return super().fold_weight(truth, weights) * variance_of(truth, weights)

    def interval(self, jackknife: Jackknife, truth: np.ndarray) -> tuple[tuple[float, float], str]:
        return jackknife.of_r_squared(truth), "a t interval for log(1 − R²)"


ACCURACY = _PlainAccuracy("accuracy", "accuracy", "Error")
BALANCED_ACCURACY = _Accuracy("balanced_accuracy", "balanced accuracy", "Balanced error")
AUC = _Auc("roc_auc", "AUC", "1 − AUC")
AVERAGE_PRECISION = _AveragePrecision("average_precision", "average precision", "1 − average precision")
R_SQUARED = _RSquared("r2", "R²", "1 − R²")
CONCORDANCE = _Concordance("concordance", "concordance", "1 − concordance")
METRICS: dict[str, Metric] = {
    metric.name: metric
    for metric in (R_SQUARED, ACCURACY, BALANCED_ACCURACY, AUC, AVERAGE_PRECISION, CONCORDANCE)
}


def r_squared(squared_error: float, variance: float) -> float:
    return float(1 - squared_error / variance) if variance > 0 else float(squared_error == 0)
