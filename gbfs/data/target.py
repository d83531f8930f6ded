"""The target: its task, its positive class, and the score that suits it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv, fdtrc

from gbfs.data.choices import Choices
from gbfs.data.features import merge_spellings
from gbfs.data.likeness import Points
from gbfs.data.read.cells import narrowed
from gbfs.model.metrics import ACCURACY, AUC, BALANCED_ACCURACY, METRICS
from gbfs.model.tasks import CLASSIFICATION, REGRESSION, SURVIVAL, TASKS, Task
from gbfs.validation.splits import Rows
from gbfs.words import counted, find_name, listed, quoted

_YES = ("1", "true", "yes", "y", "positive", "pos", "case")
_RARE = 0.3  # of an even share of the rows: 15% with two classes


@dataclass(frozen=True)
class TargetColumn:
    y: pd.Series  # keeps the index of the rows that have a value
    task: Task
    positive: Any
    scoring: str
    notes: tuple[str, ...]
    guess: str  # the note on the task, unless the user chose it


def prepare_target(
    column: pd.Series, choices: Choices, X: pd.DataFrame, event: pd.Series | None = None
) -> TargetColumn:
    """`X` holds the features of the first rows, or of all. They may show that whole numbers are ordered.

    With an `event`, which is True where it was seen, the column is the time to it.
    """
    name = quoted(column.name)
    if event is not None:
        return _follow_up(column, event, choices)
    if choices.task == SURVIVAL:
        raise ValueError(f"To take {name} as a time to an event, say which column holds the event.")
    if column.dtype.kind in "mM":
        raise ValueError(f"The target {name} holds dates or times. Choose a column of classes or numbers.")
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    is_number = column.dtype.kind in "iuf"
    y = (column.replace([np.inf, -np.inf], np.nan) if is_number else column).dropna()
    notes = []
    if len(y) < len(column):
        infinite = " or an infinite one" if len(y) < column.count() else ""
        notes.append(f"Dropped {counted(len(column) - len(y), 'row')} with no value of {name}{infinite}.")
    if is_number:
        y = narrowed(y)
    elif y.dtype.kind == "b":
        y = y.astype(bool)
    else:
        y, merged = merge_spellings(y)
        notes += [f"In {name}, merged {listed(merged)} with the usual spelling."] * bool(merged)

    if y.nunique() < 2:
        held = f"is always {quoted(y.iloc[0])}" if len(y) else "has no values"
        raise ValueError(f"The target {name} {held}, so there is nothing to predict.")
    task, guess = (TASKS[choices.task], "") if choices.task else _likely_task(y, X)
    notes += [guess] * bool(guess)
    y = task.checked(y)
    _check_scoring(name, task, choices)
    metric, positive = task.metrics[0], None
    if task.has_classes:
        counts = y.value_counts()
        positive = _positive(counts, choices.positive)
        if len(single := counts.index[counts == 1]):
            notes += [f"Only one row each has the class {listed(single)}, too few to learn or to validate."]
        if counts.min() < _RARE * len(y) / len(counts) and not choices.scoring:
            metric = AUC if len(counts) == 2 else BALANCED_ACCURACY
            rare = f"The class {quoted(counts.idxmin())} is rare ({100 * counts.min() / len(y):.2g}%)"
            notes.append(f"{rare}, so the score is {metric.label}.")
    return TargetColumn(y, task, positive, choices.scoring or metric.name, tuple(notes), guess)


def _check_scoring(name: str, task: Task, choices: Choices) -> None:
    scorings = [metric.name for metric in task.metrics]
    if choices.scoring not in (None, *scorings):
        raise ValueError(f"{name} is taken as {task.taken_as}, so its score can be {listed(scorings)}.")


def _follow_up(times: pd.Series, event: pd.Series, choices: Choices) -> TargetColumn:
    name, flag = quoted(times.name), quoted(event.name)
    if times.name == event.name:
        raise ValueError(f"{name} cannot be both the time and the event. The target is the time.")
    if choices.task not in (None, SURVIVAL):
        raise ValueError(f"With the event {flag}, {name} is a time to it, and not for {choices.task}.")
    _check_scoring(name, SURVIVAL, choices)
    if isinstance(times.dtype, pd.SparseDtype):
        times = times.sparse.to_dense()
    known = times.notna() & event.notna() & ~times.isin([np.inf, -np.inf])
    if not known.any():
        raise ValueError(f"No row has a value of both {name} and {flag}.")
    y = SURVIVAL.checked(SURVIVAL.pack(times[known], event[known]))
    dropped = f"Dropped {counted(len(known) - len(y), 'row')} with no value of {name} or of {flag}."
    notes = [dropped] * (len(y) < len(known)) + [f"{name} is taken as {SURVIVAL.describe(y)}."]
    return TargetColumn(y, SURVIVAL, None, SURVIVAL.metrics[0].name, tuple(notes), "")


def scored_on(target: TargetColumn, valid: Rows, choices: Choices) -> TargetColumn:
    """AUC and average precision rank one class against another, so the validation rows need two."""
    if not METRICS[target.scoring].ranks or target.task.varies(target.y.iloc[valid]):
        return target
    if not target.task.has_classes:
        raise ValueError("No validation row is followed beyond another's event. Choose another split.")
    cause = f"All validation rows have the class {quoted(target.y.iloc[valid[0]])}"
    if choices.scoring:
        raise ValueError(f"{cause}, and {choices.scoring} needs two. Choose another split or score.")
    notes = [note for note in target.notes if not note.endswith("the score is AUC.")]
    return replace(
        target, scoring=ACCURACY.name, notes=(*notes, f"{cause}, so the score says nothing of the other.")
    )


def may_be_classes(column: pd.Series) -> bool:
    """Words may, and so may two numbers, or a few whole ones that each come often."""
    counts = column.value_counts().drop([np.inf, -np.inf], errors="ignore")
    if column.dtype.kind not in "iuf" or len(counts) == 2:
        return True
    if (counts.index.to_numpy() % 1).any() or counts.mean() < 2:
        return False
    return len(counts) <= 10 or (len(counts) <= 50 and counts.min() >= max(5, 0.7 * counts.mean()))


def _likely_task(y: pd.Series, X: pd.DataFrame) -> tuple[Task, str]:
    taken, n_values = f"{quoted(y.name)} is taken as", y.nunique()
    if not may_be_classes(y):
        return REGRESSION, f"{taken} a quantity (regression)."
    known = y[y.index < len(X)]
    if y.dtype.kind not in "iuf" or known.nunique() < 4:  # any three classes lie in some order
        return CLASSIFICATION, f"{taken} {n_values} classes."
    if why := _sign_of_order(known, Points.of(X.iloc[known.index])):
        return REGRESSION, f"{taken} a quantity (regression), since {why}."
    return CLASSIFICATION, f"{taken} {n_values} classes, since its numbers show no order."


def _sign_of_order(y: pd.Series, points: Points) -> str | None:
    """Do the columns that differ between the values mostly rise or fall with them?"""
    codes, values = pd.factorize(y, sort=True)
    sizes, n_steps = np.bincount(codes), len(values) - 1
    top, noise = sizes.argmax(), np.sqrt(sizes[1:] + sizes[:-1])
    rises = np.diff(sizes) * np.where(np.arange(n_steps) < top, 1, -1)
    is_bell = n_steps >= 4 and (rises > -noise).all() and sizes[top] > 2 * max(sizes[0], sizes[-1])

    means, line = points.means(codes).astype(float), codes - codes.mean()
    between = sizes @ means**2
    along = (np.bincount(codes, line) @ means) ** 2 / (line @ line)
    within = np.maximum(len(y) - between, 1e-6) / (len(y) - len(values))
    chances = np.minimum(
        *(fdtrc(df, len(y) - len(values), s / df / within) for s, df in ((between, n_steps), (along, 1)))
    )
    differ = chances < 0.01 / max(1, len(chances))
    if not differ.any():
        return "its values thin out on both sides of the commonest" if is_bell else None
    share = (along - within)[differ].sum() / (between - n_steps * within)[differ].sum()
    # Classes in a random order reach this share once in twenty times, even if they lie on one line.
    by_chance = betaincinv(0.5, (n_steps - 1) / 2, 0.95)
    needed = 0.5 if is_bell else max(0.5, by_chance)
    return "rows with neighbouring values are alike" if share > needed else None


def _positive(counts: pd.Series, chosen: str | None) -> Any:
    if len(counts) != 2:
        if chosen is not None:
            raise ValueError(f"A positive class needs a target with two classes, and this has {len(counts)}.")
        return None
    classes = {str(label): label for label in sorted(counts.index.tolist(), reverse=True)}
    if chosen is not None:
        return classes[find_name(chosen, classes, "class")]
    yes = [label for text, label in classes.items() if text.lower() in _YES]
    if yes and not (yes == [1] and max(classes.values()) > 1):
        return yes[0]
    return min(classes.values(), key=counts.to_dict().get)
