"""The μ path: how well the model predicts, and with which features, at each price."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from gbfs.model.tuning import Grid, choose, iter_grid
from gbfs.studies.bill import Bill
from gbfs.studies.fit import Recipe, training_rows
from gbfs.studies.folds import Fold, Outcome, cross_validate
from gbfs.validation.chance import chance_on
from gbfs.validation.paired import mean_and_error
from gbfs.validation.progress import Progress, finish, fits_at_once, reporting


@dataclass(frozen=True, eq=False)
class MuPath:
    """The marked prices were chosen by these very scores, which flatters them: `final_result` scores them."""

    table: pd.DataFrame
    """A row per price, falling: `mu`; means over the folds of `score`, `loss`, `n_features`, `n_bags` and
    `cost`; and the standard errors `score_se` and `loss_se`."""
    selection: pd.DataFrame
    """`mu`, `kind` ("feature" or "bag"), `name`, and the `share` of the folds that selected it."""
    noise_floor: float
    best_mu: float | None
    """The price with the lowest loss. None until every price has been tried."""
    mu: float | None
    """The highest price whose loss exceeds the lowest, fold by fold, by at most one standard error."""
    chance: float
    """The score that guessing gives on the folds' held-out rows."""

    @property
    def beats_guessing(self) -> bool:
        """Whether the score at `mu` does by two standard errors, since it was picked from among many."""
        chosen = self.table[self.table["mu"] == self.mu]
        return bool((chosen["score"] - 2 * chosen["score_se"].fillna(0) > self.chance + 1e-9).any())


def mu_path(
    recipe: Recipe, mus: int | Sequence[float] = 20, n_folds: int = 5, n_jobs: int | None = None
) -> MuPath:
    """Cross-validate the recipe at a grid of prices that begins with the constant model's."""
    return finish(iter_mu_path(recipe, mus, n_folds, fits_at_once(n_jobs, recipe.dataset.X.size)))


def iter_mu_path(
    recipe: Recipe, mus: int | Sequence[float] = 20, n_folds: int = 5, n_jobs: int | None = None
) -> Iterator[Progress[MuPath]]:
    """`mu_path` with progress, and the path so far. Leave the loop to cancel."""
    recipe = recipe.with_settings(mu=None, max_features=None)
    yield (waiting := Progress[MuPath](0, 0))
    grid = yield from reporting(iter_grid(recipe.new_model(), *training_rows(recipe), mus), waiting)
    chance = chance_on(recipe.dataset, (test for _, test in recipe.dataset.folds(max(2, n_folds))))
    summarise = partial(_summarise, grid, Bill(recipe.bags), chance)
    yield from cross_validate(recipe, grid.prices, _fit_at, summarise, n_folds, n_jobs)


def _fit_at(fold: Fold, mu: float) -> Iterator[Outcome | None]:
    return fold.iter_outcome(fold.bags, replace(fold.held_out.settings, mu=mu))


def _summarise(grid: Grid, bill: Bill, chance: float, outcomes: list[list[Outcome]]) -> MuPath:
    prices, sizes = grid.prices[: len(outcomes)], [outcome.rows for outcome in outcomes[0]]
    scores, losses = np.array([[(o.score, o.loss) for o in fits] for fits in outcomes]).transpose(2, 0, 1)
    amounts = np.mean(
        [
            [(len(o.selected), len(o.selected_bags), bill.total(o.selected, o.selected_bags)) for o in fits]
            for fits in outcomes
        ],
        axis=1,
    )
    table = pd.DataFrame(
        np.column_stack([prices, *mean_and_error(scores, sizes), *mean_and_error(losses, sizes), amounts]),
        columns=["mu", "score", "score_se", "loss", "loss_se", "n_features", "n_bags", "cost"],
    )
    counts = Counter(
        (mu, kind, name)
        for mu, fits in zip(prices, outcomes, strict=True)
        for fit in fits
        for kind, names in (("feature", fit.selected), ("bag", fit.selected_bags))
        for name in names
    )
    selection = pd.DataFrame(
        [(*entry, count / len(sizes)) for entry, count in counts.items()],
        columns=["mu", "kind", "name", "share"],
    )
    if len(prices) < len(grid.prices):
        return MuPath(table, selection, grid.floor, None, None, chance)
    choice = choose(losses, sizes)
    return MuPath(table, selection, grid.floor, prices[choice.best], prices[choice.simplest], chance)
