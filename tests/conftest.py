import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data, which holds sets/ and wild/."""
    folder = os.environ.get("GBFS_TEST_DATA")
    if not folder:
        pytest.skip("GBFS_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def load_set(data_dir):
    """Load one of the public sets by name, as (X, y)."""

    def load(name):
        table = pd.read_parquet(data_dir / "sets" / f"{name}.parquet")
        return table.drop(columns="target"), table["target"]

    return load
