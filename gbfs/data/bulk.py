"""The quick way through a large UTF-8 text with many even rows: pandas parses the numbers.

It gives the same table as `read_delimited`, or None as soon as it meets something that needs a closer look.
"""

import mmap
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gbfs.data import formats, limits
from gbfs.data.cells import Converter, is_code_list
from gbfs.data.choices import Reading
from gbfs.data.delimited import SCAN_BYTES, DelimitedText, count_byte
from gbfs.data.gaps import GAPS_ANYWHERE
from gbfs.data.grid import columns_of_rows, converter_for, finish_table
from gbfs.data.layout import HEAD_ROWS, Layout, find_layout, unique_names
from gbfs.data.table import Table, frame_of
from gbfs.data.trimming import END_ROWS, data_rows, ends

LARGE = 2 << 20  # bytes
_END_BYTES = 1 << 20
_TAIL_BYTES = 1 << 14
_MOST_COLUMNS = 1000  # pandas takes them one by one, and the careful way many at a time

Buffer = bytes | mmap.mmap


def read_in_bulk(stored: bytes | Path, reading: Reading) -> Table | None:
    """A file on disk is mapped, not loaded."""
    size = len(stored) if isinstance(stored, bytes) else stored.stat().st_size
    if not LARGE <= size <= limits.MAX_BYTES:
        return None
    try:
        if isinstance(stored, bytes):
            return _read(stored, stored, reading)
        with stored.open("rb") as file:
            return _read(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), stored, reading)
    except ValueError:  # the careful reader will name the cause
        return None


def _read(content: Buffer, source: bytes | Path, reading: Reading) -> Table | None:
    start = content[: _line_end(content)].decode("utf-8-sig")
    if "\0" in start or formats.text_form(start) != "text":
        return None
    text = DelimitedText(start, reading.separator)
    head = text.head()
    layout = find_layout(head, reading.header_row)
    body = [row for row in head[layout.start :] if row]
    if (
        layout.width > _MOST_COLUMNS
        or text.is_spaced()
        or not body
        or any(len(row) != layout.width for row in body)
    ):
        return None
    end, notes = _end_of_data(content, text, body, layout)
    if end < len(content):
        content = source = content[:end]

    reading = replace(reading, separator=text.separator)
    converter = converter_for(reading, head, layout)
    as_text, whole, words = _survey(body, converter.decimal)
    as_text |= np.isin(unique_names(layout.names)[0], list(reading.kinds)) if reading.kinds else False
    if (whole & ~as_text).any() and _has_leading_zeros(content, text.separator):
        as_text |= whole
    parse = partial(
        _parse, source, layout, sep=text.separator, quotechar=text.quote, decimal=converter.decimal
    )
    # pandas is twice as quick when left to find out for itself that words are text.
    frame = parse(dtype=dict.fromkeys(np.flatnonzero(as_text & ~words).tolist(), str) or None)
    limits.check_shape(layout.width, frame.size)
    if frame.shape[1] != layout.width or _has_odd_rows(frame, content, text.separator, head[: layout.start]):
        return None
    dtypes = frame.dtypes.tolist()
    is_text = np.array([isinstance(dtype, pd.StringDtype) for dtype in dtypes])
    is_number = np.array([dtype.kind in "if" for dtype in dtypes]) & ~as_text
    if len(mixed := np.flatnonzero(~is_text & ~is_number)):  # words among numbers, below the first rows
        frame[mixed] = parse(usecols=mixed, dtype=str)
    return _finish(frame, ~is_number, whole, layout, converter, notes)


def _parse(source: bytes | Path, layout: Layout, **options: Any) -> pd.DataFrame:
    """pandas reads a path on several cores, but not bytes. So those are cut at line ends here."""
    read = partial(
        pd.read_csv, header=None, keep_default_na=False, na_values=GAPS_ANYWHERE, compression=None, **options
    )
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        if isinstance(source, Path):
            return read(source, skiprows=layout.start)
        n = min(pa.cpu_count(), 4)
        cuts = sorted({0, *(source.rfind(b"\n", 0, len(source) * k // n) + 1 for k in range(n)), len(source)})

        def read_part(start: int, end: int) -> pd.DataFrame:
            part = pa.BufferReader(pa.py_buffer(source)[start:end])
            return read(part, skiprows=0 if start else layout.start)

        with ThreadPoolExecutor(n) as pool:
            parts = list(pool.map(read_part, cuts, cuts[1:]))
    return pd.concat(parts, ignore_index=True)


def _line_end(content: Buffer) -> int:
    """Where the rows end among which the header is looked for. A wide table has few of them."""
    end = 0
    for count in range(HEAD_ROWS):
        end = content.find(b"\n", end) + 1
        if not end:
            raise ValueError("too few lines")
        if end > _END_BYTES and count >= 8:
            break
    return end


def _end_of_data(
    content: Buffer, text: DelimitedText, body: list[list[str]], layout: Layout
) -> tuple[int, list[str]]:
    """Where any notes, totals and empty rows under the table begin, and what to say about them."""
    start = content.rfind(b"\n", 0, len(content) - _TAIL_BYTES)
    lines = content[start + 1 :].splitlines(keepends=True)
    tail = list(text.parse(map(bytes.decode, lines)))
    if len(tail) < len(lines) or any(len(row) > layout.width for row in tail):
        raise ValueError("a line break in a cell, or a long row")
    rows = [ends(row + [""] * (layout.width - len(row))) for row in body[:END_ROWS] + tail]
    kept, notes = data_rows(columns_of_rows(enumerate(rows), len(rows[0]))[0], ends(list(layout.names)))
    below = len(rows) - 1 - kept[-1]
    if below >= len(tail):
        raise ValueError("the notes may start further up")
    return len(content) - sum(map(len, lines[len(lines) - below :])), notes


def _survey(body: list[list[str]], decimal: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By the first rows, the columns: with more than plain numbers; with only whole ones; with words."""
    cells = pa.array(list(chain.from_iterable(body)), pa.string())

    def where(pattern: str) -> np.ndarray:
        return np.asarray(pc.match_substring_regex(cells, f"^ *(?:{pattern}) *$")).reshape(len(body), -1)

    gaps = np.asarray(pc.is_in(cells, pa.array(GAPS_ANYWHERE))).reshape(len(body), -1)
    plain = gaps | where(rf"[+-]?\d{{0,15}}(?:\d|\d?[{decimal}]\d+)(?:[eE][+-]?\d+)?")
    whole = gaps | where(rf"[+-]?\d+(?:[{decimal}]0*)?|.*[eE]\+?\d+")
    as_text = ~plain.all(0)
    if (mixed := whole.any(0) & ~whole.all(0)).any():  # 955 beside 1.046 may be a thousand
        as_text |= mixed & where(r"\d{3}").any(0) & (whole | where(rf"\d\d?[{decimal}]\d{{3}}")).all(0)
    words = ~gaps & ~where(r"(?i:true|false|[+-]?inf(?:inity)?)|[+-]?[\d.,]*(?:[eE][+-]?\d+)?")
    return as_text, whole.all(0), words.any(0)


def _has_leading_zeros(content: Buffer, separator: str) -> bool:
    """Does any cell start as the code 007 does? Once it is a number, nothing shows that it did."""
    every = np.frombuffer(content, np.uint8)

    def scan(starts: np.ndarray) -> bool:
        for start in starts:
            part = every[start : start + SCAN_BYTES + 2]
            before = part[:-2]
            opens = (before == ord(separator)) | (before == ord("\n")) | (before == ord('"'))
            if (opens & (part[1:-1] == ord("0")) & (part[2:] - ord("0") < 10)).any():
                return True
        return False

    with ThreadPoolExecutor() as pool:
        return any(pool.map(scan, np.array_split(np.arange(0, len(every), SCAN_BYTES), pa.cpu_count())))


def _has_odd_rows(frame: pd.DataFrame, content: Buffer, separator: str, above: list[list[str]]) -> bool:
    """Rows that are empty or a comment, or short ones, which pandas pads without a word."""
    bare = np.flatnonzero(frame.iloc[:, -1].isna())
    if not len(bare):
        return False
    for k in range(1, frame.shape[1]):
        if len(bare):
            bare = bare[frame.iloc[bare, k].isna().to_numpy()]
    expected = len(frame) * (frame.shape[1] - 1) + sum(separator.join(row).count(separator) for row in above)
    if content.find(b'"') >= 0:
        for _, column in frame.select_dtypes("str").items():
            expected += pc.sum(pc.count_substring(pa.array(column), separator), min_count=0).as_py()
    return len(bare) > 0 or count_byte(content, separator) != expected


def _finish(
    frame: pd.DataFrame,
    as_text: np.ndarray,
    whole: np.ndarray,
    layout: Layout,
    converter: Converter,
    notes: list[str],
) -> Table | None:
    kinds = np.array([dtype.kind for dtype in frame.dtypes.tolist()])
    blank = [k for k, name in enumerate(layout.names) if not name and frame[k].isna().all()]
    kept = np.setdiff1d(np.arange(layout.width), blank)
    frame = frame.drop(columns=blank) if blank else frame
    names, repeats = unique_names([layout.names[k] for k in kept])
    frame.columns = pd.Index(names)

    texts = {name: pa.chunked_array(pa.array(frame[name])) for name in frame.columns[as_text[kept]]}
    headed = [name for name in texts if name in layout.names][:1]
    if any(pc.any(pc.equal(texts[name], name)).as_py() for name in headed):
        return None  # the header again
    changed = converter.convert(list(texts), list(texts.values()))
    if converter.found_thousands:
        return None
    for name, levels in converter.levels.items():
        if (texts[name].null_count and is_code_list(name, levels)) or levels.str.contains("[\r\n]").any():
            return None
    floats = frame.loc[:, (whole & ~as_text & (kinds == "f"))[kept]]
    block = floats.to_numpy(float)
    if (np.abs(block) >= 2**53).any():
        return None
    changed |= {name: floats[name].astype(np.int64) for name in floats.columns[(block % 1 == 0).all(0)]}
    if len(converter.marked):
        numbers = frame.drop(columns=list(texts))
        for name in numbers.columns[numbers.isin(converter.marked).any()]:
            if frame[name].abs().max() >= 2**53:
                return None
            changed[name] = frame[name].mask(frame[name].isin(converter.marked))
    if changed:
        rest = frame.drop(columns=list(changed))
        frame = pd.concat([rest, frame_of(changed)], axis=1)[names]
    return finish_table(frame, layout, converter, "text", [*notes, *repeats])
