"""The final result: a score from rows that had no say in the tuning, and the list to publish."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from gbfs.studies.estimate import iter_interval, pooled, predict_valid
from gbfs.studies.fit import Model, Recipe
from gbfs.studies.folds import bin_training, fold_recipes, on_rows
from gbfs.studies.path import MuPath, iter_mu_path
from gbfs.studies.verdict import Verdict, verdict_of
from gbfs.validation.held_out import Estimate
from gbfs.validation.progress import Progress, finish, fits_at_once, reporting

_FOLD_COLUMNS = ["fold", "rows", "mu", "n_features", "score"]


@dataclass(frozen=True, eq=False)
class FinalResult:
    """The parts that are still being computed are None."""

    folds: pd.DataFrame
    """A row per outer `fold`: the `mu` and `n_features` that its training rows chose, and the `score` on its
    held-out `rows`."""
    verdict: Verdict | None = None
    """The size of the list, and as `estimate` its score on a second file, or with none the `nested` one."""
    features: pd.DataFrame | None = None
    """The list, in order of admission: `feature`, `bag`, `importance`, and the `share` of the outer folds
    that selected it too."""
    model: Model | None = None
    """Tuned and fitted on all rows, but for a second file's."""
    path: MuPath | None = None
    """While the study runs, the path that it is on: an outer fold's, or at last that of all rows."""
    nested: Estimate | None = None
    """The score of the whole procedure, over the outer folds."""


def final_result(
    recipe: Recipe, mus: int | Sequence[float] = 20, n_folds: int = 5, n_jobs: int | None = None
) -> FinalResult:
    """Tune μ inside each fold and score that on the fold's held-out rows. Then tune and fit on all rows."""
    return finish(iter_final_result(recipe, mus, n_folds, fits_at_once(n_jobs, recipe.dataset.X.size)))


def iter_final_result(
    recipe: Recipe, mus: int | Sequence[float] = 20, n_folds: int = 5, n_jobs: int | None = None
) -> Iterator[Progress[FinalResult]]:
    """`final_result` with progress, and the outer folds so far. Leave the loop to cancel."""
    dataset, result = recipe.dataset, FinalResult(pd.DataFrame(columns=_FOLD_COLUMNS))
    progress: Progress[FinalResult] = Progress(0, 0)
    paths_left = len(dataset.folds(max(2, n_folds))) + 1

    def tuned(tuning: Recipe, fitting: Recipe) -> Generator[Progress[FinalResult], None, Model]:
        nonlocal progress, paths_left
        before = progress.done
        for step in iter_mu_path(tuning, mus, n_folds, n_jobs):
            total = before + paths_left * step.total if step.total else progress.total
            path = step.result or (progress.result or result).path
            yield (progress := Progress(before + step.done, total, replace(result, path=path)))
        assert step.result
        paths_left -= 1
        return (yield from reporting(iter_trained(fitting.with_settings(mu=step.result.mu)), progress))

    recipe = recipe.with_settings(max_features=None)
    folds, tested, predictions = [], [], []
    chosen: Counter[str] = Counter()
    for number, fold in enumerate(fold_recipes(recipe, n_folds), start=1):
        model = yield from tuned(on_rows(fold, fold.dataset.train), fold)
        tested.append(fold.dataset.valid)
        predictions.append(predict_valid(fold, model))
        chosen.update(model.selected_)
        value = pooled(dataset, tested[-1:], predictions[-1:]).estimate.value
        folds.append((number, len(tested[-1]), model.mu_, len(model.selected_), value))
        result = FinalResult(pd.DataFrame(folds, columns=_FOLD_COLUMNS))

    model = yield from tuned(recipe, on_rows(recipe, dataset.learnable))
    estimate = nested = yield from reporting(iter_interval(pooled(dataset, tested, predictions)), progress)
    if dataset.external:
        second = pooled(dataset, [dataset.valid], [predict_valid(recipe, model)])
        estimate = yield from reporting(iter_interval(second), progress)
    features = model.admissions_[["feature", "bag"]].assign(
        importance=pd.Series(model.feature_importances_, recipe.columns)[model.selected_].to_numpy(),
        share=[chosen[name] / len(folds) for name in model.selected_],
    )
    verdict = verdict_of(recipe, model, estimate, None)
    yield replace(progress, result=FinalResult(result.folds, verdict, features, model, nested=nested))


def iter_trained(recipe: Recipe) -> Generator[None, None, Model]:
    """Fit on the training rows without a look at any other, and return the model."""
    model = recipe.new_model()
    yield from model.iter_fit(*bin_training(recipe))
    return model
