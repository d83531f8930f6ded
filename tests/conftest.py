import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from gbfs.bags import BagSet
from gbfs.data import DEMOS, Dataset
from gbfs.studies.fit import Recipe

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


@pytest.fixture(scope="session")
def sensors():
    return Recipe(DEMOS["sensors"].load())


@pytest.fixture(scope="session")
def bagged_sensors(sensors):
    return Recipe(sensors.dataset, BagSet(sensors.dataset.bags))


@pytest.fixture(scope="session")
def make_dataset():
    """A data set whose every fourth row is for validation."""

    def make(X, y, task="classification", name="table", **more):
        X, rows = pd.DataFrame(X).rename(columns=str), np.arange(len(y))
        y = pd.Series(y, name="target")
        key = f"{list(X)} {pd.util.hash_pandas_object(X.assign(target=y)).sum()}"
        more.setdefault("scoring", "accuracy" if task == "classification" else "r2")
        return Dataset(name, key, X, y, task, rows[rows % 4 > 0], rows[rows % 4 == 0], **more)

    return make


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
