"""The scikit-learn face of GBFS: it checks input and names things."""

import inspect
import math
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, ClassVar, Self, TypeVar, cast

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions, validate_parameter_constraints
from sklearn.utils.validation import check_is_fitted

from gbfs.core.losses import Target
from gbfs.core.prices import NoiseFloor
from gbfs.core.settings import EngineSettings
from gbfs.core.table import Table
from gbfs.core.threads import count_threads
from gbfs.model.costs import resolve_costs
from gbfs.model.fitting import Measure, run_fit
from gbfs.model.inputs import (
    BinnedTable,
    as_class_weights,
    as_matrix,
    as_sampling,
    as_vector,
    as_weights,
    bin_matrix,
    check_rows_agree,
    column_labels,
    with_mean_one,
)
from gbfs.model.metrics import METRICS, r_squared
from gbfs.model.parameters import SETTINGS, Parameter, Parameters, parameter, parameters_of
from gbfs.model.predicting import Predicting
from gbfs.model.problem import Pricing, Problem, usual_leaf_rows
from gbfs.model.record import Record
from gbfs.model.saved_format import SavedClasses, SavedQuantity, SavedTarget
from gbfs.model.saving import as_labels
from gbfs.model.tasks import CLASSIFICATION, REGRESSION
from gbfs.model.tuning import Grid, Tuning, price_grid

T = TypeVar("T")
Estimator = TypeVar("Estimator", bound="BaseGBFS")


def from_declarations(cls: type[Estimator]) -> type[Estimator]:
    """Give an estimator the constraints and the help of its parameters."""
    cls._parameter_constraints, lines = {}, [inspect.cleandoc(cls.__doc__ or ""), "", "Parameters", "-" * 10]
    for name, declared in parameters_of(cls).items():
        cls._parameter_constraints[name] = declared.constraints or _constraints(declared)
        lines.append(f"{name} : {declared.values}, default={declared.default!r}")
        lines += textwrap.wrap(declared.explanation, 100, initial_indent="    ", subsequent_indent="    ")
    cls.__doc__ = "\n".join(lines)
    return cls


def _constraints(declared: Parameter) -> list[Any]:
    high = None if declared.high == Parameter.high else declared.high
    kind, closed = Integral if declared.kind is int else Real, "left" if high is None else "both"
    numbers = [Interval(kind, declared.low, high, closed=closed)] if declared.kind else []
    words = [StrOptions({word}) if isinstance(word, str) else word for word in declared.words]
    return ["boolean"] if True in declared.words else numbers + words


def seed_of(random_state: Any) -> int:
    seeded = isinstance(random_state, Integral)
    return int(random_state if seeded else check_random_state(random_state).randint(2**31))


def _fitted(read: Callable[[Record], T]) -> T:
    """An attribute that is read from the record when asked for, so it is up to date while a fit runs."""
    return cast(T, property(lambda model: read(model.record_), doc=read.__doc__))


_COSTS: dict[str, Any] = {"takes": "{name: cost}", "constraints": [Mapping, pd.Series, None]}


@dataclass(eq=False, repr=False, kw_only=True)
class BaseGBFS(Predicting, Parameters):
    """Boosted trees that pay for each new feature."""

    _parameter_constraints: ClassVar[dict[str, Any]]
    # SelectFromModel then keeps what is used. Else it cuts at the mean importance, and all reach 0.
    penalty: ClassVar[str] = "l1"

    bags: Mapping[Any, Any] | None = parameter(
        None,
        "Bags",
        "Groups of features that are paid for together. They may overlap.",
        takes="{name: [column name or position, ...]}",
        constraints=[Mapping, None],
    )
    feature_costs: Mapping[Any, float] | None = parameter(None, "Features' costs", "In any unit.", **_COSTS)
    bag_costs: Mapping[Any, float] | None = parameter(None, "Bags' costs", "In the same unit.", **_COSTS)
    whole_bags: bool = parameter(
        False, "Whole bags", "transform also keeps the unused members of a bag that was paid for."
    )
    adjust_for: Sequence[Any] | None = parameter(
        None,
        "Covariates",
        "Features that are always in. They are fitted first, cost nothing, and are not counted.",
        takes="[column name or position, ...]",
        constraints=["array-like", None],
    )
    n_jobs: int | None = parameter(
        -1,
        "Threads",
        "-1 is one for each core. Any number gives the same model.",
        takes="None or a whole number",
        constraints=[Integral, None],
    )

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        eval_set: tuple[Any, ...] | None = None,
        groups: Any = None,
        times: Any = None,
    ) -> Self:
        """Select features and fit. `eval_set` adds validation curves to `history_`, and nothing else.

        `groups` says which rows belong together, and `times` when each was taken. The noise floor respects
        them, and so do the folds of an estimator that cross-validates.
        """
        for _ in self.iter_fit(X, y, sample_weight, eval_set, groups, times):
            pass
        return self

    def iter_fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        eval_set: tuple[Any, ...] | None = None,
        groups: Any = None,
        times: Any = None,
    ) -> Iterator[None]:
        """`fit`, a step at a time. Leave the loop to stop it, and the model keeps the trees so far."""
        problem = self.problem(X, y, sample_weight, groups, times)
        pricing = self._pricing(problem.binned)
        valid = None if eval_set is None else self._validation_rows(problem, eval_set)
        binned = problem.binned
        self._begin(binned.names, binned.labels is not None, problem.labels, self._names_of(y))
        self.tuning_: Tuning | None = None  # how mu="best" was chosen, or how far that has got
        yield
        record = None
        try:
            for step in run_fit(problem, pricing, valid, self._measure_for):
                if isinstance(step, Tuning):
                    self.tuning_ = step
                elif step and not record:
                    step.training = binned.table
                    self._record = record = step
                yield
        finally:
            if record and not sys.is_finalizing():
                record.forget_training_rows()

    def noise_floor(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, times: Any = None
    ) -> float:
        """The μ that "auto" stands for on these rows."""
        return self.problem(X, y, sample_weight, groups, times).noise_floor()

    def price_grid(self, X: Any, y: Any, mus: int | Sequence[float]) -> Grid:
        """The prices that "best" chooses from on these rows: these, or at most so many."""
        problem = self.problem(X, y)
        return price_grid(problem, replace(self._pricing(problem.binned), mus=mus))

    def problem(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, times: Any = None
    ) -> Problem:
        """These training rows as the engine sees them under this model's settings."""
        self._validate_params()
        check_rows_agree(X, y, "y")
        check_rows_agree(X, sample_weight, "sample_weight")
        if isinstance(X, BinnedTable) and X.max_bins != self.max_bins:
            raise ValueError(f"X was binned with max_bins={X.max_bins}, but the model has {self.max_bins}.")
        matrix = X if isinstance(X, BinnedTable) else as_matrix(X)
        values, weights = as_vector(self.task.packed(y), matrix.shape[0]), None
        groups, times = as_sampling(X, groups, times, len(values))
        if sample_weight is None and isinstance(X, BinnedTable):
            sample_weight = X.weights
        if sample_weight is not None:
            weights = as_weights(sample_weight, len(values))
            if not weights.all():
                if isinstance(matrix, BinnedTable):
                    raise ValueError("Rows of weight 0 must be dropped before bin_table.")
                kept = weights > 0
                matrix, values, weights = matrix[kept], values[kept], weights[kept]
                groups, times = (None if codes is None else codes[kept] for codes in (groups, times))
            weights = with_mean_one(weights)
        labels = self._learn_labels(values, weights)
        weights = self._reweighted(labels, values, weights)
        if not isinstance(matrix, BinnedTable):
            matrix = bin_matrix(matrix, column_labels(X), self.max_bins, self.n_jobs, self.adjust_for)
        target = labels.target(values, weights)
        problem = Problem(matrix.sampled(groups, times), target, self.task, labels, self._settings(target))
        return problem.adjusted_for(matrix.covariates(self.adjust_for))

    def _validate_params(self) -> None:
        """Only those that were set: scikit-learn's check of them all takes as long as several rounds."""
        own, constraints = vars(self), self._parameter_constraints
        given = {name: own[name] for name in constraints if own[name] is not getattr(type(self), name)}
        validate_parameter_constraints(constraints, given, type(self).__name__)

    def _settings(self, target: Target) -> EngineSettings:
        min_leaf = usual_leaf_rows(target) if self.min_samples_leaf == "auto" else self.min_samples_leaf
        # The engine takes a parameter that it has a field for. Python's own types keep its kernels the same.
        names = SETTINGS.keys() & EngineSettings.__dataclass_fields__
        shared = {
            name: (SETTINGS[name].kind or type(SETTINGS[name].default))(vars(self)[name]) for name in names
        }
        n_threads, seed = count_threads(self.n_jobs), seed_of(self.random_state)
        return EngineSettings(**shared, min_leaf=int(min_leaf), n_threads=n_threads, seed=seed)

    def _pricing(self, binned: BinnedTable) -> Pricing:
        bags, feature_costs, bag_costs = (
            {} if given is None else dict(given) for given in (self.bags, self.feature_costs, self.bag_costs)
        )
        covariates = binned.covariates(self.adjust_for)
        costs = resolve_costs(binned, bags, feature_costs, bag_costs, self.member_share, covariates)
        mu = self.mu if isinstance(self.mu, str | NoiseFloor) else float(self.mu)
        return Pricing(costs, list(bags), mu, self.times_paid, self.max_features, max_bags=self.max_bags)

    def _validation_rows(self, problem: Problem, eval_set: Any) -> tuple[Table, Target]:
        pair = eval_set[0] if isinstance(eval_set, list) and len(eval_set) == 1 else eval_set
        if not isinstance(pair, tuple | list) or len(pair) not in (2, 3):
            raise ValueError("eval_set must be one pair, (X_valid, y_valid), or that and their weights.")
        (X, y, weights), binned = (*pair, None)[:3], problem.binned
        check_rows_agree(X, weights, "the weights of eval_set")
        check_rows_agree(X, y, "y_valid")
        matrix, labels = as_matrix(X), column_labels(X)
        named = labels is not None and binned.labels is not None
        if matrix.shape[1] != binned.shape[1] or (
            named and not np.array_equal(binned.names, np.asarray(labels))
        ):
            raise ValueError("The X of eval_set must have the columns of the training X, in the same order.")
        values = as_vector(self.task.packed(y), matrix.shape[0], "y_valid")
        weights = None if weights is None else with_mean_one(as_weights(weights, len(values)))
        target = problem.labels.target(values, weights)
        return binned.coding.encode(matrix, problem.settings.n_threads), target

    def _names_of(self, y: Any) -> tuple[str | None, str | None]:
        """The target's name and its event's, by which a new file is scored."""
        return y.name if isinstance(getattr(y, "name", None), str) else None, None

    def _learn_labels(self, y: np.ndarray, weights: np.ndarray | None) -> Any:
        return self.task.learn(y, weights)

    def _reweighted(self, labels: Any, y: np.ndarray, weights: np.ndarray | None) -> np.ndarray | None:
        return weights

    def _measure_for(self, target: Target) -> Measure:
        raise NotImplementedError

    mu_ = _fitted(lambda record: record.mu)
    min_split_gain_ = _fitted(lambda record: record.settings.min_split_gain)
    history_ = _fitted(Record.history)
    admissions_ = _fitted(Record.admissions)
    nodes_ = _fitted(Record.nodes)
    feature_importances_ = _fitted(Record.importances)
    stop_reason_ = _fitted(lambda record: record.stop_reason)
    chose_nothing_ = _fitted(lambda record: record.chose_nothing)
    closest_ = _fitted(lambda record: record.closest)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


@from_declarations
@dataclass(eq=False, repr=False, kw_only=True)
class GBFSClassifier(ClassifierMixin, BaseGBFS):
    """Gradient Boosted Feature Selection with log loss, and one set of features for all classes."""

    task = CLASSIFICATION

    scoring: str = parameter(
        "accuracy",
        "Score",
        "The one in history_. The score method is always accuracy.",
        words=tuple(metric.name for metric in task.metrics),
    )
    pos_label: Any = parameter(  # noqa: RUF009
        None,
        "Positive class",
        "The one that AUC and average precision rank. None is the second of two, or the mean over several.",
        takes="None or a label of y",
        constraints="no_validation",
    )
    class_weight: Mapping[Any, float] | str | None = parameter(
        None,
        "Classes' weights",
        "They multiply sample_weight. Balanced gives each class the same total, and one left out has 1.",
        takes="None, 'balanced' or {label: weight}",
        constraints=[Mapping, StrOptions({"balanced"}), None],
    )

    threshold: float | None = parameter(
        None,
        "Threshold",
        "Of two classes, predict gives the positive one from this chance on. None gives the likelier.",
        "Changing it takes no new fit.",
        high=1,
    )

    @property
    def classes_(self) -> np.ndarray:
        check_is_fitted(self)
        return self._labels.labels

    def decision_function(self, X: Any) -> np.ndarray:
        """The log odds of the second class, or with several classes a score for each."""
        return _by_row(self._scores(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.task.link(self._scores(X))

    def predict(self, X: Any) -> np.ndarray:
        return self._called(self._scores(X))

    def staged_decision_function(self, X: Any) -> Iterator[np.ndarray]:
        return map(_by_row, self._staged_scores(X))

    def staged_predict_proba(self, X: Any) -> Iterator[np.ndarray]:
        return map(self.task.link, self._staged_scores(X))

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        return map(self._called, self._staged_scores(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy, as for every scikit-learn classifier. `scoring` applies to `history_` alone."""
        check_rows_agree(X, y, "y")
        predicted = self.predict(X)
        truth = pd.Series(as_vector(y, len(predicted))).infer_objects()
        return float(accuracy_score(truth, predicted, sample_weight=sample_weight))

    def _called(self, scores: np.ndarray) -> np.ndarray:
        classes = self.classes_
        if self.threshold is None:
            return classes[scores.argmax(axis=0) if len(scores) > 1 else (scores[0] > 0).astype(np.intp)]
        return classes[self._places_called(self.task.link(scores))]

    def _places_called(self, chances: np.ndarray) -> np.ndarray:
        """The place in `classes_` of what `predict` gives, for each row of `predict_proba`."""
        if self.threshold is None:
            return chances.argmax(axis=1)
        self._check_threshold(self.classes_)
        positive = 1 if self.pos_label is None else self.classes_.tolist().index(self.pos_label)
        return np.where(chances[:, positive] >= self.threshold, positive, 1 - positive)

    def _saved_target(self) -> SavedTarget:
        classes = as_labels(self.classes_)
        if self.threshold is not None:
            self._check_threshold(self.classes_)
        return SavedClasses(
            name=self._target_names[0],
            classes=classes,
            positive=None if self.pos_label is None else classes[classes.index(self.pos_label)],
            threshold=None if self.threshold is None else float(self.threshold),
            score=self.scoring,
        )

    def _check_threshold(self, classes: np.ndarray) -> None:
        parameters_of(GBFSClassifier)["threshold"].checked(self.threshold)  # it may be set after the fit
        if len(classes) > 2:
            raise ValueError(f"A threshold needs two classes, and y has {len(classes)}.")

    def _learn_labels(self, y: np.ndarray, weights: np.ndarray | None) -> Any:
        classes = self.task.learn(y, weights)
        if self.pos_label is not None and self.pos_label not in classes.labels.tolist():
            raise ValueError(f'pos_label is "{self.pos_label}", which is not a label of y.')
        if self.threshold is not None:
            self._check_threshold(classes.labels)
        return classes

    def _reweighted(self, labels: Any, y: np.ndarray, weights: np.ndarray | None) -> np.ndarray | None:
        if self.class_weight is None:
            return weights
        classes = labels.target(y).values.astype(np.intp)
        if isinstance(self.class_weight, str):
            by_class = 1 / np.bincount(classes, weights)
        else:
            by_class = as_class_weights(self.class_weight, labels.labels.tolist())
        return with_mean_one(by_class[classes] * (1.0 if weights is None else weights))

    def _measure_for(self, target: Target) -> Measure:
        all_known = target.values.min() >= 0  # a row of a class never trained on is a miss in the score
        metric = METRICS[self.scoring]
        if metric == self.task.metrics[0] and all_known:  # the engine counts it as it goes
            return Measure(lambda loss: (loss.mean, loss.score), reads_rows=False)
        labels = self._labels.labels.tolist()
        positive = None if self.pos_label is None else labels.index(self.pos_label)
        truth = np.where(target.values < 0, len(labels), target.values).astype(np.intp)
        score = metric.scorer(truth, len(labels), positive, target.weights if all_known else None)
        if metric.ranks and len(labels) > 2:
            return Measure(lambda loss: (loss.mean, score(self.task.link(loss.scores).T)))
        return Measure(lambda loss: (loss.mean, score(loss.scores)))  # they are in the order of the chances


@from_declarations
class GBFSRegressor(RegressorMixin, BaseGBFS):
    """Gradient Boosted Feature Selection with the Gaussian likelihood."""

    task = REGRESSION

    def predict(self, X: Any) -> np.ndarray:
        return self._in_target_unit(self._scores(X))

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        return map(self._in_target_unit, self._staged_scores(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R²."""
        check_rows_agree(X, y, "y")
        return super().score(X, y, sample_weight)

    def _saved_target(self) -> SavedTarget:
        return SavedQuantity(
            name=self._target_names[0], centre=self._labels.centre, spread=self._labels.spread
        )

    def _in_target_unit(self, scores: np.ndarray) -> np.ndarray:
        return self._labels.centre + self._labels.spread * scores[0]

    def _measure_for(self, target: Target) -> Measure:
        offsets = target.values - np.average(target.values, weights=target.weights)
        variance, log_unit = np.average(offsets**2, weights=target.weights), math.log(self._labels.spread)

        return Measure(lambda loss: (loss.mean + log_unit, r_squared(loss.score, variance)), reads_rows=False)


def _by_row(scores: np.ndarray) -> np.ndarray:
    return scores.T if len(scores) > 1 else scores[0]
