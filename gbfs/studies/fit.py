"""From a data set, its bags and the settings to a fitted model. The app and the command line fit here."""

import copy
from collections.abc import Generator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self
from weakref import WeakKeyDictionary

import pandas as pd

from gbfs.bags import BagSet
from gbfs.data import Dataset
from gbfs.model.by_task import ESTIMATORS, Model
from gbfs.model.inputs import BinnedTable
from gbfs.model.parameters import Settings
from gbfs.studies.bins import binned_rows
from gbfs.validation.progress import last

_MOST_KEPT = 8  # fits at the recommended price, for each data set


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a fit."""

    dataset: Dataset
    bags: BagSet = field(default_factory=BagSet)
    settings: Settings = field(default_factory=Settings)

    @property
    def key(self) -> tuple[str, str, Settings]:
        return self.dataset.key, self.bags.key, self.settings

    @cached_property
    def columns(self) -> list[str]:
        """The columns that a fit is given: the features that take part, and the covariates."""
        return self.with_covariates(self.candidates)

    @cached_property
    def candidates(self) -> list[str]:
        """The features that may be selected."""
        return self.bags.taking_part(self.dataset.candidates)

    def with_covariates(self, columns: list[str]) -> list[str]:
        """These columns and the covariates, which stay in however a study narrows the table."""
        if not (covariates := self.dataset.covariates):
            return columns
        every = self.dataset.X.columns
        return every[every.isin([*columns, *covariates])].tolist()

    @property
    def X(self) -> pd.DataFrame:
        """Every row of `columns`."""
        return self.dataset.X[self.columns] if self.bags.only_bagged else self.dataset.X

    @property
    def chooses_price(self) -> bool:
        """Whether a fit begins by cross-validating μ."""
        return self.settings.mu == "best" and not self.settings.is_counted

    def with_settings(self, **changes: Any) -> Self:
        return replace(self, settings=replace(self.settings, **changes))

    def without_price(self) -> Self:
        """For a study that sets μ, or the number of features, itself."""
        return replace(self, settings=self.settings.at_price("auto"))

    def as_chosen(self, mu: float, min_split_gain: float) -> Self:
        """With what a fit of this recipe settled on, so that refits need not choose again."""
        changes = {"min_split_gain": min_split_gain} if self.chooses_price else {}
        return self.with_settings(mu=mu, **changes)

    def with_everything_free(self) -> Self:
        """Plain boosting on the same columns: what a selection is measured against."""
        bags = BagSet({"all": tuple(self.columns)}, only_bagged=True) if self.bags.only_bagged else BagSet()
        free, lam = replace(self.without_price(), bags=bags), min(self.settings.lam, Settings.lam)
        return free.with_settings(mu=0.0, epsilon=None, member_share=0.0, lam=lam)

    def new_model(self) -> Model:
        dataset, parameters = self.dataset, self.settings.parameters() | self.bags.parameters()
        if dataset.task.has_classes:
            parameters |= {"scoring": dataset.scoring, "pos_label": dataset.positive}
        if dataset.covariates:
            parameters |= {"adjust_for": list(dataset.covariates)}
        return ESTIMATORS[dataset.task](**parameters)

    def new_refit(self, n_threads: int) -> Model:
        """A model whose history nobody reads, so it keeps the score that takes least time."""
        task, model = self.dataset.task, self.new_model().set_params(n_jobs=n_threads)
        return model.set_params(scoring=task.metrics[0].name) if task.has_classes else model


_AT_BEST: WeakKeyDictionary[Dataset, dict[tuple, Model]] = WeakKeyDictionary()


def training_rows(recipe: Recipe, n_threads: int = -1) -> tuple[BinnedTable, pd.Series]:
    """The binned training table, which carries its groups, times and weights, and its target."""
    dataset = recipe.dataset
    table = binned_rows(dataset.X, dataset.train, recipe.settings.max_bins, n_threads, dataset.covariates)
    return as_training(table.take(recipe.columns) if recipe.bags.only_bagged else table, dataset)


def as_training(table: BinnedTable, dataset: Dataset) -> tuple[BinnedTable, pd.Series]:
    train = dataset.train
    return table.sampled(**dataset.structure(train), weights=dataset.weights_of(train)), dataset.y.iloc[train]


def kept_fit(recipe: Recipe) -> Model | None:
    """The recipe's finished fit, if it chose its price. That takes dozens of fits, so it is done once."""
    return copy.copy(_AT_BEST.get(recipe.dataset, {}).get(recipe.key))


def iter_fit(recipe: Recipe) -> Generator[Model, None, Model]:
    """Fit on the training rows, yielding the same growing model often. Leave the loop to cancel."""
    if (model := kept_fit(recipe)) is None:
        dataset, model = recipe.dataset, recipe.new_model()
        valid = dataset.valid
        eval_set = recipe.X.iloc[valid], dataset.y.iloc[valid], dataset.weights_of(valid)
        for _ in model.iter_fit(*training_rows(recipe), eval_set=eval_set):
            yield model
        if recipe.chooses_price:
            fits = [*_AT_BEST.get(dataset, {}).items(), (recipe.key, copy.copy(model))]
            _AT_BEST[dataset] = dict(fits[-_MOST_KEPT:])
    yield model
    return model


def fit(recipe: Recipe) -> Model:
    return last(iter_fit(recipe))


def noise_floor(recipe: Recipe) -> float:
    """The μ that "auto" stands for."""
    return recipe.new_model().noise_floor(*training_rows(recipe))
