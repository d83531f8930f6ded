import numpy as np
import pandas as pd
import pytest

from gbfs.bags import BagSet
from gbfs.data import DEMOS, Dataset
from gbfs.studies.fit import Recipe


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
