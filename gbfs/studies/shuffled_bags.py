"""Are my bags informative? The real bags against shuffled ones of the same sizes and overlaps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gbfs.bags import BagSet
from gbfs.studies.fit import Recipe
from gbfs.studies.folds import Fold, Outcome, averaged, cross_validate
from gbfs.studies.progress import Progress, finish

_SIGNIFICANT = 0.05
_FEW_FEATURES, _NEARLY_ALL = 2.5, 0.9


@dataclass(frozen=True, eq=False)
class ShuffleTest:
    table: pd.DataFrame
    """A row per set of bags: `shuffle` (0 for the real ones), and the cross-validated `score`, `loss`,
    `n_features` and `n_bags`."""
    n_bags: int

    @property
    def p_value(self) -> float:
        """The share of all the sets, the real one included, whose loss is as low as the real one's."""
        losses = self.table["loss"].to_numpy()
        return float(np.mean(losses <= losses[0] * (1 + 1e-9)))

    @property
    def finding(self) -> list[str]:
        """What the test shows, in a headline and a sentence or two."""
        real, others = self.table.iloc[0], self.table["loss"].iloc[1:]
        p = f"p = {self.p_value:.2g}"
        as_well = (
            f"{round(self.p_value * len(self.table)) - 1} of {len(others)} shuffles did as well as yours."
        )
        if self.p_value <= _SIGNIFICANT:
            return [f"The grouping helps this model predict ({p}).", as_well]
        meaning = "That does not make the bags meaningless, only no help in predicting this target."
        if real["n_features"] < _FEW_FEATURES:
            meaning = (
                "One or two features are all that these fits use, and every grouping puts them in some bag. "
                "So the test cannot tell whether the bags mean anything."
            )
        elif real["n_bags"] > _NEARLY_ALL * self.n_bags:
            meaning = "These fits open nearly every bag, so the grouping has little say. Try a higher μ."
        if not real["n_features"]:
            meaning = "These fits admit nothing. Try a lower μ."
        return [f"No sign that the grouping helps ({p}).", f"{as_well} {meaning}"]


def shuffle_test(
    recipe: Recipe, n_shuffles: int = 39, n_folds: int = 5, n_jobs: int | None = None
) -> ShuffleTest:
    """Cross-validate the recipe with its own bags, and on the same folds with shuffles of them."""
    return finish(iter_shuffle_test(recipe, n_shuffles, n_folds, n_jobs))


def iter_shuffle_test(
    recipe: Recipe, n_shuffles: int = 39, n_folds: int = 5, n_jobs: int | None = None
) -> Iterator[Progress[ShuffleTest]]:
    """`shuffle_test` with progress, and the test of the shuffles so far. Leave the loop to cancel."""
    if n_shuffles < 1:
        raise ValueError(f"The test needs at least 1 shuffle, not {n_shuffles}.")
    if all(len(held) == len(recipe.columns) for held in recipe.bags.members.values()):
        raise ValueError(
            "There is nothing to shuffle: the test needs a bag that holds only some of the features."
        )

    def summarise(outcomes: list[list[Outcome]]) -> ShuffleTest:
        return ShuffleTest(averaged(outcomes).reset_index(names="shuffle"), len(recipe.bags.members))

    return cross_validate(recipe, range(n_shuffles + 1), _fit_shuffled, summarise, n_folds, n_jobs)


def shuffled(bags: BagSet, columns: Sequence[str], seed: int | Sequence[int]) -> BagSet:
    """The same bags after `columns` have swapped places, which keeps every size, overlap and cost."""
    order = np.random.default_rng(seed).permutation(len(columns))
    swap = {column: columns[other] for column, other in zip(columns, order, strict=True)}
    return bags.with_members({name: map(swap.__getitem__, held) for name, held in bags.members.items()})


def _fit_shuffled(fold: Fold, shuffle: int) -> Iterator[Outcome | None]:
    # Only the columns that take part swap, so every fit has the same columns and only the grouping differs.
    recipe = fold.held_out
    seed = recipe.settings.random_state, shuffle
    return fold.iter_outcome(shuffled(fold.bags, recipe.columns, seed) if shuffle else fold.bags)
