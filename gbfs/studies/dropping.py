"""What can I drop? How much worse a refit is without a bag, a feature, or several at once."""

from collections.abc import Collection, Generator, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from gbfs.figures.rows import drops_figure, percent
from gbfs.figures.style import Figure
from gbfs.studies.fit import Recipe, iter_fit
from gbfs.studies.folds import (
    Outcome,
    against_guessing,
    chance_in_folds,
    fold_recipes,
    folds_method,
    is_clearly_above,
)
from gbfs.studies.forecast import choice_seconds, fit_seconds
from gbfs.studies.refits import BY, By, Items, Refits
from gbfs.studies.study import N_FOLDS, N_JOBS, Answer, Finding, Option, Study
from gbfs.validation.paired import fold_mean, paired_interval
from gbfs.validation.progress import Progress, reporting
from gbfs.words import counted, find_name, listed

_SUMMARIES = 20  # at most, however many rows there are
_SMALL_RISE = 0.02  # of the loss
_SMALL_SHARE = 0.1  # of all that the model gains over guessing
_ROWS = 12, 60  # shown at least, and at most; in between, all that were used
_USUAL_REFITS = 16  # in a fold: what its fit did not use needs none


@dataclass(frozen=True, eq=False)
class Drops(Answer):
    title = "What can I drop?"

    recipe: Recipe = field(repr=False)
    by: By
    n_folds: int
    table: pd.DataFrame
    """A row per thing dropped, most missed first: `name`, `kind`, `size` in columns, and the `cost` saved;
    the `rise` in the loss as a share of it, from `rise_low` to `rise_high`; the score `lost`, from `low` to
    `high`; the share of the folds that `used` it; `in_fit`, if the recipe's own fit has it; and a
    `reading` of all that."""
    score: float
    """Cross-validated, with nothing dropped."""
    whole: list[Outcome] = field(repr=False)
    """The folds' fits with nothing dropped."""
    chance: float
    """What guessing scores."""
    guessing_rise: float
    """The rise in the loss with everything dropped."""

    @property
    def finding(self) -> Finding:
        needed, unused = (int((self.table["reading"] == word).sum()) for word in ("needed", "never used"))
        is_clear, scoring = is_clearly_above(self.whole, self.chance), self.recipe.dataset.scoring
        return Finding(
            f"{needed:,} of {len(self.table):,} {'is' if needed == 1 else 'are'} clearly needed, and "
            f"{unused:,} {'was' if unused == 1 else 'were'} never used.",
            f"With nothing dropped, {against_guessing(self.score, self.chance, scoring, is_clear)}.",
        )

    @property
    def shown(self) -> pd.DataFrame:
        """Of a long table, the rows that some fit used, and a few more."""
        if len(self.table) <= 2 * _ROWS[0]:
            return self.table
        unused = self.table["reading"] == "never used"
        count = min(max(int((~unused).sum()), _ROWS[0]), _ROWS[1])
        return self.table.loc[sorted(unused.sort_values(kind="stable").index[:count])]

    @property
    def figures(self) -> list[Figure]:
        return [drops_figure(self.shown, self.guessing_rise, self.recipe.dataset.metric, self.recipe.bags)]

    @property
    def notes(self) -> list[str]:
        return [
            "Rows are judged by the loss, which sees what a score can miss. In the chart, lines are 95% "
            f"intervals and the score lost is in {self.recipe.dataset.metric.gap_unit}. Refits charge all "
            "features alike, so they cannot judge one that your fit keeps only because it is cheap."
        ]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {f"What is lost without each of {counted(len(self.shown), 'item')}": self.shown}

    @property
    def method(self) -> str:
        return (
            f"The model was refitted without each {self.by} in turn, at equal costs, under "
            f"{folds_method(self.recipe.dataset, self.n_folds)}. It was judged by its held-out loss. "
            "Intervals are paired t intervals over the folds, with Nadeau and Bengio's correction."
        )


@dataclass(frozen=True, eq=False)
class DroppedTogether(Drops):
    title = "Dropping several at once"
    method = ""

    together: tuple[str, ...]

    @property
    def finding(self) -> Finding:
        row, scoring = next(self.table.itertuples()), self.recipe.dataset.scoring
        left = against_guessing(self.score - row.lost, self.chance, scoring)
        rise, low, high = map(percent, (row.rise, row.rise_low, row.rise_high))
        saved = f" That saves {row.cost:,.10g}." * self.recipe.bags.has_costs
        return Finding(
            f"Without {listed(self.together, 3)}:",
            f"the loss changes by {rise} ({low} to {high}), and {left}. "
            f"With nothing dropped it is {self.recipe.dataset.metric.text(self.score)}.{saved}",
        )

    @property
    def notes(self) -> list[str]:
        return ["A set that was picked after seeing the same folds looks easier to drop than it is."]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"The set": self.table}


def iter_drop_each(
    recipe: Recipe, by: By = "bag", n_folds: int = 5, n_jobs: int | None = None
) -> Iterator[Progress[Drops]]:
    """Refit without each bag and each feature outside a bag, or with `by="feature"` without each feature."""
    items = Items(recipe, by)
    rows = [(name, items.kind(name), len(held)) for name, held in items.columns.items()]
    return _iter_drops(recipe, items, [[name] for name in items.columns], rows, n_folds, n_jobs)


def iter_drop_together(
    recipe: Recipe,
    names: Collection[str],
    by: By = "bag",
    n_folds: int = 5,
    n_jobs: int | None = None,
    whole: Sequence[Outcome] = (),
) -> Iterator[Progress[DroppedTogether]]:
    """Refit without all of `names`. Two that cover for each other lose more together than apart.

    `whole`, from an earlier study of the recipe, halves the fits.
    """
    items = Items(recipe, by)
    given = [names] if isinstance(names, str) else names
    going = dict.fromkeys(find_name(name, items.columns, items.by) for name in given)
    row = " + ".join(going), "set", len(items.lost_with(going))
    for step in _iter_drops(recipe, items, [going], [row], n_folds, n_jobs, whole):
        together = DroppedTogether(**vars(step.result), together=tuple(going)) if step.result else None
        yield Progress(step.done, step.total, together)


def _seconds(recipe: Recipe, n_folds: int, **_: object) -> float:
    refits = min(1 + len(recipe.candidates), _USUAL_REFITS)
    return n_folds * (choice_seconds(recipe) + refits * fit_seconds(recipe))


drop_each = Study(iter_drop_each, Drops, _seconds, [BY, N_FOLDS, N_JOBS], unit="refitted")
drop_together = Study(
    iter_drop_together,
    DroppedTogether,
    lambda recipe, n_folds, whole, **_: (
        n_folds * (fit_seconds(recipe) + choice_seconds(recipe) * (not whole))
    ),
    [Option("names", str, "the bags or features to drop", many=True), *drop_each.options],
    unit="refitted",
)


def _iter_drops(
    recipe: Recipe,
    items: Items,
    cases: Sequence[Collection[str]],
    rows: Sequence[tuple[str, str, int]],
    n_folds: int,
    n_jobs: int | None,
    whole: Sequence[Outcome] = (),
) -> Iterator[Progress[Drops]]:
    dataset, progress = recipe.dataset, Progress[Drops](0, len(cases))
    refits = Refits(items.by, n_jobs)
    yield from reporting(refits.iter_prepare(fold_recipes(recipe, n_folds), whole), progress)
    in_fit = set((yield from reporting(iter_fit(recipe), progress)).selected_)
    guessing = yield from reporting(_iter_guessing_losses(refits), progress)
    sizes, scores, losses = np.array([[fit.rows, fit.score, fit.loss] for fit in refits.whole]).T
    loss = float(fold_mean(losses, sizes)) or 1.0
    guessing_rise = float(fold_mean(guessing - losses, sizes)) / loss
    score, chance = float(fold_mean(scores, sizes)), chance_in_folds(dataset, n_folds)
    described = pd.DataFrame(rows, columns=["name", "kind", "size"]).assign(
        cost=[items.saved(names) for names in cases],
        in_fit=[any(not in_fit.isdisjoint(items.columns[name]) for name in names) for names in cases],
    )
    rises, lost, used = np.empty((3, len(cases), len(sizes)))
    # In fits. What no fold used needs none.
    held = ({column for name in names for column in items.columns[name]} for names in cases)
    work = np.cumsum([sum(not columns.isdisjoint(fit.selected) for fit in refits.whole) for columns in held])
    work = work + (2 + choice_seconds(recipe) / fit_seconds(recipe)) * (len(sizes) + 1)
    for outcomes in refits.iter_without(cases):
        if outcomes:
            done, result = progress.done + 1, progress.result
            rises[done - 1] = ([fit.loss for fit in outcomes] - losses) / loss
            lost[done - 1] = scores - [fit.score for fit in outcomes]
            used[done - 1] = [fit is not was for fit, was in zip(outcomes, refits.whole, strict=True)]
            if done % (1 + len(cases) // _SUMMARIES) == 0 or done == len(cases):
                table = described[:done].copy()
                for names, values in (("rise rise_low rise_high", rises), ("lost low high", lost)):
                    table[names.split()] = pd.DataFrame(paired_interval(values[:done], sizes))
                table["used"] = used[:done].mean(axis=1)
                table["reading"] = _readings(table, min(_SMALL_RISE, _SMALL_SHARE * guessing_rise))
                table = table.sort_values(["rise", "used", "in_fit"], ascending=False, ignore_index=True)
                result = Drops(recipe, items.by, n_folds, table, score, refits.whole, chance, guessing_rise)
            progress = Progress(done, len(cases), result, share=work[done - 1] / work[-1])
        yield progress


def _iter_guessing_losses(refits: Refits) -> Generator[None, None, np.ndarray]:
    losses = []
    for bench in refits.benches:
        losses.append((yield from bench.without(bench.problem.binned.names).iter_outcome()).loss)
    return np.array(losses)


def _readings(table: pd.DataFrame, small: float) -> np.ndarray:
    """By the loss, since accuracy can stand still while the predicted chances get much worse."""
    unused = table["used"] == 0
    tests = {
        "never used": unused & ~table["in_fit"],
        "needed": table["rise_low"] > 0,
        # The refits never had what the recipe's fit keeps only for its bag or its low cost.
        "hardly missed": ~unused & (table["rise_high"] <= small),
    }
    return np.select(list(tests.values()), list(tests), "cannot tell")
