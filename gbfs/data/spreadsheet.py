"""CSV in which text stays text: a spreadsheet would run a cell such as =1+1, so it gets an apostrophe."""

import csv
import io
import re

import pandas as pd

FORMULA = re.compile(r"'*\s*[=+\-@]")


def to_spreadsheet(table: pd.DataFrame) -> bytes:
    """The table's columns, without its index. Numbers keep every digit."""
    safe = table.set_axis(range(table.shape[1]), axis="columns")
    for place, dtype in enumerate(safe.dtypes.tolist()):
        if dtype.kind == "O":
            safe[place] = safe[place].map(_inert)
    content = io.BytesIO()
    safe.to_csv(
        content,
        header=[_inert(str(name)) for name in table.columns],
        index=False,
        quoting=csv.QUOTE_NONNUMERIC,
        lineterminator="\r\n",
        encoding="utf-8-sig",  # without the mark, Excel garbles other scripts
    )
    return content.getvalue()


def from_spreadsheet(cell: str) -> str:
    """A cell without the apostrophe that kept it from being a formula."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def _inert(cell: object) -> object:
    if isinstance(cell, list | tuple):
        cell = ", ".join(map(str, cell))
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
