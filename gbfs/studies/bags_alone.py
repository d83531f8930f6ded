"""How well each bag predicts with no help from the others."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from gbfs.bags import BagSet
from gbfs.studies.estimate import LEVEL
from gbfs.studies.fit import Recipe
from gbfs.studies.folds import Fold, Outcome, averaged, cross_validate
from gbfs.studies.progress import Progress, finish, fits_at_once


def bags_alone(recipe: Recipe, n_folds: int = 5, n_jobs: int | None = None) -> pd.DataFrame:
    """A row per bag, lowest loss first, from cross-validated fits on that bag's members only.

    `bag`, `size` and `cost` describe it; `score`, `loss` and `n_features` are means over the folds;
    `opened` is the share of folds in which it was worth its price; and `tied` says that the folds cannot
    tell its loss from the first row's. The first row won a contest, so its score flatters it.
    """
    return finish(iter_bags_alone(recipe, n_folds, fits_at_once(n_jobs, recipe.dataset.X.size)))


def iter_bags_alone(
    recipe: Recipe, n_folds: int = 5, n_jobs: int | None = None
) -> Iterator[Progress[pd.DataFrame]]:
    """`bags_alone` with progress, and the table of the bags so far. Leave the loop to cancel."""
    bags = recipe.bags
    if not bags.members:
        raise ValueError("There are no bags to fit alone. Make some first.")

    def summarise(outcomes: list[list[Outcome]]) -> pd.DataFrame:
        names, means = list(bags.members)[: len(outcomes)], averaged(outcomes)
        losses = np.array([[outcome.loss for outcome in bag] for bag in outcomes])
        table = pd.DataFrame(
            {
                "bag": names,
                "size": [len(bags.members[name]) for name in names],
                "cost": [bags.bag_costs.get(name, np.nan) for name in names],
                **means[["score", "loss", "n_features"]],
                "opened": means["n_bags"],
                "tied": _could_be_zero(losses - losses[means["loss"].argmin()]),
            }
        )
        return table.sort_values("loss", kind="stable", ignore_index=True)

    return cross_validate(recipe, list(bags.members), _fit_alone, summarise, n_folds, n_jobs)


def alone_finding(table: pd.DataFrame) -> list[str]:
    """What a `bags_alone` table shows, in a headline, a sentence and a caution."""
    best, tied, opened = table["bag"].iloc[0], int(table["tied"].sum()), int((table["opened"] > 0.5).sum())
    caution = (
        "The top bag was picked by these figures, so they flatter it. One good member is enough for a high "
        "rank, which therefore does not show that a pathway is enriched."
    )
    if not table["opened"].any():
        return ["No bag is worth its price alone.", "Each scores as the constant model does.", caution]
    lead = f"{tied:,} of {len(table):,} bags tie for first place." if tied > 1 else f"{best} predicts best."
    first = f"{best} has the lowest loss, but the folds cannot tell it from the others that tie. " * (
        tied > 1
    )
    return [lead, f"{first}Worth their price in most folds: {opened:,} of {len(table):,}.", caution]


def _fit_alone(fold: Fold, name: str) -> Iterator[Outcome | None]:
    return fold.iter_outcome(BagSet({name: fold.bags.members[name]}, only_bagged=True))


def _could_be_zero(differences: np.ndarray) -> np.ndarray:
    """For each row of paired differences, whether a one-sided t test leaves its mean at zero or less."""
    n_folds = differences.shape[1]
    if n_folds < 2:
        return np.ones(len(differences), dtype=bool)
    error = differences.std(axis=1, ddof=1) / np.sqrt(n_folds)
    return differences.mean(axis=1) <= stdtrit(n_folds - 1, LEVEL) * error
