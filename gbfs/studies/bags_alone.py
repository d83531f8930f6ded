"""How well each bag predicts with no help from the others."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gbfs.bags import BagSet
from gbfs.model.metrics import SCORE_NAMES, score_text
from gbfs.studies.fit import Recipe
from gbfs.studies.folds import Fold, Outcome, averaged, cross_validate
from gbfs.studies.guessing import chance_in_folds, iter_guess
from gbfs.validation.paired import paired_interval
from gbfs.validation.progress import Progress, finish, fits_at_once


def bags_alone(recipe: Recipe, n_folds: int = 5, n_jobs: int | None = None) -> pd.DataFrame:
    """A row per bag, lowest loss first, from cross-validated fits on that bag's members only.

    `bag`, `size` and `cost` describe it; `score`, `loss` and `n_features` are means over the folds, and
    `chance` is guessing's score; `opened` is the share of folds in which it was worth its price; `tied` says
    that the folds cannot tell its loss from the first row's, and `beats_guessing` that they can tell it from
    the constant model's. The first row won a contest, so its score flatters it.
    """
    return finish(iter_bags_alone(recipe, n_folds, fits_at_once(n_jobs, recipe.dataset.X.size)))


def iter_bags_alone(
    recipe: Recipe, n_folds: int = 5, n_jobs: int | None = None
) -> Iterator[Progress[pd.DataFrame]]:
    """`bags_alone` with progress, and the table of the bags so far. Leave the loop to cancel."""
    bags = recipe.bags
    if not bags.members:
        raise ValueError("There are no bags to fit alone. Make some first.")

    chance = chance_in_folds(recipe.dataset, n_folds)

    def summarise(outcomes: list[list[Outcome]]) -> pd.DataFrame | None:
        guessing, *fits = outcomes
        if not fits:
            return None
        names, means, sizes = list(bags.members)[: len(fits)], averaged(fits), [o.rows for o in guessing]
        losses = np.array([[outcome.loss for outcome in bag] for bag in fits])
        # A winner must beat every other bag, which already allows for their number.
        behind = paired_interval(losses - losses[means["loss"].argmin()], sizes)["low"] > 0
        table = pd.DataFrame(
            {
                "bag": names,
                "size": [len(bags.members[name]) for name in names],
                "cost": [bags.bag_costs.get(name, np.nan) for name in names],
                **means[["score", "loss", "n_features"]],
                "opened": means["n_bags"],
                "tied": ~behind,
                "beats_guessing": paired_interval([o.loss for o in guessing] - losses, sizes)["low"] > 0,
                "chance": chance,
            }
        )
        return table.sort_values("loss", kind="stable", ignore_index=True)

    return cross_validate(recipe, [None, *bags.members], _fit_alone, summarise, n_folds, n_jobs)


def alone_finding(table: pd.DataFrame, scoring: str) -> list[str]:
    """What a `bags_alone` table shows, in a headline, a sentence and a caution."""
    best, tied, count = next(table.itertuples()), int(table["tied"].sum()), len(table)
    caution = (
        "The top bag was picked by these figures, so they flatter it. One good member is enough for a high "
        "rank, which therefore does not show that a pathway is enriched."
    )
    worth = f"Worth their price in most folds: {(table['opened'] > 0.5).sum():,} of {count:,}."
    guess = f"Guessing's {SCORE_NAMES[scoring]} is {score_text(best.chance, scoring)}"
    if not table["beats_guessing"].any():
        return ["No bag alone clearly does better than guessing.", f"{guess}. {worth}", caution]
    better = f"{guess}, and by the loss {table['beats_guessing'].sum():,} of {count:,} clearly beat it."
    if tied > 1:
        return [
            "No bag stands out.",
            f"{tied:,} of {count:,} bags tie for first place. {better} {worth}",
            caution,
        ]
    return [f"{best.bag} predicts best.", f"{better} {worth}", caution]


def _fit_alone(fold: Fold, name: str | None) -> Iterator[Outcome | None]:
    if name is None:
        return iter_guess(fold)
    return fold.iter_outcome(BagSet({name: fold.bags.members[name]}, only_bagged=True))
