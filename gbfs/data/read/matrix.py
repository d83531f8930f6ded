"""A matrix, which has a row for each feature, becomes a table with a row for each sample."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gbfs.data.read import limits
from gbfs.data.read.cells import narrowed
from gbfs.data.read.layout import unique_names
from gbfs.data.read.survey import sketch
from gbfs.data.read.table import FileTable
from gbfs.data.read.typed import table_of_texts
from gbfs.words import counted, listed

SAMPLE = "sample"


def turn(matrix: FileTable) -> FileTable:
    """Rows become columns, named by the first column; the headers become the first column, `sample`."""
    frame = matrix.frame
    if len(nameless := frame[frame.iloc[:, 0].isna()]):
        frame = frame.drop(nameless.index[nameless.isna().all(axis=1)])
    limits.check_shape(len(frame), 0)
    rest = frame.iloc[:, 1:]
    values = rest.select_dtypes("number", exclude="timedelta")
    if values.empty:
        raise ValueError("The table cannot be turned: beside its first column, it has no columns of numbers.")
    names = [name.replace("\xa0", " ") for name in as_text(frame.iloc[:, 0])]
    places = frame.columns.get_indexer(values.columns)
    about = table_of_texts([(row[0], [row[k] for k in places]) for row in matrix.word_rows], matrix.reading)
    features = pd.DataFrame(values.to_numpy(float, na_value=np.nan).T, columns=names)
    turned = with_samples(features, values.columns, about)

    used = tuple(f"{sketch(row)}." for row in matrix.word_rows)
    notes = [note for note in matrix.notes if not note.endswith(used)]  # that those rows were skipped
    notes.append(f"Turned the table: {counted(len(features), 'sample')}, {counted(len(frame), 'feature')}.")
    if len(words := rest.columns.difference(values.columns)):
        notes.append(f"Not taken for samples, since they hold text: {listed(words)}.")
    return replace(
        matrix,
        frame=turned.frame,
        notes=(*notes, *turned.notes),
        annotations=turned.annotations,
        turned=True,
        target=None,
        word_rows=(),
    )


def with_samples(features: pd.DataFrame, samples: pd.Index, about: FileTable) -> FileTable:
    """The samples' names, what is known `about` them, and their features. Only a feature is ever renamed."""
    known = about.frame.columns.tolist()
    names, repeats = unique_names([*known, SAMPLE, *features.columns.tolist()])
    named = pd.DataFrame({names[len(known)]: pd.array(samples, dtype=str)})
    features = features.set_axis(names[len(known) + 1 :], axis=1)
    frame = pd.concat([named, about.frame, features] if known else [named, features], axis=1)
    return replace(about, frame=frame, notes=(*about.notes, *repeats), annotations=(*known, *named))


def as_text(column: pd.Series) -> list[str]:
    column = narrowed(column) if column.dtype.kind == "f" else column
    return column.astype(str).fillna("").tolist()
