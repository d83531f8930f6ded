"""What a fitted estimator does with new rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_array
from sklearn.utils._set_output import _get_output_config
from sklearn.utils.validation import check_is_fitted, validate_data

from gbfs.core.forest import Forest
from gbfs.core.shapley import shapley_values
from gbfs.core.table import Table
from gbfs.core.threads import count_threads
from gbfs.model.inputs import as_matrix, column_labels, row_index
from gbfs.model.predictor import Census, Predictor
from gbfs.model.record import Record
from gbfs.model.saved_format import SavedModel, SavedTable, SavedTarget, encode
from gbfs.model.saving import as_saved, needs_text
from gbfs.model.tasks import Task
from gbfs.words import counted, listed

BASELINE = "(baseline)"


class Preparation(Protocol):
    """How a file's columns become a model's features. The reader's layer has the one that does it."""

    @property
    def table(self) -> SavedTable | None: ...

    @property
    def needs(self) -> str: ...

    def __call__(self, frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame: ...


class Predicting(SelectorMixin, BaseEstimator):
    task: ClassVar[Task]
    n_jobs: int | None
    whole_bags: bool
    _record: Record
    _labels: Any
    _adopted: tuple[Predictor, Census] | None = None  # in place of a record
    _target_names: tuple[str | None, str | None] = None, None  # and the event's
    _preparation: Preparation | None = None

    @property
    def record_(self) -> Record:
        """The trees and all that goes with them, for studies that replay the fit."""
        check_is_fitted(self)
        if self._adopted:
            raise AttributeError("A saved model holds what it needs to predict, and not its fit.")
        return self._record

    @property
    def _predictor(self) -> Predictor:
        return self._adopted[0] if self._adopted else self.record_.predictor()

    @property
    def _census(self) -> Census:
        return self._adopted[1] if self._adopted else self.record_.census()

    @property
    def selected_(self) -> list[str]:
        fit = self._adopted[0] if self._adopted else self.record_
        return list(map(str, fit.names[fit.selected() if isinstance(fit, Record) else fit.selected]))

    @property
    def selected_bags_(self) -> list[Any]:
        return list(self._adopted[0].bags) if self._adopted else self.record_.selected_bags()

    @property
    def columns_(self) -> list[str]:
        """All that a prediction needs: the selected features, and then the covariates."""
        return self._predictor.columns

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON, which `gbfs.load_model` of this and every later release opens."""
        content = encode(self._saved())
        Path(path).write_bytes(content)

    def _saved(self) -> SavedModel:
        preparation = self._preparation
        return as_saved(
            self._predictor,
            self._census,
            self._saved_target(),
            preparation.table if preparation else None,
            needs=preparation.needs if preparation else needs_text(self.columns_),
            is_named=hasattr(self, "feature_names_in_"),
            whole_bags=bool(self.whole_bags),
        )

    def _saved_target(self) -> SavedTarget:
        raise NotImplementedError

    def _begin(self, names: np.ndarray, is_named: bool, labels: Any, target_names: Any) -> None:
        """Forget any earlier fit."""
        for fitted in ("_record", "_adopted", "_preparation", "feature_names_in_"):
            self.__dict__.pop(fitted, None)
        self._labels, self._target_names, self.n_features_in_ = labels, target_names, len(names)
        if is_named:
            self.feature_names_in_ = names

    def contributions(self, X: Any) -> pd.DataFrame:
        """Each feature's part in each row's prediction: its exact SHAP value.

        There is a column for each of `columns_`, and last "(baseline)", the mean of the training rows. A row
        sums to `decision_function`, or where there is none to `predict`. With three classes or more the
        columns are (class, feature), so indexing by a class gives such a table.
        """
        predictor, n_threads = self._predictor, count_threads(self.n_jobs)
        table = self._binned(X, predictor, n_threads)
        parts, mean = shapley_values(predictor.forest, table, self._census.counts, n_threads)
        order = np.searchsorted(predictor.coding.positions, np.r_[predictor.selected, predictor.covariates])
        baseline = self._in_target_unit((predictor.start + mean)[:, None]).reshape(-1, 1, 1)
        parts = np.concatenate([predictor.unit * parts[:, order], baseline.repeat(table.n_rows, 2)], axis=1)
        names = [*predictor.columns, BASELINE]
        columns = pd.MultiIndex.from_product([self._labels.labels, names]) if len(parts) > 1 else names
        return pd.DataFrame(parts.reshape(-1, table.n_rows).T, row_index(X), columns, copy=False)

    def transform(self, X: Any) -> Any:
        """Keep the selected columns and the covariates, in the order that they had in training."""
        kept = self.get_support(indices=True)
        matrix, places = self._located(X, kept)
        if not hasattr(X, "columns"):
            return super().transform(X)
        output = _get_output_config("transform", self)["dense"]
        if output == "polars" and type(X).__module__.startswith("polars") and not self._preparation:
            return X[matrix.columns[places].tolist()]  # pandas would turn whole numbers with gaps into floats
        # Columns are dropped first, so that an unselected date or text column cannot spoil the array's type.
        frame = (X if sparse.issparse(matrix) else matrix).take(places, axis=1)
        if not len(kept):
            self._transform(np.empty((0, self.n_features_in_)))  # scikit-learn's warning
        if output != "default":
            return frame
        if frame.shape[1] and all(map(pd.api.types.is_numeric_dtype, frame.dtypes)):
            frame = frame.set_axis(range(frame.shape[1]), axis=1)
            return check_array(frame, accept_sparse="csr", dtype=None, ensure_all_finite=False)
        return frame.to_numpy()

    def _get_support_mask(self) -> np.ndarray:
        predictor = self._predictor
        kept = np.zeros(len(predictor.names), bool)
        kept[predictor.coding.positions] = True
        kept[predictor.bag_members] |= bool(self.whole_bags)
        return kept

    def _located(self, X: Any, wanted: np.ndarray) -> tuple[Any, np.ndarray]:
        """`X` as a matrix, and the places in it of the training columns at these positions."""
        predictor = self._predictor
        if (
            isinstance(X, np.ndarray)
            and X.dtype == object
            and X.ndim == 2
            and any(predictor.coding.conversions)
        ):
            X = pd.DataFrame(X)
        if not isinstance(X, pd.DataFrame) and hasattr(X, "to_pandas"):
            X = X.to_pandas()
        if isinstance(X, pd.DataFrame) and self._preparation:
            X = self._preparation(X, predictor.names[wanted].tolist())
        if isinstance(X, pd.DataFrame) and len(X) and not X.shape[1] and not len(wanted):
            return X, wanted
        matrix, names = as_matrix(X), predictor.names
        has_names = hasattr(self, "feature_names_in_")
        if isinstance(X, pd.DataFrame):
            if has_names and np.array_equal(X.columns, names):
                return matrix, wanted
            is_numbered = X.columns.inferred_type == "integer"
            labels = X.columns if X.columns.inferred_type == "string" else X.columns.map(str)
            if has_names and not (is_numbered and X.columns.equals(pd.RangeIndex(len(names)))):
                return matrix, self._by_name(labels, wanted)
            if not has_names and len(labels) == len(wanted) and set(labels) == set(names[wanted]):
                return matrix, labels.get_indexer(names[wanted])
            if X.columns.inferred_type != "string" and column_labels(X) is not None:
                raise ValueError(
                    "The model was fitted on columns numbered 0, 1, 2, …, but X has them in another order."
                )
        # scikit-learn's check can take longer than a prediction, so it only words what is wrong.
        if matrix.shape[1] != len(names) or has_names or column_labels(X) is not None:
            way = "To pass only the columns in use, name them: pd.DataFrame(X, columns=model.columns_)."
            self._refuse(X if hasattr(X, "shape") else matrix, "", way)
        return matrix, wanted

    def _by_name(self, labels: pd.Index, wanted: np.ndarray) -> np.ndarray:
        names = self._predictor.names
        needed = pd.Index(names[wanted])
        found = np.flatnonzero(labels.isin(needed))
        if not labels[found].is_unique:
            twice = labels[found][labels[found].duplicated()]
            raise ValueError(f"X has more than one column named {listed(twice.unique())}. Rename them.")
        empty = pd.DataFrame(columns=labels)
        if len(found) < len(needed):
            missing = needed[~needed.isin(labels)]
            self._refuse(empty, f"X lacks {counted(len(missing), 'column')} in use: {listed(missing)}. ", "")
        # The only inputs that have what is needed, and that scikit-learn's checks want refused.
        is_reordered = len(needed) < len(labels) == len(names) and labels.isin(names).all()
        if (is_reordered or not len(needed)) and not self._adopted and not np.array_equal(labels, names):
            what = "all its training columns in another order" if is_reordered else "other columns"
            which = "model.columns_" if len(wanted) == len(self.columns_) else "model.get_feature_names_out()"
            self._refuse(empty, f"scikit-learn forbids giving this model {what}. Pass X[{which}]. ", "")
        return found[labels[found].get_indexer(needed)]

    def _refuse(self, X: Any, before: str, after: str) -> None:
        """In scikit-learn's words too, which its checks look for. It only warns of a lack of names."""
        try:
            validate_data(self, X, reset=False, skip_check_array=True)
        except ValueError as error:
            raise ValueError(f"{before}{error} {after}".rstrip(" ")) from None

    def _binned(self, X: Any, predictor: Predictor, n_threads: int) -> Table:
        matrix, places = self._located(X, predictor.coding.positions)
        return replace(predictor.coding, positions=places).encode(matrix, n_threads)

    def _scores(self, X: Any) -> np.ndarray:
        predictor, n_threads = self._predictor, count_threads(self.n_jobs)
        table = self._binned(X, predictor, n_threads)
        scores = np.repeat(predictor.start[:, None], table.n_rows, axis=1)
        predictor.forest.add_to(scores, table, n_threads)
        return scores

    def _staged_scores(self, X: Any) -> Iterator[np.ndarray]:
        predictor, n_threads = self._predictor, count_threads(self.n_jobs)
        table, (nodes, values) = self._binned(X, predictor, n_threads), predictor.forest
        scores = np.repeat(predictor.start[:, None], table.n_rows, axis=1)
        for tree in range(len(nodes)):
            Forest(nodes[tree : tree + 1], values[tree : tree + 1]).add_to(scores, table, n_threads)
            if tree >= predictor.n_base:
                yield scores.copy()

    def _in_target_unit(self, scores: np.ndarray) -> np.ndarray:
        return scores

    def __sklearn_is_fitted__(self) -> bool:
        return "_record" in vars(self) or "_adopted" in vars(self)
