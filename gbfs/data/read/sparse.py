"""Sparse matrices as frames, and LIBSVM files: a label a line, then `column:value` for all but zeros."""

import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from gbfs.data.read import limits
from gbfs.data.read.cells import Converter, narrowed
from gbfs.data.read.table import FileTable, Reading
from gbfs.data.read.text import Unpacked

_PAIRS = re.compile(
    r"[+-]?[\d.]+(?:[eE][+-]?\d+)?(?:,\d+)*(?:[ \t]+(?:qid|\d+):(?:[-+.\deE]+|(?i:nan)))*\s*(?:#.*)?"
)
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


def is_libsvm(content: Unpacked) -> bool:
    lines = [line.strip() for line in content.start.splitlines()[:50] if line.strip() and line[0] != "#"]
    lines = [line if len(line) < 500 else line[:500].rpartition(" ")[0] for line in lines[:-1] or lines]
    return any(":" in line for line in lines) and all(map(_PAIRS.fullmatch, lines))


def read_libsvm(content: Unpacked, reading: Reading) -> FileTable:
    from sklearn.datasets import load_svmlight_file  # slow to import, and seldom needed

    try:
        matrix, labels = load_svmlight_file(io.BytesIO(content.text.replace(b"\r", b"\n")), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"The LIBSVM file cannot be read: {error}.") from error
    first = int(matrix.indices.min(initial=1) > 0)
    limits.check_shape(matrix.shape[1] - first, matrix.nnz)
    features = frame_of_entries(matrix[:, first:], [f"x{k}" for k in range(first, matrix.shape[1])], reading)
    features.insert(0, "label", narrowed(pd.Series(labels)))
    return FileTable(features, reading, target="label")
