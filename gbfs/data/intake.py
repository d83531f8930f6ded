"""Make a model's features from new rows, as they were made from the training file."""

import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from gbfs.data.counts import TOTAL, Scaling
from gbfs.data.read.cells import Converter
from gbfs.data.read.dates import date_parts
from gbfs.data.read.numbers import GAPS, WORD_GAPS, parse_numbers
from gbfs.data.read.table import Kind, Reading
from gbfs.model.columns import Conversion, Grades, Levels, Origin, levels_of
from gbfs.model.predictor import Predictor
from gbfs.model.saved_format import SavedDate, SavedTable
from gbfs.model.saving import needs_text
from gbfs.words import counted, listed, plain, quoted

_LAST_YEAR = 9999  # a larger number in place of a date counts a spreadsheet's days
_IDLE = re.compile(r"^x(?=\d)|(?<=\D)\.(?=.)|\.(?=\D)")  # "1.2" is not "12", nor "CD4-" "CD4"


@dataclass(frozen=True, eq=False)
class Intake:
    """`table` is None for a model that was fitted in Python, whose features are the columns themselves."""

    predictor: Predictor
    table: SavedTable | None

    @cached_property
    def conversions(self) -> dict[str, Conversion | None]:
        coding = self.predictor.coding
        return dict(zip(self.predictor.names[coding.positions].tolist(), coding.conversions, strict=True))

    @cached_property
    def scaling(self) -> Scaling | None:
        counts = self.table and self.table.counts
        return Scaling(tuple(counts.columns), counts.depth) if counts else None

    @cached_property
    def reading(self) -> Reading:
        """What holds for any file of such rows, however it was saved."""
        return Reading(missing=tuple(self.table.missing)) if self.table else Reading()

    @property
    def needs(self) -> str:
        text = needs_text(self.sources(self.predictor.columns))
        if not self.scaling:
            return text
        counts = f"all {len(self.scaling.columns):,} columns of raw counts"
        return f"{text} It also needs each sample's total: {counts}, or their sum as {quoted(TOTAL)}."

    def sources(self, names: Iterable[str]) -> list[str]:
        """The columns that these features are made from, but for those that only add to a total."""
        columns = (date.column if (date := self._date(name)) else name for name in names)
        return [name for name in dict.fromkeys(columns) if not self.scaling or name != self.scaling.depth]

    def renaming(self, columns: pd.Index, wanted: Iterable[str]) -> dict[str, str]:
        """Those of a table's columns that can only be another spelling of a wanted one."""
        if not (absent := set(wanted).difference(columns.tolist())):
            return {}
        known = set(self.predictor.names.tolist())
        spare = [name for name in columns.tolist() if isinstance(name, str) and name not in known]
        theirs, ours = _by_key(spare), _by_key(known.difference(columns.tolist()) | absent)
        return {theirs[key]: name for key, name in ours.items() if name in absent and key in theirs}

    def __call__(self, frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
        notes: list[str] = []
        features = self.features(frame, names, self.reading, notes)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return features

    def features(
        self, frame: pd.DataFrame, names: Sequence[str], reading: Reading, notes: list[str]
    ) -> pd.DataFrame:
        """Rows that already hold the features, as a `Dataset`'s do, pass as they are."""
        sources, scaling = self.sources(names), self.scaling
        wanted = [*sources, *((*scaling.columns, TOTAL) if scaling else ())]
        frame = frame.rename(columns=self.renaming(frame.columns, wanted))
        if len(twice := frame.columns[frame.columns.duplicated() & frame.columns.isin(wanted)]):
            raise ValueError(f"The table has more than one column named {listed(twice.unique())}.")
        made = {name: self._date(name) if name not in frame else None for name in names}
        needed = self.sources(name for name in names if made[name] or not self._date(name))
        if absent := [name for name in needed if name not in frame]:
            raise ValueError(_lacking(absent, frame.columns))
        if scaling and scaling.depth not in frame:
            own = frame.columns.isin([*sources, TOTAL, *(() if TOTAL in frame else scaling.columns)])
            frame = frame.loc[:, own]
            texts = frame.select_dtypes(exclude="number").columns.intersection([*scaling.columns, TOTAL])
            numbers = {name: _as_kind(frame[name], "number", reading, notes) for name in texts}
            frame = scaling.apply(frame.assign(**numbers))
        parts: dict[str, dict[str, pd.Series]] = {}
        features = {}
        for name in names:
            if date := self._date(name):
                features[name] = self._part(frame, name, date, parts, reading, notes)
            else:
                features[name] = self._as_trained(frame[name], reading, notes)
        return pd.DataFrame(features, frame.index, copy=False)

    def _date(self, name: str) -> SavedDate | None:
        return self.table.dates.get(name) if self.table else None

    def _part(
        self,
        frame: pd.DataFrame,
        name: str,
        date: SavedDate,
        parts: dict[str, dict[str, pd.Series]],
        reading: Reading,
        notes: list[str],
    ) -> pd.Series:
        """`parts` keeps those of each date, so that it is read once."""
        is_made = name in frame and frame[name].dtype.kind in "iuf"
        if is_made and not (date.part == "year" and (frame[name] > _LAST_YEAR).any()):
            return frame[name]
        if date.column not in frame:
            raise ValueError(_lacking([date.column], frame.columns))
        if date.column not in parts:
            kind: Kind = "time" if date.part == "hours" else "date"
            parts[date.column] = date_parts(self._moments(frame[date.column], kind, reading, notes))
        if date.part not in parts[date.column]:
            raise ValueError(f"{quoted(date.column)} cannot be both a date and a time.")
        return parts[date.column][date.part]

    def _moments(self, column: pd.Series, kind: Kind, reading: Reading, notes: list[str]) -> pd.Series:
        """A zone is dropped after the change to UTC, as the reader does."""
        if isinstance(column.dtype, pd.DatetimeTZDtype):
            column = column.dt.tz_convert(None)
        if column.dtype.kind == {"date": "M", "time": "m"}[kind]:
            return column
        if self.table and reading.day_first is None:
            reading = replace(reading, day_first=self.table.day_first)
        return _as_kind(column, kind, reading, notes)

    def _as_trained(self, column: pd.Series, reading: Reading, notes: list[str]) -> pd.Series:
        conversion = self.conversions.get(str(column.name), False)
        if conversion is False:  # an unused member of a bag
            return column
        if isinstance(column.dtype, pd.SparseDtype):
            column = column.sparse.to_dense()
        if isinstance(conversion, Levels | Grades):
            return as_labels(column, conversion.names, reading)
        start = conversion.start if isinstance(conversion, Origin) else None
        if isinstance(start, pd.Timedelta):
            return self._moments(column, "time", reading, notes)
        if isinstance(start, pd.Timestamp):
            return self._moments(column, "date", reading, notes).dt.tz_localize(start.tz and "UTC")
        column = as_numbers(column, reading, notes)
        if self.table and column.dtype.kind == "f" and (infinite := np.isinf(column).fillna(False)).any():
            notes.append(f"Infinite values count as missing in {quoted(column.name)}.")
            column = column.mask(infinite)
        return column


def as_labels(column: pd.Series, known: Iterable[str], reading: Reading) -> pd.Series:
    """A word that usually marks a missing value does so here, unless it was a label in training."""
    if getattr(column.dtype, "ordered", False):
        return column
    (codes, labels), known = levels_of(column), set(known)
    texts = pd.Series(labels, dtype=str).str.strip()
    gaps = texts.str.lower().isin(GAPS) | texts.isin([*WORD_GAPS, *reading.missing])
    gaps &= ~texts.isin(map(str.strip, known))
    if isinstance(column.dtype, pd.CategoricalDtype) and not gaps.any():
        return column
    places, kept = pd.Series(labels, dtype=str).mask(gaps).factorize()
    values = pd.Categorical.from_codes(np.append(places, -1)[codes], kept, validate=False)
    return pd.Series(values, column.index, name=column.name)


def as_numbers(column: pd.Series, reading: Reading, notes: list[str]) -> pd.Series:
    if column.dtype.kind not in "iufb":
        return _as_kind(column, "number", reading, notes)
    if reading.missing and column.dtype.kind != "b":
        marked = column.isin(parse_numbers(reading.missing, reading.decimal or ".")) & column.notna()
        return column.mask(marked) if marked.any() else column
    return column


def _as_kind(column: pd.Series, kind: Kind, reading: Reading, notes: list[str]) -> pd.Series:
    """Read the column's cells as a file's would be. It is refused if not one of them is of this kind."""
    name, codes, labels = str(column.name), *levels_of(column)
    if kind == "number" and {"true", "false"}.intersection(map(plain, labels[:5])):
        labels = [{"true": "1", "false": "0"}.get(plain(label), label) for label in labels]
    cells = pa.array(labels, pa.string()).take(pa.array(codes, mask=codes < 0))
    converter = Converter(replace(reading, kinds={name: kind}), labels[:200])
    values = pd.Series(converter.convert([name], [pa.chunked_array([cells])])[name], column.index, name=name)
    if values.isna().all() and converter.notes:
        raise ValueError(
            f"{quoted(name)} held {kind}s when the model was fitted, but here holds {listed(labels, 3)}."
        )
    notes += converter.notes
    return values


def _by_key(names: Iterable[str]) -> dict[str, str]:
    """By what is left without case, or the marks that R and databases change. No key is shared."""
    found: dict[str, str | None] = {}
    for name in names:
        key = _IDLE.sub("", re.sub(r"[-_. ]+", ".", plain(name)))
        found[key] = None if key in found else name
    return {key: name for key, name in found.items() if name}


def _lacking(absent: list[str], columns: pd.Index) -> str:
    text = f"The table lacks {counted(len(absent), 'column')} that the model needs: {listed(absent, 10)}."
    return f"{text} It has {listed(columns) or 'none'}."
