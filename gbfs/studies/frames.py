"""A recipe from a table that is already in memory, for the studies in a notebook."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.utils.class_weight import compute_sample_weight

from gbfs.bags import BagSet
from gbfs.data import Choices, Dataset
from gbfs.data.dataset import split_dataset
from gbfs.data.read.profile import profile_columns
from gbfs.data.read.sparse import sparse_frame
from gbfs.data.structure import declared, find_structure
from gbfs.data.target import prepare_target
from gbfs.data.weights import row_weights, with_weights
from gbfs.model.by_task import ESTIMATORS
from gbfs.model.estimators import seed_of
from gbfs.model.inputs import as_matrix, as_vector, as_weights, check_rows_agree, column_labels
from gbfs.model.parameters import SETTINGS, Settings, parameters_of
from gbfs.model.tasks import SURVIVAL
from gbfs.studies.fit import Model, Recipe
from gbfs.words import quoted


def recipe_for(
    X: Any,
    y: Any,
    bags: BagSet | Mapping[Any, Any] | None = None,
    *,
    model: Model | None = None,
    sample_weight: Any = None,
    groups: Any = None,
    times: Any = None,
    random_split: bool = False,
    task: Any = None,
    **parameters: Any,
) -> Recipe:
    """All that a study needs, from an estimator as `model`, from its parameters by name, or from both.

    The task, the score and the split are found as in the app, unless given; `dataset.notes` says what was
    taken. Folds keep `groups` whole, or follow `times`. Without either they follow any subjects, copies or
    series that the table shows, unless `random_split` is set. `n_jobs` is each study's own to set.
    Fits and scores respect `sample_weight`, and any `class_weight` with it. A `y` of two columns is survival.
    """
    if model is not None:
        if type(model) not in ESTIMATORS.values():
            names = " or ".join(estimator.__name__ for estimator in ESTIMATORS.values())
            raise ValueError(f"model must be a {names}, not {type(model).__name__}.")
        own, task = model.get_params(), task or model.task
        if own.get("scoring") == model.task.metrics[0].name:  # the default, which a rare class overrules
            del own["scoring"]
        parameters = own | parameters
    for name in set(parameters).difference(*map(parameters_of, ESTIMATORS.values())):
        raise ValueError(f"The estimators have no parameter {quoted(name)}.")
    values = {name: value for name, value in parameters.items() if name in SETTINGS}
    values["random_state"] = seed_of(values.get("random_state", Settings.random_state))
    settings = Settings(**values)
    label = parameters.get("pos_label")
    positive = None if label is None else str(label)
    choices = Choices(task=task, scoring=parameters.get("scoring"), positive=positive)
    weights = _weights(X, y, sample_weight, parameters.get("class_weight"))
    dataset = _dataset(X, y, choices, weights, groups, times, random_split)
    dataset = _adjusted(dataset, parameters.get("adjust_for"))
    bags = parameters.get("bags") if bags is None else bags
    return Recipe(dataset, _bag_set(dataset.X.columns, bags, parameters), settings)


def _weights(X: Any, y: Any, sample_weight: Any, class_weight: Any) -> pd.Series | None:
    given = {}
    if sample_weight is not None:
        check_rows_agree(X, sample_weight, "sample_weight")
        name = getattr(sample_weight, "name", None) or "sample_weight"
        given[str(name)] = as_weights(sample_weight, np.shape(X)[0])
    if class_weight is not None:
        given["class_weight"] = compute_sample_weight(class_weight, as_vector(y, np.shape(X)[0]))
    return pd.Series(np.prod(list(given.values()), axis=0), name=" and ".join(given)) if given else None


def _adjusted(dataset: Dataset, adjust_for: Any) -> Dataset:
    named = () if adjust_for is None else [adjust_for] if np.isscalar(adjust_for) else adjust_for
    covariates = tuple(dict.fromkeys(_name_of(dataset.X.columns, "adjust_for names", one) for one in named))
    if len(covariates) == dataset.X.shape[1]:
        raise ValueError("adjust_for names every column, so none is left to select.")
    return replace(dataset, covariates=covariates, key=joblib.hash((dataset.key, covariates)))


def _name_of(columns: pd.Index, who: str, column: Any) -> str:
    """As for the estimators, a column is given by its name or else by its position."""
    if str(column) in columns:
        return str(column)
    if isinstance(column, Integral) and 0 <= int(column) < len(columns):
        return columns[int(column)]
    raise ValueError(f"{who} {quoted(column)}, which is not a column of X.")


def _dataset(
    X: Any, y: Any, choices: Choices, weights: pd.Series | None, groups: Any, times: Any, random_split: bool
) -> Dataset:
    if groups is not None and times is not None:
        raise ValueError("Folds can follow groups or times, not both.")
    matrix, labels = as_matrix(X), column_labels(X)
    frame = sparse_frame(matrix) if hasattr(matrix, "nnz") else pd.DataFrame(matrix)
    names = [f"x{position}" for position in range(frame.shape[1])] if labels is None else labels
    frame = frame.set_axis(names, axis=1).reset_index(drop=True)

    n_rows, notes = len(frame), list[str]()
    weights = None if weights is None else row_weights(weights, notes)
    rows = np.arange(n_rows) if weights is None else weights.index.to_numpy()
    frame = frame if len(rows) == n_rows else frame.iloc[rows].reset_index(drop=True)

    def vector(values: Any, name: str) -> pd.Series:
        check_rows_agree(X, values, name)
        return pd.Series(as_vector(values, n_rows, name)[rows], name=getattr(values, "name", None) or name)

    if choices.task == SURVIVAL or (choices.task is None and _has_two_columns(y)):
        check_rows_agree(X, y, "y")
        lasted, events = SURVIVAL.unpack(vector(SURVIVAL.packed(y), "y"))
        target = prepare_target(
            pd.Series(lasted, name="time"), choices, frame, pd.Series(events, name="event")
        )
    else:
        target = prepare_target(vector(y, "y"), choices, frame)
    if len(target.y) < len(frame):
        raise ValueError("y holds infinite values. Drop those rows.")
    found = None
    if groups is not None:
        found = declared("group", vector(groups, "groups"))
    elif times is not None:
        found = declared("time", vector(times, "times"))
    elif not random_split:
        found = find_structure(frame, profile_columns(frame), frame, target.y, target.task)
    key = joblib.hash((frame, target, found, weights))
    dataset = split_dataset("table", key, frame, target, choices, found, len(frame))
    if weights is None:
        return dataset
    return with_weights(replace(dataset, rows=rows, notes=(*notes, *dataset.notes)), weights)


def _has_two_columns(y: Any) -> bool:
    fields = getattr(getattr(y, "dtype", None), "names", None)
    return len(fields) == 2 if fields else np.shape(y)[1:] == (2,)


def _bag_set(columns: pd.Index, bags: Any, parameters: Mapping[str, Any]) -> BagSet:
    name_of = partial(_name_of, columns, "The bags or costs name")

    def costs(name: str, key: Callable[[Any], str]) -> dict[str, float]:
        given = getattr(base, name) if parameters.get(name) is None else parameters[name]
        return {key(item): float(cost) for item, cost in given.items()}

    base, bags = (bags, bags.members) if isinstance(bags, BagSet) else (BagSet(), bags or {})
    if not isinstance(bags, Mapping) or any(map(np.isscalar, bags.values())):
        raise ValueError("bags must give a list of columns for each name.")
    members = {str(bag): tuple(map(name_of, held)) for bag, held in bags.items()}
    return BagSet(
        members, costs("bag_costs", str), costs("feature_costs", name_of), base.only_bagged, base.learned
    )
