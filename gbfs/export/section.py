"""One part of the report, and a study that becomes one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from gbfs.studies.fit import Recipe


@dataclass(frozen=True, eq=False)
class Section:
    """All of its text is plain: the report escapes it. Figures are escaped as they are for the app."""

    title: str
    paragraphs: Sequence[str] = ()  # the finding, in words
    figures: Sequence[Any] = ()  # Plotly figures or their dicts; `layout.height` is kept
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # by caption; the index is not shown
    method: str = ""  # for the methods paragraph: what was done, on which rows


@dataclass(frozen=True, eq=False)
class Study:
    recipe: Recipe  # what it was run with
    result: Any
    describe: Callable[[Any], Section]
