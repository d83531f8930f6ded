"""A fit that is cut off after some round, and asked about rows that never were."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from gbfs.core.forest import Forest
from gbfs.core.table import Table
from gbfs.model.record import Record


class Truncated:
    """It takes only the selected columns and the covariates, `names`. Scores have a row for each output."""

    def __init__(self, record: Record, trees: int | None) -> None:
        self._record, predictor = record, record.predictor()
        positions, end = predictor.coding.positions, None if trees is None else predictor.n_base + trees
        self.names: list[str] = record.names[positions].tolist()
        self._coding = replace(predictor.coding, positions=np.arange(len(positions)))
        self._forest = Forest(*(part[:end] for part in predictor.forest))

    def binned(self, X: pd.DataFrame) -> Table:
        return self._coding.encode(X, 1)

    def crossed(self, table: Table, donors: Mapping[str, np.ndarray], most_rows: int) -> Table:
        """The first rows, once for each donor: the row whose value of that feature they all take."""
        background = table.codes[:, :most_rows]
        codes = np.tile(background, max(map(len, donors.values())))
        for feature, rows in donors.items():
            column = self.names.index(feature)
            codes[column] = np.repeat(table.codes[column, rows], background.shape[1])
        return table._replace(codes=np.ascontiguousarray(codes))

    def scores(self, table: Table) -> np.ndarray:
        scores = np.repeat(self._record.start[:, None], table.n_rows, axis=1)
        self._forest.add_to(scores, table, 1)
        return self._record.leaf_unit * scores

    def last_step(self, table: Table) -> np.ndarray:
        """What the last round adds to the scores."""
        step = np.zeros((len(self._record.start), table.n_rows))
        Forest(*(part[-1:] for part in self._forest)).add_to(step, table, 1)
        return self._record.leaf_unit * step
