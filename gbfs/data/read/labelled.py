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
from gbfs.data.read.isolation import as_array, read_isolated
from gbfs.data.read.table import VERBATIM, FileTable, Reading
from gbfs.data.read.text import Unpacked
from gbfs.data.read.typed import TEXTS, factor, typed_table
from gbfs.words import listed

_STATA = re.compile(rb"<stata_dta>|[\x66-\x73][\0-\x02]\x01\0")
_SPSS_DATE = re.compile("[AEJS]?DATE|YMDHMS|MOYR|QYR|WKYR")
_SPSS_1970 = 12_219_379_200  # seconds from 14 October 1582
_MOSTLY = 0.75  # a scale with words at its ends and its middle is still a number


def is_spss(content: Unpacked) -> bool:
    return content.stored.startswith((b"$FL2", b"$FL3"))


def read_spss(content: Unpacked, reading: Reading) -> FileTable:
    stored = read_isolated("SPSS", content.stored, reading.encoding)
    columns = [
        (name, with_labels(name, _spss_values(held), dict(held["labels"]), reading, held["ordered"]))
        for name, held in stored.items()
    ]
    declared = [name for name, held in stored.items() if held["declares_missing"]]
    notes = [f"{listed(declared)}: the codes that the file declares as missing count as such."] * bool(
        declared
    )
    return labelled_table(columns, {name: held["meaning"] for name, held in stored.items()}, reading, notes)


def _spss_values(stored: dict[str, Any]) -> pa.Array:
    values = as_array(stored["values"])
    if isinstance(values, list):
        return pa.array(values, pa.string(), from_pandas=True)
    if _SPSS_DATE.match(stored["format"]):
        return from_seconds(values - _SPSS_1970, "M8[us]")
    if "TIME" in stored["format"]:
        return from_seconds(values, "m8[us]")
    return pa.array(narrowed(pd.Series(values)), from_pandas=True)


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
    if not labels or reading.kinds.get(name) not in (None, "category", VERBATIM):
        return codes
    places, used = pd.factorize(codes.to_pandas().replace("", None), sort=True)
    texts = [f"{code:.15g}" if isinstance(code, float) else str(code) for code in used.tolist()]
    words = [" ".join((labels.get(code) or "").split()) for code in used.tolist()]
    is_number = codes.type not in TEXTS and name not in reading.kinds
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
