"""The estimators that choose their own μ by cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils._param_validation import Interval

from gbfs.model.estimators import BaseGBFS, GBFSClassifier, GBFSRegressor, from_declarations
from gbfs.model.inputs import BinnedTable, as_weights
from gbfs.model.parameters import parameter
from gbfs.model.problem import N_FOLDS, N_PRICES, Folds, Pricing
from gbfs.model.survival import GBFSSurvival
from gbfs.model.tasks import Task


@dataclass(eq=False, repr=False, kw_only=True)
class BaseGBFSCV(BaseGBFS):
    """`mu="best"`, with a choice of prices and folds."""

    mus: int | Sequence[float] = parameter(
        N_PRICES, "Prices", "At most how many to try, or which.",
        takes="a whole number, 2 or more, or a list",
        constraints=[Interval(Integral, 2, None, closed="left"), "array-like"],
    )  # fmt: skip
    cv: Any = parameter(  # noqa: RUF009
        N_FOLDS,
        "Folds",
        "How many, or which.",
        takes="a whole number or a splitter",
        constraints=["cv_object"],
    )

    def iter_fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        eval_set: tuple[Any, Any] | None = None,
        groups: Any = None,
        times: Any = None,
    ) -> Iterator[None]:
        """Choose μ, then fit on all rows. A group stays in one fold, and folds are tested on later times."""
        self._validate_params()
        self._folds = self._folds_of(X, y, sample_weight, groups)
        yield from super().iter_fit(X, y, sample_weight, eval_set, groups, times)
        del self._folds
        if (tuning := self.tuning_) is None or tuning.places is None:
            raise ValueError(
                "There are too few rows, groups or times to cross-validate "
                f"(n_samples={self.record_.n_rows}): no fold has rows both to learn from and to test."
            )
        self.cv_results_, self.best_mu_ = tuning.table, tuning.grid.prices[tuning.places.least]
        self.cv_results_[["loss", "loss_se"]] *= self.record_.leaf_unit**2

    def _pricing(self, binned: BinnedTable) -> Pricing:
        return replace(super()._pricing(binned), mus=self.mus, folds=getattr(self, "_folds", N_FOLDS))

    def _folds_of(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Folds:
        """A splitter's are numbered among the rows that have a weight, since a fit drops the others."""
        if self.cv is None or isinstance(self.cv, Integral):
            if (count := N_FOLDS if self.cv is None else int(self.cv)) < 2:
                raise ValueError(f"Cross-validation needs at least 2 folds, not {count}.")
            return count
        kept = np.full(len(y), True) if sample_weight is None else as_weights(sample_weight, len(y)) > 0
        places = np.cumsum(kept) - 1
        folds = check_cv(self.cv, y, classifier=self.task.has_classes).split(X, y, groups)
        return [(places[train][kept[train]], places[test][kept[test]]) for train, test in folds]


@from_declarations
@dataclass(eq=False, repr=False, kw_only=True)
class GBFSClassifierCV(GBFSClassifier, BaseGBFSCV):
    """`GBFSClassifier` at the recommended price."""

    # Not parameters here: cross-validation decides how many features there are.
    mu: float | str = field(default="best", init=False)
    max_features: int | None = field(default=None, init=False)
    max_bags: int | None = field(default=None, init=False)


@from_declarations
@dataclass(eq=False, repr=False, kw_only=True)
class GBFSRegressorCV(GBFSRegressor, BaseGBFSCV):
    """`GBFSRegressor` at the recommended price."""

    mu: float | str = field(default="best", init=False)
    max_features: int | None = field(default=None, init=False)
    max_bags: int | None = field(default=None, init=False)


@from_declarations
@dataclass(eq=False, repr=False, kw_only=True)
class GBFSSurvivalCV(GBFSSurvival, BaseGBFSCV):
    """`GBFSSurvival` at the recommended price."""

    mu: float | str = field(default="best", init=False)
    max_features: int | None = field(default=None, init=False)
    max_bags: int | None = field(default=None, init=False)

    def _folds_of(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Folds:
        folds = super()._folds_of(X, np.asarray(self.task.packed(y)), sample_weight, groups)
        if folds >= np.shape(X)[0] if isinstance(folds, int) else all(len(test) < 2 for _, test in folds):
            raise ValueError(
                "Risks are judged by their order, which one held-out row lacks. Use fewer folds."
            )
        return folds


CV_ESTIMATORS: dict[Task, Any] = {
    estimator.task: estimator for estimator in (GBFSClassifierCV, GBFSRegressorCV, GBFSSurvivalCV)
}
