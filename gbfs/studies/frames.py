"""A recipe from a table that is already in memory, for the studies in a notebook."""

from typing import Any

import joblib
import pandas as pd

from gbfs.bags import BagSet
from gbfs.data import Choices
from gbfs.data.assembly import split_dataset
from gbfs.data.dataset import Task
from gbfs.data.read.profile import profile_columns
from gbfs.data.read.sparse import sparse_frame
from gbfs.data.structure import declared, find_structure
from gbfs.data.target import prepare_target
from gbfs.model.inputs import as_matrix, column_labels
from gbfs.model.parameters import Settings
from gbfs.model.tasks import as_vector, check_rows_agree
from gbfs.studies.fit import Recipe


def recipe_for(
    X: Any,
    y: Any,
    bags: BagSet | dict[str, list[str]] | None = None,
    *,
    groups: Any = None,
    times: Any = None,
    random_split: bool = False,
    task: Task | None = None,
    scoring: str | None = None,
    **settings: Any,
) -> Recipe:
    """The task, the score and the split are found as in the app; `dataset.notes` says what was taken.

    Folds keep `groups` whole, or follow `times`. Without either they follow any subjects, copies or series
    that the table shows, unless `random_split` is set.
    """
    if groups is not None and times is not None:
        raise ValueError("Folds can follow groups or times, not both.")
    matrix, labels = as_matrix(X), column_labels(X)
    frame = sparse_frame(matrix) if hasattr(matrix, "nnz") else pd.DataFrame(matrix)
    names = [f"x{position}" for position in range(frame.shape[1])] if labels is None else labels
    frame = frame.set_axis(names, axis=1).reset_index(drop=True)

    def vector(values: Any, name: str) -> pd.Series:
        check_rows_agree(X, values, name)
        return pd.Series(as_vector(values, len(frame), name), name=getattr(values, "name", None) or name)

    choices = Choices(task=task, scoring=scoring)
    target = prepare_target(vector(y, "y"), choices, frame)
    if len(target.y) < len(frame):
        raise ValueError("y holds infinite values. Drop those rows.")
    found = None
    if groups is not None or times is not None:
        found = (
            declared("time", vector(times, "times"))
            if groups is None
            else declared("group", vector(groups, "groups"))
        )
    elif not random_split:
        found = find_structure(frame, profile_columns(frame), frame, target.y, target.task)
    key = joblib.hash((frame, target, found))
    dataset = split_dataset("table", key, frame, target, choices, found, len(frame))
    if not isinstance(bags, BagSet):
        bags = BagSet({name: tuple(members) for name, members in (bags or {}).items()})

    for name in (*bags.bagged, *bags.feature_costs):
        if name not in frame.columns:
            raise ValueError(f'The bags or costs name "{name}", which is not a column of X.')
    return Recipe(dataset, bags, Settings(**settings))
