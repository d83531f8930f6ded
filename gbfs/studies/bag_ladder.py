"""What each bag adds: the fit again with only the first bag that it opened, then the first two, and so on."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from gbfs.bags import BagSet
from gbfs.studies.fit import Model, Recipe, iter_fit
from gbfs.studies.guessing import against_guessing
from gbfs.validation.chance import chance_on
from gbfs.validation.progress import Progress, finish, reporting
from gbfs.words import counted, listed

MOST_RUNGS = 12


def bag_ladder(recipe: Recipe, model: Model) -> pd.DataFrame:
    """A row for no bag at all, then one for each of the first bags that `model = fit(recipe)` opened.

    A row's fit is plain boosting on the members of the bags so far, and on the selected features that are
    in no bag. `score` and `loss` are on the validation rows, and `adds` is the rise in score. The order comes
    from the training rows alone. `cost` is the bag's, and `total_cost` that of the bags so far.
    `chance` is what guessing scores.
    """
    return finish(iter_bag_ladder(recipe, model))


def iter_bag_ladder(recipe: Recipe, model: Model) -> Iterator[Progress[pd.DataFrame]]:
    """`bag_ladder` with progress, and its rows so far. Leave the loop to cancel."""
    opened, bags = model.selected_bags_[:MOST_RUNGS], recipe.bags
    if not opened:
        raise ValueError("This fit opened no bag. Lower μ to let one in.")
    loose = [column for column in model.selected_ if column not in bags.bagged]
    usual_cost = np.mean(list(bags.bag_costs.values())) if bags.bag_costs else np.nan
    chance = chance_on(recipe.dataset, [recipe.dataset.valid])
    rows, progress = [], Progress[pd.DataFrame](0, len(opened) + 1)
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
        yield (progress := Progress(rung + 1, progress.total, table))


def ladder_finding(recipe: Recipe, model: Model, table: pd.DataFrame) -> list[str]:
    """What a `bag_ladder` table shows, in a headline, a sentence and a caution."""
    bags, opened = recipe.bags.members, model.selected_bags_
    closed = [bag for bag in bags if bag not in opened]
    cost = table["total_cost"].iloc[-1]
    paid = f", at a cost of {cost:g}" if pd.notna(cost) and len(opened) < len(table) else ""
    shown = f"The first {MOST_RUNGS} are shown. " * (len(opened) > MOST_RUNGS)
    rest = f"Not worth their price on top of those: {listed(closed)}." if closed else "None was left closed."
    reached = against_guessing(table["score"].iloc[-1], table["chance"][0], recipe.dataset.scoring)
    return [
        f"The fit opened {len(opened):,} of {counted(len(bags), 'bag')}{paid}.",
        f"With {'those shown' if shown else 'them'}, {reached}. {shown}{rest}",
        "A bag that comes late adds only what the earlier ones lack, and may predict well alone. "
        f"On {counted(len(recipe.dataset.valid), 'validation row')}, a small step up or down can be chance.",
    ]
