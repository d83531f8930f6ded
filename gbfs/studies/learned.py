"""What a model has learned by some round: effect curves, and a surface over two features."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from gbfs.figures.learned import MOST_LEVELS, Sweep
from gbfs.model.truncated import Truncated
from gbfs.studies.fit import Model, Recipe

MISSING = "(missing)"

_SAMPLE = 3000  # training rows
_STOPS = 40
_FEW_VALUES = 5  # a numeric column with no more is shown by level
_CURVE_ROWS, _SURFACE_ROWS = 150, 30


class Learned:
    """`model = fit(recipe)`, cut off after `trees` rounds.

    Curves and surfaces are partial dependence: the chance of the class `label`, or the predicted value,
    averaged over training rows in which the features in question are set to each value in turn.
    """

    def __init__(self, recipe: Recipe, model: Model, trees: int | None = None, label: Any = None) -> None:
        if not model.selected_:
            raise ValueError("The model has no feature yet, so it gives every row the same answer.")
        self._dataset = dataset = recipe.dataset
        self._fit = Truncated(model.record_, trees)
        self._classes = model.classes_.tolist() if dataset.task.has_classes else []
        self._output = self._classes.index(label) if label is not None else -1
        self._centre = dataset.y.iloc[dataset.train].astype(float).mean() if dataset.task.is_quantity else 0.0
        rows = np.random.default_rng(0).permutation(dataset.train)[:_SAMPLE]
        self._sample, self.targets = (
            self._rows(rows),
            dataset.task.as_quantity(dataset.y.iloc[rows]).reset_index(drop=True),
        )
        self._table = self._fit.binned(self._sample)

    def sweep(self, feature: str) -> Sweep:
        column = self._sample[feature]
        if pd.api.types.is_timedelta64_dtype(column):
            column = column / pd.Timedelta(days=1)
        is_ordered = pd.api.types.is_numeric_dtype(column) or pd.api.types.is_datetime64_any_dtype(column)
        finite = column[~column.isin([np.inf, -np.inf])].dropna() if is_ordered else column
        if not is_ordered or finite.nunique() <= _FEW_VALUES:
            return _by_level(feature, column, is_ordered)
        ordered = finite.sort_values()
        tail = len(ordered) // 200  # a few wild values would squeeze the rest into a corner
        distinct = ordered.iloc[tail : len(ordered) - tail].drop_duplicates()
        distinct = distinct if len(distinct) > _FEW_VALUES else ordered.drop_duplicates()
        stops = distinct.iloc[np.unique(np.linspace(0, len(distinct) - 1, _STOPS).round().astype(int))]
        return Sweep(feature, stops, finite.reindex(column.index))

    def curve(self, sweep: Sweep) -> np.ndarray:
        return self._dependence([sweep], _CURVE_ROWS)

    def slope(self, sweep: Sweep) -> np.ndarray:
        """What the last round, a slope on this feature, adds at each stop. A row for each output."""
        return self._fit.last_step(
            self._fit.crossed(self._table, {sweep.feature: sweep.stops.index.to_numpy()}, 1)
        )

    def surface(self, across: Sweep, up: Sweep) -> np.ndarray:
        """A row for each stop of `up`."""
        return self._dependence([up, across], _SURFACE_ROWS)

    def _rows(self, rows: np.ndarray) -> pd.DataFrame:
        frame = self._dataset.X[self._fit.names].iloc[rows].reset_index(drop=True)
        sparse = [name for name, dtype in frame.dtypes.items() if isinstance(dtype, pd.SparseDtype)]
        return frame.assign(**{name: frame[name].to_numpy() for name in sparse})

    def _dependence(self, sweeps: Sequence[Sweep], most_rows: int) -> np.ndarray:
        stops = np.array(list(product(*(sweep.stops.index for sweep in sweeps))))
        donors = {sweep.feature: rows for sweep, rows in zip(sweeps, stops.T, strict=True)}
        outputs = self._outputs(self._fit.scores(self._fit.crossed(self._table, donors, most_rows)))
        return outputs[self._output].reshape(*(len(sweep.stops) for sweep in sweeps), -1).mean(axis=-1)

    def _outputs(self, scores: np.ndarray) -> np.ndarray:
        """A row of chances for each class, or one of values."""
        return self._dataset.task.link(self._centre + scores).T


def _by_level(feature: str, column: pd.Series, is_ordered: bool) -> Sweep:
    words = column.astype(object).map(_in_words).where(column.notna(), MISSING)
    common = words.value_counts().index[:MOST_LEVELS]
    firsts = words[words.isin(common)].drop_duplicates()
    firsts = firsts[(column[firsts.index] if is_ordered else firsts).sort_values().index]
    places = words.map({level: place for place, level in enumerate(firsts)}).astype(float)
    return Sweep(feature, places[firsts.index], places, tuple(firsts))


def _in_words(value: Any) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)
