"""Columns that carry their own types, as those of Parquet and ARFF do, become a table."""

from typing import Any

import numpy as np
import pyarrow as pa

from gbfs.data.read.cells import Converter
from gbfs.data.read.layout import unique_names
from gbfs.data.read.table import FileTable, Reading, frame_of


def typed_table(
    given: list[str], columns: list[pa.ChunkedArray], reading: Reading, notes: list[str]
) -> FileTable:
    """Stored types stand. Text is looked at as in any other file, since it may hold numbers or dates."""
    names, repeats = unique_names([name.strip() for name in given])
    converter = Converter(reading)
    typed: dict[str, Any] = {}
    texts = {}
    for name, column in zip(names, columns, strict=True):
        own_kind = "category" if pa.types.is_dictionary(column.type) else None
        values = _stored_values(column, converter) if reading.kinds.get(name) in (None, own_kind) else None
        if values is None:
            texts[name] = column.cast(pa.string())
        else:
            typed[name] = values
    typed |= converter.convert(list(texts), list(texts.values()))
    frame = frame_of({name: typed[name] for name in names}).copy()  # Arrow's arrays are read-only
    return FileTable(frame, reading, (*notes, *repeats, *converter.notes))


def _stored_values(column: pa.ChunkedArray, converter: Converter) -> Any:
    """The column as pandas holds it, or None where it is better read as text."""
    stored = column.type
    if pa.types.is_dictionary(stored):
        column = column.cast(pa.dictionary(pa.int32(), pa.string(), stored.ordered))
        labels = column.to_pandas()
        labels = labels.cat.remove_categories(labels.cat.categories.intersection(converter.reading.missing))
        return labels if stored.ordered else labels.astype(str)
    if pa.types.is_timestamp(stored) or pa.types.is_date(stored):
        return column.cast(pa.timestamp("us"), safe=False).to_numpy()
    if pa.types.is_duration(stored):
        return column.to_numpy()
    if pa.types.is_floating(stored) or (pa.types.is_integer(stored) and not column.null_count):
        values = column.to_numpy()
        marked = np.isin(values, converter.marked) if len(converter.marked) else np.False_
        return np.where(marked, np.nan, values) if marked.any() else values
    return None
