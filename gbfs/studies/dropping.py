"""What can I drop? The score that is lost by refitting without a bag, a feature, or several at once."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gbfs.data.wording import find_name
from gbfs.studies.fit import Recipe
from gbfs.studies.folds import Outcome, fold_recipes
from gbfs.studies.progress import Progress, finish, fits_at_once, reporting
from gbfs.studies.refits import By, Items, Refits
from gbfs.validation.paired import fold_mean, paired_interval

_SUMMARIES = 50  # at most, however many rows there are


@dataclass(frozen=True, eq=False)
class Drops:
    table: pd.DataFrame
    """A row per thing dropped, most missed first: `name`, `kind`, `size` in columns, `cost`, the score
    `lost` with its paired interval from `low` to `high`, and the share of the folds that `used` it."""
    score: float
    """Cross-validated, with nothing dropped."""
    whole: list[Outcome]
    """The folds' fits with nothing dropped."""


def drop_each(recipe: Recipe, by: By = "bag", n_folds: int = 5, n_jobs: int | None = None) -> Drops:
    """Refit without each bag and each feature outside a bag, or with `by="feature"` without each feature."""
    return finish(iter_drop_each(recipe, by, n_folds, fits_at_once(n_jobs, recipe.dataset.X.size)))


def drop_together(
    recipe: Recipe, names: Collection[str], by: By = "bag", n_folds: int = 5, n_jobs: int | None = None
) -> Drops:
    """Refit without all of `names`. Two that cover for each other lose more together than apart."""
    n_jobs = fits_at_once(n_jobs, recipe.dataset.X.size)
    return finish(iter_drop_together(recipe, names, by, n_folds, n_jobs))


def iter_drop_each(
    recipe: Recipe, by: By = "bag", n_folds: int = 5, n_jobs: int | None = None
) -> Iterator[Progress[Drops]]:
    """`drop_each` with progress, and the rows so far. Leave the loop to cancel."""
    items = Items(recipe, by)
    rows = [(name, items.kind(name), len(held), items.cost([name])) for name, held in items.columns.items()]
    return _iter_drops(recipe, by, [[name] for name in items.columns], rows, n_folds, n_jobs)


def iter_drop_together(
    recipe: Recipe,
    names: Collection[str],
    by: By = "bag",
    n_folds: int = 5,
    n_jobs: int | None = None,
    whole: Sequence[Outcome] = (),
) -> Iterator[Progress[Drops]]:
    """`drop_together` with progress. `whole`, from an earlier study of the recipe, halves the fits."""
    items = Items(recipe, by)
    given = [names] if isinstance(names, str) else names
    going = dict.fromkeys(find_name(name, items.columns, by if items.bags else "feature") for name in given)
    saved = items.cost(items.columns) - items.cost([name for name in items.columns if name not in going])
    row = " + ".join(going), "set", len(items.lost_with(going)), saved
    return _iter_drops(recipe, by, [going], [row], n_folds, n_jobs, whole)


def _iter_drops(
    recipe: Recipe,
    by: By,
    cases: Sequence[Collection[str]],
    rows: Sequence[tuple[str, str, int, float]],
    n_folds: int,
    n_jobs: int | None,
    whole: Sequence[Outcome] = (),
) -> Iterator[Progress[Drops]]:
    refits, progress = Refits(by, n_jobs), Progress[Drops](0, len(cases))
    yield from reporting(refits.iter_prepare(fold_recipes(recipe, n_folds), whole), progress)
    sizes, scores = np.array([[fit.rows, fit.score] for fit in refits.whole]).T
    score = float(fold_mean(scores, sizes))
    lost, used = np.empty((len(cases), len(sizes))), np.empty(len(cases))
    for outcomes in refits.iter_without(cases):
        if outcomes:
            done, result = progress.done + 1, progress.result
            lost[done - 1] = scores - [fit.score for fit in outcomes]
            used[done - 1] = np.mean(
                [fit is not was for fit, was in zip(outcomes, refits.whole, strict=True)]
            )
            if done % (1 + len(cases) // _SUMMARIES) == 0 or done == len(cases):
                table = pd.DataFrame(rows[:done], columns=["name", "kind", "size", "cost"])
                table = table.assign(**paired_interval(lost[:done], sizes), used=used[:done]).rename(
                    columns={"mean": "lost"}
                )
                table = table.sort_values(["lost", "used"], ascending=False, ignore_index=True)
                result = Drops(table, score, refits.whole)
            progress = Progress(done, len(cases), result)
        yield progress
