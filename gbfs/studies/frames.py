"""A recipe from a table that is already in memory, for the studies in a notebook."""

from typing import Any

import joblib
import pandas as pd

from gbfs.bags import BagSet
from gbfs.data import Choices, Dataset, splitting
from gbfs.data.dataset import Task
from gbfs.data.target import prepare_target
from gbfs.inputs import as_matrix, column_labels
from gbfs.settings import Settings
from gbfs.studies.fit import Recipe
from gbfs.targets import as_vector, check_rows_agree


def recipe_for(
    X: Any,
    y: Any,
    bags: BagSet | dict[str, list[str]] | None = None,
    *,
    groups: Any = None,
    times: Any = None,
    task: Task | None = None,
    scoring: str | None = None,
    **settings: Any,
) -> Recipe:
    """The task and the score are found as in the app. Folds keep `groups` whole, or follow `times`."""
    if groups is not None and times is not None:
        raise ValueError("Folds can follow groups or times, not both.")
    matrix, labels = as_matrix(X), column_labels(X)
    frame = (
        pd.DataFrame.sparse.from_spmatrix(matrix).fillna(0)
        if hasattr(matrix, "nnz")
        else pd.DataFrame(matrix)
    )
    names = [f"x{position}" for position in range(frame.shape[1])] if labels is None else labels
    frame = frame.set_axis(names, axis=1).reset_index(drop=True)

    def vector(values: Any, name: str) -> pd.Series:
        check_rows_agree(X, values, name)
        return pd.Series(as_vector(values, len(frame), name), name=getattr(values, "name", None) or name)

    target = prepare_target(vector(y, "y"), Choices(task=task, scoring=scoring))
    if len(target.y) < len(frame):
        raise ValueError("y holds infinite values. Drop those rows.")
    strata = splitting.strata_of(target.y, target.task)
    if times is not None:
        times = pd.factorize(vector(times, "times"), sort=True)[0]
        if not times.any():
            raise ValueError("All rows have the same time, so there is no later row to test on.")
        train, valid = splitting.time_holdout(times)
    elif groups is not None:
        groups = pd.factorize(vector(groups, "groups"))[0]
        train, valid = splitting.group_holdout(strata, groups)
    else:
        train, valid = splitting.random_holdout(strata)
    key = joblib.hash((frame, target, groups, times))
    dataset = Dataset(
        *("table", key, frame, target.y, target.task, train, valid, target.scoring, target.positive),
        notes=target.notes,
        groups=groups,
        times=times,
    )
    if not isinstance(bags, BagSet):
        bags = BagSet({name: tuple(members) for name, members in (bags or {}).items()})

    for name in (*bags.bagged, *bags.feature_costs):
        if name not in frame.columns:
            raise ValueError(f'The bags or costs name "{name}", which is not a column of X.')
    return Recipe(dataset, bags, Settings(**settings))
