"""Weka's ARFF files."""

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import arff
import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.sparse import csr_array

from gbfs.data.read import limits
from gbfs.data.read.layout import unique_names
from gbfs.data.read.sparse import frame_of_entries
from gbfs.data.read.table import FileTable, Reading
from gbfs.data.read.text import Unpacked
from gbfs.data.read.typed import typed_table

Attribute = tuple[str, str | list[str]]  # a name, and "NUMERIC", "STRING" or the nominal values

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_COMMENT = re.compile(rf"({_QUOTED})|(?<!\S)%.*")
_BLANKS = re.compile(rf"({_QUOTED})|\s*(,)\s*|\s+")
_WEIGHT = re.compile(r"(?<=\S)[\s,]+\{\s*[\d.eE+-]+\s*\}$")
_DECLARED = re.compile(rf"(?i)(@attribute (?:{_QUOTED}|\S+) )(?:(integer|real|numeric)\b.*|date\b ?(.*))")
_JAVA_FIELDS = {
    **{"yyyy": "%Y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"},
    **{"HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S", "SSS": "%f", "a": "%p"},
}


def is_arff(content: Unpacked) -> bool:
    return "@" in content.start and re.search(r"(?im)(?:^|\r)[ \t]*@relation\s", content.start) is not None


def read_arff(content: Unpacked, reading: Reading) -> FileTable:
    lines = _Lines(content.text)
    try:
        stored = arff.load(lines, return_type=arff.LOD_GEN if lines.is_sparse else arff.DENSE_GEN)
        limits.check_shape(len(stored["attributes"]), 0)
        read = _read_sparse if lines.is_sparse else _read_dense
        table = read(stored["data"], stored["attributes"], lines, reading)
    except (arff.ArffException, IndexError) as error:
        if isinstance(error, arff.ArffException):
            error.line = lines.number
        raise ValueError(f"The ARFF file cannot be read: {error}") from error
    notes = ["The rows' weights are not used: each row counts once."] * lines.has_weights
    return replace(table, notes=(*notes, *table.notes), target=table.frame.columns[-1])


class _Lines:
    """The file's lines, without what Weka allows and the parser does not."""

    def __init__(self, text: bytes) -> None:
        self._lines = text.splitlines()
        self.number = 0
        self.has_weights = False
        self.date_formats: dict[int, str] = {}
        # No row starts with a value: there are only braces, declarations and comments.
        self.is_sparse = all(line.lstrip()[:1] in b"{@%" for line in self._lines)

    def __iter__(self) -> Iterator[str]:
        place = 0
        for self.number, raw in enumerate(self._lines, 1):  # noqa: B020
            line = raw.decode()
            line = (_COMMENT.sub(r"\1", line) if "%" in line else line).strip()
            if line.startswith("@"):
                line = _BLANKS.sub(lambda found: found[1] or found[2] or " ", line)
                if declared := _DECLARED.fullmatch(line):
                    line = declared[1] + ("numeric" if declared[2] else "string")
                    self.date_formats |= {place: declared[3].strip("'\"")} if declared[3] else {}
                place += line.lower().startswith("@attribute")
            else:
                if line.endswith("}") and (weight := _WEIGHT.search(line)):
                    line, self.has_weights = line[: weight.start()], True
                if line.startswith("{"):
                    line = line.replace("\t", " ")
                elif " " in line or "\t" in line:
                    line = _BLANKS.sub(lambda found: found[1] or ",", line)
            yield line


def _read_dense(
    rows: Iterator[Any], attributes: list[Attribute], lines: _Lines, reading: Reading
) -> FileTable:
    types = [pa.float64() if kind == "NUMERIC" else pa.string() for _, kind in attributes]
    batches: list[list[pa.Array]] = []
    size = 0
    while batch := list(islice(rows, max(64, 500_000 // len(types)))):
        batches.append([pa.array(*pair) for pair in zip(zip(*batch, strict=True), types, strict=True)])
        size += sum(part.nbytes for part in batches[-1])
        limits.check_bytes(size)
    limits.check_rows(len(batches))
    columns = dict(enumerate(map(pa.chunked_array, zip(*batches, strict=True))))
    return _table(columns, [name for name, _ in attributes], attributes, lines, reading)


def _read_sparse(
    rows: Iterable[Any], attributes: list[Attribute], lines: _Lines, reading: Reading
) -> FileTable:
    """An omitted number is zero, and an omitted nominal value is the first that was declared."""
    words: dict[int, dict[int, str]] = {k: {} for k, (_, kind) in enumerate(attributes) if kind != "NUMERIC"}
    values, places, ends = array("d"), array("i"), [0]
    for row in rows:
        for k, value in row.items():
            if k in words:
                words[k][len(ends) - 1] = value
            else:
                values.append(np.nan if value is None else value)
                places.append(k)
        ends.append(len(values))
    count = len(ends) - 1
    limits.check_rows(count)
    omitted = {k: None if attributes[k][1] == "STRING" else attributes[k][1][0] for k in words}
    limits.check_bytes(count * sum(8 + len(word or "") for word in omitted.values()))
    columns = {}
    for k, given in words.items():
        picks = np.zeros(count, int)
        picks[list(given)] = np.arange(1, len(given) + 1)
        columns[k] = pa.chunked_array([pa.array([omitted[k], *given.values()], pa.string()).take(picks)])

    names = unique_names([name.strip() for name, _ in attributes])[0]
    table = _table(columns, names, attributes, lines, reading)
    numeric = [k for k in range(len(names)) if k not in words]
    matrix = csr_array((values, places, ends), shape=(count, len(names)))[:, numeric]
    numbers = frame_of_entries(matrix, [names[k] for k in numeric], reading)
    return replace(table, frame=pd.concat([numbers, table.frame], axis=1)[names])


def _table(
    columns: dict[int, pa.ChunkedArray],
    names: list[str],
    attributes: list[Attribute],
    lines: _Lines,
    reading: Reading,
) -> FileTable:
    for k, column in columns.items():
        if isinstance(attributes[k][1], list):
            columns[k] = column.dictionary_encode()
        elif k in lines.date_formats:
            columns[k] = _dates(column, lines.date_formats[k])
    return typed_table([names[k] for k in columns], list(columns.values()), reading, [])


def _dates(texts: pa.ChunkedArray, java_format: str) -> pa.ChunkedArray:
    """Dates in their declared format. Where that does not fit, they stay text to be judged as any other."""
    layout = re.sub(
        r"'([^']*)'?|([A-Za-z])\2*", lambda found: found[1] or _JAVA_FIELDS.get(found[0], "?"), java_format
    )
    dates = pd.to_datetime(texts.to_pandas(), format=layout, errors="coerce")
    return pa.chunked_array([pa.array(dates)]) if dates.isna().sum() == texts.null_count else texts
