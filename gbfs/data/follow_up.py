"""Columns that record a follow-up: how long it lasted, and whether it ended in an event."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import pandas as pd

from gbfs.data.events import flagged, labels_of, spelt_out
from gbfs.data.read.table import FileTable

_SAME = {
    "time": "time times duration dur hours days weeks months mos years yrs tte aval",
    "unit": "t day week month mo year yr delay",  # alone, these are no follow-up
    "follow": "fu fup futime follow followup lenfol",
    "event": "event events evt cens censor censored censoring uncensored cnsr",
    "status": "status stat e delta observed outcome indicator ind flag",
    "death": "death dead died dth deceased mortality vital alive living survived survival surv os overall",
    "relapse": "relapse relapsed recurrence recur recurred rfs",
    "progression": "progression progressed prog pfs pfi",
    "failure": "failure failed fail",
    "metastasis": "metastasis metastases mfs dmfs",
    "endpoint": "free dfs dfi dss efs drfs bcr",
    "": "to in of until till before occurred n at is has last len length up the first or and patient",
}
_WORDS = {word: meaning for meaning, words in _SAME.items() for word in words.split()}
_SHORT = {
    **{"stime": "survival time", "dtime": "death time", "rtime": "relapse time", "fstat": "status"},
    **{"ttd": "time to death", "ttr": "time to relapse", "ttp": "time to progression"},
}
_ALSO_TIMES = {
    "os",
    "pfs",
    "dfs",
    "rfs",
    "dss",
    "efs",
    "dmfs",
    "survival",
    "surv",
}  # with no unit beside them
_KINDS = {"time", "unit", "follow", "event", "status", ""}
_ENDPOINTS = _SAME.keys() - _KINDS
_BREAKS = re.compile(
    r"[^A-Za-z0-9]+|(?<=[a-z])(?=[A-Z])|(?i:(?<=[a-z])(?=(?:time|stat|status)(?![a-z]))|(?<=^time)(?!s\b))"
)
_REMARK = re.compile(r"[(\[][^)\]]*[\d ;,].*")  # "(1=dead)" or "(from any cause)", but not "(months)"
_WORDY = rf"(?i)time|stat|(?:^|[^a-z])(?:{'|'.join(_WORDS | _SHORT)})(?:[^a-z]|$)|(?-i:[a-z][A-Z])"
_MOST_LEVELS, _MOST_EVENTS = 5, 200


@dataclass(frozen=True)
class Pair:
    time: str
    event: str
    sureness: int  # 3 if they are named after each other, 2 if both names speak of a follow-up, 1 if one
    is_complete: bool  # the coding is plain, and the censored rows have times too


@dataclass(frozen=True)
class FollowUp:
    pairs: tuple[Pair, ...] = ()  # the surest first
    outcomes: tuple[str, ...] = ()  # all that is known only when the follow-up has ended
    lone: tuple[Pair, ...] = ()  # a follow-up time with no event in sight, and each flag that may be it

    def of(self, name: str | None) -> Pair | None:
        """The pair that this column is the time or the event of."""
        paired = (pair for pair in self.pairs if name in (pair.time, pair.event))
        return next(chain(paired, (pair for pair in self.lone if name == pair.event)), None)


@dataclass(frozen=True)
class _Name:
    text: str

    @cached_property
    def words(self) -> list[str]:
        text = _SHORT.get(self.text.lower()) or _REMARK.sub("", self.text)
        return [word.lower() for word in _BREAKS.split(text) if word]

    @cached_property
    def meanings(self) -> set[str]:
        return {_WORDS.get(word, word) for word in self.words} - {""}

    @cached_property
    def stem(self) -> set[str]:
        """What it is the time or the status of. "Relapse-free survival" is about relapse."""
        stem = self.meanings - _KINDS
        return stem - {"death", "endpoint"} or stem - {"death"} or stem

    @property
    def is_outcome(self) -> bool:
        """Named after a follow-up or an endpoint. A "heart failure" may well be known at the start."""
        own_word = "follow" in self.meanings or "free" in self.words or self.stem
        return bool(own_word and (self.stem <= _ENDPOINTS or {"free", "survival"} & set(self.words)))


def find_follow_up(table: FileTable) -> FollowUp:
    """Names must say it, and values must allow it."""
    frame, profile = table.frame, table.profile
    is_wordy, is_few = profile.index.str.contains(_WORDY), profile["distinct"].between(2, _MOST_LEVELS)
    labels = profile.index[is_few & ~is_wordy & (profile["kind"] == "category")]  # whose values may speak
    few = [*profile.index[is_few & is_wordy], *labels][:_MOST_EVENTS]
    many = profile.index[is_wordy & (profile["kind"] == "number") & (profile["distinct"] > _MOST_LEVELS)]
    times = [time for time in map(_Name, many) if _is_time(time, frame[time.text])]
    pairs, outcomes = [], [time.text for time in times if time.is_outcome]
    for event in map(_Name, few if times else ()):
        column = frame[event.text]
        levels = _levels(column)
        is_said = bool(spelt_out(event.text, levels))
        is_plain = is_said or bool(flagged(levels))
        if not (is_plain or sorted(levels) in (["0", "1", "2"], ["1", "2", "3"])):
            continue
        for time in times:
            if (sureness := _sureness(time, event, is_said)) and (is_plain or "status" in event.meanings):
                is_timed = frame[time.text].notna().groupby(column, observed=True).mean().min() > 0.5
                pairs.append(Pair(time.text, event.text, sureness, is_plain and bool(is_timed)))
                if sureness == 3 or event.stem <= {"death"}:
                    outcomes += [time.text, event.text]
    place = frame.columns.get_loc
    pairs.sort(key=lambda p: (not p.is_complete, -p.sureness, abs(place(p.time) - place(p.event))))
    followed = [time.text for time in times if time.is_outcome and "time" in time.meanings and not pairs]
    flags = profile.index[profile["distinct"] == 2][:_MOST_EVENTS] if followed else ()
    lone = [Pair(followed[0], name, 0, True) for name in flags if flagged(_levels(frame[name]))]
    return FollowUp(tuple(pairs), tuple(dict.fromkeys(outcomes)), tuple(lone))


def _levels(column: pd.Series) -> list[str]:
    return labels_of(column.drop_duplicates()).tolist()


def _is_time(name: _Name, column: pd.Series) -> bool:
    lasts = name.meanings & {"time", "unit", "follow"} or (name.is_outcome and _ALSO_TIMES & set(name.words))
    if not lasts or "age" in name.words:
        return False
    values = column.dropna().to_numpy(float)
    is_calendar = 1800 < values.min() <= values.max() < 2100 or values.min() > 1e8
    return (values < 0).mean() < 0.02 and not is_calendar


def _sureness(time: _Name, event: _Name, is_said: bool) -> int:
    """`is_said`: the event's values are words such as "dead" and "alive"."""
    is_event = is_said or "event" in event.meanings or event.is_outcome
    if event.meanings & {"time", "unit"} or not (is_event or "status" in event.meanings or time.stem):
        return 0
    waits = bool({"to", "until", "tte"} & set(time.words))
    if time.stem and time.stem == event.stem:
        is_lettered = "t" in time.words and "e" in event.words
        return 3 * ((is_event or waits or is_lettered) and not "".join(time.stem).isdecimal())
    is_general = time.stem <= {"death"} and (is_said or event.stem <= _ENDPOINTS)
    if (time.is_outcome or (waits and is_event)) and (is_general or not event.stem):
        return 2 if is_event else int("status" in event.meanings)
    if not is_general or not ("time" in time.meanings or time.words == ["t"]):
        return 0
    # A loan too has a duration and a status.
    is_usual = event.words == ["status"] and {"time", "t", "days", "hours"} & set(time.words)
    return int(is_event or bool(is_usual) or event.words in (["e"], ["delta"], ["observed"]))
