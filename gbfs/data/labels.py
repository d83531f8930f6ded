"""Labels that are spelled in more than one way."""

import pandas as pd


def merge_spellings(labels: pd.Series) -> tuple[pd.Series, list[str]]:
    """Give labels that differ only in case, spaces or a final full stop their most common spelling.

    Returns the spellings that were replaced, too. Genotypes (AA, Aa, aa) are left alone.
    """
    spellings = labels.value_counts(sort=False).sort_values(ascending=False, kind="stable").index.to_series()
    keys = spellings.str.normalize("NFKC").str.casefold().str.replace(r"\s+", " ", regex=True)
    keys = keys.str.replace("’", "'").str.replace("–", "-")
    keys = keys.str.strip().str.replace(r"([^.])\.$", r"\1", regex=True)
    others = keys.duplicated()
    if not others.any() or any(map(_is_heterozygous, spellings[keys.duplicated(keep=False)])):
        return labels, []
    usual = keys.map(pd.Series(spellings[~others].array, keys[~others].array))
    return labels.map(usual), spellings[others].tolist()


def _is_heterozygous(label: str) -> bool:
    first, second = label[::2], label[1::2]
    return first != second and first.lower() == second.lower()
