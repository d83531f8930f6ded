"""An answer that is its own table."""

from typing import Any

import pandas as pd

from gbfs.studies.study import Answer


class TableAnswer(Answer, pd.DataFrame):
    """A DataFrame with a finding. What is derived from it is a plain one, since the finding may not hold."""

    def __init__(self, table: pd.DataFrame, **facts: Any) -> None:
        """A subclass lists the names of its `facts` in `_metadata`, for pandas."""
        super().__init__(table)
        vars(self).update(facts)

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self)
