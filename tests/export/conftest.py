import numpy as np
import pandas as pd
import pytest

from gbfs.bags import BagSet
from gbfs.data import Choices, DataFile, Source
from gbfs.export.result import Result
from gbfs.model.parameters import Settings
from gbfs.studies.final import final_result
from gbfs.studies.fit import Recipe, fit


@pytest.fixture(scope="session")
def names():
    """Column names that mean something to a spreadsheet, a browser, Markdown or Python."""
    return ["=1+1", "<b>x</b>", "![a](b)", 'a"b', "'''\\ {0} 温度", "</script><i>y</i>"]


@pytest.fixture(scope="session")
def table(names):
    """Every named column matters, "twin" copies the first, and two rows have no target."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(600, 8)).round(3), columns=[*names, "noise 1", "noise 2"])
    table["=y"] = np.where(table[names].sum(axis=1) > 0, "<u>ill</u>", "=well")
    table.loc[[3, 10], "=y"] = None
    table["twin"] = table[names[0]]
    table.insert(0, "patient", [f"P{row // 3}" for row in range(600)])
    table["day"] = pd.date_range("2020-01-01", periods=600)
    return table


@pytest.fixture(scope="session")
def source(table):
    return Source(DataFile("<s>lab.csv", table.to_csv(index=False).encode()), Choices("=y"))


@pytest.fixture(scope="session")
def result_of():
    def make(source, bags=None, **settings):
        is_file = isinstance(source, Source)
        dataset = source.dataset() if is_file else source
        recipe = Recipe(dataset, bags or BagSet(), Settings(**{"n_estimators": 40, **settings}))
        return Result.of(recipe, fit(recipe), source if is_file else None, dataset.notes)

    return make


@pytest.fixture(scope="session")
def result(result_of, source, names):
    return result_of(source, BagSet({"@<em>bag</em>": tuple(names[1:3])}))


@pytest.fixture(scope="session")
def final(result):
    return final_result(result.recipe.with_settings(n_estimators=12, learning_rate=0.5), 3, n_folds=2)
