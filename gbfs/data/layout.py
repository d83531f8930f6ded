"""Where the table lies among a file's rows: its header, and the notes above and below it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gbfs.data.cells import NUMBER_GAPS, Cells
from gbfs.data.dates import MOMENT
from gbfs.data.numbers import parse_numbers
from gbfs.data.wording import counted, listed, quoted

Row = Sequence[str]

HEAD_ROWS = 200  # the header is looked for among these
_PROBED_COLUMNS = 40
_NAME_WORDS = re.compile(r"(?i)(.*[ _.])?(id|ids|name|gene|probe|symbol|feature|sample|class|label|target)")
_SUMMARY = re.compile(r"(?i)(grand |sub)?(totals?|sum|summe|gesamt|mean|average)\b.{0,12}")


@dataclass(frozen=True)
class Layout:
    header: int | None  # positions among the rows
    start: int
    width: int  # how many cells a row of data has
    names: tuple[str, ...]  # as in the file, so some may be empty or repeated
    notes: tuple[str, ...]


def find_layout(head: Sequence[Row], header_row: int | None) -> Layout:
    """Find the header among a file's first rows, or take `header_row` (from 1; 0 for none) for it."""
    if not any(map(_filled, head)):
        raise ValueError("The file is empty.")
    if header_row and header_row > len(head):
        raise ValueError(f"Row {header_row} cannot be the header: it must be among the first {len(head)}.")
    survey = _Survey(head)
    header = survey.header() if header_row is None else header_row - 1 if header_row else None
    start = survey.top() if header is None else header + 1
    notes = []
    if above := [row for row in head[: start if header is None else header] if _filled(row)]:
        notes.append(f"Skipped {counted(len(above), 'row')} above the table, from {_sketch(above[0])}.")
    if header is None and header_row is None:
        notes.append("The first row looks like data, not names, so the columns are numbered.")
    while header is not None and start < min(header + 3, len(head)) and survey.is_subheading(start):
        notes.append(f"Skipped the row of words under the header, {_sketch(head[start])}.")
        start += 1
    body = [row for row in head[start:] if _filled(row)]
    if not body:
        raise ValueError("The file has column names but no rows of data.")

    names = [] if header is None else [" ".join(cell.split()) for cell in head[header]]
    lengths = [len(row) for row in body if _filled(row) > 1] or [1]
    width = max(lengths) if header is None else median_low(lengths)
    if names and width == len(names) + 1 and any(len(row) == width and row[-1].strip() for row in body):
        firsts = [row[0] for row in body]
        if len(set(firsts)) < len(firsts):
            raise ValueError(f"The header has {len(names)} names, but the rows have {width} values.")
        names.insert(0, "")  # R writes row names with no header cell
    while names and not names[-1] and len(names) > width:
        names.pop()
    width = max(width, len(names))
    return Layout(header, start, width, (*names, *[""] * (width - len(names))), tuple(notes))


class _Survey:
    """What the first rows hold, judged on a spread of their columns."""

    def __init__(self, head: Sequence[Row]) -> None:
        self.head = head
        self.filled = np.array([_filled(row) for row in head])
        tabular = self.filled[self.filled > 1]
        self.usual = median_low(tabular[len(tabular) // 3 :]) if len(tabular) else 1
        width = max(map(len, head))
        probed = np.unique(np.linspace(0, width - 1, min(width, _PROBED_COLUMNS)).astype(int))
        self.cells = np.array(
            [[row[k].strip() if k < len(row) else "" for k in probed] for row in head], object
        )
        flat = self.cells.ravel().tolist()
        self.numbers = parse_numbers(flat).reshape(self.cells.shape)
        self.values = ~np.isnan(self.numbers)
        self.words = np.zeros_like(self.values)
        for place in zip(*np.nonzero(~self.values), strict=True):
            cell = self.cells[place]
            self.values[place] = bool(MOMENT.fullmatch(cell)) or cell.lower() in ("true", "false")
            self.words[place] = not self.values[place] and cell.lower() not in NUMBER_GAPS
        full = np.flatnonzero(self.filled >= self.usual)
        self.later = full[len(full) // 3 or min(1, len(full) - 1) :]
        # The columns of numbers or dates are what tells a row of names from a row of data.
        self.valued = self.values[self.later].sum(0) > self.words[self.later].sum(0)
        self.lead = self.values[:, self.valued].sum(1) - self.words[:, self.valued].sum(1)
        data = [k for k in full if self.lead[k] > 0 and (self.lead[k + 1 : k + 2] >= 0).all()]
        self.first = int((data or full)[0])

    def header(self) -> int | None:
        def merit(k: int) -> tuple[int, int, bool]:
            row = self.head[k]
            adjoining = bool(self.filled[k : self.first].all())
            return len(set(map(str.strip, row)) - {""}) - _is_comment(row), -self.lead[k], adjoining

        enough = max(min(2, self.usual - 1), self.usual / 2 + 0.5 * (self.usual > 2))
        above = [k for k in range(self.first) if self.filled[k] >= enough and self._may_name(k)]
        if above:
            return max(above, key=merit)
        top = self.top()
        if top == self.first and not self.valued.any():
            return None if self._recurs(top).mean() > 0.5 else top
        return top if self._numbers_name_columns(top) else None

    def top(self) -> int:
        """The first row of the block that the first full row of data is in."""
        top = self.first
        while top and self.lead[top - 1] > 0 and not _is_comment(self.head[top - 1]):
            top -= 1
        return top

    def is_subheading(self, k: int) -> bool:
        """Units, or a second row of names."""
        words = (self.words[k] | np.isin(self.cells[k], ["-", "–"]))[self.valued].sum()
        alone = self.words[k, ~self.valued].any() and self._recurs(k)[~self.valued].any()
        return k < self.first and not self.values[k].any() and words > self.valued.sum() / 4 and not alone

    def _may_name(self, k: int) -> bool:
        row = self.head[k]
        if self.filled[k] == 1 and self.usual > 1:
            return len(row) == 2 and not row[0].strip()
        if not self.valued.any():
            return (
                len(row) >= self.usual - 1 and not self._recurs(k).any() and self.filled[k] >= self.usual - 1
            )
        return bool(self.words[k, self.valued].any() and self.lead[k] <= 0)

    def _recurs(self, k: int) -> np.ndarray:
        return (self.cells[k + 1 :] == self.cells[k]).any(0) & (self.cells[k] != "")

    def _numbers_name_columns(self, k: int) -> bool:
        """Wavelengths, years and sample numbers can be names."""
        if len(self.later) == 1 and self.later[0] == k:
            return False
        below = self.later[self.later > k]
        strays = self.cells[k, self.words[k] & self.valued & ~self.words[below].any(0)]
        if any(not re.search(r"\s\d", cell) for cell in strays) and self._recurs(k).mean() < 0.5:
            return True
        if any(_NAME_WORDS.fullmatch(cell) for cell in self.cells[k, self.words[k] & ~self._recurs(k)]):
            return True

        def steps(row: Row) -> np.ndarray:
            numbers = parse_numbers(row[:_PROBED_COLUMNS])
            return np.diff(numbers[~np.isnan(numbers)])

        def is_even(step: np.ndarray) -> bool:
            return len(step) >= 2 and step[0] != 0 and bool(np.allclose(step, step[0]))

        def is_ordered(step: np.ndarray) -> bool:
            return len(step) >= 7 and bool((step > 0).all() or (step < 0).all())

        years = np.isin(self.numbers, range(1800, 2100))
        if years[k].sum() == self.values[k].sum() > 1 and years[below][:, years[k]].mean() < 0.2:
            return True
        own, others = steps(self.head[k]), [steps(self.head[j]) for j in below[:20]]
        # A short row of small whole numbers runs evenly by chance, but then its values come again.
        fresh = len(own) >= 7 or (
            not self._recurs(k).all() and (own[:1] == 1).all() and self.numbers[k, 0] == 0
        )
        fresh = fresh or not self._recurs(k).any()
        return fresh and any(test(own) and not any(map(test, others)) for test in (is_even, is_ordered))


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
        notes.append(f"Skipped {counted(below, 'row')} under the table, from {_sketch(sample[-below])}.")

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


def rows_below(top: list[Row], tail: list[Row], positions: np.ndarray) -> int:
    """How many of the last rows are notes or totals."""
    survey = _Survey([*top, *tail])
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


def unique_names(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """A name of its own for each column, and a note on those that were repeated."""
    taken, seen, unique = set(names), dict[str, int](), []
    if len(taken) == len(names) and "" not in taken:
        return list(names), []
    for place, given in enumerate(names, 1):
        name = base = given or f"column {place}"
        while name in seen or (name != given and name in taken):
            seen[base] = seen.get(base, 1) + 1
            name = f"{base} ({seen[base]})"
        seen.setdefault(name, 1)
        unique.append(name)
    repeated = [name for name, count in seen.items() if count > 1]
    return unique, [f"Repeated names got (2), (3) and so on: {listed(repeated, 20)}."] if repeated else []


def _filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


def _is_comment(row: Row) -> bool:
    return row[0].startswith(("#", "!"))


def _sketch(row: Row) -> str:
    return quoted(", ".join(cell for cell in row[:20] if cell.strip()))
