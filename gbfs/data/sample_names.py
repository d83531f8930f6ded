"""Classes that a matrix holds only in the names of its samples, such as WT_1, WT_2 and KO_1."""

import re
from dataclasses import replace

import pandas as pd

from gbfs.data.read.layout import unique_names
from gbfs.data.read.table import FileTable
from gbfs.words import listed, quoted

_MARKS = r"[\s_./\\:|-]+"
_REPLICATE = r"(?i)[\s_.-]*(?:(?<![a-z])(?:rep(?:licate)?|r)[\s_.-]*)?\d+$"
NAME_PART = re.compile(r"name (?:part \d|ending|stem)")
_MOST_PARTS, _FEWEST_FEATURES = 8, 20


def with_name_parts(table: FileTable) -> FileTable:
    """A matrix with no phenotypes gets a last column for each part of the names that sorts its samples."""
    frame = table.frame
    naming = table.annotations or ((frame.columns[0],) if _is_wide_matrix(table) else ())
    if len(naming) != 1 or not (parts := name_parts(frame[naming[0]])):
        return table
    names = unique_names([*frame.columns, *parts])[0][frame.shape[1] :]
    added = pd.DataFrame(dict(zip(names, parts.values(), strict=True)), frame.index)
    held = "; ".join(f"{quoted(name)} has {listed(added[name].dropna().unique(), 3)}" for name in names)
    return replace(
        table,
        frame=pd.concat([frame, added], axis=1),
        annotations=(*names, *naming),
        notes=(*table.notes, f"The samples' names can give the classes: {held}."),
        target=table.target or (names[0] if len(names) == 1 else None),
    )


def _is_wide_matrix(table: FileTable) -> bool:
    """Named samples in rows, and then nothing but numbers."""
    frame = table.frame
    if frame.shape[1] <= max(len(frame), _FEWEST_FEATURES) or frame.dtypes.iloc[0].kind != "O":
        return False
    return frame.iloc[:, 0].is_unique and all(dtype.kind in "iuf" for dtype in frame.dtypes.iloc[1:])


def seems_a_matrix(table: FileTable) -> bool:
    """Whether its rows look like features, and its headers like the names of samples in classes."""
    frame, is_number = table.frame, table.profile["kind"] == "number"
    is_matrix = not (table.annotations or is_number.iloc[0]) and is_number.iloc[3:].all()
    is_matrix = is_matrix and table.profile["distinct"].iloc[0] > 0.8 * len(frame)
    return bool(
        is_matrix and 4 < frame.shape[1] < len(frame) and name_parts(pd.Series(frame.columns[is_number]))
    )


def is_in_rows(name: str, table: FileTable) -> bool:
    """Whether this is a column only once the table is turned."""
    if table.annotations or name in table.frame:
        return False
    if NAME_PART.fullmatch(name):
        return bool(name_parts(table.frame.columns[1:].to_series())) and not (
            _is_wide_matrix(table) and name_parts(table.frame.iloc[:, 0])
        )
    first = table.frame.iloc[:, 0]
    is_named = first.dtype.kind == "O" and (first == name).sum() == 1
    return bool(is_named or any(row[0] == name for row in table.word_rows))


def name_parts(names: pd.Series) -> dict[str, pd.Series]:
    """Each different way in which a part of the names, or all but a last number, makes classes."""
    names = names.astype(str).str.strip()
    stems = names.str.replace(_REPLICATE, "", regex=True)
    candidates = []
    for k, part in stems.str.split(_MARKS, regex=True, expand=True).iloc[:, :_MOST_PARTS].items():
        letters = part.str.replace(r"\d+", "", regex=True)
        candidates += [(f"name part {int(str(k)) + 1}", labels) for labels in (part, letters)]
    last = names.str.split(_MARKS, regex=True).str[-1]
    if last.value_counts().min() > last.nunique():  # as a day or a tissue code does, and a replicate's seldom
        candidates.append(("name ending", last))
    found: dict[bytes, tuple[str, pd.Series]] = {}
    for name, labels in [*candidates, ("name stem", stems)]:
        labels = labels.astype(str).replace("", None)
        counts = labels.value_counts()
        is_taken = name in dict(found.values())
        if len(counts) > 1 and counts[counts > 1].sum() >= 0.8 * len(names) and not is_taken:
            found.setdefault(pd.factorize(labels)[0].tobytes(), (name, labels))
    return dict(found.values())
