"""Features, a target and the rows that belong together become a split `Dataset`."""

import numpy as np
import pandas as pd

from gbfs.data.choices import Choices
from gbfs.data.dataset import Dataset
from gbfs.data.structure import Structure
from gbfs.data.target import TargetColumn, may_be_classes, scored_on
from gbfs.model.tasks import CLASSIFICATION, REGRESSION
from gbfs.validation import splits as splitting
from gbfs.validation.splits import Rows
from gbfs.words import listed, quoted


def split_dataset(
    name: str,
    key: str,
    X: pd.DataFrame,
    target: TargetColumn,
    choices: Choices,
    found: Structure | None,
    n_own: int,
) -> Dataset:
    """The rows after the first `n_own`, if there are any, are a second file's."""
    y = target.y.reset_index(drop=True)
    groups, times = (found.codes if found and found.kind == kind else None for kind in ("group", "time"))
    share, strata = choices.valid_share, target.task.strata(y)
    if n_own < len(y):
        train, valid = np.arange(n_own), np.arange(n_own, len(y))
    elif times is not None:
        train, valid = splitting.time_holdout(times, share)
    elif groups is not None:
        train, valid = splitting.group_holdout(strata, groups, share, choices.seed)
    else:
        train, valid = splitting.random_holdout(strata, share, choices.seed)
    unseen = _check_split(target, train, valid)
    target, how = scored_on(target, valid, choices), found.note if found else ""
    guesses = {"task": target.guess, "split": how if choices.split == "auto" else ""}
    return Dataset(
        *(name, key, X, y, target.task, train, valid, target.scoring, target.positive),
        notes=tuple(filter(None, (*target.notes, how, unseen))),
        groups=groups,
        times=times,
        external=n_own < len(y),
        split_by=found.label if found else "",
        guesses={choice: note for choice, note in guesses.items() if note},
    )


def alternatives(dataset: Dataset) -> dict[str, str]:
    """The choices that were guessed and could have gone another way, each with the value that undoes it."""
    other = {"split": "random"}
    if dataset.y.dtype.kind in "iuf" and may_be_classes(dataset.y) and dataset.y.nunique() > 2:
        other["task"] = REGRESSION if dataset.task.has_classes else CLASSIFICATION
    return {choice: value for choice, value in other.items() if choice in dataset.guesses}


def _check_split(target: TargetColumn, train: Rows, valid: Rows) -> str:
    """Refuse a split that leaves nothing to learn or to test. Returns a note on classes that never train."""
    name = quoted(target.y.name)
    if not len(valid):
        raise ValueError(f"No validation row has a value of {name}.")
    learned, held = target.y.iloc[train].unique(), target.y.iloc[valid]
    if len(learned) < 2:
        raise ValueError(f"With this split, {name} does not vary in the training rows. Choose another split.")
    if not target.task.has_classes or not len(unseen := held[~held.isin(learned)].unique()):
        return ""
    if not held.isin(learned).any():
        raise ValueError(f"The validation rows have other classes ({listed(unseen)}) than the training rows.")
    return f"No training row has the class {listed(unseen)}, so it is never predicted."
