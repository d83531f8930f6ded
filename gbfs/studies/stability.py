"""Stability: would other rows have given the same list, or the stand-ins of its features?"""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, islice

import numpy as np
import pandas as pd

from gbfs.data import Dataset
from gbfs.studies.fit import Recipe, iter_fit
from gbfs.studies.folds import bin_training, split_as
from gbfs.studies.stand_ins import iter_stand_ins
from gbfs.validation.progress import Progress, finish, fits_at_once, reporting, spread, threads_per_fit
from gbfs.validation.splits import Rows

_STRETCHES = 20  # of time, which are dealt whole
_GROUP_COLUMNS = ["group", "feature", "share", "group_share"]
_SUMMARIES = 50  # at most

Lists = tuple[list[str], list[str]]  # the features and the bags that one fit selected


@dataclass(frozen=True, eq=False)
class Stability:
    table: pd.DataFrame
    """A row per feature or bag that was ever selected, most often first: `kind`, `name`, and the `share` of
    the subsamples that selected it."""
    stand_ins: pd.DataFrame
    """Empty until the end. A `group` is a feature of the recipe's own fit, and those of its stand-ins that a
    subsample selected: each `feature`, its `share`, and the `group_share` that selected any of them."""
    index: float
    """Nogueira's index for features: 1 if every list is the same, 0 if they agree only as random lists would.
    NaN if every list is empty, or every list is whole."""
    bag_index: float
    n_subsamples: int
    mean_features: float


def selection_stability(recipe: Recipe, n_subsamples: int = 50, n_jobs: int | None = None) -> Stability:
    """Fit on many random halves of the rows, which keep groups and stretches of time whole."""
    return finish(iter_selection_stability(recipe, n_subsamples, fits_at_once(n_jobs, recipe.dataset.X.size)))


def iter_selection_stability(
    recipe: Recipe, n_subsamples: int = 50, n_jobs: int | None = None
) -> Iterator[Progress[Stability]]:
    """`selection_stability` with progress, and the counts so far. Leave the loop to cancel."""
    if n_subsamples < 2:
        raise ValueError(f"Stability needs at least 2 subsamples, not {n_subsamples}.")
    halves = enumerate(islice(_halves(recipe.dataset), n_subsamples))
    tasks = ((recipe, rows, seed, threads_per_fit(n_jobs)) for seed, rows in halves)
    progress = Progress[Stability](0, n_subsamples)
    selections: list[Lists] = []
    for selection in spread(_select, tasks, n_jobs):
        if selection is not None:
            selections.append(selection)
            done = len(selections)
            is_due = done % max(2, n_subsamples // _SUMMARIES) == 0 or done == n_subsamples
            progress = Progress(
                done, n_subsamples, _summarise(recipe, selections) if is_due else progress.result
            )
        yield progress
    assert progress.result
    groups = yield from reporting(_iter_groups(recipe, [set(names) for names, _ in selections]), progress)
    yield replace(progress, result=replace(progress.result, stand_ins=groups))


def stability_index(selections: Sequence[Sequence[str]], n_candidates: int) -> float:
    """1 − the variance of being selected, over what it would be for random lists of the same mean length."""
    n_lists = len(selections)
    shares = np.array(list(Counter(chain.from_iterable(selections)).values())) / n_lists
    if not 0 < shares.sum() < n_candidates:
        return np.nan
    by_chance = shares.sum() * (1 - shares.sum() / n_candidates)
    return float(1 - n_lists / (n_lists - 1) * (shares * (1 - shares)).sum() / by_chance)


def _halves(dataset: Dataset) -> Iterator[Rows]:
    """Each half is followed by the other one, so every row is used equally often."""
    if dataset.times is not None:
        stretches = dataset.times * _STRETCHES // (dataset.times[dataset.learnable].max() + 1)
        dataset = replace(dataset, groups=np.unique(stretches, return_inverse=True)[1], times=None)
    for seed in count():
        if len(folds := dataset.folds(2, seed)) < 2 and seed == 0:
            raise ValueError("There are too few rows or groups to make two halves that can each be fitted.")
        yield from (train for train, _ in folds)


def _select(recipe: Recipe, rows: Rows, seed: int, n_threads: int) -> Iterator[Lists | None]:
    half = split_as(recipe, rows, rows[:0])
    table, y = bin_training(half, n_threads)
    # A tie goes to the first column, so in a fixed order one of two copies would look perfectly stable.
    table = table.take(np.random.default_rng(seed).permutation(table.names).tolist())
    model = half.new_model().set_params(n_jobs=n_threads)
    yield from model.iter_fit(table, y)
    yield model.selected_, model.selected_bags_


def _summarise(recipe: Recipe, selections: list[Lists]) -> Stability:
    features, bags = zip(*selections, strict=True)
    table = pd.DataFrame(
        [
            (kind, name, times / len(selections))
            for kind, lists in (("feature", features), ("bag", bags))
            for name, times in Counter(chain.from_iterable(lists)).most_common()
        ],
        columns=["kind", "name", "share"],
    )
    return Stability(
        table,
        pd.DataFrame(columns=_GROUP_COLUMNS),
        stability_index(features, len(recipe.columns)),
        stability_index(bags, len(recipe.bags.members)),
        len(selections),
        float(np.mean([len(names) for names in features])),
    )


def _iter_groups(recipe: Recipe, lists: list[set[str]]) -> Generator[object, None, pd.DataFrame]:
    model = yield from iter_fit(recipe)
    for step in iter_stand_ins(recipe, model):
        yield (found := step)
    assert found
    counts, rows = Counter(chain.from_iterable(lists)), []
    groups = (
        [name, *sorted((other.name for other in win.others if counts[other.name]), key=lambda n: -counts[n])]
        for name, win in found.features.items()
    )
    for number, group in enumerate((group for group in groups if len(group) > 1), start=1):
        either = np.mean([not names.isdisjoint(group) for names in lists])
        rows += [(number, name, counts[name] / len(lists), either) for name in group]
    return pd.DataFrame(rows, columns=_GROUP_COLUMNS)
