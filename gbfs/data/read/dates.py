"""Dates and times of day: reading them from text, and making features of them."""

import re
from datetime import date, timedelta

import pandas as pd

_CLOCK = r"[0-9]{1,2}[:.][0-9]{2}(?:[:.][0-9]{2}(?:\.[0-9]+)?)?(?: ?[AaPp][Mm])?"
_AFTER = rf"(?:(?:T|,? +){_CLOCK} ?(?:Z|UTC|GMT|[+-][0-9]{{2}}(?::?[0-9]{{2}})?)?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}\.?"
_YEAR_FIRST = rf"[12][0-9]{{3}}(?:[-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}{_AFTER}|-(?:0[1-9]|1[0-2]))"
_YEAR_LAST = rf"[0-9]{{1,2}}[-/.][0-9]{{1,2}}[-/.](?:[0-9]{{4}}|[0-9]{{2}}){_AFTER}"
_WORDED = (
    rf"(?:[A-Za-z]{{3,9}},? )?(?:[0-9]{{1,2}}\.?[- /]?{_MONTH}[- /,]*[0-9]{{2,4}}"
    rf"|{_MONTH} (?:[0-9]{{1,2}}(?:st|nd|rd|th)?,? )?[0-9]{{4}}){_AFTER}"
)
_TIME = (
    r"[0-9]{1,2}(?::[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?(?: ?[AaPp][Mm])?|\.[0-9]{2}\.[0-9]{2})"
    r"|-?[0-9]{1,6}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?"  # a duration
)
_SERIAL = r"[1-6][0-9]{4}(?:[.,][0-9]+)?"  # days since a spreadsheet's day 0; 99999 is a gap
_DAY_0 = pd.Timestamp("1899-12-30")
MOMENT = re.compile(f"(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_WORDED}|{_TIME})")
_SHORT_YEAR = rf"^(\d\d?[-/.]\d\d?[-/.]|(?:[A-Za-z]{{3,9}},? )?\d\d?\.?[- /]?{_MONTH}[- /,]*)(\d\d)($|[ ,T])"
_VERSION_NAME = re.compile(r"(?i)version|firmware|(?<![a-z])(?:ver|build)(?![a-z])")
_BIRTH_NAME = re.compile(r"(?i)birth|born|geb|naiss|nac|nasc|(?<![a-z])dob(?![a-z])")
_DATE_NAME = re.compile(
    r"(?i:(?<![a-z])(?<!to[ _-])(?:date|dob|fecha)|datum)(?![a-z])|(?<=[a-z])(?<!To)Date$"
)
_MOMENT_NAME = re.compile(rf"{_BIRTH_NAME.pattern}|dat[aeou]|day|time|zeit|fecha")


def parse_dates(texts: pd.Series, day_first: bool) -> pd.Series:
    """The date in each text, or NaT. Times with a zone become UTC, and the year 50 is 2050."""
    serials = texts[texts.str.fullmatch(_SERIAL)].str.replace(",", ".").astype(float)
    texts = texts.where(texts.str.fullmatch(f"(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_WORDED})"))
    # Digits are put in ISO order here, since pandas swaps day and month wherever the order given fails.
    order = r"\3-\2-\1\4" if day_first else r"\3-\1-\2\4"
    for pattern, plain in (
        (_SHORT_YEAR, r"\1#20\2\3"),  # the mark keeps \1 and 20 apart
        ("#", ""),
        (r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4}),?(.*)", order),
        (r"^(\d{4})[/.](\d\d?)[/.]", r"\1-\2-"),
        (r" (\d\d?)\.(\d\d)\.(\d\d)", r" \1:\2:\3"),
    ):
        texts = texts.str.replace(pattern, plain, regex=True)
    dates = _to_dates(texts, "ISO8601")
    rest = dates.isna() & texts.str.contains("[A-SU-Ya-z]")
    dates[rest] = _to_dates(texts[rest], "mixed")
    dates[serials.index] = from_serials(serials)
    return dates


def with_centuries(name: str, texts: pd.Series, dates: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The dates with each two-digit year in its century, and those years.

    They lie in the past. Due dates run a little way ahead, and are told from old ones by running no further.
    """
    short = dates.notna() & (texts.str.count(_SHORT_YEAR) > 0)
    years, now = set(dates[short].dt.year), date.today().year

    def any_in(after: int, last: int) -> bool:
        return any(0 < (year - after) % 100 <= last - after for year in years)

    latest = now + 10
    if _BIRTH_NAME.search(name) or any_in(latest, now + 40):
        # Births from 1915 to 1945 are not torn in two at this year.
        ends = range(now, now - 30, -1)
        latest = next((end for end in ends if not (any_in(end - 3, end) and any_in(end, end + 3))), now)
    dates = dates.mask(short & (dates.dt.year > latest), dates - pd.DateOffset(years=100))
    return dates, dates[short].dt.year


def are_versions(name: str, texts: pd.Series) -> bool:
    """3.7.12 is more often a version than a date or time, which is mostly written 03.07.12."""
    if _MOMENT_NAME.search(name) or not texts.str.fullmatch(r"\d+(?:\.\d\d?){1,2}").all():
        return False
    is_padded = texts.str.contains(r"\b0\d|\d{4}").any()
    return bool(_VERSION_NAME.search(name) or (not is_padded and texts.str.contains(r"\b\d\b").any()))


def is_named_as_date(name: str) -> bool:
    return _DATE_NAME.search(name) is not None


def from_serials(days: pd.Series) -> pd.Series:
    return (_DAY_0 + pd.to_timedelta((days * 86_400).round(), unit="s")).dt.as_unit("us")


def are_serials(numbers: pd.Series) -> bool:
    """Could these be a spreadsheet's dates, from 1982 to 2036?"""
    values = numbers.to_numpy()
    return len(values) > 3 and 30_000 <= values.min() < values.max() <= 50_000


def parse_times(texts: pd.Series) -> pd.Series:
    """The time since midnight or the duration in each text, or NaT."""
    parts = texts.where(texts.str.fullmatch(_TIME)).str.extract(r"(\d+)\D(\d+)(?:[:.]([\d.]+))? ?([AaPp])?")
    hours, minutes, seconds = (parts[k].astype(float) for k in range(3))
    hours = hours.where(parts[3].isna(), hours % 12 + 12 * parts[3].isin(["p", "P"]))
    total = hours * 3600 + minutes.where(minutes < 60) * 60 + seconds.fillna(0)
    return pd.to_timedelta(total.mask(texts.str.startswith("-"), -total), unit="s")


def duration_text(span: timedelta) -> str:
    """As a spreadsheet shows it and `parse_times` reads it: 26:30:00."""
    minutes, seconds = divmod(round(abs(span.total_seconds()), 3), 60)
    clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return "-" * (span.total_seconds() < 0) + clock


def date_features(name: str, column: pd.Series) -> dict[str, pd.Series]:
    """A date as a year with a fraction, and its month, weekday and hour where they vary. A time as hours."""
    (_, whole), *parts = date_parts(column).items()
    return {name: whole} | {f"{name} ({part})": values for part, values in parts if values.nunique() > 1}


def date_parts(column: pd.Series) -> dict[str, pd.Series]:
    """Saved models name these parts, so their meanings are fixed."""
    hour = pd.Timedelta(hours=1)
    if column.dtype.kind == "m":
        return {"hours": column / hour}
    when = column.dt
    hours = (column - when.normalize()) / hour
    year = when.year + (when.day_of_year - 1 + hours / 24) / (365 + when.is_leap_year)
    return {"year": year, "month": when.month, "weekday": when.day_of_week + 1, "hour": hours}


def _to_dates(texts: pd.Series, layout: str) -> pd.Series:
    dates = pd.to_datetime(texts, format=layout, errors="coerce", utc=True)
    return dates.dt.tz_localize(None).dt.as_unit("us")
