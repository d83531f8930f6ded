"""The quick way through a large, regular UTF-8 file: pandas parses the numbers, and the rest is text.

It gives the same table as `read_delimited`, or None as soon as it meets something that needs a closer look.
"""

import io
import mmap
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gbfs.data import formats, limits
from gbfs.data.cells import GAPS_ANYWHERE, Converter, is_code_list
from gbfs.data.choices import Reading
from gbfs.data.delimited import DelimitedText
from gbfs.data.grid import converter_for, finish_table
from gbfs.data.layout import HEAD_ROWS, Layout, find_layout, unique_names
from gbfs.data.table import Table
from gbfs.data.trimming import rows_below

LARGE = 2 << 20  # bytes
_END_BYTES = 1 << 20
_MANY = 1000  # columns
_SCAN_BYTES = 1 << 18  # small enough to stay in the processor's cache

Buffer = bytes | mmap.mmap


def read_in_bulk(stored: bytes | Path, reading: Reading) -> Table | None:
    """pandas reads on several cores only from a path, so a file on disk is not loaded first."""
    size = len(stored) if isinstance(stored, bytes) else stored.stat().st_size
    if not LARGE <= size <= limits.MAX_BYTES or reading.encoding not in (None, "utf-8"):
        return None
    try:
        if isinstance(stored, bytes):
            return _read(stored, io.BytesIO(stored), reading)
        with stored.open("rb") as file:
            return _read(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), stored, reading)
    except ValueError:  # the careful reader will name the cause
        return None


def _read(content: Buffer, source: io.BytesIO | Path, reading: Reading) -> Table | None:
    start = content[: _line_end(content)].decode("utf-8-sig")
    if "\0" in start or formats.text_form(start) != "text":
        return None
    text = DelimitedText(start, reading.separator)
    head = text.head()
    layout = find_layout(head, reading.header_row)
    body = [row for row in head[layout.start :] if row]
    spaced = text.separator == " " or f"{text.separator} {text.quote}" in start
    if (
        spaced
        or not body
        or any(len(row) != layout.width for row in body)
        or _has_notes_below(content, text, body)
    ):
        return None

    reading = replace(reading, separator=text.separator)
    converter = converter_for(reading, head, layout)
    as_text, whole, words = _survey(body, converter.decimal)
    as_text |= np.isin(unique_names(layout.names)[0], list(reading.kinds)) if reading.kinds else False
    if (whole & ~as_text).any() and _has_leading_zeros(content, text.separator):
        as_text |= whole
    pointed = whole & np.array([converter.decimal in cell or cell in GAPS_ANYWHERE for cell in body[0]])
    if (as_text | pointed).sum() > _MANY or (reading.missing and layout.width > _MANY):
        return None  # these are finished one by one, which the careful reader does many at a time
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        frame = pd.read_csv(
            source,
            sep=text.separator,
            quotechar=text.quote,
            decimal=converter.decimal,
            header=None,
            skiprows=layout.start,
            # pandas is twice as quick when left to find out for itself that words are text.
            dtype=dict.fromkeys(np.flatnonzero(as_text & ~words).tolist(), str) or None,
            keep_default_na=False,
            na_values=GAPS_ANYWHERE,
            compression=None,
        )
    limits.check_shape(layout.width, frame.size)
    if frame.shape[1] != layout.width or _has_odd_rows(frame, content, text.separator, head[: layout.start]):
        return None
    return _finish(frame, as_text, whole, layout, converter)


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


def _has_notes_below(content: Buffer, text: DelimitedText, body: list[list[str]]) -> bool:
    start = content.rfind(b"\n", 0, len(content) - 1000)
    last = io.StringIO(content[start + 1 :].decode(), newline="")
    tail = [row for row in text.parse(last) if row]
    return (
        any(len(row) != len(body[0]) for row in tail) or rows_below(body[:30], tail, np.arange(len(tail))) > 0
    )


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
            part = every[start : start + _SCAN_BYTES + 2]
            before = part[:-2]
            opens = (before == ord(separator)) | (before == ord("\n")) | (before == ord('"'))
            if (opens & (part[1:-1] == ord("0")) & (part[2:] - ord("0") < 10)).any():
                return True
        return False

    with ThreadPoolExecutor() as pool:
        return any(pool.map(scan, np.array_split(np.arange(0, len(every), _SCAN_BYTES), pa.cpu_count())))


def _has_odd_rows(frame: pd.DataFrame, content: Buffer, separator: str, above: list[list[str]]) -> bool:
    """Rows that are empty or a comment, or short ones, which pandas pads without a word."""
    bare = np.flatnonzero(frame.iloc[:, -1].isna())
    if not len(bare):
        return False
    for k in range(1, frame.shape[1]):
        if len(bare):
            bare = bare[frame.iloc[bare, k].isna().to_numpy()]
    parts = np.array_split(np.frombuffer(content, np.uint8), len(content) // _SCAN_BYTES + 1)
    found = sum(np.count_nonzero(part == ord(separator)) for part in parts)
    expected = len(frame) * (frame.shape[1] - 1) + sum(separator.join(row).count(separator) for row in above)
    if content.find(b'"') >= 0:
        for _, column in frame.select_dtypes("str").items():
            expected += pc.sum(pc.count_substring(pa.array(column), separator), min_count=0).as_py()
    return len(bare) > 0 or found != expected


def _finish(
    frame: pd.DataFrame, as_text: np.ndarray, whole: np.ndarray, layout: Layout, converter: Converter
) -> Table | None:
    kinds = np.array([dtype.kind for dtype in frame.dtypes.tolist()])
    is_text = [isinstance(dtype, pd.StringDtype) for dtype in frame.dtypes[as_text]]
    if not (all(is_text) and np.isin(kinds[~as_text], ["i", "f"]).all()):
        return None
    blank = [k for k, name in enumerate(layout.names) if not name and frame[k].isna().all()]
    kept = np.setdiff1d(np.arange(layout.width), blank)
    frame = frame.drop(columns=blank) if blank else frame
    names, notes = unique_names([layout.names[k] for k in kept])
    frame.columns = pd.Index(names)

    texts = {name: pa.chunked_array(pa.array(frame[name])) for name in frame.columns[as_text[kept]]}
    changed = converter.convert(list(texts), list(texts.values()))
    if converter.found_thousands:
        return None
    for name, cells in texts.items():
        if isinstance(changed[name].dtype, pd.StringDtype):
            levels = converter.levels[name]
            lost_code = cells.null_count and is_code_list(name, levels)
            if lost_code or (levels == name).any() or levels.str.contains("[\r\n]").any():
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
        frame = pd.concat([rest, pd.DataFrame(changed, copy=False)], axis=1)[names]
    if layout.width > _MANY:
        frame = frame.copy()  # into one block, since each later step would pay for every column
    return finish_table(frame, layout, converter, "text", notes)
