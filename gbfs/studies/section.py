"""Words, figures and tables under one title, as HTML: a part of the report, or a result in a notebook."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

import pandas as pd
from jinja2 import Environment, StrictUndefined, Template
from plotly.io.json import to_json_plotly

from gbfs.figures.style import styled

_MOST_ROWS, _NOTEBOOK_ROWS = 500, 30  # of one table
_LONG = 16  # letters: a longer cell may break inside a word, so that no column is pushed off the page


@dataclass(frozen=True, eq=False)
class Section:
    """All of its text is plain: `html` escapes it. Figures are escaped as they are for the app."""

    title: str
    paragraphs: Sequence[str] = ()
    figures: Sequence[Any] = ()  # Plotly figures or their dicts; `layout.height` is kept
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # by caption; the index is not shown
    method: str = ""

    def html(self, for_notebook: bool = False) -> str:
        """Figures are left for the report's script to draw, and a notebook draws its own."""
        figures = [] if for_notebook else [_for_script(styled(figure)) for figure in self.figures]
        most_rows = _NOTEBOOK_ROWS if for_notebook else _MOST_ROWS
        return template("gbfs.studies", "section.html").render(
            section=self, figures=figures, most_rows=most_rows
        )


def _for_script(figure: Any) -> tuple[str, bool]:
    """As JSON, and whether it asks for only half of the page's width."""
    return to_json_plotly(figure), bool(figure["layout"].get("meta", {}).get("half"))


@cache
def template(package: str, name: str) -> Template:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"cell": cell_text, "is_number": pd.api.types.is_any_real_numeric_dtype}
    environment.tests["long"] = lambda value: len(cell_text(value)) > _LONG
    return environment.from_string((files(package) / name).read_text(encoding="utf-8"))


def cell_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    if pd.isna(value):
        return ""
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if pd.api.types.is_float(value):
        return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:z.3g}"
    return str(value)
