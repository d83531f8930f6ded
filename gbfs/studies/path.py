"""The μ path: how well the model predicts, and with which features, at each price."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from gbfs.figures.path import Marked, curve_figure, members_figure
from gbfs.figures.style import Figure
from gbfs.model.tuning import Grid, is_clearly_lower, recommend
from gbfs.studies.bill import Bill
from gbfs.studies.fit import Recipe, training_rows
from gbfs.studies.folds import Fold, Outcome, chance_in_folds, cross_validate, folds_method
from gbfs.studies.forecast import fit_seconds
from gbfs.studies.study import N_FOLDS, N_JOBS, Answer, Finding, Option, Study
from gbfs.validation.paired import mean_and_error
from gbfs.validation.progress import Progress
from gbfs.words import amount, counted

RULE = "the highest price whose loss is about as low as any"
_USUAL_PRICES = 10  # they halve, so a grid seldom has as many as it may
_SLOWING = 1.4  # lower prices admit more features, and take longer


@dataclass(frozen=True, eq=False)
class MuPath(Answer):
    """The marked prices were chosen by these very scores, which flatters them: `final_result` scores them."""

    title = "How many features?"
    sets_price = True

    recipe: Recipe = field(repr=False)
    n_folds: int
    table: pd.DataFrame
    """A row per price, falling: `mu`; means over the folds of `score`, `loss`, `n_features`, `n_bags` and
    `cost`; and the standard errors `score_se` and `loss_se`."""
    selection: pd.DataFrame
    """`mu`, `kind` ("feature" or "bag"), `name`, and the `share` of the folds that selected it."""
    noise_floor: float
    best_mu: float | None
    """The price with the lowest loss. None until every price has been tried."""
    mu: float | None
    """The price that the rule of `mu="best"` picks from these folds. The first, if none beats guessing."""
    chance: float
    """The score that guessing gives on the folds' held-out rows."""
    losses: np.ndarray = field(repr=False)
    """By price and fold."""
    min_split_gain: float
    """To fit with at `mu`: the recipe's, or another that clearly predicts better."""

    @property
    def chose_nothing(self) -> bool:
        return self.mu == self.table["mu"].iloc[0]

    @property
    def _other_gain(self) -> str:
        is_other = self.min_split_gain != self.recipe.settings.min_split_gain
        return f" A least split gain of {amount(self.min_split_gain)} predicts better still." * is_other

    @property
    def beats_guessing(self) -> bool:
        """Whether the score at `mu` does by two standard errors, since it was picked from among many."""
        chosen = self.table[self.table["mu"] == self.mu]
        return bool((chosen["score"] - 2 * chosen["score_se"].fillna(0) > self.chance + 1e-9).any())

    @property
    def finding(self) -> Finding:
        chosen = self.table.set_index("mu").loc[self.mu]
        chance = self.recipe.dataset.metric.text(self.chance)
        if chosen["n_features"] == 0:
            return Finding(
                "No feature is worth keeping.",
                f"At no price is the model clearly better than guessing ({chance}).",
            )
        count = max(1, round(chosen["n_features"]))
        bags = f" in {counted(max(1, round(chosen['n_bags'])), 'bag')}" if chosen["n_bags"] else ""
        kept, price = f"{counted(count, 'feature')}{bags}", f"μ = {amount(chosen.name)}"
        if not self.beats_guessing:
            return Finding(
                f"Not clearly better than guessing ({chance}).",
                f"The loss favours {price}, with about {kept}.{self._other_gain}",
            )
        return Finding(
            f"About {kept} {'is' if count == 1 else 'are'} enough.",
            f"That is {price}, {RULE}. Guessing gives {chance}.{self._other_gain}",
        )

    def curve(self, across: str = "n_features", measure: str = "score") -> Figure:
        """The "score" or "loss" against "n_features", "n_bags" or "cost"."""
        marked = Marked(self.mu, self.noise_floor, self.best_mu)
        return curve_figure(self.table, marked, self.chance, self.recipe.dataset.metric, across, measure)

    def members(self, kind: str = "feature") -> Figure:
        return members_figure(self.selection, self.table["mu"].tolist(), self.mu, self.recipe.bags, kind)

    @property
    def figures(self) -> list[Figure]:
        return [self.curve(), self.members()]

    @property
    def notes(self) -> list[str]:
        return [
            "The chart's grey band is one standard error. The marked prices were picked by these scores, "
            "which flatters them: for a score to publish, see the Result page."
        ]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"The path, averaged over the folds": self.table}

    @property
    def method(self) -> str:
        return (
            f"The price μ was varied over {len(self.table)} values under "
            f"{folds_method(self.recipe.dataset, self.n_folds)}, with selection repeated inside each fold. "
        ) + (
            "No price beat the constant model by more than chance would."
            if self.chose_nothing
            else f"It was set to {amount(self.mu or 0)}, {RULE}: within 2% of the least, and within 5% of "
            f"that one's lead over the constant model.{self._other_gain}"
        )


def iter_mu_path(
    recipe: Recipe, mus: int | Sequence[float] = 20, n_folds: int = 5, n_jobs: int | None = None
) -> Iterator[Progress[MuPath]]:
    """Cross-validate the recipe at a grid of prices that begins with the constant model's."""
    recipe = recipe.without_price()
    yield Progress(0, 0)
    grid = recipe.new_model().price_grid(*training_rows(recipe), mus)
    chance = chance_in_folds(recipe.dataset, max(2, n_folds))
    summarise = partial(_summarise, recipe, n_folds, grid, Bill(recipe.bags), chance)
    first, other = grid.split_gains
    tried = recipe.with_settings(min_split_gain=first)
    for step in cross_validate(tried, grid.prices, _fit_at, summarise, n_folds, n_jobs):
        total = step.total + step.total // len(grid.prices) * (other is not None)
        yield replace(step, total=total, share=(step.done / total) ** _SLOWING)
    path = step.result
    assert path and path.mu is not None
    if other is not None and not path.chose_nothing:
        varied, known = recipe.with_settings(min_split_gain=other), path.losses[grid.prices.index(path.mu)]

        def is_better(outcomes: list[list[Outcome]]) -> bool:
            return is_clearly_lower([o.loss for o in outcomes[0]], known, [o.rows for o in outcomes[0]])

        for trial in cross_validate(varied, [path.mu], _fit_at, is_better, n_folds, n_jobs):
            yield Progress(done := step.done + trial.done, total, path, share=(done / total) ** _SLOWING)
        path = replace(path, min_split_gain=other) if trial.result else path
    yield Progress(total, total, path)


def _seconds(recipe: Recipe, mus: int | Sequence[float], n_folds: int, **_: object) -> float:
    count = min(mus, _USUAL_PRICES) if isinstance(mus, int) else len(mus)
    return count * n_folds * fit_seconds(recipe.without_price())


def price_list(text: str) -> int | list[float]:
    return int(text) if text.isdigit() else [float(price) for price in text.split(",")]


mu_path = Study(
    iter_mu_path,
    MuPath,
    _seconds,
    [Option("mus", price_list, "at most how many prices, or a list such as 1,2.5,8"), N_FOLDS, N_JOBS],
)


def _fit_at(fold: Fold, mu: float) -> Iterator[Outcome | None]:
    return fold.iter_outcome(fold.bags, replace(fold.held_out.settings, mu=mu))


def _summarise(
    recipe: Recipe, n_folds: int, grid: Grid, bill: Bill, chance: float, outcomes: list[list[Outcome]]
) -> MuPath:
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
    best = simplest = None
    if len(prices) == len(grid.prices):
        best, simplest = (
            prices[int(table["loss"].argmin())],
            prices[recommend(grid, losses, sizes).recommended],
        )
    gain = grid.split_gains[0]
    return MuPath(recipe, n_folds, table, selection, grid.floor, best, simplest, chance, losses, gain)
