"""Read a file of new rows for a model. It may be saved in any way, and be too short to show how."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from gbfs.data.intake import Intake
from gbfs.data.joining import assemble
from gbfs.data.read.dates import is_named_as_date
from gbfs.data.read.files import DataFile
from gbfs.data.read.reader import read_file
from gbfs.data.read.table import VERBATIM, FileTable, Reading
from gbfs.data.sample_names import with_name_parts
from gbfs.model.columns import Grades, Levels
from gbfs.words import counted, listed, quoted

_LABELLED = "SPSS", "Stata"
_HABITS = {"decimal": "Numbers such as 1,234", "day_first": "Dates such as 01/02/2024"}


class NewFile:
    """`outcomes` are the target and the other columns that only a score needs, and `worded` those of text."""

    def __init__(
        self, intake: Intake, outcomes: Sequence[str], worded: Sequence[str], is_named: bool
    ) -> None:
        self._intake, self._outcomes, self._is_named = intake, outcomes, is_named
        self._needed = intake.sources(intake.predictor.columns)
        conversions, dates = intake.conversions, intake.table.dates if intake.table else {}
        labels = [name for name, kind in conversions.items() if isinstance(kind, Levels | Grades)]
        numbers = [name for name, kind in conversions.items() if kind is None and name not in dates]
        self._numbers = numbers
        self._kinds: dict = dict.fromkeys(filter(is_named_as_date, numbers), "number")
        self._kinds |= dict.fromkeys([*labels, *worded], VERBATIM)

    def read(
        self, file: DataFile, given: Reading, samples: DataFile | None, samples_given: Reading
    ) -> FileTable:
        """A row for each sample, and the columns under the model's names for them."""
        described = samples and self._read(samples, samples_given)
        table = self._whole(self._read(file, given), described)
        if (saved := self._intake.table) and self._absent(table):  # the training file had to be told this too
            told = {
                "sheet": saved.sheet if saved.sheet in table.sheets else None,
                "header_row": saved.header_row,
            }
            changes = {name: value for name, value in told.items() if getattr(given, name) is None}
            for name in [
                name for name, value in changes.items() if value not in (None, getattr(table.reading, name))
            ]:
                given = replace(given, **{name: changes[name]})
                try:
                    other = self._whole(self._read(file, given), described)
                except ValueError:
                    break
                if not self._absent(other):
                    return other
        return table

    def _read(self, file: DataFile, given: Reading) -> FileTable:
        missing = tuple(dict.fromkeys([*given.missing, *self._intake.reading.missing]))
        reading = replace(given, missing=missing, kinds=self._kinds | dict(given.kinds))
        table = read_file(file, reading)
        renamed = self._intake.renaming(table.frame.columns, self._kinds)
        kinds = {
            name: self._kinds[ours] for name, ours in renamed.items() if not _is_whole(table.frame[name])
        }
        if table.form in _LABELLED:  # a few rows may all have labelled codes, where the training rows did not
            words = table.frame.select_dtypes(exclude=["number", "bool"]).columns
            kinds |= dict.fromkeys(words.intersection(self._numbers), "number")
        saved, habits = self._intake.table, {}
        if (
            saved and saved.separator == table.reading.separator
        ):  # so it was most likely saved in the same way
            found = {"decimal": table.reading.decimal, "day_first": table.day_first}
            habits = {name: getattr(saved, name) for name in table.unsure}
            habits = {name: habit for name, habit in habits.items() if habit not in (None, found[name])}
        unsure = table.unsure
        if kinds or habits:
            table = read_file(file, replace(reading, **habits, kinds=kinds | dict(reading.kinds)))
        notes = [
            f"{_HABITS[name]} can be read two ways, and were read as in the training file." for name in habits
        ]
        return replace(table, notes=(*table.notes, *sorted(notes)), unsure=unsure)

    def _whole(self, table: FileTable, samples: FileTable | None) -> FileTable:
        frame = table.frame
        in_rows = frame.iloc[:, 0].astype(str).isin(self._needed).sum() if self._absent(table) else 0
        is_turned = in_rows > frame.columns.isin(self._needed).sum()
        table = self._named(assemble(table, samples, bool(is_turned) if self._needed else None))
        is_in_names = any(name.startswith("name ") for name in (*self._needed, *self._outcomes))
        return with_name_parts(table) if is_in_names else table

    def _absent(self, table: FileTable) -> list[str]:
        return [name for name in self._needed if name not in table.frame]

    def _named(self, table: FileTable) -> FileTable:
        frame, intake = table.frame, self._intake
        if table.form == "LIBSVM":  # it names no column whose values are all zero
            absent = [name for name in self._absent(table) if name[0] == "x" and name[1:].isdecimal()]
            return replace(table, frame=frame.assign(**dict.fromkeys(absent, 0.0)))
        unnamed = (
            intake.table.unnamed
            if intake.table
            else []
            if self._is_named
            else intake.predictor.names.tolist()
        )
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


def _is_whole(column: pd.Series) -> bool:
    """Is it still the text of its cells?"""
    return isinstance(column.dtype, pd.StringDtype) and not column.hasnans
