"""The rows under a header that are not data."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gbfs.data.cells import Cells
from gbfs.data.survey import Row, Survey, sketch
from gbfs.data.wording import counted

_SUMMARY = re.compile(r"(?i)(grand |sub)?(totals?|sum|summe|gesamt|mean|average)\b.{0,12}")


def keep_data_rows(columns: list[Cells], names: Sequence[str]) -> tuple[list[Cells], list[str]]:
    """Drop empty rows, comments, repeats of the header, and the notes and totals under the table."""
    count = len(columns[0])
    keep = np.ones(count, bool)
    notes = []
    bare = _rows_where(columns[1:], [""] * len(columns), count)  # at most the first cell is filled
    firsts = [(cell or "").strip() for cell in columns[0].take(bare).to_pylist()]
    keep[bare[[not cell or (cell[0] == "#" and len(columns) > 2) for cell in firsts]]] = False
    if any(names) and len(repeats := _rows_where(columns, names, count)):
        keep[repeats] = False
        notes.append(f"Skipped {counted(len(repeats), 'repeat')} of the header.")

    rows = np.flatnonzero(keep)
    tail = rows[-30:]
    probed = columns[:20] + columns[20:][-20:]
    sampled = np.concatenate([rows[: min(30, len(rows) // 2 + 1)], tail])
    sample = list(
        zip(*(pc.fill_null(column.take(sampled), "").to_pylist() for column in probed), strict=True)
    )
    if len(rows) > 2 and (below := rows_below(sample[: -len(tail)], sample[-len(tail) :], tail)):
        keep[tail[-below:]] = False
        notes.append(f"Skipped {counted(below, 'row')} under the table, from {sketch(sample[-below])}.")

    rows = np.flatnonzero(keep)
    if not len(rows):
        raise ValueError("The file has column names but no rows of data.")
    if rows[-1] + 1 == len(rows):
        return (columns if len(rows) == count else [column[: len(rows)] for column in columns]), notes
    mask = pa.array(keep)
    return [column.filter(mask) for column in columns], notes


def _rows_where(columns: list[Cells], texts: Sequence[str], count: int) -> np.ndarray:
    """The rows in which each column holds its text. Most drop out at the first column."""
    rows = np.arange(count)
    for column, text in zip(columns, texts, strict=False):
        if not len(rows):
            break
        cells = pc.utf8_trim_whitespace(column if len(rows) == count else column.take(rows))
        rows = rows[np.asarray(pc.fill_null(pc.equal(cells, text), not text))]
    return rows


def rows_below(top: Sequence[Row], tail: Sequence[Row], positions: np.ndarray) -> int:
    """How many of the last rows are notes or totals."""
    survey = Survey([*top, *tail])
    usual = median_low(survey.filled[: len(top)])
    valued = survey.values[: len(top)].sum(0) > survey.words[: len(top)].sum(0)
    apart = [after for before, after in pairwise(positions) if after > before + 1]
    below = 0
    for k in range(len(top) + len(tail) - 1, len(top) + 1, -1):
        label = next((cell for cell in survey.cells[k] if cell), "")
        is_total = _SUMMARY.fullmatch(label) and not any(
            map(_SUMMARY.fullmatch, survey.cells[: len(top)].flat)
        )
        is_sparse = survey.filled[k] <= usual / 2
        is_apart = len(apart) == 1 and positions[k - len(top)] >= apart[0]
        is_wordy = not survey.values[k, valued].any() or (survey.words[k, 0] and (valued[0] or is_apart))
        is_known = (survey.cells[: len(top)] == survey.cells[k])[:, survey.words[k]].any()
        if not (is_total or (is_sparse and is_wordy and survey.words[k].any() and not is_known)):
            break
        below += 1
    return below
