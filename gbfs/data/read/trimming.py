"""The rows under a header that are not data."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low

import numpy as np
import pyarrow.compute as pc

from gbfs.data.read import limits
from gbfs.data.read.casting import Cells
from gbfs.data.read.layout import Layout
from gbfs.data.read.numbers import NUMBER_GAPS, parse_numbers
from gbfs.data.read.survey import Row, Survey, sketch
from gbfs.words import counted

_END_ROWS = 30  # notes are told from data by so many of the first and the last rows
_SAMPLES = 4  # the fewest that have classes
_SUMMARY = re.compile(r"(?i)(grand |sub)?(totals?|sum|summe|gesamt|mean|average)\b.{0,12}")


def data_rows(columns: list[Cells], layout: Layout) -> tuple[np.ndarray, list[str]]:
    """All but empty rows, comments, repeats of the header, and the notes and totals under the table."""
    count, names = len(columns[0]), layout.names
    keep = np.ones(count, bool)
    notes = []
    bare = _rows_where(columns[1:], [""] * len(columns), count)  # at most the first cell is filled
    firsts = [(cell or "").strip() for cell in columns[0].take(bare).to_pylist()]
    keep[bare[[not cell or (cell[0] == "#" and len(columns) > 2) for cell in firsts]]] = False
    if layout.has_comments:
        keep &= ~np.asarray(pc.fill_null(pc.starts_with(columns[0], "#"), False))
    if any(names) and len(repeats := _rows_where(columns, names, count)):
        keep[repeats] = False
        notes.append(f"Skipped {counted(len(repeats), 'repeat')} of the header.")

    rows = np.flatnonzero(keep)
    tail = rows[-_END_ROWS:]
    sampled = np.concatenate([rows[: min(_END_ROWS, len(rows) // 2 + 1)], tail])
    ends = columns[:20] + columns[20:][-20:]
    sample = list(zip(*(pc.fill_null(column.take(sampled), "").to_pylist() for column in ends), strict=True))
    if len(rows) > 2 and (below := _rows_below(sample[: -len(tail)], sample[-len(tail) :], tail)):
        keep[tail[-below:]] = False
        notes.append(f"Skipped {counted(below, 'row')} under the table, from {sketch(sample[-below])}.")

    rows = np.flatnonzero(keep)
    limits.check_rows(len(rows))
    return rows, notes


def word_rows(columns: list[Cells], rows: np.ndarray) -> np.ndarray:
    """Those of the first and last rows that hold words where the others hold numbers.

    One word throughout is a unit in the first row, and further down says why a row has no values.
    """
    ends = np.union1d(rows[:_END_ROWS], rows[-_END_ROWS:])
    if len(columns) < _SAMPLES + 1 or len(ends) < 4:
        return ends[:0]
    probed = [columns[k] for k in np.unique(np.linspace(1, len(columns) - 1, 40).astype(int))]
    cells = np.array([[(cell or "").strip() for cell in c.take(ends).to_pylist()] for c in probed], object).T
    flat = cells.ravel().tolist()
    numbers = ~np.isnan(parse_numbers(flat)).reshape(cells.shape)
    words = ~numbers & np.array([cell.lower() not in NUMBER_GAPS for cell in flat]).reshape(cells.shape)
    valued = numbers.sum(0) > words.sum(0)
    if valued.sum() < max(_SAMPLES, len(probed) - 3):
        return ends[:0]
    wordy = ~numbers[:, valued].any(1) & (words[:, valued].mean(1) > 0.5)
    return ends[[k for k in np.flatnonzero(wordy) if not k or len(set(cells[k, valued & words[k]])) > 1]]


def _rows_where(columns: list[Cells], texts: Sequence[str], count: int) -> np.ndarray:
    """The rows in which each column holds its text. Most drop out at the first column."""
    rows = np.arange(count)
    for column, text in zip(columns, texts, strict=False):
        if not len(rows):
            break
        cells = pc.utf8_trim_whitespace(column if len(rows) == count else column.take(rows))
        rows = rows[np.asarray(pc.fill_null(pc.equal(cells, text), not text))]
    return rows


def _rows_below(top: Sequence[Row], tail: Sequence[Row], positions: np.ndarray) -> int:
    """How many of the last rows are notes or totals."""
    survey, n = Survey([*top, *tail]), len(top)
    # A remark or a row number that was filled down past the end of the table tells nothing.
    same = (survey.cells == survey.cells[0]) & (survey.cells[:n] == survey.cells[0]).all(0)
    with np.errstate(invalid="ignore"):
        counts_on = np.diff(survey.numbers, axis=0, prepend=np.nan) == 1
    filled_down = (same | (counts_on & counts_on[1:n].all(0))) & (n > 2)
    cells = np.where(filled_down, "", survey.cells)
    words, values = survey.words & ~filled_down, survey.values & ~filled_down
    filled = (cells != "").sum(1)
    usual = median_low(filled[:n])
    valued = survey.values[:n].sum(0) > survey.words[:n].sum(0)
    apart = [after for before, after in pairwise(positions) if after > before + 1]
    below = 0
    for k in range(len(cells) - 1, n + 1, -1):
        label = next((cell for cell in cells[k] if cell), "")
        is_total = _SUMMARY.fullmatch(label) and not any(map(_SUMMARY.fullmatch, cells[:n].flat))
        is_apart = len(apart) == 1 and positions[k - n] >= apart[0]
        is_wordy = not values[k, valued].any() or (words[k, 0] and (valued[0] or is_apart))
        is_known = (cells[:n] == cells[k])[:, words[k]].any()
        is_note = filled[k] <= usual / 2 and is_wordy and words[k].any() and not is_known
        if not (is_total or is_note or (below and not label)):
            break
        below += 1
    return below
