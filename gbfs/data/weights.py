"""A column that says how much each row counts."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gbfs.data.dataset import Dataset
from gbfs.words import counted, listed, quoted


def row_weights(column: pd.Series, notes: list[str]) -> pd.Series:
    """The weights of the rows that count at all."""
    name = quoted(column.name)
    if column.dtype.kind not in "iufb":
        raise ValueError(
            f"Weights must be numbers, and {name} holds {listed(column.value_counts().index, 3)}."
        )
    weights = pd.Series(column.to_numpy(float, na_value=np.nan), column.index, name=column.name)
    if wrong := int(((weights < 0) | (weights == np.inf)).sum()):
        raise ValueError(
            f"{name} is negative or infinite in {counted(wrong, 'row')}, which no weight can be."
        )
    if (kept := weights[weights > 0]).empty:
        raise ValueError(f"{name} cannot hold the weights: none of its values is above 0.")
    if len(kept) < len(weights):
        notes.append(f"Dropped {counted(len(weights) - len(kept), 'row')} whose weight is 0 or missing.")
    return kept


def with_weights(dataset: Dataset, column: pd.Series) -> Dataset:
    """Their mean becomes 1, so that their unit changes no price."""
    weights = column.to_numpy() / column.max()
    weights /= weights.mean()
    note = (
        f"Rows are weighted by {quoted(column.name)}, in fits and in scores. The {len(weights):,} rows "
        f"are worth about {len(weights) / np.mean(weights**2):,.0f} of equal weight."
    )
    return replace(dataset, weights=weights, weighted_by=str(column.name), notes=(*dataset.notes, note))
