"""From a table and the roles of its columns to a `Dataset`."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gbfs.data import joining
from gbfs.data.choices import Choices
from gbfs.data.confounders import find_confounders, is_named_as_batch
from gbfs.data.copies import repeated_rows
from gbfs.data.counts import Counts, find_counts
from gbfs.data.dataset import Dataset, split_dataset
from gbfs.data.events import event_values, happened, labels_of
from gbfs.data.features import as_features
from gbfs.data.read.profile import ANNOTATION
from gbfs.data.read.table import FileTable
from gbfs.data.roles import GROUPS, Roles
from gbfs.data.sample_names import NAME_PART
from gbfs.data.shift import shift_notes
from gbfs.data.structure import Structure, declared, find_structure
from gbfs.data.target import TargetColumn, prepare_target
from gbfs.data.weights import row_weights, with_weights
from gbfs.model.tasks import CLASSIFICATION, Task
from gbfs.validation.splits import Rows
from gbfs.words import counted, listed, quoted


def prepare(
    name: str, key: str, table: FileTable, second: FileTable | None, roles: Roles, choices: Choices
) -> Dataset:
    """`second` holds the validation rows, if a file of their own does."""
    features, ignored = _features(table, roles), dict(roles.ignored)
    frame, notes = table.frame, [*table.notes, *_marker_notes(table)]
    counts = _counts(table, roles, choices)
    scaling = (
        counts.scaling
        if counts and (choices.scale or (choices.scale is None and counts.by_default))
        else None
    )
    if second:
        needed = dict.fromkeys([*roles.of_rows, *features, *(scaling.columns if scaling else ())])
        frame = joining.append_rows(frame, second, list(needed))
        notes += second.notes
    guesses = {"scale": counts.note(bool(scaling))} if counts else {}
    if scaling:
        frame, features = scaling.apply(frame), [*features, scaling.depth]

    weights = None if roles.weight is None else row_weights(frame[roles.weight], notes)
    outcomes = frame[roles.of_rows] if weights is None else frame[roles.of_rows].loc[weights.index]
    choices = _with_event_as_positive(table, roles, choices)
    target, events = _target(outcomes, roles, choices, frame[features].iloc[: len(table.frame)])
    rows, y = target.y.index.to_numpy(), target.y.reset_index(drop=True)
    if len(rows) < 4:
        raise ValueError(f"Only {len(rows)} rows have a value of {quoted(y.name)}, and a fit needs four.")
    frame = frame if len(rows) == len(frame) else frame.iloc[rows].reset_index(drop=True)
    X = as_features(_with_batches_as_labels(frame[features], roles), notes)
    always = [*roles.covariates, *([scaling.depth] if scaling else [])]

    n_own = int(np.searchsorted(rows, len(table.frame)))
    if second and n_own == len(rows):
        raise ValueError(f"No validation row has a value of {quoted(y.name)}.")
    found = _structure(table, roles, choices, rows[:n_own], X.iloc[:n_own], y.iloc[:n_own], target.task)
    named = found.column if found and found.column not in (*always, *roles.of_rows) else None
    if named and not X.columns.isin([named, *always]).all():
        ignored[named], X = GROUPS, X.drop(columns=named, errors="ignore")
    if second and found:
        later = rows[n_own:] - len(table.frame), X.iloc[n_own:], y.iloc[n_own:], target.task
        theirs = _structure(second, roles, replace(choices, split="auto", split_by=None), *later)
        found = found.followed_by(theirs, len(rows) - n_own)
    if second:
        notes += _second_file_notes(X, n_own, found)

    dataset = split_dataset(name, key, X, target, choices, found, n_own)
    if weights is not None:
        dataset = with_weights(dataset, weights.loc[rows])
    guesses |= _follow_up_notes(roles)
    confounders = _confounders(table, dataset, rows[:n_own], ignored, always)
    return replace(
        dataset,
        notes=(*notes, *dataset.notes, *guesses.values(), *confounders.values()),
        guesses={**dataset.guesses, **guesses},
        ignored=ignored,
        rows=rows,
        covariates=_made_from(always, X.columns, features),
        event=roles.event,
        event_values=events,
        scaling=scaling,
        confounders=confounders,
    )


def _features(table: FileTable, roles: Roles) -> list[str]:
    """With the covariates. It refuses roles that leave nothing to select."""
    if roles.target is None:
        raise ValueError("Choose the target: the column to predict.")
    if table.in_order:
        raise ValueError("This file holds only the samples' classes. Add the matrix that they belong to.")
    if table.frame.shape[1] == 1:
        raise ValueError(f"Found only one column, {quoted(roles.target)}. Is the separator right?")
    roles.check()
    features = table.frame.columns.drop([*roles.of_rows, *roles.ignored]).tolist()
    if len(features) == len(roles.covariates):
        taken = {**dict.fromkeys(roles.covariates, "always in"), **roles.ignored}
        reasons = "; ".join(f"{quoted(column)} is {why}" for column, why in list(taken.items())[:3])
        raise ValueError(f"No column is left to be a feature{': ' * bool(reasons)}{reasons}.")
    return features


def _counts(table: FileTable, roles: Roles, choices: Choices) -> Counts | None:
    """A gene that is left out, or always in, is still a part of its sample's total."""
    apart = [*roles.of_rows, *filter(None, [roles.split_by])]
    if not (table.turned or table.sequenced):
        apart += [*roles.covariates, *roles.ignored]
    return find_counts(table, apart, asked=bool(choices.scale))


def _with_event_as_positive(table: FileTable, roles: Roles, choices: Choices) -> Choices:
    pair, is_open = roles.pair, choices.positive is None and choices.task in (None, CLASSIFICATION)
    if not (is_open and pair and pair.is_complete and pair.event == roles.target):
        return choices
    flags, times = table.frame[pair.event], table.frame[pair.time]
    return replace(choices, positive=event_values(flags, times)[0]) if flags.nunique() == 2 else choices


def _target(
    outcomes: pd.DataFrame, roles: Roles, choices: Choices, X: pd.DataFrame
) -> tuple[TargetColumn, tuple[str, ...]]:
    """With the values that stand for the event, if there is one."""
    column = outcomes[roles.target]
    if roles.event is None:
        return prepare_target(column, choices, X), ()
    values = event_values(outcomes[roles.event], column, choices.positive)
    target = prepare_target(column, choices, X, happened(outcomes[roles.event], values))
    *notes, taken = target.notes
    taken += f" The event is {' or '.join(map(quoted, values))} in {quoted(roles.event)}."
    is_guessed = choices.event is None and choices.task is None
    return replace(target, notes=(*notes, taken), guess=taken * is_guessed), values


def _follow_up_notes(roles: Roles) -> dict[str, str]:
    if (pair := roles.pair) and pair.event == roles.target and pair.time in roles.ignored:
        return {
            "survival": f"{quoted(pair.time)} seems to be the follow-up time of {quoted(pair.event)}, so "
            "it is no feature. A survival analysis uses both, and allows for short follow-up."
        }
    return {}


def _with_batches_as_labels(X: pd.DataFrame, roles: Roles) -> pd.DataFrame:
    """Batch 2 does not lie between batches 1 and 3."""
    for name in filter(is_named_as_batch, roles.covariates):
        if X[name].dtype.kind in "iuf" and X[name].nunique() <= len(X) / 2:
            X[name] = labels_of(X[name])
    return X


def _made_from(names: list[str], columns: pd.Index, own: list[str]) -> tuple[str, ...]:
    """These columns, and those that were added for them, such as "Day (month)"."""
    added = columns.difference(own, sort=False)
    return (*names, *(name for name in added if name.rpartition(" (")[0] in names))


def _structure(
    table: FileTable, roles: Roles, choices: Choices, rows: Rows, X: pd.DataFrame, y: pd.Series, task: Task
) -> Structure | None:
    """Of these rows of one file."""
    if choices.split == "random":
        return None
    frame = table.frame if len(rows) == len(table.frame) else table.frame.iloc[rows]
    if choices.split != "auto":
        return declared(choices.split, frame[roles.split_by])
    parts = filter(NAME_PART.fullmatch, table.annotations)  # the names themselves are searched
    profile = table.profile.drop(index=[*roles.of_rows, *roles.later, *parts], errors="ignore")
    return find_structure(frame, profile, X, y, task)


def _confounders(
    table: FileTable, dataset: Dataset, rows: Rows, ignored: dict[str, str], always: list[str]
) -> dict[str, str]:
    """Among the phenotypes that have no role, and any columns that are named as batches."""
    named = table.frame.columns[table.frame.columns.map(is_named_as_batch).to_numpy(bool)]
    batches = [name for name in named if name in dataset.X or ignored.get(name, GROUPS) != GROUPS]
    unused = [name for name, why in ignored.items() if why == ANNOTATION]
    if not (names := [name for name in dict.fromkeys([*batches, *unused]) if name not in always]):
        return {}
    y, task = dataset.y.iloc[: len(rows)], dataset.task
    target = y.astype("category") if task.has_classes else task.as_quantity(y)
    adjusted = dataset.X[always].iloc[: len(rows)]
    return find_confounders(table.frame[names].iloc[rows], target, dataset.groups, adjusted)


def _second_file_notes(X: pd.DataFrame, n_own: int, found: Structure | None) -> list[str]:
    notes = shift_notes(
        X.iloc[:n_own], X.iloc[n_own:], found.codes if found and found.kind == "group" else None
    )
    if repeats := repeated_rows(X, n_own):
        rows = f"{repeats:,} of the {counted(len(X) - n_own, 'validation row')}"
        notes.insert(0, f"{rows} are also in the first file, so their score is not that of new rows.")
    return notes


def _marker_notes(table: FileTable) -> list[str]:
    markers = table.profile["marker"].dropna()
    return [
        f"{marker:g} stands apart from the other values of {listed(markers.index[markers == marker], 3)}. "
        "If it stands for a missing value, add it to the missing markers."
        for marker in markers.value_counts().index[:2]
    ]
