"""SPSS and Stata files, which store codes and give them labels."""

import io
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from gbfs.data.read import limits
from gbfs.data.read.cells import narrowed
from gbfs.data.read.files import unpacking
from gbfs.data.read.table import FileTable, Reading
from gbfs.data.read.text import Unpacked
from gbfs.data.read.typed import factor, typed_table
from gbfs.words import listed

_STATA = re.compile(rb"<stata_dta>|[\x66-\x73][\0-\x02]\x01\0")
_SPSS_DATE = re.compile("[AEJS]?DATE|YMDHMS|MOYR|QYR|WKYR")
_SPSS_1970 = 12_219_379_200  # seconds from 14 October 1582
_MOSTLY = 0.75  # a scale with words at its ends and its middle is still a number


def is_spss(content: Unpacked) -> bool:
    return content.stored.startswith((b"$FL2", b"$FL3"))


def read_spss(content: Unpacked, reading: Reading) -> FileTable:
    import pyreadstat

    @unpacking("SPSS file")
    def load(**options: Any) -> tuple[Any, Any]:
        file = io.BytesIO(content.stored)
        return pyreadstat.read_sav(file, encoding=reading.encoding, output_format="dict", **options)

    about = load(metadataonly=True, user_missing=True)[1]
    width, row_bytes = about.number_columns, sum(max(8, n) for n in about.variable_storage_width.values())
    # A file need not say how many rows it has. Then they are counted by its first column.
    rows = about.number_rows
    if rows is None:
        rows = load(usecols=about.column_names[:1], row_limit=limits.MAX_BYTES // row_bytes + 1)[
            1
        ].number_rows
    limits.check_shape(width, width * rows)
    limits.check_bytes(rows * row_bytes)
    limits.check_rows(rows)
    columns = {}
    # pyreadstat would make a time of day of every duration.
    for name, values in load(disable_datetime_conversion=True)[0].items():
        stored, shown = pa.array(values, from_pandas=True), about.original_variable_types[name] or ""
        if stored.type == pa.float64() and _SPSS_DATE.match(shown):
            stored = from_seconds(stored.to_numpy(zero_copy_only=False) - _SPSS_1970, "M8[us]")
        elif stored.type == pa.float64() and "TIME" in shown:
            stored = from_seconds(stored.to_numpy(zero_copy_only=False), "m8[us]")
        elif stored.type == pa.float64():
            stored = pa.array(narrowed(stored.to_pandas()))
        is_ordinal = about.variable_measure[name] == "ordinal"
        columns[name] = with_labels(
            name, stored, about.variable_value_labels.get(name, {}), reading, is_ordinal
        )
    declared = list(about.missing_ranges)
    notes = [f"The values that the file declares as missing are so in {listed(declared)}."] * bool(declared)
    return labelled_table(list(columns.items()), about.column_names_to_labels, reading, notes)


def is_stata(content: Unpacked) -> bool:
    return _STATA.match(content.stored) is not None


def read_stata(content: Unpacked, reading: Reading) -> FileTable:
    with pd.read_stata(io.BytesIO(content.stored), iterator=True, convert_categoricals=False) as file:
        with unpacking("Stata file"):
            meanings = file.variable_labels()
        limits.check_shape(len(meanings), len(meanings) * file._nobs)
        limits.check_bytes(8 * len(meanings) * file._nobs)
        limits.check_rows(file._nobs)
        with unpacking("Stata file"):
            frame, sets = file.read(), file.value_labels()
            # Only this list tells which set of labels a column has. pandas itself refuses a repeated label.
            labels = [sets.get(name, {}) for name in file._lbllist]
    columns = [
        (name, with_labels(name, pa.array(column, from_pandas=True), given, reading))
        for (name, column), given in zip(frame.items(), labels, strict=True)
    ]
    return labelled_table(columns, meanings, reading, [])


def from_seconds(seconds: np.ndarray, dtype: str) -> pa.Array:
    """Dates, counted from 1970, or durations."""
    is_known = np.abs(seconds) < 1e11
    return pa.array(np.rint(np.where(is_known, seconds, 0) * 1e6).astype(dtype), mask=~is_known)


def with_labels(
    name: str, codes: pa.Array, labels: Mapping[Any, str], reading: Reading, ordered: bool = False
) -> pa.Array:
    """Categories, if most of the codes that occur have a label. Otherwise the codes are measurements."""
    if not labels or reading.kinds.get(name) not in (None, "category"):
        return codes
    places, used = pd.factorize(codes.to_pandas().replace("", None), sort=True)
    texts = [f"{code:.15g}" if isinstance(code, float) else str(code) for code in used.tolist()]
    words = [" ".join(labels.get(code, "").split()) for code in used.tolist()]
    is_number = codes.type != pa.string() and name not in reading.kinds
    if is_number and sum(map(bool, words)) < _MOSTLY * len(words):
        return codes
    times = Counter(word or text for word, text in zip(words, texts, strict=True))
    levels = [
        f"{word} ({text})" if times[word] > 1 else word or text
        for word, text in zip(words, texts, strict=True)
    ]
    is_marked = np.isin(places, [k for k, text in enumerate(texts) if text in reading.missing])
    return factor(np.where(is_marked, -1, places), levels, ordered)


def labelled_table(
    columns: list[tuple[str, pa.Array]],
    meanings: Mapping[str, str | None],
    reading: Reading,
    notes: list[str],
) -> FileTable:
    table = typed_table(
        [name for name, _ in columns], [pa.chunked_array([c]) for _, c in columns], reading, notes
    )
    return replace(table, labels={name: text for name, text in meanings.items() if text})
