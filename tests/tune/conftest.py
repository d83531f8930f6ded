import numpy as np
import pandas as pd
import pytest

from gbfs.bags import BagSet
from gbfs.studies import recipe_for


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
