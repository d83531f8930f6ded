"""What a workbook would take in memory, told before it is loaded.

A sheet is loaded as the rectangle around its values, with a copy of a shared or repeated text in each cell.
"""

import io
import re
import zipfile
from collections.abc import Iterator

from gbfs.data.read import limits
from gbfs.data.read.files import unpacking

Sheet = tuple[set[int], set[int], int]  # rows and columns with values, from 1, and the bytes of their texts

_CELL_BYTES = 32  # as calamine holds one
_CELL_PARTS = re.compile(r"xl/(?:sharedStrings|worksheets/[^/]+)\.(?:xml|bin)|content\.xml")
# A cell that is only formatted has nothing inside.
_FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d+)"[^>]*(?<!/)>\s*<[^/]')
_SHARED_TEXT = re.compile(rb' t="s"[^>]*><v>(\d+)')
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])([^>]*)>")
_ODS_REPEATS = re.compile(rb"""number-(?:rows|columns)-repeated\s*=\s*["'](\d+)""")
_ODS_SPACES = re.compile(rb"""text:c\s*=\s*["'](\d+)""")
_ROW, _FIRST_CELL, _SHARED_CELL, _LAST_CELL, _SHARED_ITEM = 0, 2, 7, 11, 19  # types of XLSB's records


def check_sheets(content: bytes) -> None:
    if not content.startswith(b"PK"):
        return
    size = 0
    with unpacking(), zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist() if _CELL_PARTS.fullmatch(name)}
        is_binary = any(name.endswith(".bin") for name in parts)
        for rows, columns, texts in (_ods if "content.xml" in parts else _xlsb if is_binary else _xlsx)(
            parts
        ):
            limits.check_bytes(size := size + texts)
            if rows:
                size += _CELL_BYTES * (max(columns) - min(columns) + 1) * (max(rows) - min(rows) + 1)
                reach = f"column {_letters(max(columns))} and row {max(rows):,}"
                limits.check_bytes(size, f"A sheet's values reach {reach}.")


def _xlsx(parts: dict[str, bytes]) -> Iterator[Sheet]:
    lengths = dict(enumerate(map(len, parts.pop("xl/sharedStrings.xml", b"").split(b"<si>")[1:])))
    for sheet in parts.values():
        columns, rows = set(), set()
        for cell in _FILLED_CELL.finditer(sheet):
            columns.add(cell[1])
            rows.add(cell[2])
        texts = sum(lengths.get(int(cell[1]), 0) for cell in _SHARED_TEXT.finditer(sheet))
        yield set(map(int, rows)), set(map(_column_number, columns)), texts


def _ods(parts: dict[str, bytes]) -> Iterator[Sheet]:
    """A row or a cell may stand for any number of them, and one mark for any number of spaces."""
    content = parts["content.xml"]
    rows, columns, texts = set[int](), set[int](), 0
    row = column = height = 0
    for tag in _ODS_TAG.finditer(content):
        times = int(found[1]) if b"repeated" in tag[2] and (found := _ODS_REPEATS.search(tag[2])) else 1
        if tag[1] == b"table":
            yield rows, columns, texts
            rows, columns, texts, row = set(), set(), 0, 0
        elif tag[1] == b"table-row":
            row, column, height = row + times, 0, times
        else:
            column += times
            if b"value" in tag[2]:
                rows |= {row - height + 1, row}
                columns |= {column - times + 1, column}
                if b"string" in tag[2]:
                    end = tag.end() if tag[2].endswith(b"/") else content.find(b"table-cell>", tag.end())
                    cell = content[tag.start() : end]
                    texts += times * height * (len(cell) + sum(map(int, _ODS_SPACES.findall(cell))))
    yield rows, columns, texts


def _xlsb(parts: dict[str, bytes]) -> Iterator[Sheet]:
    shared = _records(parts.pop("xl/sharedStrings.bin", b""))
    lengths = dict(enumerate(len(body) // 2 for kind, body in shared if kind == _SHARED_ITEM))
    for sheet in parts.values():
        rows, columns, texts, row = set(), set(), 0, 0
        for kind, body in _records(sheet):
            if kind == _ROW:
                row = int.from_bytes(body[:4], "little")
            elif _FIRST_CELL <= kind <= _LAST_CELL:
                rows.add(row + 1)
                columns.add(int.from_bytes(body[:4], "little") + 1)
                texts += lengths.get(int.from_bytes(body[8:12], "little"), 0) if kind == _SHARED_CELL else 0
        yield rows, columns, texts


def _records(part: bytes) -> Iterator[tuple[int, bytes]]:
    """A record starts with its type and its length, in seven bits to a byte."""
    place = 0
    while place < len(part):
        head = []
        for most in (2, 4):
            number = 0
            for k in range(most):
                number, place = number | (part[place] & 0x7F) << 7 * k, place + 1
                if part[place - 1] < 0x80:
                    break
            head.append(number)
        yield head[0], part[place : place + head[1]]
        place += head[1]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**k for k, letter in enumerate(reversed(letters)))


def _letters(column: int) -> str:
    return _letters((column - 1) // 26) + chr(65 + (column - 1) % 26) if column > 0 else ""
