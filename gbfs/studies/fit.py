"""From a data set, its bags and the settings to a fitted model. The app and the command line fit here."""

import copy
import threading
from collections.abc import Generator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self
from weakref import WeakKeyDictionary

import pandas as pd

from gbfs.bags import BagSet
from gbfs.data import Dataset
from gbfs.model.by_task import ESTIMATORS, Model
from gbfs.model.inputs import BinnedTable, bin_table
from gbfs.model.parameters import Settings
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
        """The features that take part."""
        return self.bags.taking_part(self.dataset.X.columns.tolist())

    @property
    def X(self) -> pd.DataFrame:
        """Every row of those features."""
        return self.dataset.X[self.columns] if self.bags.only_bagged else self.dataset.X

    @property
    def chooses_price(self) -> bool:
        """Whether a fit begins by cross-validating μ."""
        return self.settings.mu == "best" and self.settings.max_features is None

    def with_settings(self, **changes: Any) -> Self:
        return replace(self, settings=replace(self.settings, **changes))

    def without_price(self) -> Self:
        """For a study that sets μ, or the number of features, itself."""
        return self.with_settings(mu="auto", max_features=None)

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
        return ESTIMATORS[dataset.task](**parameters)


_BINS: WeakKeyDictionary[Dataset, tuple[threading.Lock, list[BinnedTable]]] = WeakKeyDictionary()
_AT_BEST: WeakKeyDictionary[Dataset, dict[tuple, Model]] = WeakKeyDictionary()


def training_rows(recipe: Recipe) -> tuple[Any, Any]:
    """The binned training table, which carries its groups and times, and its target.

    The bins are kept for as long as the data set is.
    """
    dataset, max_bins = recipe.dataset, recipe.settings.max_bins
    lock, kept = _BINS.setdefault(dataset, (threading.Lock(), []))
    with lock:
        if not kept or kept[0].max_bins != max_bins:
            table = bin_table(dataset.X.iloc[dataset.train], max_bins)
            kept[:] = [table.sampled(**dataset.structure(dataset.train))]
        table = kept[0]
    return table.take(recipe.columns) if recipe.bags.only_bagged else table, dataset.y.iloc[dataset.train]


def kept_fit(recipe: Recipe) -> Model | None:
    """The recipe's finished fit, if it chose its price. That takes dozens of fits, so it is done once."""
    return copy.copy(_AT_BEST.get(recipe.dataset, {}).get(recipe.key))


def iter_fit(recipe: Recipe) -> Generator[Model, None, Model]:
    """Fit on the training rows, yielding the same growing model often. Leave the loop to cancel."""
    if (model := kept_fit(recipe)) is None:
        dataset, model = recipe.dataset, recipe.new_model()
        eval_set = recipe.X.iloc[dataset.valid], dataset.y.iloc[dataset.valid]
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
