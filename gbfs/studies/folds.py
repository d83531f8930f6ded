"""Cross-validation for the studies: folds that are binned once, and how a fit, or guessing, does on them."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TypeVar

import numpy as np
import pandas as pd

from gbfs.bags import BagSet, relearn
from gbfs.data import Dataset
from gbfs.model.inputs import BinnedTable, bin_table
from gbfs.model.metrics import METRICS
from gbfs.model.parameters import Settings
from gbfs.model.rehearsal import longer_steps
from gbfs.studies.fit import Model, Recipe, as_training, training_rows
from gbfs.validation.paired import fold_mean, paired_interval
from gbfs.validation.progress import Progress, spread, threads_per_fit
from gbfs.validation.splits import Rows

Case = TypeVar("Case")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Outcome:
    """How one fit did on its fold's held-out rows."""

    rows: float  # counted by their weights
    loss: float  # the task's
    score: float
    selected: tuple[str, ...]
    selected_bags: tuple[str, ...]
    mu: float = 0.0
    min_split_gain: float = 0.0


@dataclass(frozen=True, eq=False)
class Fold:
    """Binned training rows, and a recipe whose data set is the held-out rows alone."""

    table: BinnedTable
    y: pd.Series
    held_out: Recipe
    n_threads: int = -1

    def __sizeof__(self) -> int:
        """About a byte a value. Told that a fold is large, a cluster keeps it from one task to the next."""
        return self.table.shape[0] * self.table.shape[1]

    @property
    def bags(self) -> BagSet:
        """The study's bags, with any learned ones found again from this fold's training rows."""
        return self.held_out.bags

    def settings_of(self, fit: Outcome) -> Settings:
        """Those that a fit on this fold settled on."""
        return self.held_out.as_chosen(fit.mu, fit.min_split_gain).settings

    def iter_settled(self) -> Generator[None, None, Settings]:
        """With the price that these rows choose, without bags so that it favours none.

        Where no price is recommended, the noise floor serves. So it does for a number of bags.
        """
        recipe = replace(self.held_out, bags=BagSet())
        model = recipe.new_refit(self.n_threads)
        if recipe.chooses_price:
            yield from model.iter_fit(self.table, self.y)
            if not model.chose_nothing_:
                return recipe.as_chosen(model.mu_, model.min_split_gain_).settings
        elif recipe.settings.max_features or (recipe.settings.mu != "auto" and not recipe.settings.max_bags):
            return recipe.settings
        return replace(recipe.settings, mu=model.noise_floor(self.table, self.y))

    def iter_outcome(
        self, bags: BagSet, settings: Settings | None = None, columns: list[str] | None = None
    ) -> Iterator[Outcome | None]:
        """Fit with these bags, and on `columns` if given: yield None after each tree, then the outcome."""
        recipe = Recipe(self.held_out.dataset, bags, settings or self.held_out.settings)
        recipe = recipe if columns is None else keeping(recipe, columns)
        table = self.table if len(recipe.columns) == self.table.shape[1] else self.table.take(recipe.columns)
        model = recipe.new_refit(self.n_threads)
        yield from model.iter_fit(table, self.y)
        yield _outcome(recipe, model)


def keeping(recipe: Recipe, columns: list[str]) -> Recipe:
    """The recipe on these columns and the covariates alone. With neither, it fits the constant model."""
    if not (columns := recipe.with_covariates(columns)):  # a model needs a column, but need not afford a tree
        recipe, columns = recipe.without_price().with_settings(mu=1.0, lam=1e100), recipe.columns[:1]
    dataset = replace(recipe.dataset, X=recipe.dataset.X[columns])
    return Recipe(dataset, recipe.bags.within(columns), recipe.settings)


def in_strides(recipe: Recipe, step: float = 0.4) -> Recipe:
    """With longer steps and as many times fewer rounds, for fits that are only set against others."""
    is_capped = recipe.settings.epsilon is not None  # a cap is counted in steps
    return recipe if is_capped else recipe.with_settings(**longer_steps(recipe.settings, step))


def on_rows(recipe: Recipe, rows: Rows) -> Recipe:
    """The recipe on a data set that has these rows, all for training, and knows nothing of the others.

    Rows of a second file are never among them.
    """
    whole = recipe.dataset
    rows = rows[np.isin(rows, whole.learnable)]
    X, y, every = whole.X.iloc[rows], whole.y.iloc[rows], np.arange(len(rows))
    part = replace(whole, X=X, y=y, train=every, valid=every[:0], rows=None, external=False)
    return replace(recipe, dataset=replace(part, **whole.structure(rows), weights=whole.weights_of(rows)))


def fold_recipes(recipe: Recipe, n_folds: int = 5, seed: int = 0) -> Iterator[Recipe]:
    """The recipe once for each fold, following the data set's groups or time, with its bags relearned."""
    if n_folds < 2:
        raise ValueError(f"Cross-validation needs at least 2 folds, not {n_folds}.")
    for train, test in recipe.dataset.folds(n_folds, seed):
        if len(test) == 0:
            raise ValueError("There are too few rows, groups or moments to keep some aside for testing.")
        yield split_as(recipe, train, test)


def split_as(recipe: Recipe, train: Rows, test: Rows) -> Recipe:
    """The recipe with another split, and with its learned bags found again from `train`."""
    dataset, bags = replace(recipe.dataset, train=train, valid=test), recipe.bags
    return Recipe(dataset, relearn(bags, dataset.X.iloc[train]) if bags.learned else bags, recipe.settings)


def cross_validate(
    recipe: Recipe,
    cases: Sequence[Case],
    run: Callable[[Fold, Case], Iterator[Outcome | None]],
    summarise: Callable[[list[list[Outcome]]], Result | None],
    n_folds: int = 5,
    n_jobs: int | None = None,
    shares_floor: bool = False,
) -> Iterator[Progress[Result]]:
    """Run every case on every fold, a case at a time, and summarise those that are complete.

    `summarise` gets a list of outcomes, one for each fold, for each of the first cases. `n_jobs` is as
    for `spread`. If the recipe chooses its price, each fold does so once, for all cases. With
    `shares_floor`, which suits cases that have the same columns, it finds its noise floor once too.
    """
    folds = []
    for fold_recipe in fold_recipes(recipe, n_folds):
        yield Progress(0, len(cases) * n_folds)
        folds.append(bin_fold(fold_recipe, threads_per_fit(n_jobs)))
    if recipe.chooses_price or shares_floor:
        priced = []
        for settings in spread(_iter_choice, [(fold,) for fold in folds], n_jobs):
            priced += [settings] if settings else []
            yield Progress(0, len(cases) * len(folds))
        folds = [
            replace(fold, held_out=replace(fold.held_out, settings=settings))
            for fold, settings in zip(folds, priced, strict=True)
        ]

    steps = spread(run, ((fold, case) for case, fold in product(cases, folds)), n_jobs)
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


def _iter_choice(fold: Fold) -> Iterator[Settings | None]:
    settings = yield from fold.iter_settled()
    yield settings


def choice_method(recipe: Recipe) -> str:
    """What `cross_validate` does about μ, to end a methods paragraph."""
    return " Each fold chose μ once, on its training rows and without bags." * recipe.chooses_price


def averaged(outcomes: Sequence[Sequence[Outcome]]) -> pd.DataFrame:
    """A row per case: `score` and `loss` over its folds' rows, and the mean `n_features` and `n_bags`."""
    rows = np.array([outcome.rows for outcome in outcomes[0]])
    values = np.array(
        [[(o.score, o.loss, len(o.selected), len(o.selected_bags)) for o in case] for case in outcomes]
    )
    return pd.DataFrame(
        fold_mean(values.transpose(0, 2, 1), rows), columns=["score", "loss", "n_features", "n_bags"]
    )


def bin_training(recipe: Recipe, n_threads: int = -1) -> tuple[BinnedTable, pd.Series]:
    """`training_rows`, for rows that are used once, so that their bins need not be kept."""
    dataset, max_bins = recipe.dataset, recipe.settings.max_bins
    table = bin_table(recipe.X.iloc[dataset.train], max_bins, n_threads, dataset.covariates or None)
    return as_training(table, dataset)


def bin_fold(recipe: Recipe, n_threads: int) -> Fold:
    """`n_threads` is for the fits on it. Folds are binned one at a time, so that takes every core."""
    whole, test = recipe.dataset, recipe.dataset.valid
    X, y, rows = whole.X.iloc[test][recipe.columns], whole.y.iloc[test], np.arange(len(test))
    held_out = replace(whole, X=X, y=y, train=rows[:0], valid=rows, groups=None, times=None)
    held_out = replace(held_out, weights=whole.weights_of(test))
    return Fold(*training_rows(recipe), replace(recipe, dataset=held_out), n_threads)


def _outcome(recipe: Recipe, model: Model) -> Outcome:
    dataset, y = recipe.dataset, recipe.dataset.y
    prediction = dataset.task.predict(model, recipe.X)
    loss = dataset.task.loss(y, prediction, dataset.weights)
    value = dataset.metric.score(y, prediction, dataset.positive, dataset.weights)
    size = len(y) if dataset.weights is None else float(dataset.weights.sum())
    chosen = model.mu_, model.min_split_gain_
    return Outcome(size, loss, value, tuple(model.selected_), tuple(model.selected_bags_), *chosen)


def folds_text(dataset: Dataset) -> str:
    """Cross-validation, for someone who has not met it."""
    if dataset.times is not None:
        return "Each of up to five folds learns from earlier rows and is tested on the next stretch of time."
    whose = "the first file's" if dataset.external else "the"
    if dataset.groups is not None:
        return f"Each of up to five folds is tested on some of {whose} groups, and learns from the rest."
    return f"Each of five folds is tested on a fifth of {whose} rows, and learns from the rest."


def folds_method(dataset: Dataset, n_folds: int = 5) -> str:
    """The same, for a methods paragraph."""
    count = len(dataset.folds(n_folds))
    if dataset.times is not None:
        return f"{count}-fold forward-chaining cross-validation in order of time"
    return f"{'stratified' if dataset.groups is None else 'grouped'} {count}-fold cross-validation"


def chance_in_folds(dataset: Dataset, n_folds: int) -> float:
    return dataset.chance(test for _, test in dataset.folds(n_folds))


def iter_guess(fold: Fold) -> Iterator[Outcome | None]:
    """The constant model's outcome. It buys nothing, so no noise floor need be found."""
    return fold.iter_outcome(BagSet(), replace(fold.held_out.settings, mu=1.0), [])


def is_clearly_above(fits: Sequence[Outcome], chance: float) -> bool:
    leads = np.array([fit.score for fit in fits]) - chance
    return bool(paired_interval(leads, [fit.rows for fit in fits])["low"] > 0)


def against_guessing(value: float, chance: float, scoring: str, is_clear: bool = True) -> str:
    """As in "accuracy is 66.0%, no better than guessing (72.0%)"."""
    metric = METRICS[scoring]
    ours, guess = metric.text(value), metric.text(chance)
    if value <= chance or ours == guess:
        return f"{metric.label} is {ours}, no better than guessing ({guess})"
    rest = f"where guessing gives {guess}" if is_clear else f"not clearly better than guessing ({guess})"
    return f"{metric.label} is {ours}, {rest}"
