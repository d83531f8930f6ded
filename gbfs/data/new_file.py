"""Read a file of new rows for a model. It may be saved in any way, and be too short to show how."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from gbfs.data.joining import assemble
from gbfs.data.model_file import intake_of
from gbfs.data.read.dates import is_named_as_date
from gbfs.data.read.files import DataFile
from gbfs.data.read.reader import read_file
from gbfs.data.read.table import VERBATIM, FileTable, Reading
from gbfs.data.sample_names import with_name_parts
from gbfs.model.by_task import Model
from gbfs.model.columns import Grades, Levels
from gbfs.words import counted, listed, quoted

_LABELLED = "SPSS", "Stata"


class NewFile:
    """`outcomes` are the target and the other columns that only a score needs."""

    def __init__(self, model: Model, outcomes: Sequence[str]) -> None:
        self._intake, self._outcomes = intake_of(model), outcomes
        self._needed, saved = self._intake.sources(model.columns_), self._intake.table
        self._unnamed = saved.unnamed if saved else []
        if not hasattr(model, "feature_names_in_"):
            self._unnamed = model._predictor.names.tolist()
        conversions = self._intake.conversions
        self._ranges = {
            name: known
            for (name, conversion), known in zip(conversions.items(), model._census.ranges, strict=True)
            if conversion is None and not (saved and name in saved.dates)
        }
        labels = [name for name, conversion in conversions.items() if isinstance(conversion, Levels | Grades)]
        if model.task.has_classes and isinstance(model.classes_[0], str):
            labels += outcomes[:1]
        self._kinds: dict[str, Any] = dict.fromkeys(filter(is_named_as_date, self._ranges), "number")
        self._kinds |= dict.fromkeys(labels, VERBATIM)

    def read(
        self, file: DataFile, given: Reading, samples: DataFile | None, samples_given: Reading
    ) -> FileTable:
        """A row for each sample, and the columns under the model's names for them."""
        described = self._read(samples, samples_given) if samples else None
        table = self._whole(self._read(file, given), described)
        if not ((saved := self._intake.table) and self._absent(table)):
            return table
        # The training file may have had to be told where its table is.
        sheet = saved.sheet if saved.sheet in table.sheets else None
        for name, value in (("sheet", sheet), ("header_row", saved.header_row)):
            if getattr(given, name) is None and value not in (None, getattr(table.reading, name)):
                given = replace(given, **{name: value})  # type: ignore[arg-type]
                with suppress(ValueError):
                    if not self._absent(other := self._whole(self._read(file, given), described)):
                        return other
        return table

    def _read(self, file: DataFile, given: Reading) -> FileTable:
        missing = tuple(dict.fromkeys([*given.missing, *self._intake.reading.missing]))
        reading = replace(given, missing=missing, kinds=self._kinds | dict(given.kinds))
        table = read_file(file, reading)
        renamed = self._intake.renaming(table.frame.columns, self._kinds)
        kinds = {name: self._kinds[ours] for name, ours in renamed.items() if not _is_text(table.frame[name])}
        if table.form in _LABELLED:  # a few rows may all have labelled codes, where the training rows did not
            words = table.frame.select_dtypes(exclude=["number", "bool"]).columns
            kinds |= dict.fromkeys(words.intersection(list(self._ranges)), "number")
        if kinds:
            table = read_file(file, reading := replace(reading, kinds=kinds | dict(reading.kinds)))
        return self._settled(file, reading, table) if table.unsure else table

    def _settled(self, file: DataFile, reading: Reading, table: FileTable) -> FileTable:
        """Where the file reads two ways, the training rows tell which is meant."""
        saved, unsure, notes = self._intake.table, table.unsure, []
        alike = saved if saved and saved.separator == table.reading.separator else None
        if "decimal" in unsure:
            mark = "," if table.reading.decimal == "." else "."
            strays, is_usual = self._strays(table), bool(alike and alike.decimal == mark)
            if strays or is_usual:
                other = read_file(file, replace(reading, decimal=mark))
                if self._strays(other) < strays + is_usual:
                    table, reading = other, replace(reading, decimal=mark)
                    notes.append(f'The decimal mark was in doubt, and "{mark}" suits the training rows.')
        if "day_first" in unsure and alike and alike.day_first not in (None, table.day_first):
            table = read_file(file, replace(reading, day_first=alike.day_first))
            notes.append(
                "Dates such as 01/02/2024 can be read two ways, and were read as in the training file."
            )
        return replace(table, notes=(*table.notes, *notes), unsure=unsure)

    def _strays(self, table: FileTable) -> int:
        """How many of its numbers lie outside their training ranges."""
        frame = table.frame.rename(columns=self._intake.renaming(table.frame.columns, self._ranges))
        numbers = frame[frame.columns.intersection(list(self._ranges))].select_dtypes("number")
        ends = [self._ranges[name] for name in numbers.columns]
        return sum(
            int(((c < low) | (c > high)).sum())
            for (_, c), (low, high) in zip(numbers.items(), ends, strict=True)
        )

    def _whole(self, table: FileTable, samples: FileTable | None) -> FileTable:
        """It lies the way in which more of the model's names are columns, or else as the reader finds."""
        frame, scaling = table.frame, self._intake.scaling
        names = {*self._needed, *(scaling.columns if scaling else ())}
        across = int(frame.columns.isin(names).sum())
        down = int(frame.iloc[:, 0].astype(str).isin(names).sum()) if across < len(names) else 0
        table = self._named(assemble(table, samples, down > across if down or across else None))
        is_in_names = any(name.startswith("name ") for name in (*self._needed, *self._outcomes))
        return with_name_parts(table) if is_in_names else table

    def _absent(self, table: FileTable) -> list[str]:
        return [name for name in self._needed if name not in table.frame]

    def _named(self, table: FileTable) -> FileTable:
        frame, intake = table.frame, self._intake
        if table.form == "LIBSVM":  # it names no column whose values are all zero
            absent = [name for name in self._absent(table) if name[0] == "x" and name[1:].isdecimal()]
            return replace(table, frame=frame.assign(**dict.fromkeys(absent, 0.0)))
        unnamed = self._unnamed
        if unnamed and table.reading.header_row == 0 and not table.turned:
            for names in (unnamed, [name for name in unnamed if name not in self._outcomes]):
                if len(names) == frame.shape[1]:
                    return replace(table, frame=frame.set_axis(names, axis=1))
            raise ValueError(
                f"The columns have no names, so they go by place. But the table has "
                f"{counted(frame.shape[1], 'column')}, and the model was fitted on one with {len(unnamed):,}."
            )
        renamed = intake.renaming(frame.columns, [*self._needed, *self._outcomes])
        if not renamed:
            return table
        theirs, ours = next(iter(renamed.items()))
        more = f", and likewise {listed(list(renamed)[1:], 3)}" if len(renamed) > 1 else ""
        notes = (*table.notes, f"Took the column {quoted(theirs)} for {quoted(ours)}{more}.")
        return replace(table, frame=frame.rename(columns=renamed), notes=notes)


def _is_text(column: pd.Series) -> bool:
    """Is it still the text of its cells?"""
    return isinstance(column.dtype, pd.StringDtype) and not column.hasnans
