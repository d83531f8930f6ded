"""Lists of names in tight places."""

from collections.abc import Collection
from itertools import islice


def some(names: Collection[str], most: int) -> str:
    """The first few names, without the quotes that an error would give them."""
    return ", ".join([*islice(names, most), *["…"] * (len(names) > most)])
