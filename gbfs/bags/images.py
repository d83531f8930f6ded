"""Bags of pixels, for tables whose columns are an image."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gbfs.bags.bagset import BagSet

_WORD = r"(?:px|pix|pixel)[ _.-]?"
_BY_POSITION = re.compile(rf"(?:{_WORD}(\d{{1,4}})[ _.x-]|(\d{{1,4}})x)(\d{{1,4}})", re.IGNORECASE)
_BY_NUMBER = re.compile(rf"{_WORD}(\d{{1,7}})", re.IGNORECASE)


def pixel_grid(columns: Sequence[str], left_out: Iterable[str] = ()) -> np.ndarray | None:
    """The columns laid out as their image, with "" where there is no column; None if they are no image.

    It knows `px_ROW_COL`, `pixel_ROW_COL`, `ROWxCOL`, and `pixel0`, `pixel1`, ... along the rows of a square.
    Columns that are `left_out` of the table, such as a blank border, still give the image its shape.
    """
    names = [*columns, *left_out]
    places = {n: (int(m[1] or m[2]), int(m[3])) for n in names if (m := _BY_POSITION.fullmatch(n))}
    if not places:
        numbers = {name: int(m[1]) for name in names if (m := _BY_NUMBER.fullmatch(name))}
        side, first = math.isqrt(len(numbers)), min(numbers.values(), default=0)
        if sorted(numbers.values()) == list(range(first, first + side**2)):
            places = {name: divmod(number - first, side) for name, number in numbers.items()}
    if not places:
        return None
    rows_and_columns = np.array(list(places.values()))
    top, left = rows_and_columns.min(axis=0)
    height, width = np.ptp(rows_and_columns, axis=0) + 1
    if min(height, width) < 2 or height * width > 4 * len(places):
        return None
    grid = np.full((height, width), "", dtype=object)
    for name in filter(places.__contains__, columns):
        grid[places[name][0] - top, places[name][1] - left] = name
    return grid


def mean_image(grid: np.ndarray, X: pd.DataFrame) -> np.ndarray:
    """Each pixel's mean over the rows of X, or NaN where it has no numeric column."""
    return X.mean(numeric_only=True).astype(float).reindex(grid.ravel()).to_numpy().reshape(grid.shape)


def by_tiles(grid: np.ndarray, down: int, across: int) -> BagSet:
    """Cut the image into `down` × `across` tiles, as equal in size as they can be."""
    if min(down, across) < 1:
        raise ValueError(f"{down} × {across} tiles is no tiling: both must be at least 1.")
    return BagSet().with_members(
        {
            f"tile {row}-{column}": filter(None, tile.flat)
            for row, band in enumerate(np.array_split(grid, down), start=1)
            for column, tile in enumerate(np.array_split(band, across, axis=1), start=1)
        }
    )


def by_region(grid: np.ndarray, name: str, region: Any) -> BagSet:
    """One bag of the pixels at a NumPy index: a mask, slices such as `np.s_[:14, :]`, or (rows, columns)."""
    return BagSet().with_members({name: filter(None, np.ravel(grid[region]))})
