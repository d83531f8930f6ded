"""Parquet files."""

import base64
import re

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import FileMetaData, ParquetFile

from gbfs.data.read import limits
from gbfs.data.read.table import FileTable, Reading
from gbfs.data.read.text import Unpacked
from gbfs.data.read.typed import TEXTS, text_bytes, typed_table
from gbfs.words import listed

_FEW_ROWS = 256


def is_parquet(content: Unpacked) -> bool:
    return content.stored.startswith(b"PAR1")


def read_parquet(content: Unpacked, reading: Reading) -> FileTable:
    source = pa.BufferReader(content.stored)
    try:
        file = ParquetFile(source)
        fields = _fields_as_written(file)
        usable = [field for field in fields if _is_usable(field.type)]
        skipped = [field.name for field in fields if not _is_usable(field.type)]
        if not file.metadata.num_rows:
            raise ValueError("The file has no rows of data.")
        if not usable:
            raise ValueError("The file holds only lists, records or bytes, which cannot be features.")
        stored = _read_within_limits(source, file.metadata, usable)
        columns = [_as_written(column, field.type) for column, field in zip(stored, usable, strict=True)]
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"The Parquet file cannot be read; it may be cut short ({error}).") from error
    names = [re.sub(r"^__index_level_\d+__$", "index", field.name) for field in usable]
    notes = [f"Skipped {listed(skipped)}: lists, records and bytes cannot be features."] if skipped else []
    return typed_table(names, columns, reading, notes)


def _fields_as_written(file: ParquetFile) -> list[pa.Field]:
    """Arrow gives categories back only if they are text, but the writer's own schema tells of the others."""
    fields = list(file.schema_arrow)
    if saved := (file.metadata.metadata or {}).get(b"ARROW:schema"):
        written = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(saved)))
        categories = {field.name: field for field in written if pa.types.is_dictionary(field.type)}
        return [categories.get(field.name, field) for field in fields]
    return fields


def _is_usable(stored: pa.DataType) -> bool:
    if pa.types.is_dictionary(stored):
        return _is_usable(stored.value_type)
    return stored in TEXTS or pa.types.is_primitive(stored) or pa.types.is_decimal(stored)


def _read_within_limits(source: pa.NativeFile, about: FileMetaData, fields: list[pa.Field]) -> list[pa.Array]:
    """A repeated value is stored once, so a file's size says nothing of its table's."""
    limits.check_shape(len(fields), len(fields) * about.num_rows)
    size = about.num_rows * sum(_width(field.type) for field in fields)
    limits.check_bytes(size)
    groups = [about.row_group(k) for k in range(about.num_row_groups)]
    limits.check_bytes(sum(group.total_byte_size for group in groups))
    texts = [k for k in range(about.num_columns) if about.schema.column(k).physical_type == "BYTE_ARRAY"]
    # As a dictionary, text is measured before it is repeated. Arrow cannot make one of every encoding.
    in_one_go = not any("DELTA" in "".join(group.column(k).encodings) for group in groups for k in texts)
    paths = [about.schema.column(k).path for k in texts]
    file = ParquetFile(source, metadata=about, read_dictionary=paths if in_one_go else None)
    names = list(dict.fromkeys(field.name for field in fields))
    batches = []
    for batch in file.iter_batches(about.num_rows if in_one_go else _FEW_ROWS, columns=names):
        size += sum(map(text_bytes, batch.columns))
        limits.check_bytes(size)
        batches.append(batch)
    table = pa.Table.from_batches(batches)
    places = {name: iter(table.schema.get_all_field_indices(name)) for name in names}  # names may repeat
    return [table.column(next(places[field.name])) for field in fields]


def _width(stored: pa.DataType) -> int:
    """The bytes of one value in the table, but for its text."""
    return stored.byte_width if pa.types.is_integer(stored) or pa.types.is_floating(stored) else 8


def _as_written(column: pa.ChunkedArray, written: pa.DataType) -> pa.ChunkedArray:
    if not pa.types.is_dictionary(written):
        return column.cast(pa.string()) if written in TEXTS else column
    if pa.types.is_dictionary(column.type):
        parts = [(chunk.indices, chunk.dictionary) for chunk in column.chunks]
    else:
        levels = column.unique().drop_null().sort()
        parts = [(codes, levels) for codes in pc.index_in(column, levels).chunks]
    return pa.chunked_array(
        [pa.DictionaryArray.from_arrays(*part, ordered=written.ordered) for part in parts]
    )
