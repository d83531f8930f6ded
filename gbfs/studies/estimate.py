"""From a recipe's models to their held-out predictions, as `gbfs.validation` scores them."""

from collections.abc import Generator
from dataclasses import replace

import pandas as pd

from gbfs.data import Dataset
from gbfs.studies.fit import Model, Recipe
from gbfs.validation.held_out import Estimate, HeldOut
from gbfs.validation.intervals import iter_interval_of
from gbfs.validation.progress import reporting
from gbfs.validation.splits import Rows


def predict_valid(recipe: Recipe, model: Model) -> pd.DataFrame:
    X = recipe.dataset.X.iloc[recipe.dataset.valid][recipe.columns]
    if recipe.dataset.task == "regression":
        return pd.DataFrame(model.predict(X))
    return pd.DataFrame(model.predict_proba(X), columns=model.classes_)


def pooled(dataset: Dataset, tested: list[Rows], predictions: list[pd.DataFrame]) -> HeldOut:
    """The predictions of one split or of several folds, in one table."""
    # A class that a fold never trained on gets no probability there.
    return HeldOut(dataset, tested, pd.concat(predictions).fillna(0.0).sort_index(axis="columns"))


def iter_interval(held_out: HeldOut) -> Generator[Estimate, None, Estimate]:
    """Yield the score, and at last yield and return the score with its interval."""
    yield (estimate := held_out.estimate)
    ends, basis = yield from reporting(iter_interval_of(held_out), estimate)
    yield (estimate := replace(estimate, interval=ends, basis=basis))
    return estimate
