"""Cross-validation for the studies: folds that are binned once, and fits that are spread through joblib."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Generic, TypeVar

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs

from gbfs.bags import BagSet, relearn
from gbfs.inputs import BinnedTable
from gbfs.scores import score
from gbfs.settings import Settings
from gbfs.studies.fit import Model, Recipe, last, training_rows

Case = TypeVar("Case")
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Progress(Generic[Result]):
    """What a study yields: how many of its fits are done, and its result so far. The last one is whole."""

    done: int
    total: int
    result: Result | None = None


@dataclass(frozen=True)
class Outcome:
    """How one fit did on its fold's held-out rows."""

    rows: int
    loss: float
    """The mean log loss, or for regression the mean squared error."""
    score: float
    selected: tuple[str, ...]
    selected_bags: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Fold:
    """Binned training rows, and a recipe whose data set is the held-out rows alone."""

    table: BinnedTable
    y: pd.Series
    held_out: Recipe
    n_threads: int = -1

    @property
    def bags(self) -> BagSet:
        """The study's bags, with any learned ones found again from this fold's training rows."""
        return self.held_out.bags

    def iter_outcome(self, bags: BagSet, settings: Settings | None = None) -> Iterator[Outcome | None]:
        """Fit with these bags: yield None after each tree, then the outcome."""
        recipe = Recipe(self.held_out.dataset, bags, settings or self.held_out.settings)
        table = self.table if len(recipe.columns) == self.table.shape[1] else self.table.take(recipe.columns)
        model = recipe.new_model().set_params(n_jobs=self.n_threads)
        yield from model.iter_fit(table, self.y)
        yield _outcome(recipe, model)


def fold_recipes(recipe: Recipe, n_folds: int = 5) -> Iterator[Recipe]:
    """The recipe once for each fold, following the data set's groups or time, with its bags relearned."""
    if n_folds < 2:
        raise ValueError(f"Cross-validation needs at least 2 folds, not {n_folds}.")
    for train, test in recipe.dataset.folds(n_folds):
        dataset, bags = replace(recipe.dataset, train=train, valid=test), recipe.bags
        yield Recipe(dataset, relearn(bags, dataset.X.iloc[train]) if bags.learned else bags, recipe.settings)


def cross_validate(
    recipe: Recipe,
    cases: Sequence[Case],
    run: Callable[[Fold, Case], Iterator[Outcome | None]],
    summarise: Callable[[list[list[Outcome]]], Result],
    n_folds: int = 5,
    n_jobs: int | None = None,
) -> Iterator[Progress[Result]]:
    """Run every case on every fold, a case at a time, and summarise those that are complete.

    `summarise` gets a list of outcomes, one for each fold, for each of the first cases. `n_jobs` is
    joblib's, so `joblib.parallel_config` chooses the backend; threads are the default. With one job this
    yields after every tree and works only while it is asked to. Leave the loop to cancel.
    """
    is_serial = effective_n_jobs(n_jobs) == 1
    folds = []
    for fold_recipe in fold_recipes(recipe, n_folds):
        yield Progress(0, len(cases) * n_folds)
        folds.append(_binned(fold_recipe, n_threads=-1 if is_serial else 1))

    pairs = ((fold, case) for case, fold in product(cases, folds))
    steps: Generator[Outcome | None]
    if is_serial:
        steps = (step for fold, case in pairs for step in run(fold, case))
    else:
        spread = Parallel(n_jobs, prefer="threads", return_as="generator")
        steps = spread(delayed(_finish)(run, fold, case) for fold, case in pairs)

    progress: Progress[Result] = Progress(0, len(cases) * len(folds))
    complete: list[list[Outcome]] = []
    begun: list[Outcome] = []
    for outcome in steps:
        if outcome is not None:
            progress = replace(progress, done=progress.done + 1)
            begun.append(outcome)
        if len(begun) == len(folds):
            complete.append(begun)
            begun = []
            # With thousands of cases, a summary after each would cost more than the fits.
            if len(complete) % (1 + len(cases) // 100) == 0 or len(complete) == len(cases):
                progress = replace(progress, result=summarise(complete))
        yield progress


def averaged(outcomes: Sequence[Sequence[Outcome]]) -> pd.DataFrame:
    """A row per case: `score` and `loss` over its folds' rows, and the mean `n_features` and `n_bags`."""
    rows = np.array([outcome.rows for outcome in outcomes[0]])
    values = np.array(
        [[(o.score, o.loss, len(o.selected), len(o.selected_bags)) for o in case] for case in outcomes]
    )
    # A fold with one class only has no AUC.
    means = np.ma.filled(np.ma.average(np.ma.masked_invalid(values), axis=1, weights=rows), np.nan)
    return pd.DataFrame(means, columns=["score", "loss", "n_features", "n_bags"])


def _binned(recipe: Recipe, n_threads: int) -> Fold:
    whole, test = recipe.dataset, recipe.dataset.valid
    X, y, rows = whole.X.iloc[test][recipe.columns], whole.y.iloc[test], np.arange(len(test))
    held_out = replace(whole, X=X, y=y, train=rows[:0], valid=rows, groups=None, times=None)
    table, y_train = training_rows(recipe)
    return Fold(table, y_train, replace(recipe, dataset=held_out), n_threads)


def _finish(run: Callable[[Fold, Case], Iterator[Outcome | None]], fold: Fold, case: Case) -> Outcome | None:
    return last(run(fold, case))


def _outcome(recipe: Recipe, model: Model) -> Outcome:
    dataset = recipe.dataset
    X, y = dataset.X if len(recipe.columns) == dataset.X.shape[1] else dataset.X[recipe.columns], dataset.y
    if dataset.task == "regression":
        prediction = model.predict(X)
        loss, value = np.mean((y.to_numpy(float) - prediction) ** 2), score("r2", y, prediction)
    else:
        chances = model.predict_proba(X)
        truth = pd.Index(model.classes_).get_indexer(y)
        # No fit can foresee a class that its fold never trained on, so such rows tell no two fits apart.
        seen = np.flatnonzero(truth >= 0)
        loss = -np.log(np.maximum(chances[seen, truth[seen]], 1e-15)).sum() / max(1, len(seen))
        value = score(dataset.scoring, y, chances, model.classes_, dataset.positive)
    return Outcome(len(y), float(loss), value, tuple(model.selected_), tuple(model.selected_bags_))
