"""Data frames and matrices that R saved. The file is parsed to a tree of values, and nothing in it is run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from gbfs.data.read import limits
from gbfs.data.read.files import unpacking
from gbfs.data.read.labelled import from_seconds, labelled_table, with_labels
from gbfs.data.read.table import FileTable, Reading
from gbfs.data.read.text import Unpacked
from gbfs.data.read.typed import factor
from gbfs.words import find_name, listed, quoted

_START = re.compile(rb"(RD[XAB][23]\r?\n)?(?:X\n\0\0\0[\2\3]|B\n[\2\3]\0\0\0|A\r?\n[23]\r?\n\d{6}\r?\n\d{6})")
_VECTORS = ("LGL", "INT", "REAL", "STR")
_UTF8, _LATIN1 = 8, 4  # flags of a text


@dataclass(frozen=True)
class _Value:
    """One of R's objects."""

    parsed: Any
    encoding: str

    @property
    def type(self) -> str:
        return self.parsed.info.type.name

    @cached_property
    def attributes(self) -> dict[str, "_Value"]:
        return dict(_Value(self.parsed.attributes, self.encoding).pairs()) if self.parsed.attributes else {}

    def pairs(self) -> Iterator[tuple[str, "_Value"]]:
        node = self.parsed
        while node.info.type.name == "LIST":
            symbol = node.tag.referenced_object or node.tag
            yield self._text(symbol.value) or "", _Value(node.value[0], self.encoding)
            node = node.value[1]

    def members(self) -> list[tuple[str, "_Value"]]:
        """Of a list, such as a data frame."""
        values = [_Value(member, self.encoding) for member in self.parsed.value]
        return list(zip(self.told("names") or [""] * len(values), values, strict=True))

    def told(self, attribute: str) -> list[Any]:
        return self.attributes[attribute].listed() if attribute in self.attributes else []

    def listed(self) -> list[Any]:
        return [item or "" if self.type == "STR" else item for item in self.array().to_pylist()]

    def array(self) -> pa.Array:
        values = self.parsed.value
        if self.type == "STR":
            return pa.array(list(map(self._text, values)), pa.string())
        if self.type not in _VECTORS:
            return pa.nulls(0)
        return pa.array(
            np.ma.getdata(values), mask=np.ma.getmaskarray(values) | np.isnan(np.ma.getdata(values))
        )

    @property
    def is_frame(self) -> bool:
        return self.type == "VEC" and "data.frame" in self.told("class")

    @property
    def is_matrix(self) -> bool:
        return self.type in _VECTORS and len(self.told("dim")) == 2

    @property
    def size(self) -> int:
        if self.is_frame:
            return sum(member.size for _, member in self.members())
        return len(self.parsed.value) if self.type in _VECTORS else 0

    def margin(self, axis: int) -> list[str]:
        """A matrix's names of rows or of columns."""
        return (
            self.attributes["dimnames"].members()[axis][1].listed() if "dimnames" in self.attributes else []
        )

    def _text(self, text: Any) -> str | None:
        encoding = "utf-8" if text.info.gp & _UTF8 else "cp1252" if text.info.gp & _LATIN1 else self.encoding
        return None if text.value is None else text.value.decode(encoding, "replace")


def is_r_data(content: Unpacked) -> bool:
    return _START.match(content.stored) is not None


def read_r_data(content: Unpacked, reading: Reading) -> FileTable:
    with unpacking("R file"):
        tables = dict(_tables(_objects(content.stored, reading.encoding)))
        sizes = {name: (table.is_frame, table.size) for name, table in tables.items()}
    if not tables:
        raise ValueError("The R file holds no data frame or matrix. In R, save one with saveRDS().")
    name = find_name(reading.sheet, tables, "table") if reading.sheet else max(sizes, key=sizes.__getitem__)
    others = [other for other in tables if other != name]
    notes = [f"Read {quoted(name)}. The file also has {listed(others)}."] * bool(others and not reading.sheet)
    with unpacking("R file"):
        found = list(_columns("", tables[name], reading))
        columns = [(label, column) for label, column in found if column is not None]
        if names := _row_names(tables[name]):
            columns.insert(0, ("row names", pa.array(names, pa.string())))
        members = tables[name].members() if tables[name].is_frame else []
        meanings = {label: " ".join(map(str, member.told("label"))) for label, member in members}
        (length,) = {len(column) for _, column in columns} or {0}
    limits.check_rows(length)
    if skipped := [label for label, column in found if column is None]:
        notes.append(f"Skipped {listed(skipped)}: lists and complex numbers cannot be features.")
    table = labelled_table(columns, meanings, replace(reading, sheet=name if others else None), notes)
    return replace(table, sheets=tuple(tables) if others else ())


def _objects(content: bytes, encoding: str | None) -> list[tuple[str, _Value]]:
    from gbfs.data.read.r_parser import parse_r

    is_workspace = content.startswith(b"RD")
    parsed = parse_r(content.partition(b"\n")[2] if is_workspace else content)
    native = parsed.extra.encoding if parsed.extra.encoding not in (None, "unknown") else "utf-8"
    top = _Value(parsed.object, encoding or native)
    return list(top.pairs()) if is_workspace else [("data", top)]


def _tables(objects: list[tuple[str, _Value]]) -> Iterator[tuple[str, _Value]]:
    for name, value in objects:
        if value.is_frame or value.is_matrix:
            yield name, value
        elif value.type == "VEC":
            yield from _tables(
                [(f"{name}${key or k}", inner) for k, (key, inner) in enumerate(value.members(), 1)]
            )


def _row_names(table: _Value) -> list[str]:
    names = table.told("row.names") if table.is_frame else table.margin(0)
    return names if names and isinstance(names[0], str) else []


def _columns(name: str, value: _Value, reading: Reading) -> Iterator[tuple[str, pa.Array | None]]:
    """A column of a data frame may be a matrix, or a data frame itself. None is one that is of no use."""
    prefix = name and f"{name}."
    if value.is_frame:
        limits.check_shape(len(value.parsed.value), 0)
        for key, member in value.members():
            yield from _columns(prefix + key, member, reading)
    elif value.is_matrix:
        (height, width), cells = map(int, value.told("dim")), value.array()
        limits.check_shape(width, len(cells))
        keys = value.margin(1) or [f"{'' if name else 'V'}{k + 1}" for k in range(width)]
        for k, key in enumerate(keys):
            yield name if name and width == 1 else prefix + key, cells.slice(k * height, height)
    else:
        yield name, _vector(name, value, reading) if value.type in _VECTORS else None


def _vector(name: str, value: _Value, reading: Reading) -> pa.Array:
    classes, cells = value.told("class"), value.array()
    if "factor" in classes:
        codes, levels = cells.fill_null(0).to_numpy() - 1, value.told("levels")
        blank = [k for k, level in enumerate(levels) if not level.strip()]  # NA may be a level too
        return factor(np.where(np.isin(codes, blank), -1, codes), levels, "ordered" in classes)
    if "integer64" in classes:
        whole = value.parsed.value.view(np.int64)
        return pa.array(whole, mask=whole == np.iinfo(np.int64).min)
    if "Date" in classes or "POSIXct" in classes:
        seconds = cells.to_numpy(zero_copy_only=False) * (86_400.0 if "Date" in classes else 1.0)
        return from_seconds(seconds, "M8[us]")
    if "labels" not in value.attributes:
        return cells
    # As haven keeps a column from SPSS or Stata.
    values, (low, high) = cells.to_pandas(), value.told("na_range") or (None, None)
    is_missing = values.isin(value.told("na_values")) | (low is not None and values.between(low, high))
    labels = dict(zip(value.told("labels"), value.attributes["labels"].told("names"), strict=False))
    return with_labels(name, pa.array(values.mask(is_missing), cells.type), labels, reading)
