"""How well each bag predicts with no help from the others."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gbfs.bags import BagSet
from gbfs.figures.bag_studies import alone_figure
from gbfs.figures.colors import bag_colors
from gbfs.figures.style import Figure
from gbfs.studies.fit import Recipe
from gbfs.studies.folds import (
    Fold,
    Outcome,
    averaged,
    chance_in_folds,
    choice_method,
    cross_validate,
    iter_guess,
)
from gbfs.studies.forecast import choice_seconds, fit_seconds
from gbfs.studies.study import N_FOLDS, N_JOBS, Finding, Study, TableAnswer
from gbfs.validation.paired import paired_interval
from gbfs.validation.progress import Progress


class BagsAlone(TableAnswer):
    """A row per bag, lowest loss first.

    `bag`, `size` and `cost` describe it; `score`, `loss` and `n_features` are means over the folds, and
    `chance` is guessing's score; `opened` is the share of folds in which it was worth its price; `tied` says
    that the folds cannot tell its loss from the first row's, and `beats_guessing` that they can tell it from
    the constant model's.
    """

    title, _metadata = "Each bag alone", ["recipe", "n_folds"]

    @property
    def finding(self) -> Finding:
        best, metric = next(self.itertuples()), self.recipe.dataset.metric
        count, tied, able = len(self), self["tied"].sum(), self["beats_guessing"].sum()
        worth = f"Worth their price in most folds: {(self['opened'] > 0.5).sum():,} of {count:,}."
        guess = f"Guessing's {metric.label} is {metric.text(best.chance)}"
        if not able:
            return Finding("No bag alone clearly does better than guessing.", f"{guess}. {worth}")
        rest = f"{guess}, and by the loss {able:,} of {count:,} clearly beat it. {worth}"
        if tied > 1:
            return Finding("No bag stands out.", f"{tied:,} of {count:,} bags tie for first place. {rest}")
        return Finding(f"{best.bag} predicts best.", rest)

    @property
    def notes(self) -> list[str]:
        return [
            "The top bag was picked by these figures, so they flatter it. One good member is enough for a "
            "high rank, which therefore does not show that a pathway is enriched."
        ]

    @property
    def figures(self) -> list[Figure]:
        return [alone_figure(self, bag_colors(self.recipe.bags), self.recipe.dataset.metric)]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        shown = self.dropna(axis="columns", how="all").rename(columns={"n_features": "features"})
        return {"Means over the folds": shown}

    @property
    def method(self) -> str:
        fitted = f"Each bag was fitted on its own members, in {self.n_folds}-fold cross-validation."
        return fitted + choice_method(self.recipe)


def iter_bags_alone(
    recipe: Recipe, n_folds: int = 5, n_jobs: int | None = None
) -> Iterator[Progress[BagsAlone]]:
    """Cross-validate a fit on each bag's members alone."""
    bags = recipe.bags
    if not bags.members:
        raise ValueError("There are no bags to fit alone. Make some first.")

    chance = chance_in_folds(recipe.dataset, n_folds)

    def summarise(outcomes: list[list[Outcome]]) -> BagsAlone | None:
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
        table = table.sort_values("loss", kind="stable", ignore_index=True)
        return BagsAlone(table, recipe=recipe, n_folds=n_folds)

    return cross_validate(recipe, [None, *bags.members], _fit_alone, summarise, n_folds, n_jobs)


def _forecast(recipe: Recipe, n_folds: int, **_: object) -> float:
    sizes = [len(held) for held in recipe.bags.members.values()]
    one_bag = fit_seconds(recipe, most_columns=sum(sizes) / max(1, len(sizes)))
    return n_folds * (choice_seconds(recipe) + len(sizes) * one_bag)


bags_alone = Study(iter_bags_alone, BagsAlone, _forecast, [N_FOLDS, N_JOBS])


def _fit_alone(fold: Fold, name: str | None) -> Iterator[Outcome | None]:
    if name is None:
        return iter_guess(fold)
    return fold.iter_outcome(BagSet({name: fold.bags.members[name]}, only_bagged=True))
