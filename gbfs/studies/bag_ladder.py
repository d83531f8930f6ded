"""What each bag adds to those that were opened before it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from gbfs.bags import BagSet
from gbfs.figures.bag_studies import ladder_figure
from gbfs.figures.colors import bag_colors
from gbfs.figures.style import Figure
from gbfs.studies.fit import Model, Recipe, iter_fit
from gbfs.studies.folds import against_guessing
from gbfs.studies.forecast import fit_seconds
from gbfs.studies.study import Finding, Study, TableAnswer
from gbfs.validation.progress import Progress, reporting
from gbfs.words import counted, listed

MOST_RUNGS = 12


class BagLadder(TableAnswer):
    """A row for no bag at all, then one for each of the first bags that the fit opened.

    `score` and `loss` are on the validation rows, and `adds` is the rise in score. `cost` is the bag's, and
    `total_cost` that of the bags so far. `chance` is what guessing scores.
    """

    title, _metadata = "What each bag adds", ["recipe", "opened"]
    method = "Bags were added in the order of their opening, with a refit on the training rows for each."

    @property
    def finding(self) -> Finding:
        bags, opened, top = self.recipe.bags.members, self.opened, self.iloc[-1]
        closed, is_cut = [bag for bag in bags if bag not in opened], len(opened) > MOST_RUNGS
        paid = f", at a cost of {top.total_cost:g}" * (pd.notna(top.total_cost) and len(opened) < len(self))
        shown = f"The first {MOST_RUNGS} are shown. " * is_cut
        rest = (
            f"Not worth their price on top of those: {listed(closed)}." if closed else "None was left closed."
        )
        reached = against_guessing(top.score, top.chance, self.recipe.dataset.scoring)
        return Finding(
            f"The fit opened {len(opened):,} of {counted(len(bags), 'bag')}{paid}.",
            f"With {'those shown' if is_cut else 'them'}, {reached}. {shown}{rest}",
        )

    @property
    def notes(self) -> list[str]:
        rows = counted(len(self.recipe.dataset.valid), "validation row")
        return [
            "A bag that comes late adds only what the earlier ones lack, and may predict well alone. "
            f"On {rows}, a small step up or down can be chance."
        ]

    @property
    def figures(self) -> list[Figure]:
        return [ladder_figure(self, bag_colors(self.recipe.bags), self.recipe.dataset.metric)]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        shown = self.fillna({"bag": "no bag"}).dropna(axis="columns", how="all")
        return {"On the validation rows": shown.rename(columns={"total_cost": "total cost"})}


def iter_bag_ladder(recipe: Recipe, model: Model) -> Iterator[Progress[BagLadder]]:
    """Refit on the first bag that `model = fit(recipe)` opened, then on the first two, and so on.

    Each fit is plain boosting on the members of the bags so far, and on the selected features that are in no
    bag. The order comes from the training rows alone.
    """
    opened, bags = model.selected_bags_[:MOST_RUNGS], recipe.bags
    if not opened:
        raise ValueError("This fit opened no bag. Lower μ to let one in.")
    loose = [column for column in model.selected_ if column not in bags.bagged]
    usual_cost = np.mean(list(bags.bag_costs.values())) if bags.bag_costs else np.nan
    chance = recipe.dataset.chance([recipe.dataset.valid])
    rows, progress = [], Progress[BagLadder](0, len(opened) + 1)
    for rung in range(len(opened) + 1):
        taken = opened[:rung]
        measures = model.history_.iloc[0]
        if columns := (*loose, *(member for bag in taken for member in bags.members[bag])):
            only_these = replace(recipe, bags=BagSet({"so far": columns}, only_bagged=True))
            refit = yield from reporting(iter_fit(only_these.with_everything_free()), progress)
            measures = refit.history_.iloc[-1]
        bag, cost = (taken[-1], bags.bag_costs.get(taken[-1], usual_cost)) if taken else (None, np.nan)
        rows.append((bag, cost, measures["valid_score"], measures["valid_loss"]))
        table = pd.DataFrame(rows, columns=["bag", "cost", "score", "loss"])
        table = table.assign(adds=table["score"].diff(), total_cost=table["cost"].cumsum(), chance=chance)
        ladder = BagLadder(table, recipe=recipe, opened=model.selected_bags_)
        yield (progress := Progress(rung + 1, progress.total, ladder))


def n_rungs(model: Model) -> int:
    return 1 + min(len(model.selected_bags_), MOST_RUNGS)


bag_ladder = Study(iter_bag_ladder, BagLadder, lambda recipe, model: n_rungs(model) * fit_seconds(recipe))
