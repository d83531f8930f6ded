import numpy as np
import pandas as pd
import pytest

from gbfs.bags import BagSet
from gbfs.data import Dataset
from gbfs.data.splitting import random_holdout, strata_of
from gbfs.studies.fit import Recipe


@pytest.fixture(scope="session")
def recipe_of():
    def make(X, y, task="classification", bags=None, **fields):
        X, y = pd.DataFrame(X).rename(columns=str), pd.Series(y, name="y")
        fields = {"scoring": "r2" if task == "regression" else "accuracy", **fields}
        dataset = Dataset("table", str(id(X)), X, y, task, *random_holdout(strata_of(y, task)), **fields)
        return Recipe(dataset, bags or BagSet())

    return make


@pytest.fixture(scope="session")
def untidy():
    """A table in which "huge", "gappy" and "colour" matter, and the signal that they add up to."""
    random, n = np.random.default_rng(0), 400
    a, b = random.normal(size=(2, n))
    colour = random.choice(["red", "green", "blue"], n)
    X = pd.DataFrame(
        {
            "constant": 0.1,
            "empty": np.nan,
            "loud": 1e6 * random.normal(size=n),
            "word": random.choice(list("abcdefgh"), n),
            "flag": random.random(n) < 0.5,
            "huge": 1e9 + 1e-3 * a,
            "gappy": pd.array(np.where(random.random(n) < 0.1, np.nan, b), "Float64"),
            "colour": pd.Categorical(np.where(random.random(n) < 0.05, None, colour)),
        }
    )
    return X, a + b + 2 * (colour == "green")
