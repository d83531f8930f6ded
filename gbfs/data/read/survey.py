"""Telling a row of names, of units or of data by what its cells hold."""

import re
from collections.abc import Sequence
from statistics import median_low

import numpy as np

from gbfs.data.read.dates import MOMENT
from gbfs.data.read.numbers import NUMBER_GAPS, parse_numbers
from gbfs.words import quoted

Row = Sequence[str]

_PROBED_COLUMNS = 40
RESPONSE = frozenset(("Response", "Open-Ended Response"))
_NAME_WORDS = re.compile(r"(?i)(.*[ _.])?(id|ids|name|gene|probe|symbol|feature|sample|class|label|target)")


class Survey:
    """What the first rows hold, judged on a spread of their columns."""

    def __init__(self, head: Sequence[Row]) -> None:
        self.head = head
        self.filled = np.array([filled(row) for row in head])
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
        if second := next(filter(self.is_second_header, range(min(10, len(self.head)))), None):
            return second - 1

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

    def is_second_header(self, k: int) -> bool:
        """A survey tool writes "Response", or the choices, under each question."""
        responses = sum(cell.strip() in RESPONSE for cell in self.head[k])
        if not (k and responses and self.filled[k - 1] > 1 and len(self.head[k - 1]) >= len(self.head[k])):
            return False
        recurs = any(cell.strip() in RESPONSE for row in self.head[k + 1 :] for cell in row)
        # A lone "Response" is a column's name, unless the row above names the first column.
        return not recurs and (responses > 1 or not "".join(self.head[k][:1]).strip())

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
        counts_from_zero = self.numbers[k, 0] == 0 and not self._recurs(k).all()
        fresh = len(own) >= 7 or counts_from_zero or not self._recurs(k).any()
        return fresh and any(test(own) and not any(map(test, others)) for test in (is_even, is_ordered))


def filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


def _is_comment(row: Row) -> bool:
    return row[0].startswith(("#", "!"))


def sketch(row: Row) -> str:
    return quoted(", ".join(cell for cell in row[:20] if cell.strip()))
