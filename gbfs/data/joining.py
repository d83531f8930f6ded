"""Tables that belong together: a matrix and its file of samples, or training and validation rows."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from gbfs.data.read.layout import unique_names
from gbfs.data.read.matrix import as_text, turn
from gbfs.data.read.omics import without_paths
from gbfs.data.read.table import FileTable
from gbfs.words import counted, listed, quoted

_KEY_COLUMNS = 30  # sample names are looked for among the first so many


def assemble(table: FileTable, samples: FileTable | None = None, turned: bool | None = None) -> FileTable:
    """A row per sample, with all that is known of it. Some formats settle which way their table lies."""
    if not table.annotations:
        if turned is None:
            turned = samples is not None and headers_name_samples(table, samples)
        table = turn(table) if turned else table
    elif samples and len(table.annotations) == 1 and not samples.in_order and _is_transposed(table, samples):
        table = turn(table)
    return table if samples is None else join_samples(table, samples)


def _is_transposed(table: FileTable, samples: FileTable) -> bool:
    """QIIME heads a table `#OTU ID` even after it has transposed it."""
    return not _pairs(table, samples) and headers_name_samples(table, samples)


def headers_name_samples(matrix: FileTable, samples: FileTable) -> bool:
    """Are the matrix's column names the sample names in the other table?"""
    if samples.in_order:
        return len(samples.frame) != len(matrix.frame)
    headers = _keys(matrix.frame.columns)
    _, shared = _naming_column(samples.frame, headers)
    return shared >= max(2, min(len(headers), len(samples.frame)) / 4)


def describes_samples(matrix: FileTable, other: FileTable) -> bool:
    """Is `other` this matrix's phenotype file? A table of features and their bags also names its columns."""
    if other.in_order or matrix.in_order or other.annotations:
        return other.in_order and not matrix.in_order
    words = matrix.profile["kind"] != "number"
    names = other.frame.columns[:_KEY_COLUMNS].str.lower()
    lists_features = names.str.fullmatch(r"(feature|column|variable|predictor|bag|cost)s?([ _]name)?").any()
    if matrix.annotations:
        shared = max((shared for *_, shared in _pairs(matrix, other)), default=0)
        return not lists_features and shared >= max(2, min(len(matrix.frame), len(other.frame)) / 4)
    return (
        words.sum() <= 3
        and not words[3:].any()
        and not lists_features
        and headers_name_samples(matrix, other)
    )


def join_samples(table: FileTable, samples: FileTable) -> FileTable:
    """Add the samples' columns to the rows of the same name. Rows that only one table has are dropped."""
    left, right = table.frame, samples.frame
    if samples.in_order:
        if len(left) != len(right):
            raise ValueError(
                f"The table has {counted(len(left), 'sample')} and the CLS file {len(right):,}. "
                "They are joined by position, so they must be as many."
            )
        note = f"Joined {counted(len(left), 'sample')} by position, since a CLS file has no names."
        return replace(_beside(table, left, samples, right, [note]), target=samples.target)
    pairs = _pairs(table, samples)
    if not pairs:
        raise ValueError(
            f"The files share no sample names: one has {listed(as_text(left.iloc[:3, 0]))} and the other "
            f"{listed(as_text(right.iloc[:3, 0]))}. Rows are joined by name, never by position."
        )
    name, other, _ = max(pairs, key=lambda pair: (left[pair[0]].dtype.kind not in "iuf", pair[2]))
    ours, theirs = _keys(left[name]), _keys(right[other])
    if (twice := theirs.duplicated() & (theirs != "") & theirs.isin(ours)).any():
        repeated = listed(right[other][twice].unique())
        raise ValueError(f"The file of samples has more than one row for {repeated}. Keep one of each.")
    usable = np.flatnonzero(theirs.isin(ours) & (theirs != ""))
    place = theirs[usable].get_indexer(ours)
    matched = place >= 0

    notes = [f"Joined {counted(matched.sum(), 'sample')} by name, on {quoted(other)}."]
    for lone, where in (
        (left[name][~matched], "table"),
        (right[other][~theirs.isin(ours)], "file of samples"),
    ):
        if len(lone):
            notes.append(
                f"Dropped {counted(len(lone), 'sample')} found only in the {where}: {listed(lone, 20)}."
            )
    added = right.drop(columns=other).iloc[usable[place[matched]]].reset_index(drop=True)
    table = replace(table, annotations=table.annotations or (name,))
    return _beside(
        table, left if matched.all() else left[matched].reset_index(drop=True), samples, added, notes
    )


def _pairs(table: FileTable, samples: FileTable) -> list[tuple[str, str, int]]:
    """The columns that could join the tables, one of each, and how many names they share."""
    own = table.frame[list(table.annotations[::-1])] if table.annotations else table.frame
    # Many cells may come from one donor, so there a column that both files name alike will do as well.
    alike = [name for name in table.annotations[:-1] if name in samples.frame.columns[:1]]
    names = dict.fromkeys([*_could_name_rows(own), *alike])
    pairs = [(name, *_naming_column(samples.frame, _keys(own[name]))) for name in names]
    # Two running numbers always match, and would join by position.
    return [(name, other, shared) for name, other, shared in pairs if shared and _may_pair(own[name], other)]


def _beside(
    table: FileTable, rows: pd.DataFrame, samples: FileTable, added: pd.DataFrame, notes: list[str]
) -> FileTable:
    """The samples' columns keep their names, since the target is one of them."""
    names, repeats = unique_names([*added.columns, *rows.columns])
    frame = pd.concat([added, rows], axis=1).set_axis(names, axis=1)
    own = [names[added.shape[1] + rows.columns.get_loc(name)] for name in table.annotations]
    notes = [*table.notes, *(f"File of samples: {note}" for note in samples.notes), *notes, *repeats]
    return replace(table, frame=frame, notes=tuple(notes), annotations=(*added.columns, *own), target=None)


def append_rows(table: pd.DataFrame, more: FileTable, needed: list[str]) -> pd.DataFrame:
    """The needed columns of both tables, one under the other, matched by name."""
    extra = more.frame
    if more.form == "LIBSVM":  # it names no column whose values are all zero
        zeros = pd.arrays.SparseArray(np.zeros(len(extra)), fill_value=0.0)
        absent = pd.DataFrame({name: zeros for name in needed if name not in extra}, extra.index)
        extra = pd.concat([extra, absent], axis=1)[needed].astype(table[needed].dtypes.to_dict())
    if missing := [name for name in needed if name not in extra]:
        raise ValueError(f"The validation file lacks {counted(len(missing), 'column')}: {listed(missing)}.")
    return pd.concat([table[needed], extra[needed]], ignore_index=True)


def _could_name_rows(frame: pd.DataFrame) -> list[str]:
    some = frame.iloc[:, :_KEY_COLUMNS]
    return [
        name for name, column in some.items() if column.nunique() > len(column) / 2 or name == some.columns[0]
    ]


def _may_pair(column: pd.Series, other: str) -> bool:
    """Numbers are sample names only under a name that both files give them."""
    if column.dtype.kind not in "iuf":
        return True
    return _keys([other])[0] == _keys([column.name])[0] and not re.fullmatch(r"column \d+", other)


def _naming_column(frame: pd.DataFrame, keys: pd.Index) -> tuple[str, int]:
    """The column that holds the most of these names, and how many."""
    shared = {
        name: len(_keys(frame[name]).intersection(keys).drop("", "ignore"))
        for name in _could_name_rows(frame)
    }
    best = max(shared, key=shared.__getitem__)
    return best, shared[best]


def _keys(names: Iterable[object]) -> pd.Index:
    """Names without what R changes in a header (S-1 becomes S.1, and 1A X1A), and without case."""
    texts = pd.Index(without_paths(as_text(pd.Series(names))), dtype=str)
    loose = (
        texts.str.replace(r"^X(\d)", r"\1", regex=True).str.replace(r"[-_. ]", ".", regex=True).str.lower()
    )
    return loose if loose.nunique() == texts.nunique() else texts
