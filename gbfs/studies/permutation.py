"""Could chance have done as well? The whole procedure, run again on tables whose features tell nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice

import numpy as np
import pandas as pd

from gbfs.figures.bag_studies import shuffle_figure
from gbfs.figures.style import Figure
from gbfs.studies.final import published
from gbfs.studies.fit import Recipe
from gbfs.studies.folds import on_rows
from gbfs.studies.forecast import choice_seconds, fit_seconds
from gbfs.studies.nested import folds_for, iter_held_out
from gbfs.studies.study import N_FOLDS, N_JOBS, Finding, Option, RankedAnswer, Study
from gbfs.validation.paired import fold_mean
from gbfs.validation.progress import Progress, reporting, spread
from gbfs.validation.shuffles import SIGNIFICANT, iter_donors, rejoined
from gbfs.validation.splits import Rows
from gbfs.words import counted


@dataclass(frozen=True, eq=False)
class PermutationTest(RankedAnswer):
    title = "Could chance have done as well?"
    json_names = ("p_value",)

    recipe: Recipe = field(repr=False)
    table: pd.DataFrame
    """A row per table: `shuffle` (0 for the real one), and its nested `score` and `loss`."""
    n_shuffles: int  # at most

    @property
    def finding(self) -> Finding:
        dataset, scores = self.recipe.dataset, self.table["score"][1:]
        beyond, metric = " beyond the covariates" * bool(dataset.covariates), dataset.metric
        claim = "The features predict" if self.p_value <= SIGNIFICANT else "No sign that the features predict"
        detail = (
            f"{self.rank.tally('your table')} Their {metric.label} was {metric.text(scores.mean())} on "
            f"average, and {metric.text(scores.max())} at best."
        )
        if not self.rank.as_well:
            detail += f" With {counted(self.rank.shuffles, 'shuffle')}, p can be no lower."
        return Finding(f"{claim} the target{beyond} (p = {self.p_value:.2g}).", detail)

    @property
    def figures(self) -> list[Figure]:
        return [shuffle_figure(self.table["loss"].tolist(), "table")]

    @property
    def notes(self) -> list[str]:
        return [f"Tables are ranked by their held-out loss, which {self.recipe.dataset.task.loss_text}."]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        scores = self.table[["score", "loss"]]
        rows = {"yours": scores.iloc[0], "mean of the shuffles": scores[1:].mean()}
        return {"Nested results": pd.DataFrame(rows).T.reset_index(names="table")}

    @property
    def method(self) -> str:
        dataset = self.recipe.dataset
        among = " with like covariates" * bool(dataset.covariates)
        how = f"permuted among rows{among}"
        if dataset.times is not None:
            how = "rotated in time against the target" + " and the covariates" * bool(dataset.covariates)
        elif dataset.groups is not None:
            how = f"exchanged between whole groups of like size{among}, and rotated within them"
        return (
            f"The whole procedure, with its tuning and selection, was repeated on up to {self.n_shuffles} "
            f"tables in which the features were {how}. Tables were ranked by nested cross-validated loss, "
            "ending early once the p-value could no longer reach 0.05 (Besag and Clifford's rule): "
            f"p = {self.p_value:.2g}."
        )


def iter_permutation_test(
    recipe: Recipe, n_shuffles: int = 99, n_folds: int | None = None, n_jobs: int | None = None
) -> Iterator[Progress[PermutationTest]]:
    """Tune, select and score again on shuffled tables, which keep their groups, time and covariates.

    It ends early once a few shuffles have done as well, and the p-value can no longer reach 0.05.
    """
    if n_shuffles < 1:
        raise ValueError(f"The test needs at least 1 shuffle, not {n_shuffles}.")
    yield (progress := Progress[PermutationTest](0, n_shuffles))
    recipe = _procedure(recipe)
    dataset = on_rows(recipe, recipe.dataset.learnable).dataset
    covariates = dataset.X[list(dataset.covariates)]
    shuffles = iter_donors(covariates, dataset.groups, dataset.times, recipe.settings.random_state)
    tasks = ((recipe, donors, n_folds) for donors in chain([None], islice(shuffles, n_shuffles)))
    outcomes: list[tuple[float, float]] = []
    for outcome in spread(_iter_outcome, tasks, n_jobs):
        outcomes += [outcome] if outcome else []
        if outcome and len(outcomes) > 1:
            table = pd.DataFrame(outcomes, columns=["score", "loss"]).reset_index(names="shuffle")
            test = PermutationTest(recipe, table, n_shuffles)
            progress = Progress(len(table) - 1, n_shuffles, test, share=test.rank.share)
            if test.rank.ended_early:
                yield replace(progress, total=progress.done)
                return
        yield progress


def _procedure(recipe: Recipe) -> Recipe:
    """The size is the recommended one, as in the final result, unless the recipe has a k or a price."""
    return published(recipe, keep_mu=not isinstance(recipe.settings.mu, str))


def _seconds(recipe: Recipe, n_shuffles: int, n_folds: int | None, **_: object) -> float:
    recipe = _procedure(recipe)
    return (
        (n_shuffles + 1) * folds_for(recipe.dataset, n_folds) * (choice_seconds(recipe) + fit_seconds(recipe))
    )


permutation_test = Study(
    iter_permutation_test,
    PermutationTest,
    _seconds,
    [Option("n_shuffles", int, "the most shuffles"), N_FOLDS, N_JOBS],
    unit="shuffles",
)


def _iter_outcome(
    recipe: Recipe, donors: Rows | None, n_folds: int | None
) -> Iterator[tuple[float, float] | None]:
    """The features move and all else stays, so every table has the same folds and the same base rates.

    A second file's rows come last, and take no part.
    """
    dataset = recipe.dataset
    if donors is not None:
        X = dataset.X.iloc[np.r_[donors, len(donors) : len(dataset.y)]].set_axis(dataset.X.index)
        if dataset.times is not None:
            own = len(donors)
            X = pd.concat([rejoined(X[:own], dataset.times[:own], donors), X[own:]])
        X[list(dataset.covariates)] = dataset.X[list(dataset.covariates)]
        recipe = replace(recipe, dataset=replace(dataset, X=X, key=f"{dataset.key} {hash(donors.tobytes())}"))
    held_out = yield from reporting(iter_held_out(recipe, n_folds), None)
    ends = np.cumsum([0, *map(len, held_out.tested)])
    losses = [  # Cox's sets a row against the others, which must have the same model
        dataset.task.loss(held_out.y[start:end], held_out.prediction[start:end], dataset.weights_of(rows))
        for rows, start, end in zip(held_out.tested, ends, ends[1:], strict=False)
    ]
    yield held_out.score(), float(fold_mean(losses, np.diff(ends)))
