"""Find the columns that a parameter names."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from numbers import Integral
from typing import Any

import numpy as np

MOST_COVARIATES = 100


def resolve_covariates(position_of: Mapping[str, int], adjust_for: Any) -> np.ndarray:
    """The positions of these columns, ascending."""
    named = () if adjust_for is None else [adjust_for] if np.isscalar(adjust_for) else adjust_for
    positions = np.unique(
        np.array([position_in(position_of, name, "adjust_for names") for name in named], np.int64)
    )
    if len(positions) > MOST_COVARIATES:
        raise ValueError(
            f"There are {len(positions):,} covariates, and the limit is {MOST_COVARIATES}. "
            "Adjust for fewer, or for their first principal components."
        )
    return positions


def position_in(position_of: Mapping[str, int], feature: Any, subject: str) -> int:
    """A name wins over a position, so that columns labelled by numbers are found by their labels."""
    position = position_of.get(str(feature))
    if position is not None:
        return position
    if not isinstance(feature, Integral) or isinstance(feature, bool):
        raise ValueError(f'{subject} "{feature}", which is not a column.{suggestion(feature, position_of)}')
    if not 0 <= int(feature) < len(position_of):
        raise ValueError(f"{subject} position {feature}, but X has positions 0 to {len(position_of) - 1}.")
    return int(feature)


def suggestion(name: Any, names: Iterable[str]) -> str:
    by_folded = {other.casefold(): other for other in names}
    close = get_close_matches(str(name).casefold(), by_folded, 1)
    return f' Did you mean "{by_folded[close[0]]}"?' if close else ""
