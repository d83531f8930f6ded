"""Rows that are not independent: subjects, copies and series, as far as the table itself shows them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from gbfs.data.copies import exact_copies, merged, near_copies
from gbfs.data.features import merge_spellings
from gbfs.data.likeness import Pairs, Points, pairs_within
from gbfs.data.read.profile import IDENTIFIER, RUNNING_NUMBER, is_named_as_identifier
from gbfs.model.tasks import Task
from gbfs.validation.splits import Rows, time_holdout
from gbfs.words import counted, quoted

# How alike rows must be, as `Likeness.share`. The less else speaks for a structure, the more it takes.
_SLIGHT, _CLEAR, _STRONG = 0.05, 0.3, 0.7
_FEWEST_COPIES = 0.01  # of the rows
_MOST_CONDITIONS = 20
_MOST_CANDIDATES = 20  # columns of each kind

_CALENDAR = ("year|yr", "quarter|qtr", "month|mon|mnth", "week", "day", "hour|hr")
_CLOCK = r"(?i)t|(?:time|timestamp|date|period|step|tick|frame|second|minute)s?(?:[ _(].*)?"
_MARKS = r"[ _./:#-]*"
_PART = r"(?:[0-9]+|[^0-9 _./:#-]+)"  # of an identifier: P07_V1 has P, 07, V and 1


@dataclass(frozen=True, eq=False)
class Structure:
    kind: Literal["group", "time"]
    codes: Rows  # each row's group or moment, numbered from 0
    label: str  # follows "whole groups of" or "in the order of"
    note: str = ""
    column: str | None = None  # the one that names the groups, and so is no feature

    def followed_by(self, other: "Structure | None", n_rows: int) -> "Structure":
        """With a second file's rows, which keep any groups or order of their own."""
        unrelated = np.arange(n_rows) if self.kind == "group" else np.zeros(n_rows, np.intp)
        codes = other.codes if other and other.kind == self.kind else unrelated
        return replace(self, codes=np.concatenate([self.codes, self.codes.max() + 1 + codes]))


def declared(kind: Literal["group", "time"], column: pd.Series) -> Structure:
    """The groups or the moments in a column that the user names."""
    name = quoted(column.name)
    if kind == "time" and column.dtype.kind not in "iufmM":
        raise ValueError(f"{name} holds no dates or numbers, so it cannot put the rows in order of time.")
    if column.nunique() < 2:
        raise ValueError(f"{name} has fewer than two different values, so it cannot split the rows.")
    gaps = f"{counted(column.isna().sum(), 'row')} with no {name}" if column.hasnans else ""
    if kind == "time":
        return Structure(kind, _moments(column.to_frame()), name, gaps and f"{gaps} went to training.")
    return Structure(kind, _groups(column), name, gaps and f"{gaps} each count as a group.", str(column.name))


def find_structure(
    frame: pd.DataFrame, profile: pd.DataFrame, X: pd.DataFrame, y: pd.Series, task: Task
) -> Structure | None:
    """Subjects, copies or a series. It looks in the columns of `frame` that `profile` lists."""
    if len(y) < 12:
        return None
    clocks = list(_clocks(frame, profile))
    dated = tuple(name for names in clocks for name in names)
    points, strata = Points.of(X), task.strata(y)
    # A date's month and weekday are features of their own, and make any neighbours alike.
    undated = points.without(points.names.difference(profile.index).union(dated))
    rows = _Rows(undated, undated.within(strata), y, strata)
    copies = _exact(X, points)
    if groups := _subjects(frame, profile.drop(index=list(set(dated))), rows) or _near(rows):
        return replace(groups, codes=merged(groups.codes, copies.codes)) if copies else groups
    if copies and copies.codes.max() < 0.8 * len(y):  # so many make neighbours alike, with no series
        return copies
    return _series(frame, clocks, rows) or copies


@dataclass(frozen=True, eq=False)
class _Rows:
    whole: Points
    points: Points  # less the mean of their class
    y: pd.Series
    strata: Rows

    def share_target(self, pairs: Pairs, others: Rows | None = None) -> bool:
        """Whether a row gives away its partner's target, which is when a slight likeness does harm."""
        return Points.of(self.y.to_frame()).likeness(pairs, others).reaches(_STRONG)


def _subjects(frame: pd.DataFrame, profile: pd.DataFrame, rows: _Rows) -> Structure | None:
    """The grouping that explains most of the table, among those that are no ordinary category."""
    best, most = None, 0.0
    for found, names_subjects, names_conditions in _groupings(frame, profile):
        sizes = np.bincount(found.codes)
        usual_size = (sizes**2).sum() / len(frame)  # as a row sees it
        n_groups = len(frame) / usual_size
        if usual_size == 1 or n_groups < (3.5 if names_subjects else min(max(usual_size, 4), 8)):
            continue
        pairs, points = pairs_within(found.codes), rows.points.without((found.column or "",))
        likeness = points.likeness(pairs)
        if not likeness.reaches(_SLIGHT):
            continue
        if not names_subjects:
            many_and_small = n_groups >= usual_size / 2 and not names_conditions
            needed = _STRONG if not many_and_small else _SLIGHT if rows.share_target(pairs) else _CLEAR
            if likeness.share < needed or _is_measure(frame[found.column], points, likeness.share):
                continue
        if (explained := likeness.share * len(pairs.first)) >= most:
            best, most = found, explained
    if best is None or most < _FEWEST_COPIES * len(frame):
        return None
    held = f"so its {counted(best.codes.max() + 1, 'group')} are held out whole"
    return replace(best, note=f"Rows that share {best.label} are alike, {held}.")


def _groupings(frame: pd.DataFrame, profile: pd.DataFrame) -> Iterator[tuple[Structure, bool, bool]]:
    """Each way to group the rows by a column or a part of one.

    With it come whether that surely names subjects, and whether it reads like conditions: tumour_colon.
    """
    words, present = profile["kind"] == "category", len(frame) - profile["gaps"]
    usable = (words | profile["whole"]) & (profile["distinct"] >= 4) & (present > len(frame) / 2)
    usable &= words | (profile["distinct"] < present)
    named = usable & (profile["reason"] == IDENTIFIER)
    named[usable] |= profile.index[usable].map(is_named_as_identifier).to_numpy(bool)
    columns = (named, usable & ~named & words, usable & ~named & ~words)
    for name in (name for some in columns for name in profile.index[some][:_MOST_CANDIDATES]):
        column = frame[name]
        yield Structure("group", _groups(column), quoted(name), column=name), named[name], False
        if words[name] and profile.at[name, "distinct"] > len(frame) / 10:
            for side, stems in _stems(column.astype(str)):
                label = f"the {side} of {quoted(name)} (such as {quoted(stems.dropna().iloc[0])})"
                are_words = stems.nunique() < _MOST_CONDITIONS and not stems.str.contains(r"\d").any()
                yield Structure("group", _groups(stems), label, column=name), False, are_words


def _stems(ids: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    """The identifiers with ever fewer parts: 309_1 and 309_2 both start with 309."""
    for side, cut, most in (
        ("end", f"^{_MARKS}{_PART}{_MARKS}", 3),
        ("start", f"{_MARKS}{_PART}{_MARKS}$", 8),
    ):
        stems = ids
        for _ in range(most):
            stems = stems.str.replace(cut, "", n=1, regex=True)
            if (stems == "").mean() > 0.1 or stems.nunique() < 4:
                break
            if stems.nunique() < ids.nunique():
                yield side, stems


def _is_measure(column: pd.Series, points: Points, likeness: float) -> bool:
    """Rows of one age are alike, but so are rows a year apart. Those of subjects 7 and 8 are not."""
    if column.dtype.kind not in "iuf":
        return False
    return points.likeness(_later(_moments(column.to_frame()), 1)).share > likeness / 3


def _exact(X: pd.DataFrame, points: Points) -> Structure | None:
    fewest = max(2, _FEWEST_COPIES * len(X))
    if len(X) - points.distinct.max() - 1 < fewest or (codes := exact_copies(X)) is None:
        return None
    if (repeats := len(X) - codes.max() - 1) < fewest:
        return None
    note = f"{repeats:,} rows are copies of others, so copies are kept on one side of the split."
    return Structure("group", codes, "copies", note)


def _near(rows: _Rows) -> Structure | None:
    codes = near_copies(rows.whole)
    if codes is None or np.bincount(codes).max() > len(codes) / 4:
        return None
    if not rows.points.likeness(pairs_within(codes)).reaches(_CLEAR):
        return None
    sets = counted(codes.max() + 1, "set")
    return Structure(
        "group", codes, "near copies", f"The rows form {sets} of near copies, which are held out whole."
    )


def _clocks(frame: pd.DataFrame, profile: pd.DataFrame) -> Iterator[tuple[str, ...]]:
    """The columns, or sets of them, that may put the rows in order of time, the surest first."""
    kinds = profile["kind"][profile["distinct"] > 1]
    hours = tuple(kinds.index[kinds == "time"][:1])
    yield from ((date, *hours) for date in kinds.index[kinds == "date"][:5])
    names = kinds.index[kinds != "date"]
    parts = [names[names.str.fullmatch(f"(?i)(?:{part})s?")][:1] for part in _CALENDAR]
    calendar = tuple(name for part in parts for name in part if _can_order(frame[name]))
    yield from [calendar] if calendar else []
    numbers = kinds.index[kinds == "number"]
    yield from ((name,) for name in numbers[numbers.str.fullmatch(_CLOCK)][:3])
    yield from ((name,) for name in profile.index[profile["reason"] == RUNNING_NUMBER][:2])


def _series(frame: pd.DataFrame, clocks: list[tuple[str, ...]], rows: _Rows) -> Structure | None:
    for names in [*clocks, ()]:
        moments = _moments(frame[list(names)]) if names else np.arange(len(frame))
        if (
            moments.max() >= 8
            and _can_forecast(moments, rows)
            and _neighbours_are_alike(frame, names, moments, rows)
        ):
            label = " and ".join(map(quoted, names)) or "the file"
            note = f"Neighbours in the order of {label} are alike, so the last rows are held out."
            return Structure("time", moments, label, note)
    return None


def _can_forecast(moments: Rows, rows: _Rows) -> bool:
    """Not if the rows are sorted by their target, or the early ones lack most of what the late ones hold."""
    strata = rows.strata[np.argsort(moments, kind="stable")]
    early, late = (rows.strata[part] for part in time_holdout(moments))
    is_sorted = np.count_nonzero(np.diff(strata)) <= strata.max()
    return bool(
        not is_sorted
        and np.ptp(early) > 0
        and (rows.y.dtype.kind == "f" or np.isin(late, early).mean() > 0.5)
    )


def _neighbours_are_alike(frame: pd.DataFrame, names: tuple[str, ...], moments: Rows, rows: _Rows) -> bool:
    """Neighbours are held against rows a little further on. Sorting by a column makes both as alike."""
    order = np.argsort(moments, kind="stable")
    stride = int(np.clip(len(order) // 20, 5, 200))
    in_file = Pairs(order[:-stride], order[1 : 1 - stride]), order[stride:]
    # In a panel, a row's neighbour is the one in the same place at the next moment.
    near, far = _later(moments, 1), _later(moments, int(np.clip(moments.max() // 20, 4, 200)))
    both, of_near, of_far = np.intersect1d(near.first, far.first, return_indices=True)
    in_panel = Pairs(both, near.second[of_near]), far.second[of_far]
    is_dated = bool(names) and frame[names[0]].dtype.kind == "M"
    points = rows.points.without(rows.whole.sorted_by(order))
    for pairs, others in (in_file, in_panel):
        likeness = points.likeness(pairs, others)
        if not names:
            needed = _STRONG
        else:
            needed = _SLIGHT if rows.share_target(pairs) else 2 * _SLIGHT if is_dated else _CLEAR
        if likeness.reaches(needed) or (is_dated and points.likeness(pairs).reaches(_CLEAR)):
            return True
    return False


def _later(moments: Rows, steps: int) -> Pairs:
    """Each row with the one that has the same place among the rows of a later moment."""
    order, sizes = (
        np.argsort(moments, kind="stable"),
        np.bincount(moments, minlength=moments.max() + 1 + steps),
    )
    starts = np.cumsum(sizes) - sizes
    place, then = np.arange(len(order)) - starts[moments[order]], moments[order] + steps
    has_one = place < sizes[then]
    return Pairs(order[has_one], order[(starts[then] + place)[has_one]])


def _groups(column: pd.Series) -> Rows:
    """A row without a value is a group of its own."""
    if isinstance(column.dtype, pd.StringDtype):
        column = merge_spellings(column)[0]
    codes, values = pd.factorize(column, sort=True)
    codes[codes < 0] = len(values) + np.arange(np.count_nonzero(codes < 0))
    return codes


def _can_order(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" or _month_numbers(column).count() == column.count()


def _month_numbers(column: pd.Series) -> pd.Series:
    return pd.to_datetime(column.astype(str).str[:3], format="%b", errors="coerce").dt.month


def _moments(columns: pd.DataFrame) -> Rows:
    """The first column counts most. A row without a time is among the earliest."""
    moments = np.zeros(len(columns), np.intp)
    for _, column in columns.items():
        codes, values = pd.factorize(
            column if column.dtype.kind in "iufmM" else _month_numbers(column), sort=True
        )
        moments = pd.factorize(moments * len(values) + np.maximum(codes, 0), sort=True)[0]
    return moments
