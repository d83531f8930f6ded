"""Columns that carry their own types, as those of Parquet and ARFF do, become a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gbfs.data.read import limits
from gbfs.data.read.cells import Converter
from gbfs.data.read.layout import unique_names
from gbfs.data.read.table import FileTable, Reading, frame_of

TEXTS = (pa.string(), pa.large_string(), pa.string_view())


def typed_table(
    given: list[str], columns: list[pa.ChunkedArray], reading: Reading, notes: list[str]
) -> FileTable:
    """Stored types stand. Text is looked at as in any other file, since it may hold numbers or dates."""
    limits.check_bytes(sum(text_bytes(chunk) for column in columns for chunk in column.chunks))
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
    return FileTable(frame, reading, (*notes, *repeats, *converter.notes), day_first=converter.day_first)


def table_of_texts(columns: Sequence[tuple[str, Sequence[str]]], reading: Reading) -> FileTable:
    """Of a few short columns, each given with its name."""
    cells = [pa.chunked_array([[text or None for text in texts]], pa.string()) for _, texts in columns]
    return typed_table([name for name, _ in columns], cells, reading, [])


def factor(codes: np.ndarray, levels: Sequence[str], ordered: bool) -> pa.Array:
    """Categories from their places among the `levels`. A negative place is a missing value."""
    distinct = pa.array(levels, pa.string()).dictionary_encode()  # a file may repeat a level
    places = distinct.indices.take(pa.array(codes, mask=codes < 0))
    return pa.DictionaryArray.from_arrays(places, distinct.dictionary, ordered=ordered)


def text_bytes(column: pa.Array) -> int:
    if pa.types.is_dictionary(column.type) and column.type.value_type in TEXTS:
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices), min_count=0).as_py()
    return column.nbytes if column.type in TEXTS else 0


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
