"""Are my bags informative? The real bags against shuffled ones of the same sizes and overlaps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from gbfs.bags import BagSet
from gbfs.figures.bag_studies import shuffle_figure
from gbfs.figures.style import Figure
from gbfs.studies.fit import Recipe
from gbfs.studies.folds import (
    Fold,
    Outcome,
    against_guessing,
    averaged,
    chance_in_folds,
    choice_method,
    cross_validate,
    is_clearly_above,
)
from gbfs.studies.forecast import choice_seconds, fit_seconds
from gbfs.studies.study import N_FOLDS, N_JOBS, Finding, Option, RankedAnswer, Study
from gbfs.validation.progress import Progress
from gbfs.validation.shuffles import SIGNIFICANT

_FEW_FEATURES, _NEARLY_ALL = 2.5, 0.9


@dataclass(frozen=True, eq=False)
class ShuffleTest(RankedAnswer):
    title = "Are the bags informative?"
    json_names = "p_value", "ended_early"

    recipe: Recipe = field(repr=False)
    table: pd.DataFrame
    """A row per set of bags: `shuffle` (0 for the real ones), and the cross-validated `score`, `loss`,
    `n_features` and `n_bags`."""
    n_shuffles: int  # at most
    n_folds: int
    scored: str = ""  # the real bags' score beside guessing's, as a sentence

    @property
    def ended_early(self) -> bool:
        return self.rank.ended_early

    @property
    def finding(self) -> Finding:
        real, p = self.table.iloc[0], f"p = {self.p_value:.2g}"
        as_well = self.rank.tally("yours")
        if self.p_value <= SIGNIFICANT:
            return Finding(f"The grouping helps this model predict ({p}).", f"{as_well} {self.scored}")
        meaning = "That does not make the bags meaningless, only no help in predicting this target."
        if real["n_features"] < _FEW_FEATURES:
            meaning = (
                "One or two features are all that these fits use, and every grouping puts them in some bag. "
                "So the test cannot tell whether the bags mean anything."
            )
        elif real["n_bags"] > _NEARLY_ALL * len(self.recipe.bags.members):
            meaning = "These fits open nearly every bag, so the grouping has little say. Try a higher μ."
        elif self.recipe.chooses_price:
            meaning += " At the noise floor, where few features get in alone, the grouping has more say."
        if not real["n_features"]:
            meaning = "These fits admit nothing. Try a lower μ."
        return Finding(f"No sign that the grouping helps ({p}).", f"{as_well} {meaning} {self.scored}")

    @property
    def figures(self) -> list[Figure]:
        return [shuffle_figure(self.table["loss"].tolist(), "bags")]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        shown = self.table.assign(shuffle=["yours", *map(str, self.table["shuffle"][1:])])
        return {
            "Means over the folds": shown.rename(columns={"n_features": "features", "n_bags": "bags opened"})
        }

    @property
    def method(self) -> str:
        return (
            f"The bags were compared with up to {self.n_shuffles} shuffles of them by {self.n_folds}-fold "
            "cross-validated loss, ending early once the p-value could no longer reach 0.05."
        ) + choice_method(self.recipe)


def iter_shuffle_test(
    recipe: Recipe, n_shuffles: int = 39, n_folds: int = 5, n_jobs: int | None = None
) -> Iterator[Progress[ShuffleTest]]:
    """Cross-validate the recipe with its own bags, and on the same folds with shuffles of them.

    It ends early once a few shuffles have done as well, and the p-value can no longer reach 0.05.
    """
    if n_shuffles < 1:
        raise ValueError(f"The test needs at least 1 shuffle, not {n_shuffles}.")
    if all(len(held) == len(recipe.candidates) for held in recipe.bags.members.values()):
        raise ValueError(
            "There is nothing to shuffle: the test needs a bag that holds only some of the features."
        )

    chance = chance_in_folds(recipe.dataset, n_folds)

    def summarise(outcomes: list[list[Outcome]]) -> ShuffleTest:
        table = averaged(outcomes).reset_index(names="shuffle")
        is_clear = is_clearly_above(outcomes[0], chance)
        real = against_guessing(table["score"][0], chance, recipe.dataset.scoring, is_clear)
        return ShuffleTest(recipe, table, n_shuffles, n_folds, scored=f"With yours, {real}.")

    steps = cross_validate(recipe, range(n_shuffles + 1), _fit_shuffled, summarise, n_folds, n_jobs, True)
    return _until_settled(steps)


shuffle_test = Study(
    iter_shuffle_test,
    ShuffleTest,
    lambda recipe, n_shuffles, n_folds, **_: (
        n_folds * (choice_seconds(recipe) + (n_shuffles + 1) * fit_seconds(recipe))
    ),
    [Option("n_shuffles", int, "the most shuffles"), N_FOLDS, N_JOBS],
)


def _until_settled(steps: Iterator[Progress[ShuffleTest]]) -> Iterator[Progress[ShuffleTest]]:
    test = None
    for progress in steps:
        if progress.result is not test and (test := progress.result) and test.ended_early:
            yield Progress(
                progress.done, progress.done, replace(test, table=test.table[: test.rank.shuffles + 1])
            )
            return
        yield replace(progress, share=max(progress.share_done, test.rank.share if test else 0.0))


def shuffled(bags: BagSet, columns: Sequence[str], seed: int | Sequence[int]) -> BagSet:
    """The same bags after `columns` have swapped places, which keeps every size, overlap and cost."""
    order = np.random.default_rng(seed).permutation(len(columns))
    swap = {column: columns[other] for column, other in zip(columns, order, strict=True)}
    return bags.with_members({name: map(swap.__getitem__, held) for name, held in bags.members.items()})


def _fit_shuffled(fold: Fold, shuffle: int) -> Iterator[Outcome | None]:
    # Only the columns that take part swap, so every fit has the same columns and only the grouping differs.
    recipe = fold.held_out
    seed = recipe.settings.random_state, shuffle
    return fold.iter_outcome(shuffled(fold.bags, recipe.candidates, seed) if shuffle else fold.bags)
