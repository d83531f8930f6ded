import numpy as np
import pandas as pd
import pytest

from gbfs.bags import BagSet
from gbfs.data import Dataset
from gbfs.model.tasks import TASKS
from gbfs.studies import recipe_for
from gbfs.studies.fit import Recipe
from gbfs.validation.splits import random_holdout


@pytest.fixture(scope="session")
def table():
    """Two causes, one with a close copy, and five idle columns."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(800, 7)), columns=["a", "b", *(f"idle {k}" for k in range(5))])
    X["a copy"] = X["a"] + 0.02 * random.normal(size=len(X))
    return X, pd.Series(random.logistic(size=len(X)) < 3 * X["a"] + 3 * X["b"], name="sick")


@pytest.fixture(scope="session")
def recipe(table):
    return recipe_for(*table, n_estimators=30, learning_rate=0.3, max_depth=3)


@pytest.fixture(scope="session")
def priced(table):
    members = {"scan": ("a",), "swab": ("a copy", "idle 0"), "blood": ("b", "idle 1"), "urine": ("idle 2",)}
    bags = BagSet(members, {"scan": 100, "swab": 10, "blood": 30, "urine": 5}, only_bagged=True)
    return recipe_for(*table, bags, n_estimators=30, learning_rate=0.3, max_depth=3)


@pytest.fixture(scope="session")
def recipe_of():
    def make(X, y, task="classification", bags=None, **fields):
        X, y = pd.DataFrame(X).rename(columns=str), pd.Series(y, name="y")
        fields = {"scoring": "r2" if task == "regression" else "accuracy", **fields}
        dataset = Dataset("table", str(id(X)), X, y, task, *random_holdout(TASKS[task].strata(y)), **fields)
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
