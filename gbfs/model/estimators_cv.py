"""The estimators that choose their own μ by cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs
from sklearn.base import clone
from sklearn.model_selection import check_cv
from sklearn.utils import _safe_indexing, check_random_state
from sklearn.utils._param_validation import Interval

from gbfs.model.estimators import BaseGBFS, GBFSClassifier, GBFSRegressor, from_declarations
from gbfs.model.fitting import Pricing
from gbfs.model.inputs import BinnedTable, as_matrix, as_sampling, as_vector, as_weights, bin_table
from gbfs.model.parameters import parameter
from gbfs.model.tuning import choose, iter_grid
from gbfs.validation.paired import mean_and_error
from gbfs.validation.splits import Rows, make_folds


@dataclass(eq=False, repr=False, kw_only=True)
class BaseGBFSCV(BaseGBFS):
    """Takes the highest μ within one standard error of the best cross-validated loss. See docs/tune.md."""

    _plain: ClassVar[type[BaseGBFS]]

    mus: int | Sequence[float] = parameter(
        20, "Prices", "How many to try, or which.", takes="a whole number, 2 or more, or a list",
        constraints=[Interval(Integral, 2, None, closed="left"), "array-like"],
    )  # fmt: skip
    cv: Any = parameter(  # noqa: RUF009
        5, "Folds", "How many, or which.", takes="a whole number or a splitter", constraints=["cv_object"]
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
        if isinstance(X, BinnedTable):
            raise ValueError("Each fold makes its own bins, so pass the table itself, not bin_table's.")
        binned = self.problem(X, y, sample_weight, groups, times).binned
        X = X if isinstance(X, pd.DataFrame) else as_matrix(X)
        y = as_vector(y, X.shape[0])
        weights = None if sample_weight is None else as_weights(sample_weight, len(y))
        counts = np.ones(len(y)) if weights is None else weights
        sampling = as_sampling(X, groups, times, len(y))
        folds = self._folds(X, y, counts > 0, *sampling)
        y_kept, weights_kept = y[counts > 0], None if weights is None else weights[counts > 0]

        plain = self._plain(**{k: v for k, v in self.get_params(False).items() if k not in ("mus", "cv")})
        prices, _ = yield from iter_grid(plain, binned, y_kept, self.mus, weights_kept)
        if (n_jobs := effective_n_jobs(self.n_jobs)) > 1:
            plain.set_params(n_jobs=1)
        paths = []
        for path in Parallel(n_jobs, prefer="threads", return_as="generator")(
            delayed(_path)(clone(plain), prices, X, y, weights, sampling, *fold) for fold in folds
        ):
            paths.append(path)
            yield
        losses, n_features = np.transpose(paths)
        sizes = [counts[test].sum() for _, test in folds]
        places, (loss, error) = choose(losses, sizes), mean_and_error(losses, sizes)
        self.cv_results_ = pd.DataFrame(
            {"mu": prices, "loss": loss, "loss_se": error, "n_features": n_features.mean(axis=1)}
        )
        self.best_mu_, self._chosen = prices[places.best], prices[places.simplest]
        yield from super().iter_fit(binned, y_kept, weights_kept, eval_set)

    def _pricing(self, binned: BinnedTable) -> Pricing:
        return replace(super()._pricing(binned), mu=self._chosen)

    def _folds(
        self, X: Any, y: np.ndarray, counted: np.ndarray, groups: Any, times: Any
    ) -> list[tuple[Rows, Rows]]:
        """The folds that have rows to test and, for a classifier, two classes to learn from."""
        classify = self.task.has_classes
        if self.cv is None or isinstance(self.cv, Integral):
            if (n := 5 if self.cv is None else int(self.cv)) < 2:
                raise ValueError(f"Cross-validation needs at least 2 folds, not {n}.")
            seed = self.random_state
            seed = seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31)
            folds = make_folds(self.task.strata(pd.Series(y)), groups, times, n, int(seed))
        else:
            folds = list(check_cv(self.cv, y, classifier=classify).split(X, y, groups))
        rows = np.arange(len(y))
        folds = [(rows[train][counted[train]], rows[test][counted[test]]) for train, test in folds]
        folds = [(train, test) for train, test in folds if len(test) and len(set(y[train])) > classify]
        if not folds:
            raise ValueError(
                f"There are too few rows, groups or times to cross-validate (n_samples={counted.sum()}): "
                "no fold has both something to learn from and something to test."
            )
        return folds


def _path(
    model: BaseGBFS,
    prices: list[float],
    X: Any,
    y: np.ndarray,
    weights: Any,
    sampling: tuple[Any, Any],
    train: Rows,
    test: Rows,
) -> list[tuple[float, int]]:
    """One fold's held-out loss and number of features at each price. Its rows are binned once."""
    table, X_test = bin_table(_safe_indexing(X, train), model.max_bins, model.n_jobs), _safe_indexing(X, test)
    table = table.sampled(*(None if codes is None else codes[train] for codes in sampling))
    train_weights, test_weights = (None, None) if weights is None else (weights[train], weights[test])
    path = []
    for price in prices:
        model.set_params(mu=price).fit(table, y[train], train_weights)
        loss = model.task.loss(y[test], model.task.predict(model, X_test), test_weights)
        path.append((loss, len(model.selected_)))
    return path


@from_declarations
@dataclass(eq=False, repr=False, kw_only=True)
class GBFSClassifierCV(GBFSClassifier, BaseGBFSCV):
    """`GBFSClassifier` at the highest μ within one standard error of the best cross-validated log loss."""

    _plain = GBFSClassifier

    # Not parameters here: cross-validation decides how many features there are.
    mu: float | str = field(default="auto", init=False)
    max_features: int | None = field(default=None, init=False)


@from_declarations
@dataclass(eq=False, repr=False, kw_only=True)
class GBFSRegressorCV(GBFSRegressor, BaseGBFSCV):
    """`GBFSRegressor` at the highest μ within one standard error of the best held-out squared error."""

    _plain = GBFSRegressor

    mu: float | str = field(default="auto", init=False)
    max_features: int | None = field(default=None, init=False)
