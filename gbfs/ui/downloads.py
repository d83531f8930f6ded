"""Buttons that download a table."""

from collections.abc import Callable
from typing import Any, TypeAlias

import pandas as pd
import streamlit as st

from gbfs.data.spreadsheet import to_spreadsheet
from gbfs.export.rows import stamped

TableSource: TypeAlias = pd.DataFrame | Callable[[], pd.DataFrame]


def table_file(table: TableSource, fitted_on: str = "") -> bytes:
    return to_spreadsheet(stamped(table() if callable(table) else table, fitted_on))


def table_button(
    label: str, table: TableSource, file_name: str, key: str, *, fitted_on: str = "", **options: Any
) -> None:
    """Offer `table` as CSV, without its index. `fitted_on` names the rows behind it, in a last column.

    A callable runs on the click, in another thread, so it must close over values and not use Streamlit.
    """
    file_button(label, lambda: table_file(table, fitted_on), file_name, "text/csv", key, **options)


def file_button(
    label: str, make: Callable[[], bytes | str], file_name: str, mime: str, key: str, **options: Any
) -> None:
    options = {"icon": ":material/download:", "on_click": "ignore", **options}
    st.download_button(label, make, file_name, mime, key=key, **options)
