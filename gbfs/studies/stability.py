"""Stability: would other rows have given the same list, or the stand-ins of its features?"""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count, cycle, islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbfs.data import Dataset
from gbfs.figures.rows import bars_figure
from gbfs.figures.style import Figure
from gbfs.figures.text import some
from gbfs.model.inputs import BinnedTable
from gbfs.model.parameters import Settings
from gbfs.studies.fit import Recipe, iter_fit, training_rows
from gbfs.studies.folds import split_as
from gbfs.studies.forecast import CHOICE_FITS, choice_seconds, fit_seconds
from gbfs.studies.stand_ins import stand_ins
from gbfs.studies.study import N_JOBS, Answer, Finding, Option, Study
from gbfs.validation.progress import Progress, reporting, spread, threads_per_fit
from gbfs.validation.splits import Rows
from gbfs.words import amount, shorten

_CHOOSING = 8  # halves that choose a recommended price. The others take those choices in turn.
_STRETCHES = 20  # of time, which are dealt whole
_GROUP_COLUMNS = ["group", "feature", "share", "group_share"]
_SUMMARIES = 50  # at most
_ROWS = 12  # of a chart
_WORDS = (0.75, "stable"), (0.4, "fairly stable"), (-np.inf, "unstable")


class _Half(NamedTuple):
    features: list[str]
    bags: list[str]
    chosen: Settings | None  # what its fit settled on, or None if no price beat guessing


@dataclass(frozen=True, eq=False)
class Stability(Answer):
    title = "How stable is the list?"

    recipe: Recipe = field(repr=False)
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

    @property
    def finding(self) -> Finding:
        if self.mean_features == 0:
            return Finding("No half kept any feature.", "Lower the price μ to see which come closest.")
        if np.isnan(self.index):
            return Finding("Every half kept every feature.", "Raise the price μ to make it choose.")
        word = next(word for least, word in _WORDS if self.index >= least)
        bags = "" if np.isnan(self.bag_index) else f", and {self.bag_index:z.2f} for bags"
        kept = f"A half keeps {amount(round(self.mean_features, 1))} features on average."
        return Finding(f"The list is {word}:", f"index {self.index:z.2f} of 1{bags}. {kept}")

    @property
    def figures(self) -> list[Figure]:
        """For features, and for bags if there are any."""
        figures, bags = [], self.recipe.bags
        for kind in ("feature", "bag")[: 1 + bool(bags.members)]:
            table = self.table[self.table["kind"] == kind]
            more = f" (first {_ROWS} of {len(table):,})" if len(table) > _ROWS else ""
            shown = table.head(_ROWS)
            labels = [f"{share:.0%}" for share in shown["share"]]
            title = f"How often each {kind} is kept{more}" if len(table) else f"No {kind} was ever kept"
            figures.append(bars_figure(title, shown, shown["share"], labels, bags, most=1))
        return figures

    @property
    def notes(self) -> list[str]:
        """A sentence for each group of stand-ins, and last a caution."""
        sentences = []
        for _, group in self.stand_ins.groupby("group"):
            first, *others = (f"{shorten(row.feature, 30)} ({row.share:.0%})" for row in group.itertuples())
            share = group["group_share"].iloc[0]
            sentences.append(f"{share:.0%} of the halves keep {first} or a stand-in: {some(others, 5)}")
        return [
            *sentences,
            "The index is 1 if every half gives the same list, and 0 if the lists agree no more than random "
            "ones. Half of the rows can pay for fewer features than all of them, so weak features show up "
            "less often here.",
        ]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"Share of the halves that kept each": self.table.groupby("kind").head(50)}

    @property
    def method(self) -> str:
        shared = f" The first {_CHOOSING} halves each chose μ, and the rest took those prices in turn."
        return (
            f"Selection was repeated on {self.n_subsamples} random halves of the rows, drawn as "
            "complementary pairs, and summarised by the stability index of Nogueira, Sechidis and Brown."
        ) + shared * (self.recipe.chooses_price and self.n_subsamples > _CHOOSING)


def iter_selection_stability(
    recipe: Recipe, n_subsamples: int = 50, n_jobs: int | None = None
) -> Iterator[Progress[Stability]]:
    """Fit on many random halves of the rows, which keep groups and stretches of time whole."""
    if n_subsamples < 2:
        raise ValueError(f"Stability needs at least 2 subsamples, not {n_subsamples}.")
    halves = enumerate(islice(_halves(recipe.dataset), n_subsamples))
    # The bins owe nothing to the target, and no row is held out, so all halves can share them.
    every = recipe.dataset.learnable
    yield Progress(0, n_subsamples)
    table, _ = training_rows(replace(recipe, dataset=replace(recipe.dataset, train=every)))
    progress = Progress[Stability](0, n_subsamples)
    selections: list[_Half] = []
    n_choosing = min(_CHOOSING, n_subsamples) * recipe.chooses_price
    work = np.cumsum(1 + CHOICE_FITS * (np.arange(n_subsamples) < n_choosing))

    def fits(count: int, choices: Sequence[Settings | None]) -> Iterator[_Half | None]:
        some = zip(islice(halves, count), cycle(choices), strict=False)
        tasks = (
            (table, recipe, chosen, rows, seed, threads_per_fit(n_jobs)) for (seed, rows), chosen in some
        )
        return spread(_select, tasks, n_jobs)

    def all_fits() -> Iterator[_Half | None]:
        yield from fits(n_choosing, [recipe.settings])
        yield from fits(n_subsamples - n_choosing, [half.chosen for half in selections] or [recipe.settings])

    for selection in all_fits():
        if selection is not None:
            selections.append(selection)
            done = len(selections)
            is_due = done % max(2, n_subsamples // _SUMMARIES) == 0 or done == n_subsamples
            result = _summarise(recipe, selections) if is_due else progress.result
            progress = Progress(done, n_subsamples, result, share=work[done - 1] / work[-1])
        yield progress
    assert progress.result
    groups = yield from reporting(_iter_groups(recipe, [set(half.features) for half in selections]), progress)
    yield replace(progress, result=replace(progress.result, stand_ins=groups))


def _seconds(recipe: Recipe, n_subsamples: int, **_: object) -> float:
    return n_subsamples * fit_seconds(recipe) + min(_CHOOSING, n_subsamples) * choice_seconds(recipe)


selection_stability = Study(
    iter_selection_stability,
    Stability,
    _seconds,
    [Option("n_subsamples", int, "the number of halves"), N_JOBS],
)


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


def _select(
    table: BinnedTable, recipe: Recipe, settings: Settings | None, rows: Rows, seed: int, n_threads: int
) -> Iterator[_Half | None]:
    if settings is None:
        yield _Half([], [], None)
        return
    half = split_as(replace(recipe, settings=settings), rows, rows[:0])
    y = recipe.dataset.y.iloc[rows]
    # A tie goes to the first column, so in a fixed order one of two copies would look perfectly stable.
    table = table.of_rows(rows).take(np.random.default_rng(seed).permutation(table.names).tolist())
    model = half.new_refit(n_threads)
    yield from model.iter_fit(table, y)
    chosen = None if model.chose_nothing_ else half.as_chosen(model.mu_, model.min_split_gain_).settings
    yield _Half(model.selected_, model.selected_bags_, chosen)


def _summarise(recipe: Recipe, selections: list[_Half]) -> Stability:
    features, bags, _ = zip(*selections, strict=True)
    table = pd.DataFrame(
        [
            (kind, name, times / len(selections))
            for kind, lists in (("feature", features), ("bag", bags))
            for name, times in Counter(chain.from_iterable(lists)).most_common()
        ],
        columns=["kind", "name", "share"],
    )
    return Stability(
        recipe,
        table,
        pd.DataFrame(columns=_GROUP_COLUMNS),
        stability_index(features, len(recipe.candidates)),
        stability_index(bags, len(recipe.bags.members)),
        len(selections),
        float(np.mean([len(names) for names in features])),
    )


def _iter_groups(recipe: Recipe, lists: list[set[str]]) -> Generator[object, None, pd.DataFrame]:
    model = yield from iter_fit(recipe)
    for step in stand_ins.steps(recipe, model):
        yield (found := step.result)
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
