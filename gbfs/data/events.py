"""Which value of a column says that the event happened, as people code it."""

import re
from collections.abc import Collection

import pandas as pd
from scipy.stats import mannwhitneyu

from gbfs.data.read.cells import narrowed
from gbfs.words import find_name, listed, plain, quoted

_HAPPENED = re.compile(
    r"dead|died|death|deceased|expired|\bdo[dc]\b|event|relaps|recur|progress|fail|metasta|uncensored|observed"
)
_CENSORED = re.compile(
    r"alive|living|\bcensor|surviv|\blost\b|remission|\b(?:ned|awd)\b"
    r"|(?:disease|event|relapse|recurrence|progression|metastasis)[ -]?free"
)
_NEGATED = re.compile(r"\b(?:no|not|non|never|without)\b")
_LEGEND = re.compile(r"\b(\d) ?[=:-] ?([a-z][a-z ]*)|([a-z][a-z ]*?) ?[=:] ?(\d)\b")  # "status (1=dead)"
_FLAGS = [  # off, on
    *(("0", "1"), ("1", "2"), ("-1", "1"), ("false", "true"), ("f", "t"), ("no", "yes"), ("n", "y")),
]
_MARKS_CENSORED = re.compile(r"(?<!un)censored|cnsr|alive|living|survived")
_MARKS_EITHER = re.compile(r"(?<!un)cens(?!ored)|free$|^surv(?:ival)?$")


def labels_of(column: pd.Series) -> pd.Series:
    """As text, alike whether a 1 was stored as a whole number or not. Missing values are dropped."""
    known = column.sparse.to_dense().dropna() if isinstance(column.dtype, pd.SparseDtype) else column.dropna()
    return (narrowed(known) if known.dtype.kind == "f" else known).astype(str)


def happened(column: pd.Series, values: Collection[str]) -> pd.Series:
    """True where the column holds one of the event's `values`, and missing where it holds nothing."""
    labels, wanted = labels_of(column), set(map(plain, values))
    is_event = labels.isin([label for label in labels.unique() if plain(label) in wanted])
    return is_event.astype("boolean").reindex(column.index)


def event_values(column: pd.Series, time: pd.Series, chosen: str | None = None) -> tuple[str, ...]:
    """The labels that stand for the event. All others are censored."""
    labels = labels_of(column)
    levels = sorted(labels.unique().tolist())
    if chosen is not None:
        return (find_name(chosen, levels, f"value of {quoted(column.name)} called"),)
    if found := spelt_out(str(column.name), levels):
        return found
    if not (on := flagged(levels)):
        held = f"holds {listed(levels)}" if levels else "is empty"
        how = "Choose the value that stands for the event (on the command line, with --positive)."
        raise ValueError(f"{quoted(column.name)} {held}. {how}")
    name, off = plain(str(column.name)), tuple(level for level in levels if level not in on)
    if _MARKS_CENSORED.search(name) or (_MARKS_EITHER.search(name) and _last_longer(time, labels.isin(on))):
        return off
    return on


def spelt_out(name: str, levels: list[str]) -> tuple[str, ...]:
    """The levels that mean the event, where their own words or a legend in the column's name say so."""
    legend = {a or b: said or words for a, said, words, b in _LEGEND.findall(plain(name))}
    meanings = {text: _meaning(legend.get(text, text)) for text in map(plain, levels)}
    if meanings.keys() == {"a", "d"}:
        meanings = {"a": False, "d": True}
    known = set(meanings.values()) - {None}
    if len(meanings) == 2 and len(known) == 1:  # the other value is the opposite
        meanings = {text: not any(known) if means is None else means for text, means in meanings.items()}
    if set(meanings.values()) != {True, False}:
        return ()
    return tuple(level for level in levels if meanings[plain(level)])


def flagged(levels: list[str]) -> tuple[str, ...]:
    """The levels that read as "on", if these are the values of a flag."""
    texts = set(map(plain, levels))
    on = next((flag[1] for flag in _FLAGS if texts <= set(flag) and flag[1] in texts), None)
    return tuple(level for level in levels if plain(level) == on)


def _meaning(text: str) -> bool | None:
    text = text.replace("_", " ")
    if _CENSORED.search(text):
        return text.startswith(("not ", "non", "dead", "died"))
    return not _NEGATED.search(text) if _HAPPENED.search(text) else None


def _last_longer(time: pd.Series, is_on: pd.Series) -> bool:
    """Authors write "cens" for either. Those who are censored when a study ends have lasted the longest."""
    time = time[is_on.index]
    if time.dtype.kind not in "iuf" or is_on.all():
        return False
    return bool(mannwhitneyu(time[is_on].dropna(), time[~is_on].dropna(), alternative="greater")[1] < 0.005)
