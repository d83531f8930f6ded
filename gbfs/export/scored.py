"""A model's predictions for a file of new rows, what is doubtful in them, and their score."""

import copy
import io
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gbfs.data.doubts import Doubt, find_doubts
from gbfs.data.model_file import intake_of
from gbfs.data.new_file import NewFile
from gbfs.data.read.files import DataFile
from gbfs.data.read.layout import unique_names
from gbfs.data.read.profile import is_named_as_identifier
from gbfs.data.read.table import FileTable, Reading
from gbfs.data.spreadsheet import FORMULA
from gbfs.model.by_task import Model
from gbfs.studies.new_score import NewScore, score_new_rows
from gbfs.words import counted, quoted

_FORMULA = FORMULA.pattern.replace(r"\s", r"[\s\pZ\v]")  # Arrow's \s is ASCII alone
_MOST_DOUBTS = 12
_AS_FOUND = Reading()


@dataclass(frozen=True, eq=False)
class Scored:
    table: pd.DataFrame  # a row for each of the file's
    notes: tuple[str, ...]  # on the reading, and on the score
    doubts: tuple[str, ...]  # unseen levels, and values that are far out or newly missing
    n_doubtful: int  # rows
    score: NewScore | None  # if the file has the target
    guessed: Mapping[str, Any]  # the fields of `Reading` that the file left open, as they were taken

    @property
    def warning(self) -> str:
        marked = "The last column names the first feature in doubt."
        return f"Trust the prediction less in {counted(self.n_doubtful, 'row')}. {marked}"

    @property
    def sentence(self) -> str:
        done = f"Predicted {counted(len(self.table), 'row')}."
        return f"{done} {self.score.sentence}" if self.score else done

    def to_csv(self) -> bytes:
        """Text stays text in a spreadsheet. Arrow writes ten times as fast as pandas."""
        columns = [_inert(pa.array(column)) for _, column in self.table.items()]
        names = _inert(pa.array(self.table.columns.tolist())).to_pylist()
        content = io.BytesIO()
        content.write("\ufeff".encode())  # without the mark, Excel garbles other scripts
        pyarrow.csv.write_csv(pa.table(columns, names), content)
        return content.getvalue()


def predict_file(
    model: Model, path: str | PathLike[str], samples: str | PathLike[str] | None = None, **reading: Any
) -> Scored:
    """What `gbfs predict` does. `samples` is a phenotype file, and the keywords are those of `read_table`."""
    return score_file(
        model, DataFile.from_path(path), Reading(**reading), DataFile.from_path(samples) if samples else None
    )


def score_file(
    model: Model,
    file: DataFile,
    reading: Reading = _AS_FOUND,
    samples: DataFile | None = None,
    samples_reading: Reading = _AS_FOUND,
) -> Scored:
    intake, task = intake_of(model), model.task
    saved = intake.table
    outcomes = [name for name in (*model._target_names, saved and saved.weights) if name]
    table = NewFile(model, outcomes).read(file, reading, samples, samples_reading)
    notes = _about(table, [*intake.sources(model.columns_), *outcomes])
    found = Reading(decimal=table.reading.decimal, day_first=table.day_first, missing=table.reading.missing)
    try:
        X = intake.features(table.frame, model.columns_, found, notes)
    except ValueError as error:
        raise ValueError(f"{file.name}: {error}") from None

    plain = copy.copy(model)
    plain._preparation = None
    prediction = task.predict(plain, X)
    made = task.for_export(prediction[:0]).columns, [column for _, column in prediction.items()]
    if task.has_classes:
        made[1].insert(
            0, pd.Categorical.from_codes(model._places_called(prediction.to_numpy()), model.classes_)
        )
    ours = {"row": np.arange(1, len(X) + 1), **dict(zip(*made, strict=True))}
    doubts = list(find_doubts(X, model._predictor, model._census))
    if doubts:
        ours["doubtful"] = _first_doubts(doubts)

    score = score_new_rows(model, table.frame, prediction, found, notes)
    if score and saved and saved.bytes == _size(file) and saved.sha256 == file.fingerprint:
        notes.insert(
            0,
            "This is the file that the model was fitted on, so the score is higher than new rows will give.",
        )
    given = [name for name in dict.fromkeys([*_identifiers(table, saved), *outcomes]) if name in table.frame]
    more = [f"There are {len(doubts) - _MOST_DOUBTS:,} more doubts like these."] * (
        len(doubts) > _MOST_DOUBTS
    )
    return Scored(
        _side_by_side(table.frame[given], ours),
        tuple(dict.fromkeys(notes)),
        (*(doubt.note for doubt in doubts[:_MOST_DOUBTS]), *more),
        int(np.count_nonzero(ours["doubtful"].codes >= 0)) if doubts else 0,
        score,
        {"sheet": table.reading.sheet} | {name: getattr(found, name) for name in table.unsure},
    )


def _size(file: DataFile) -> int:
    return len(file.stored) if isinstance(file.stored, bytes) else file.stored.stat().st_size


def _about(table: FileTable, used: list[str]) -> list[str]:
    """The reader's notes, but for those that begin with columns which play no part."""
    names = set(map(quoted, used))
    return [
        note
        for note in table.notes
        if note[0] != '"' or " more: " in note or any(name in note for name in names)
    ]


def _identifiers(table: FileTable, saved: Any) -> list[str]:
    first = table.frame.columns[:30].tolist()
    samples = table.annotations[-1:] or first[: table.turned]
    return [*samples, *(saved.identifiers if saved else ()), *filter(is_named_as_identifier, first)]


def _first_doubts(doubts: list[Doubt]) -> pd.Categorical:
    """For each row, the first feature that is in doubt there."""
    places, names = pd.factorize(np.array([doubt.feature for doubt in doubts], object))
    codes = np.full(len(doubts[0].rows), -1, np.int32)
    for doubt, place in zip(doubts[::-1], places[::-1], strict=True):
        codes[doubt.rows] = place
    return pd.Categorical.from_codes(codes, names)


def _side_by_side(given: pd.DataFrame, ours: dict[str, Any]) -> pd.DataFrame:
    """The row's number, the user's columns, and then ours. Where names clash, the user's keeps its own."""
    names = unique_names([*given.columns, *ours])[0][given.shape[1] :]
    made = [
        (name, getattr(values, "array", values)) for name, values in zip(names, ours.values(), strict=True)
    ]
    theirs = [
        (name, np.asarray(c) if isinstance(c.dtype, pd.SparseDtype) else c.array) for name, c in given.items()
    ]
    return pd.DataFrame(dict([made[0], *theirs, *made[1:]]), copy=False)


def _inert(cells: Any) -> Any:
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    if pa.types.is_dictionary(cells.type):
        return _inert(cells.dictionary).take(cells.indices)
    if not (pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)):
        return cells
    return pc.replace_substring_regex(cells, f"^({_FORMULA})", r"'\1")
