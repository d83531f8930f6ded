"""LIBSVM files: a label on each line, and then `column:value` for whatever is not zero."""

import io
import re

import pandas as pd

from gbfs.data.read import limits
from gbfs.data.read.cells import narrowed
from gbfs.data.read.sparse import frame_of_entries
from gbfs.data.read.table import FileTable, Reading
from gbfs.data.read.text import Unpacked

_PAIRS = re.compile(
    r"[+-]?[\d.]+(?:[eE][+-]?\d+)?(?:,\d+)*(?:[ \t]+(?:qid|\d+):(?:[-+.\deE]+|(?i:nan)))*\s*(?:#.*)?"
)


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
