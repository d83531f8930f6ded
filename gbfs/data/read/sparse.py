"""A sparse matrix as a frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from gbfs.data.read.cells import Converter
from gbfs.data.read.table import Reading

_DENSE_CELLS = 5_000_000


def sparse_frame(matrix: Any) -> pd.DataFrame:
    """What the matrix omits is zero, and a NaN that it stores is a gap."""
    frame = pd.DataFrame.sparse.from_spmatrix(matrix)
    if not frame.shape[1] or frame.iloc[:, 0].dtype.fill_value == 0:
        return frame
    # pandas 3.0 fills with NaN, and `astype` would keep the meaning of those.
    zero_filled = pd.SparseDtype(matrix.dtype, 0)
    columns = {
        k: pd.arrays.SparseArray(column.array.sp_values, column.array.sp_index, dtype=zero_filled)
        for k, column in frame.items()
    }
    return pd.DataFrame(columns, copy=False)


def frame_of_entries(matrix: Any, names: Sequence[str], reading: Reading) -> pd.DataFrame:
    """The numbers of a file that omits zeros. They stay sparse unless they are few, or mostly not zero."""
    matrix.data[np.isin(matrix.data, Converter(reading).marked)] = np.nan
    is_dense = matrix.shape[0] * matrix.shape[1] <= max(_DENSE_CELLS, 2 * matrix.nnz)
    frame = pd.DataFrame(matrix.toarray()) if is_dense else sparse_frame(matrix)
    return frame.set_axis(names, axis=1)
