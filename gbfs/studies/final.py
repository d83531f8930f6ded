"""The final result: a score from rows that had no say in the tuning, and the list to publish."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from gbfs.figures.rows import bars_figure
from gbfs.figures.style import Figure
from gbfs.studies.estimate import Estimate, iter_interval, pooled, predict_valid
from gbfs.studies.fit import Model, Recipe
from gbfs.studies.folds import bin_training, fold_recipes, folds_method, on_rows
from gbfs.studies.path import RULE, MuPath, iter_mu_path, mu_path
from gbfs.studies.study import Answer, Finding, Study
from gbfs.studies.verdict import Verdict, estimate_text, interval_method, verdict_of
from gbfs.validation.progress import Progress, reporting
from gbfs.words import amount

_FOLD_COLUMNS = ["fold", "rows", "mu", "n_features", "score"]
_ROWS = 40  # of the chart


@dataclass(frozen=True, eq=False)
class FinalResult(Answer):
    """The parts that are still being computed are None."""

    title = "Final result"
    sets_price = True

    recipe: Recipe = field(repr=False)
    n_folds: int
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

    @property
    def table(self) -> pd.DataFrame:
        assert self.features is not None
        return self.features

    @property
    def finding(self) -> Finding:
        assert self.verdict
        return Finding(f"{self.verdict.selection}:", self.verdict.performance)

    @property
    def figures(self) -> list[Figure]:
        count = len(self.table)
        shown = self.table.nlargest(_ROWS, "importance").rename(columns={"feature": "name"})
        more = f" (first {_ROWS} of {count:,})" if count > _ROWS else ""
        title = f"The list, by share of the gain{more}" if count else "No feature is worth keeping"
        labels = [f"{row.importance:.0%}, kept in {row.share:.0%} of folds" for row in shown.itertuples()]
        return [
            bars_figure(title, shown.assign(kind="feature"), shown["importance"], labels, self.recipe.bags)
        ]

    @property
    def notes(self) -> list[str]:
        assert self.nested
        dataset = self.recipe.dataset
        meaning = (
            f"Within the first file, the folds give {estimate_text(self.nested, dataset.scoring)}"
            if dataset.external
            else "The score is what this way of choosing features can be expected to reach on new rows "
            "like these."
        )
        return [
            f"{meaning} Each fold made its own list, so a feature that few folds kept is a doubtful member "
            "of yours."
        ]

    @property
    def readable_folds(self) -> pd.DataFrame:
        folds, metric = self.folds, self.recipe.dataset.metric
        columns = {
            "Fold": folds["fold"],
            "Price μ": folds["mu"].map(amount),
            "Features": folds["n_features"],
            metric.title: folds["score"].map(metric.text),
        }
        return pd.DataFrame(columns).astype(str)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"The list, in order of admission": self.table, "The folds": self.readable_folds}

    @property
    def method(self) -> str:
        assert self.verdict and self.model and self.nested
        dataset = self.recipe.dataset
        mean = ", as the mean over the folds" if dataset.metric.ranks else ""
        second = f" That model reached {self.verdict.performance}" if dataset.external else ""
        return (
            "Features were selected by Gradient Boosted Feature Selection (Xu et al., 2014), with μ "
            f"cross-validated as {RULE}. Performance was estimated by nested, "
            f"{folds_method(dataset, self.n_folds)}{mean}, with binning, tuning and selection repeated "
            f"inside each fold: {estimate_text(self.nested, dataset.scoring)} {interval_method(self.nested)} "
            f"Applied to all {len(dataset.learnable):,} rows, the procedure chose "
            f"μ = {amount(self.model.mu_)} and kept {self.verdict.selection}.{second}"
        )


def iter_final_result(
    recipe: Recipe, mus: int | Sequence[float] = 20, n_folds: int = 5, n_jobs: int | None = None
) -> Iterator[Progress[FinalResult]]:
    """Tune μ inside each fold and score that on the fold's held-out rows. Then tune and fit on all rows."""
    recipe = recipe.without_price()
    dataset, result = recipe.dataset, FinalResult(recipe, n_folds, pd.DataFrame(columns=_FOLD_COLUMNS))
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

    folds, tested, predictions = [], [], []
    chosen: Counter[str] = Counter()
    for number, fold in enumerate(fold_recipes(recipe, n_folds), start=1):
        model = yield from tuned(on_rows(fold, fold.dataset.train), fold)
        tested.append(fold.dataset.valid)
        predictions.append(predict_valid(fold, model))
        chosen.update(model.selected_)
        value = pooled(dataset, tested[-1:], predictions[-1:]).estimate.value
        folds.append((number, len(tested[-1]), model.mu_, len(model.selected_), value))
        result = replace(result, folds=pd.DataFrame(folds, columns=_FOLD_COLUMNS))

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
    whole = replace(result, verdict=verdict, features=features, model=model, nested=nested)
    yield replace(progress, result=whole)


def _seconds(recipe: Recipe, mus: int | Sequence[float], n_folds: int, **_: object) -> float:
    """A path for each fold, on fewer rows, and one on all."""
    return n_folds * mu_path.seconds(recipe, mus, n_folds)


final_result = Study(iter_final_result, FinalResult, _seconds, mu_path.options)


def iter_trained(recipe: Recipe) -> Generator[None, None, Model]:
    """Fit on the training rows without a look at any other, and return the model."""
    model = recipe.new_model()
    yield from model.iter_fit(*bin_training(recipe))
    return model
