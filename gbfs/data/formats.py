"""The formats that carry their own types: Parquet, ARFF and LIBSVM."""

import io
import re
from dataclasses import replace
from typing import Any

import arff
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from gbfs.data import limits
from gbfs.data.cells import Converter, narrowed
from gbfs.data.choices import Reading
from gbfs.data.layout import unique_names
from gbfs.data.table import Table, frame_of
from gbfs.data.wording import listed

_DENSE_CELLS = 5_000_000  # a LIBSVM table larger than this stays sparse, unless it is mostly filled
_PAIRS = re.compile(r"[+-]?[\d.]+(?:[eE][+-]?\d+)?(?:,\d+)*(?:[ \t]+(?:qid|\d+):[-+.\deE]+)*\s*(?:#.*)?")


def text_form(text: str) -> str:
    """Which format a text is in: "ARFF", "LIBSVM", or "text" for a delimited one."""
    start = text[:200_000]
    if start.lstrip().startswith(("{", "[{", "[\n", "[[", "<!", "<?xml", "<html")):
        raise ValueError("This is JSON, XML or a web page, not a table. Save it as CSV.")
    if "@" in start and re.search(r"(?im)^[ \t]*@relation\s", start):
        return "ARFF"
    lines = [line.strip() for line in start.splitlines()[:50] if line.strip() and not line.startswith("#")]
    lines = [line if len(line) < 500 else line[:500].rpartition(" ")[0] for line in lines[:-1] or lines]
    return "LIBSVM" if any(":" in line for line in lines) and all(map(_PAIRS.fullmatch, lines)) else "text"


def read_parquet(content: bytes, reading: Reading) -> Table:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        about = file.metadata
        limits.check_shape(about.num_columns, about.num_columns * about.num_rows)
        limits.check_bytes(sum(about.row_group(k).total_byte_size for k in range(about.num_row_groups)))
        stored = file.read()
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"The Parquet file cannot be read; it may be cut short ({error}).") from error
    names = [re.sub(r"^__index_level_\d+__$", "index", name) for name in stored.column_names]
    return _typed_table(names, stored.columns, reading, "Parquet")


def read_arff(text: str, reading: Reading) -> Table:
    width = len(re.findall(r"(?im)^\s*@attribute\s", text))
    limits.check_shape(width, width * text.count("\n"))
    try:
        stored = arff.loads(re.sub("\r\n?", "\n", text).replace("\t", " "))
    except (arff.ArffException, ValueError, IndexError) as error:
        raise ValueError(f"The ARFF file cannot be read: {error}") from error
    names = [name for name, _ in stored["attributes"]]
    if not stored["data"]:
        raise ValueError("The file has column names but no rows of data.")
    columns = [
        pa.chunked_array(
            [values], pa.string() if kind == "STRING" or isinstance(kind, list) else pa.float64()
        )
        for (_, kind), values in zip(stored["attributes"], zip(*stored["data"], strict=True), strict=True)
    ]
    nominal = [isinstance(kind, list) for _, kind in stored["attributes"]]
    columns = [
        c.dictionary_encode() if is_nominal else c for c, is_nominal in zip(columns, nominal, strict=True)
    ]
    table = _typed_table(names, columns, reading, "ARFF")
    return replace(table, target=table.frame.columns[-1])


def read_libsvm(text: str, reading: Reading) -> Table:
    from sklearn.datasets import load_svmlight_file  # slow to import, and seldom needed

    try:
        lines = io.BytesIO(text.replace("\r", "\n").encode())
        matrix, labels = load_svmlight_file(lines, zero_based=True)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"The LIBSVM file cannot be read: {error}.") from error
    first = int(matrix.indices.min(initial=1) > 0)
    limits.check_shape(matrix.shape[1] - first, matrix.nnz)
    names = [f"x{k}" for k in range(first, matrix.shape[1])]
    matrix = matrix[:, first:]
    matrix.data[np.isin(matrix.data, Converter(reading).marked)] = np.nan
    if matrix.shape[0] * matrix.shape[1] <= max(_DENSE_CELLS, 2 * matrix.nnz):
        features = pd.DataFrame(matrix.toarray(), columns=names)
    else:
        features = pd.DataFrame.sparse.from_spmatrix(matrix, columns=names)
    features.insert(0, "label", narrowed(pd.Series(labels)))
    return Table(features, "LIBSVM", reading, target="label")


def _typed_table(given: list[str], columns: list[pa.ChunkedArray], reading: Reading, form: str) -> Table:
    """Stored types stand. Text is looked at as in any other file, since it may hold numbers or dates."""
    if not columns or not len(columns[0]):
        raise ValueError("The file has no rows of data.")
    names, notes = unique_names([name.strip() for name in given])
    converter = Converter(reading)
    typed: dict[str, Any] = {}
    texts, nested = {}, []
    for name, column in zip(names, columns, strict=True):
        stored = column.type
        if (
            pa.types.is_nested(stored)
            or pa.types.is_binary(stored)
            or isinstance(stored, pa.BaseExtensionType)
        ):
            nested.append(name)
        elif name not in reading.kinds and (values := _stored_values(column, converter)) is not None:
            typed[name] = values
        else:
            texts[name] = column.cast(pa.string())
    typed |= converter.convert(list(texts), list(texts.values()))
    if nested:
        notes.append(f"Skipped {listed(nested)}: lists, records and bytes cannot be features.")
    frame = frame_of({name: typed[name] for name in names if name in typed}).copy()  # Arrow's are read-only
    return Table(frame, form, reading, (*notes, *converter.notes))


def _stored_values(column: pa.ChunkedArray, converter: Converter) -> Any:
    """The column as pandas holds it, or None where it is better read as text."""
    stored = column.type
    if pa.types.is_dictionary(stored):
        levels = pd.Series(column.cast(stored.value_type).cast(pa.string()), dtype=str)
        return levels.mask(levels.isin(converter.reading.missing))
    if pa.types.is_timestamp(stored) or pa.types.is_date(stored):
        return column.cast(pa.timestamp("us"), safe=False).to_numpy()
    if pa.types.is_duration(stored):
        return column.to_numpy()
    if pa.types.is_floating(stored) or (pa.types.is_integer(stored) and not column.null_count):
        values = column.to_numpy()
        marked = np.isin(values, converter.marked) if len(converter.marked) else np.False_
        return np.where(marked, np.nan, values) if marked.any() else values
    return None
