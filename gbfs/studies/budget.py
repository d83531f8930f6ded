"""The best set for a budget or a tolerated loss, scored on rows that did not choose it."""

from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pandas as pd

from gbfs.bags import BagSet
from gbfs.data import Dataset
from gbfs.figures.budget import trials_figure
from gbfs.figures.rows import bars_figure
from gbfs.figures.style import Figure
from gbfs.studies.estimate import Estimate, iter_interval, pooled, predict_valid
from gbfs.studies.fit import Model, Recipe
from gbfs.studies.folds import Outcome, bin_training, fold_recipes, in_strides, keeping, on_rows, split_as
from gbfs.studies.forecast import choice_seconds, fit_seconds
from gbfs.studies.refits import BY, By, Items, Refits
from gbfs.studies.study import N_FOLDS, N_JOBS, Answer, Finding, Option, Study
from gbfs.studies.subsets import MOST_TRIALS, Goal, Subset, SubsetSearch, Trial
from gbfs.studies.verdict import Verdict, is_cross_validated
from gbfs.validation.paired import fold_mean
from gbfs.validation.progress import Progress, reporting
from gbfs.validation.splits import random_holdout
from gbfs.words import amount

ENOUGH_VALIDATION_ROWS = 500  # with fewer, the whole search is repeated in each fold to score it
_SEARCH_ROWS = 30_000  # a search fits on no more
_JUDGING_ROWS = 6_000  # and uses only as many of its folds as hold this many rows
_FEW_ITEMS = 15  # with more, only those that some fit has used are candidates
_CHEAPER = 1.0, 0.5, 0.25  # shares of μ at which fits that do heed costs suggest candidates
_SUGGESTED = 30  # by each of those fits, at most
_ALL_ROWS = 14  # of a longer list, the chart has only what is kept
_MOST_ROWS = 60
_BARE = 0.5  # of a fit's time is left without the estimator around it


@dataclass(frozen=True, eq=False)
class BestSet(Answer):
    """The parts that are still being computed are None."""

    title = "Best set for a budget"

    recipe: Recipe = field(repr=False)
    by: By
    goal: Goal
    table: pd.DataFrame
    """A row per bag or feature, those kept first: `name`, `kind`, the `cost` that it adds to the rest of the
    set, and `kept`."""
    cost: float
    full_cost: float
    trials: pd.DataFrame
    """A row per set that was tried: `cost`, `n_items`, whether it is the one `chosen`, and the `loss` by
    which the search judged it, which flatters the winner."""
    estimate: Estimate | None = None
    """The score of searching in this way, on rows that the search never saw."""
    everything: float | None = None
    """The score on those rows with nothing dropped."""

    @property
    def kept(self) -> list[str]:
        return self.table.loc[self.table["kept"], "name"].tolist()

    @property
    def finding(self) -> Finding:
        cost = f", for {self.cost:,.10g} instead of {self.full_cost:,.10g}" * self.recipe.bags.has_costs
        kept, count = len(self.kept), len(self.table)
        verdict = Verdict(kept, count, 0, self.recipe.dataset.scoring, self.estimate, self.everything)
        return Finding(f"Keep {kept:,} of {count:,}{cost}.", f"Expect {verdict.performance}")

    @property
    def figures(self) -> list[Figure]:
        bags, table = self.recipe.bags, self.table
        shown = table if len(table) <= _ALL_ROWS else table.head(min(len(self.kept), _MOST_ROWS))
        labels = [
            ("<b>keep</b>" if is_kept else "drop") + f", costs {amount(cost)}" * bags.has_costs
            for is_kept, cost in zip(shown["kept"], shown["cost"], strict=True)
        ]
        title = "The set" if self.estimate else "The best set so far"
        across = "total cost" if bags.has_costs else f"{self.by}s kept"
        return [
            bars_figure(title, shown, shown["cost"], labels, bags),
            trials_figure(self.trials, across, self.goal.budget),
        ]

    @property
    def notes(self) -> list[str]:
        assert self.estimate
        rows, folds = self.estimate.rows, self.estimate.folds
        if folds:
            how = (
                f"all rows. To score it fairly, the whole search was repeated {folds} times with some rows "
                "held out, and each answer was tested on those."
            )
        elif self.estimate.external:
            how = "the first file, then tested once on the second."
        else:
            how = f"the training rows, then tested once on the {rows:,} validation rows."
        if self.goal.tolerance is not None:
            how += " So the score lost may exceed the limit that the search met."
        return [
            f"The set was chosen on {how} The losses in the chart are those that chose the set, so they "
            "flatter it."
        ]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"Kept": self.table[self.table["kept"]]}

    @property
    def method(self) -> str:
        budget, score = self.goal.budget, self.recipe.dataset.metric.label
        goal = (
            f"the lowest cross-validated loss at a cost of at most {amount(budget)}"
            if budget is not None
            else f"the lowest cost that lost at most {self.goal.tolerance:g} in {score}"
        )
        return (
            f"A local search by adding, dropping and swapping looked for {goal}. It was scored on rows "
            "outside the search."
        )


def iter_best_set(
    recipe: Recipe,
    budget: float | None = None,
    tolerance: float | None = None,
    by: By = "bag",
    n_folds: int = 5,
    n_jobs: int | None = None,
) -> Iterator[Progress[BestSet]]:
    """The best set that it finds within `budget`, or the cheapest that loses at most `tolerance` of score."""
    dataset, goal, items = recipe.dataset, Goal(budget, tolerance), Items(recipe, by)
    is_nested = _is_nested(dataset)
    splits = (
        list(fold_recipes(recipe, n_folds)) if is_nested else [split_as(recipe, dataset.train, dataset.valid)]
    )
    searches = [on_rows(recipe, dataset.learnable)] * is_nested + splits
    costs = pd.DataFrame(
        [(name, items.kind(name), items.cost([name])) for name in items.columns],
        columns=["name", "kind", "cost"],
    )
    full_cost, expected = items.cost(items.columns), min(MOST_TRIALS, 2 ** len(costs), 8 * len(costs))
    progress = Progress[BestSet](0, expected * len(searches))
    of_set, of_everything = [], []
    for number, split in enumerate(searches):
        before = progress.done
        if split.chooses_price:  # once for the whole search, on the rows that it may see
            model = yield from reporting(_iter_trained(_without_bags(split)), progress)
            split = split.as_chosen(model.mu_, model.min_split_gain_)
        search = yield from reporting(_iter_prepared(split, goal, by, n_folds, n_jobs), progress)
        for _ in search:
            if (done := before + len(search.trials)) > progress.done:
                result = progress.result
                if number == 0:
                    table = costs.assign(kept=costs["name"].isin(search.best))
                    table = table.sort_values("kept", ascending=False, kind="stable", ignore_index=True)
                    cost = search.cost(search.best)
                    result = BestSet(recipe, items.by, goal, table, cost, full_cost, _trials(search))
                total = max(done + 1, before + expected) + expected * (len(searches) - number - 1)
                progress = Progress(done, total, result)
            yield progress
        if number == 0 and (found := progress.result):
            added = [
                abs(items.cost(sorted(search.best ^ {name})) - found.cost) for name in found.table["name"]
            ]
            progress = replace(progress, result=replace(found, table=found.table.assign(cost=added)))
        expected = len(search.trials)
        if len(split.dataset.valid):
            both = yield from reporting(_iter_predictions(split, by, search.best), progress)
            of_everything.append(both[0])
            of_set.append(both[1])

    tested = [split.dataset.valid for split in splits]
    estimate = yield from reporting(iter_interval(pooled(dataset, tested, of_set)), progress)
    assert progress.result
    everything = pooled(dataset, tested, of_everything).estimate.value
    yield Progress(
        progress.done, progress.done, replace(progress.result, estimate=estimate, everything=everything)
    )


def _seconds(recipe: Recipe, n_folds: int, **_: object) -> float:
    """In each fold, a search makes 4 fits on all columns and about 80 on a few, all in strides."""
    searches = 1 + n_folds * _is_nested(recipe.dataset)
    quick = in_strides(recipe)
    in_a_fold = 4 * fit_seconds(quick, _SEARCH_ROWS) + _BARE * 80 * fit_seconds(
        quick, _SEARCH_ROWS, _FEW_ITEMS
    )
    besides = choice_seconds(recipe) + 2 * fit_seconds(recipe)
    return searches * (min(n_folds, _judging_folds(recipe, n_folds)) * in_a_fold + besides)


_LIMITS = (
    Option("budget", float, "the most to spend, in the unit of the costs; with none, each item costs 1"),
    Option("tolerance", float, "the most score to lose, in place of a budget; 0.01 is a point of accuracy"),
)
best_set = Study(
    iter_best_set, BestSet, _seconds, [*_LIMITS, BY, N_FOLDS, N_JOBS], unit="sets or so", spreads=False
)


def _is_nested(dataset: Dataset) -> bool:
    """A second file tests the set however small it is."""
    is_small = len(dataset.valid) < ENOUGH_VALIDATION_ROWS and not dataset.external
    return is_small or bool(is_cross_validated(dataset))


def _judging_folds(recipe: Recipe, n_folds: int) -> int:
    return max(1, round(n_folds * _JUDGING_ROWS / len(recipe.dataset.learnable)))


def _trials(search: SubsetSearch) -> pd.DataFrame:
    rows = [(search.cost(s), len(s), s == search.best, trial.loss) for s, trial in search.trials.items()]
    return pd.DataFrame(rows, columns=["cost", "n_items", "chosen", "loss"])


def _iter_prepared(
    split: Recipe, goal: Goal, by: By, n_folds: int, n_jobs: int | None
) -> Generator[None, None, SubsetSearch]:
    """A search that sees the split's training rows alone."""
    recipe, items, refits = (
        in_strides(on_rows(split, split.dataset.train)),
        Items(split, by),
        Refits(by, n_jobs),
    )
    folds = list(fold_recipes(recipe, n_folds))[::-1]  # following time, the last has most to learn from
    yield from refits.iter_prepare(map(_thinned, folds[: _judging_folds(recipe, n_folds)]))
    sizes = [fit.rows for fit in refits.whole]

    def attempt(subset: Subset) -> Generator[None, None, Trial]:
        outcomes: list[Outcome] = []
        for step in refits.iter_without([[name for name in candidates if name not in subset]]):
            outcomes = step or outcomes
            yield
        values = [(fit.loss, was.score - fit.score) for fit, was in zip(outcomes, refits.whole, strict=True)]
        loss, lost = fold_mean(np.transpose(values), sizes)
        return Trial(float(loss), float(np.nan_to_num(lost)))

    candidates = list(items.columns)
    if len(candidates) > _FEW_ITEMS:
        candidates = yield from _iter_candidates(refits, items)
        refits.leave_out(items.columns.keys() - candidates)
    return SubsetSearch(candidates, cache(lambda subset: items.cost(sorted(subset))), attempt, goal)


def _thinned(fold: Recipe) -> Recipe:
    """With a sample of its training rows. Held-out rows all stay: they are cheap, and steady the search."""
    dataset, train = fold.dataset, fold.dataset.train
    if len(train) <= _SEARCH_ROWS:
        return fold
    sample, _ = random_holdout(dataset.task.strata(dataset.y.iloc[train]), 1 - _SEARCH_ROWS / len(train))
    return replace(fold, dataset=replace(dataset, train=train[sample]))


def _iter_candidates(refits: Refits, items: Items) -> Generator[None, None, list[str]]:
    """The items that the fits with everything use, or that GBFS buys when it heeds costs. Most used first."""
    uses = Counter(column for fit in refits.whole for column in fit.selected)
    for fold, bench, fit in zip(refits.folds, refits.benches, refits.whole, strict=True):
        for share in _CHEAPER:
            if fold.bags.members or fold.bags.has_costs:
                settings = replace(bench.settings, mu=share * fit.mu)
                for step in fold.iter_outcome(fold.bags, settings):
                    outcome = step or fit
                    yield
            else:
                outcome = fit if share == 1 else (yield from bench.at(share * fit.mu).iter_outcome())
            uses.update(outcome.selected[:_SUGGESTED])
    counts = Counter({name: sum(uses[column] for column in held) for name, held in items.columns.items()})
    return [name for name, count in counts.most_common() if count]


def _iter_predictions(split: Recipe, by: By, kept: Subset) -> Generator[None, None, list[pd.DataFrame]]:
    """For the split's held-out rows: from a fit with everything, and from one with the items kept."""
    items = Items(split, by)
    gone = items.lost_with([name for name in items.columns if name not in kept])
    whole = _without_bags(split)
    model = yield from _iter_trained(whole)
    part = keeping(whole.with_settings(mu=model.mu_), [name for name in whole.candidates if name not in gone])
    return [predict_valid(whole, model), predict_valid(part, (yield from _iter_trained(part)))]


def _iter_trained(recipe: Recipe) -> Generator[None, None, Model]:
    """Fit on the training rows without a look at any other, and return the model."""
    model = recipe.new_model()
    yield from model.iter_fit(*bin_training(recipe))
    return model


def _without_bags(recipe: Recipe) -> Recipe:
    """A number of bags then means nothing, and the noise floor takes its place, as in the search."""
    recipe = recipe.with_settings(max_bags=None, mu="auto") if recipe.settings.max_bags else recipe
    return keeping(replace(recipe, bags=BagSet()), recipe.candidates)
