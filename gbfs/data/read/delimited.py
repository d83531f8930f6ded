"""CSV, TSV and other delimited text."""

import csv
import io
import re
from _csv import Reader
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, permutations
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gbfs.data.read import limits
from gbfs.data.read.casting import Cells
from gbfs.data.read.grid import body_of, columns_of_rows, table_of_columns
from gbfs.data.read.layout import HEAD_ROWS, Layout, find_layout
from gbfs.data.read.table import FileTable, Reading
from gbfs.data.read.text import Unpacked
from gbfs.words import quoted

_SEPARATORS = "\t;|, "
_HEAD_CELLS = 200_000

csv.field_size_limit(limits.MAX_BYTES)


class DelimitedText:
    """Text with its dialect. The content is UTF-8."""

    def __init__(self, content: bytes, separator: str | None = None, quote: str | None = None) -> None:
        self.content = content
        lines = [line for line in islice(self._lines(), 60) if line.strip()]
        self.separator, self.quote = (separator, quote) if separator and quote else _dialect(lines, separator)
        self.quoted = self.quote.encode() in self.content

    def _lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self.content), "utf-8", newline="")

    def rows(self) -> Reader:
        return self.parse(self._lines())

    def parse(self, lines: Iterable[str]) -> Reader:
        if self.separator == " ":
            lines = (line.replace("\t", " ").strip(" \r\n") + "\n" for line in lines)
        return csv.reader(lines, delimiter=self.separator, quotechar=self.quote, skipinitialspace=True)

    def head(self, skipped: int = 0) -> list[list[str]]:
        rows, cells = [], 0
        for row in islice(self.rows(), skipped, skipped + HEAD_ROWS):
            limits.check_shape(len(row) - (not row or not row[-1]), 0)
            rows.append(row)
            cells += len(row)
            if cells > _HEAD_CELLS and sum(2 * len(other) > len(row) for other in rows) >= 8:
                break
        return rows

    def checked_columns(self, layout: Layout) -> tuple[list[Cells], list[int]]:
        lines = self.content.count(b"\n") or self.content.count(b"\r")
        limits.check_shape(layout.width, layout.width * (lines - layout.start))
        columns, short = self.columns(layout)
        if layout.start + len(columns[0]) < lines and self.quoted:
            _check_quotes(columns, self.separator)
        return columns, short

    def columns(self, layout: Layout) -> tuple[list[Cells], list[int]]:
        """As `columns_of_rows`, but by Arrow's far quicker parser where that can follow the text."""
        if not self.is_spaced():
            with suppress(pa.ArrowInvalid):
                return self._even_rows(layout).columns, []
            with suppress(pa.ArrowInvalid):
                return self._uneven_columns(layout)
        return columns_of_rows(body_of(self.rows(), layout), layout.width)

    def is_spaced(self) -> bool:
        """Are there spaces between the cells, which the quick parsers would take for text?"""
        return self.separator == " " or (
            self.quoted and f"{self.separator} {self.quote}".encode() in self.content
        )

    def _uneven_columns(self, layout: Layout) -> tuple[list[Cells], list[int]]:
        uneven: dict[int, str] = {}

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            uneven[row.number] = row.text
            return "skip"

        even = self._even_rows(layout, set_aside)
        numbered = ((layout.start + number, next(self.parse([line]))) for number, line in uneven.items())
        padded, short = columns_of_rows(numbered, layout.width)
        table = pa.concat_tables([even, pa.table(padded, even.column_names)])
        is_uneven = np.zeros(len(table), bool)
        is_uneven[np.fromiter(uneven, int) - 1] = True
        if is_uneven[: len(even)].any():
            table = table.take(is_uneven.argsort(kind="stable").argsort())
        return table.columns, short

    def _even_rows(self, layout: Layout, set_aside: Callable[[Any], str] | None = None) -> pa.Table:
        """The rows that have a cell for each column. Arrow can number the others only on one thread."""
        above = self.rows()
        next(islice(above, layout.start, layout.start), None)
        offset = sum(len(line.encode()) for line in islice(self._lines(), above.line_num))
        names = list(map(str, range(layout.width)))
        # A block gives each column a chunk, so a wide table needs few and large blocks.
        block = min(max(1 << 21, layout.width << 13), limits.MAX_BYTES + 1)
        return pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(self.content)[offset:]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=block, use_threads=not set_aside),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                quote_char=self.quote,
                newlines_in_values=self.quoted,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )


def is_delimited(content: Unpacked) -> bool:
    return not content.start.lstrip().startswith(("{", "[{", "[\n", "[[", "<!", "<?xml", "<html"))


def read_delimited(content: Unpacked, reading: Reading) -> FileTable:
    text = DelimitedText(content.text, reading.separator)
    head = text.head()
    layout = find_layout(head, reading.header_row)
    columns, short = text.checked_columns(layout)
    return table_of_columns(columns, short, layout, head, replace(reading, separator=text.separator))


def _dialect(lines: list[str], separator: str | None) -> tuple[str, str]:
    comments = [line for line in lines if line.startswith("#")]
    lines = [line for line in lines if not line.startswith("#")] or lines
    if lines and (told := re.fullmatch(r'"?sep=([!-~\t])"?\s*', lines[0])):
        return separator or told[1], '"'
    marks = [separator] if separator else _possible_separators(lines, comments[-1:])
    if max(map(len, lines), default=0) > 400:  # a wide table shows its dialect in the start of each line
        lines = [re.sub(r'(?<=[,;\t| ])"?[^,;\t| ]*$', "0\n", line[:300]) for line in lines]
    sample = "".join(lines[:10] + lines[10:][-10:]).replace("\0", "")
    if len(marks) == 1 and "'" not in sample:
        return marks[0], '"'
    import clevercsv  # slow to import, and most files need none of it

    found = clevercsv.Detector().detect(sample, delimiters=marks)
    quote = "'" if found and found.quotechar == "'" and '"' not in sample else '"'
    return (found and found.delimiter) or marks[0], quote


def _possible_separators(lines: list[str], last_comment: list[str]) -> list[str]:
    """The marks that most lines have, but those that the header shows to lie inside cells."""
    unquoted = [re.sub('"[^"]*"', "x", line).strip("\r\n ") for line in [*last_comment, *lines]]
    counts = {mark: np.array([line.count(mark) for line in unquoted], int) for mark in _SEPARATORS}
    # Titles and notes are among the lines, and a mark that only they have separates nothing.
    common = [m for m in _SEPARATORS if 2 * np.count_nonzero(counts[m][len(last_comment) :]) >= len(lines)]
    marks = [mark for mark in common if mark != " "]

    def does_without(mark: str, other: str) -> bool:
        """Is some line a whole row by `mark` that has no `other`? A title's one comma proves nothing."""
        usual = np.bincount(counts[mark], minlength=1).argmax()
        is_whole = (counts[mark] == usual) & (usual > (mark != "\t"))
        return bool((is_whole & (counts[other] == 0)).any())

    inside = {b for a, b in permutations(marks, 2) if does_without(a, b) and not does_without(b, a)}
    return [mark for mark in marks if mark not in inside] or common or [","]


def _check_quotes(columns: list[Cells], separator: str) -> None:
    """A quote that is never closed swallows the rows after it, and no parser minds."""
    if len(columns) < 2:
        return
    mark = re.escape(separator)
    row = rf"[\r\n](?:[^\r\n{mark}]*{mark}){{{min(len(columns) - 1, 20)}}}"
    for column in columns[:200] + columns[200:][-200:]:
        for cell in column.filter(pc.match_substring_regex(column, row))[:50].to_pylist():
            counts = [line.count(separator) for line in cell.splitlines()[1:]]
            if counts.count(len(columns) - 1) > len(counts) / 2 and (len(columns) > 3 or len(counts) > 2):
                raise ValueError(f"The quote that opens {quoted(cell)} is never closed.")
