"""From columns as they were read to columns that a model can take."""

from collections import defaultdict

import numpy as np
import pandas as pd

from gbfs.data.read.dates import date_features
from gbfs.data.read.layout import unique_names
from gbfs.model.spelling import are_genotypes, bare
from gbfs.words import listed, quoted


def as_features(X: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Dates as numbers, infinities as gaps, and one spelling per label."""
    dtypes = dict(zip(X.columns.tolist(), X.dtypes.tolist(), strict=True))
    floats = [name for name, dtype in dtypes.items() if isinstance(dtype, np.dtype) and dtype.kind == "f"]
    if infinite := np.isinf(X[floats]).any().loc[lambda found: found].index.tolist():
        X[infinite] = X[infinite].replace([np.inf, -np.inf], np.nan)
        notes.append(f"Infinite values count as missing in {listed(infinite)}.")
    merged: dict[str, list[str]] = {}
    derived: dict[str, pd.Series] = {}
    for name, dtype in dtypes.items():
        if dtype.kind in "mM":
            parts = date_features(name, X[name])
            X[name] = parts.pop(name)
            derived |= parts
        elif dtype.kind == "O" and not getattr(dtype, "ordered", False):
            labels, spellings = merge_spellings(
                X[name] if isinstance(dtype, pd.StringDtype) else X[name].astype(str)
            )
            if spellings or not isinstance(dtype, pd.StringDtype):
                X[name] = labels
            merged |= {name: spellings} if spellings else {}
    notes += [
        f"In {quoted(name)}, merged {listed(merged[name])} with the usual spelling." for name in merged
    ][:5]
    if dates := [name for name, dtype in dtypes.items() if dtype.kind == "M"]:
        more = f", and as {listed(derived)}" if derived else ""
        notes.append(f"Dates are used as years with a fraction ({listed(dates)}){more}.")
        X = pd.concat([X, pd.DataFrame(derived, X.index, dtype=float)], axis=1)
        X.columns = unique_names(X.columns.tolist())[0]
    return X


def merge_spellings(labels: pd.Series) -> tuple[pd.Series, list[str]]:
    """Give labels that differ only in case, spaces or a final full stop their most common spelling.

    Returns the spellings that were replaced, too. Genotypes (AA, Aa, aa) are left alone.
    """
    alike = defaultdict(list)
    for label in labels.array.unique().tolist():
        if isinstance(label, str):
            alike[bare(label)].append(label)
    clashes = [spellings for spellings in alike.values() if len(spellings) > 1]
    if not clashes or are_genotypes(label for spellings in clashes for label in spellings):
        return labels, []
    counts = labels.value_counts().to_dict()
    usual = {label: max(spellings, key=counts.__getitem__) for spellings in clashes for label in spellings}
    return labels.map(usual).fillna(labels), [label for label in usual if label != usual[label]]
