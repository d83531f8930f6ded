"""Labels that are spelled in more than one way."""

from collections import defaultdict

import pandas as pd

from gbfs.words import plain


def merge_spellings(labels: pd.Series) -> tuple[pd.Series, list[str]]:
    """Give labels that differ only in case, spaces or a final full stop their most common spelling.

    Returns the spellings that were replaced, too. Genotypes (AA, Aa, aa) are left alone.
    """
    alike = defaultdict(list)
    for label in labels.array.unique().tolist():
        if isinstance(label, str):
            alike[_bare(label)].append(label)
    clashes = [spellings for spellings in alike.values() if len(spellings) > 1]
    if not clashes or any(_is_heterozygous(label) for spellings in clashes for label in spellings):
        return labels, []
    counts = labels.value_counts().to_dict()
    usual = {label: max(spellings, key=counts.__getitem__) for spellings in clashes for label in spellings}
    return labels.map(usual).fillna(labels), [label for label in usual if label != usual[label]]


def _bare(label: str) -> str:
    return plain(label).replace("’", "'").replace("–", "-").removesuffix(".")


def _is_heterozygous(label: str) -> bool:
    first, second = label[::2], label[1::2]
    return first != second and first.lower() == second.lower()
