"""The binned table: one byte per value, a column at a time."""

import hashlib
from typing import NamedTuple

import numpy as np

COLUMN = np.dtype(
    [
        ("bins", np.int32),  # values have the codes 0 to bins - 1, and a gap has the code `bins`
        ("first", np.int64),  # of its bins' edges and positions
        ("categorical", np.bool_),
        ("uncommon", np.float64),  # the share of rows outside its fullest bin
        ("middle", np.int32),  # the cut that comes nearest to halving the rows
        ("common", np.int32),  # in a listed column, the code of every row that is not listed; else -1
        ("dense", np.int64),  # its row of `codes`, or -1
        ("start", np.int64),  # its stretch of `listed_rows` and `listed_codes`
        ("stop", np.int64),
        ("least", np.float64),  # of its values. It is above the greatest if none is known.
        ("greatest", np.float64),
    ],
    align=True,
)

# Rows that are handled at a time, so that their gradients stay in the processor's cache.
CHUNK = 16384


class Table(NamedTuple):
    """A column is kept in full, or as a list of the rows that differ from its common code, or both."""

    columns: np.ndarray  # COLUMN records
    codes: np.ndarray  # uint8 (dense columns, rows)
    listed_rows: np.ndarray  # uint32, ascending within a column
    listed_codes: np.ndarray  # uint8
    positions: np.ndarray  # float32: where each bin lies along a slope

    @property
    def n_rows(self) -> int:
        return self.codes.shape[1]

    def take(self, positions: np.ndarray) -> "Table":
        """Some of the columns, sharing their storage."""
        return self._replace(columns=self.columns[positions])

    def of_rows(self, rows: np.ndarray) -> "Table":
        """Some of the rows, which ascend."""
        places = np.full(self.n_rows, -1)
        places[rows] = np.arange(len(rows))
        listed = places.take(self.listed_rows, mode="clip")
        kept, columns = listed >= 0, self.columns.copy()
        before = np.append(0, np.cumsum(kept))
        columns["start"], columns["stop"] = before[columns["start"]], before[columns["stop"]]
        columns["least"], columns["greatest"] = np.inf, -np.inf
        lists = listed[kept].astype(np.uint32), self.listed_codes[kept]
        return Table(columns, self.codes.take(rows, axis=1), *lists, self.positions)

    def ranges(self) -> np.ndarray:
        """(column, 2): the least and the greatest value of each, or NaN where they are not known."""
        ends = np.column_stack([self.columns["least"], self.columns["greatest"]])
        return np.where(ends[:, :1] <= ends[:, 1:], ends, np.nan)

    def distinct(self, features: np.ndarray) -> np.ndarray:
        """Those of `features` whose codes do not repeat an earlier one's."""
        firsts: dict[bytes, int] = {}
        places = self.columns[features][["dense", "start", "stop", "common"]].tolist()
        for feature, (dense, start, stop, common) in zip(features.tolist(), places, strict=True):
            if dense >= 0:
                digest = hashlib.sha256(self.codes[dense].data)
            else:
                listed = np.flatnonzero(self.listed_codes[start:stop] != common) + start
                digest = hashlib.sha256(
                    self.listed_rows[listed].tobytes() + self.listed_codes[listed].tobytes()
                )
            firsts.setdefault(digest.digest(), feature)
        return np.array(list(firsts.values()), np.int64)

    def visits(self) -> np.ndarray:
        """For each column, about how many steps one histogram takes."""
        columns = self.columns
        rows = np.where(columns["common"] < 0, self.n_rows, 2 * (columns["stop"] - columns["start"]))
        return rows + 16 * columns["bins"]
