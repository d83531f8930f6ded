"""A recipe from a table that is already in memory, for the studies in a notebook."""

from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any

import joblib
import numpy as np
import pandas as pd

from gbfs.bags import BagSet
from gbfs.data import Choices, Dataset
from gbfs.data.dataset import split_dataset
from gbfs.data.read.profile import profile_columns
from gbfs.data.read.sparse import sparse_frame
from gbfs.data.structure import declared, find_structure
from gbfs.data.target import prepare_target
from gbfs.model.by_task import ESTIMATORS
from gbfs.model.estimators import seed_of
from gbfs.model.inputs import as_matrix, as_vector, check_rows_agree, column_labels
from gbfs.model.parameters import SETTINGS, Settings, parameters_of
from gbfs.studies.fit import Model, Recipe
from gbfs.words import quoted


def recipe_for(
    X: Any,
    y: Any,
    bags: BagSet | Mapping[Any, Any] | None = None,
    *,
    model: Model | None = None,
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
    dataset = _dataset(X, y, choices, groups, times, random_split)
    bags = parameters.get("bags") if bags is None else bags
    return Recipe(dataset, _bag_set(dataset.X.columns, bags, parameters), settings)


def _dataset(X: Any, y: Any, choices: Choices, groups: Any, times: Any, random_split: bool) -> Dataset:
    if groups is not None and times is not None:
        raise ValueError("Folds can follow groups or times, not both.")
    matrix, labels = as_matrix(X), column_labels(X)
    frame = sparse_frame(matrix) if hasattr(matrix, "nnz") else pd.DataFrame(matrix)
    names = [f"x{position}" for position in range(frame.shape[1])] if labels is None else labels
    frame = frame.set_axis(names, axis=1).reset_index(drop=True)

    def vector(values: Any, name: str) -> pd.Series:
        check_rows_agree(X, values, name)
        return pd.Series(as_vector(values, len(frame), name), name=getattr(values, "name", None) or name)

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
    key = joblib.hash((frame, target, found))
    return split_dataset("table", key, frame, target, choices, found, len(frame))


def _bag_set(columns: pd.Index, bags: Any, parameters: Mapping[str, Any]) -> BagSet:
    """As for the estimators, a column is given by its name or else by its position."""

    def name_of(column: Any) -> str:
        if str(column) in columns:
            return str(column)
        if isinstance(column, Integral) and 0 <= int(column) < len(columns):
            return columns[int(column)]
        raise ValueError(f"The bags or costs name {quoted(column)}, which is not a column of X.")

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
