"""The final result: a score from rows that had no say in the tuning, and the list to publish."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from gbfs.figures.final import list_figure
from gbfs.figures.style import Figure
from gbfs.model.estimators_cv import GBFSClassifierCV, GBFSRegressorCV
from gbfs.model.parameters import parameters_of
from gbfs.studies.estimate import Estimate, HeldOut, iter_interval, pooled, predict_valid
from gbfs.studies.fit import Model, Recipe
from gbfs.studies.folds import Fold, bin_fold, bin_training, fold_recipes, folds_method, on_rows
from gbfs.studies.path import RULE, mu_path
from gbfs.studies.q_values import MEANING, QValues, iter_support, readable
from gbfs.studies.study import Answer, Finding, Study
from gbfs.studies.verdict import Verdict, estimate_text, interval_method, verdict_of
from gbfs.validation.progress import Progress, reporting, spread, threads_per_fit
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
    """The list, in order of admission: `feature`, `bag`, `importance`, the `share` of the outer folds
    that selected it too, and its false-discovery `q`."""
    model: Model | None = None
    """Tuned and fitted on all rows, but for a second file's."""
    support: QValues | None = None
    """The q of the list's features and bags."""
    nested: Estimate | None = None
    """The score of the whole procedure, over the outer folds."""
    held_out: HeldOut | None = None
    """The outer folds' predictions, each row's by a model that never saw it."""
    second: HeldOut | None = None
    """The final model's predictions for a second file."""

    @property
    def table(self) -> pd.DataFrame:
        assert self.features is not None
        return self.features

    @property
    def finding(self) -> Finding:
        assert self.verdict and self.support
        return Finding(
            f"{self.verdict.selection}:", f"{self.verdict.performance} {self.support.tally}".strip()
        )

    @property
    def figures(self) -> list[Figure]:
        count = len(self.table)
        more = f" (first {_ROWS} of {count:,})" if count > _ROWS else ""
        title = f"The list, by share of the gain{more}" if count else "No feature is worth keeping"
        return [list_figure(title, readable(self.table.nlargest(_ROWS, "importance")), self.recipe.bags)]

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
            "of yours.",
            *[MEANING] * bool(len(self.table)),
        ]

    @property
    def readable_folds(self) -> pd.DataFrame:
        folds, metric = self.folds, self.recipe.dataset.metric
        columns = {
            "Fold": folds["fold"],
            "Price μ": folds["mu"].map(amount).where(folds["n_features"] > 0, "none"),
            "Features": folds["n_features"],
            metric.title: folds["score"].map(metric.text),
        }
        return pd.DataFrame(columns).astype(str)

    @property
    def readable_bags(self) -> pd.DataFrame:
        assert self.support and self.model
        return readable(self.support.of_bags(self.model.selected_bags_)).rename(
            columns={"bag": "Bag", "support": "Support"}
        )

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        bags = {"The list's bags": self.readable_bags} if len(self.readable_bags) else {}
        return {
            "The list, in order of admission": readable(self.table),
            **bags,
            "The folds": self.readable_folds,
        }

    @property
    def method(self) -> str:
        assert self.verdict and self.model and self.nested and self.support
        dataset = self.recipe.dataset
        outcome = (
            "found no price that beat the constant model by more than chance would"
            if self.model.stop_reason_ == "no_evidence"
            else f"chose μ = {amount(self.model.mu_)} and kept {self.verdict.selection}"
        )
        support = f" {self.support.method}" * bool(self.model.selected_)
        mean = ", as the mean over the folds" if dataset.metric.ranks else ""
        second = f" That model reached {self.verdict.performance}" if dataset.external else ""
        return (
            "Features were selected by Gradient Boosted Feature Selection (Xu et al., 2014), "
            f"{'in which linear terms competed with the trees, ' * self.model.slopes}with μ "
            f"cross-validated as {RULE}. Performance was estimated by nested, "
            f"{folds_method(dataset, self.n_folds)}{mean}, with binning, tuning and selection repeated "
            f"inside each fold: {estimate_text(self.nested, dataset.scoring)} {interval_method(self.nested)} "
            f"Applied to all {len(dataset.learnable):,} rows, the procedure {outcome}.{second}{support}"
        )


def iter_final_result(
    recipe: Recipe, mus: int | Sequence[float] = 20, n_folds: int = 5, n_jobs: int | None = None
) -> Iterator[Progress[FinalResult]]:
    """Tune μ inside each fold and score that on the fold's held-out rows. Then tune and fit on all rows."""
    recipe = recipe.without_price()
    dataset, result = recipe.dataset, FinalResult(recipe, n_folds, pd.DataFrame(columns=_FOLD_COLUMNS))
    yield Progress(0, 0)
    outer = list(fold_recipes(recipe, n_folds))
    parts = [*outer, on_rows(recipe, dataset.learnable)]
    tasks = ((bin_fold(part, threads_per_fit(n_jobs)), mus, n_folds) for part in parts)
    progress = Progress(0, len(parts), result)
    folds, tested, predictions = [], [], []
    chosen: Counter[str] = Counter()
    for model in spread(_iter_tuned, tasks, n_jobs):
        if model is not None and progress.done < len(outer):
            fold = outer[progress.done]
            tested.append(fold.dataset.valid)
            predictions.append(predict_valid(fold, model))
            chosen.update(model.selected_)
            value = pooled(dataset, tested[-1:], predictions[-1:]).estimate.value
            folds.append((len(tested), len(tested[-1]), model.mu_, len(model.selected_), value))
            result = replace(result, folds=pd.DataFrame(folds, columns=_FOLD_COLUMNS))
        yield (progress := Progress(progress.done + (model is not None), len(parts), result))
    assert model is not None

    support = yield from reporting(iter_support(recipe, model.selected_), progress)
    held_out, second = pooled(dataset, tested, predictions), None
    estimate = nested = yield from reporting(iter_interval(held_out), progress)
    if dataset.external:
        second = pooled(dataset, [dataset.valid], [predict_valid(recipe, model)])
        estimate = yield from reporting(iter_interval(second), progress)
    features = model.admissions_[["feature", "bag"]].assign(
        importance=pd.Series(model.feature_importances_, recipe.columns)[model.selected_].to_numpy(),
        share=[chosen[name] / len(folds) for name in model.selected_],
        q=support.of(model.selected_),
    )
    verdict = verdict_of(recipe, model, estimate, None)
    whole = replace(result, verdict=verdict, features=features, model=model, nested=nested, support=support)
    yield replace(progress, result=replace(whole, held_out=held_out, second=second))


def _iter_tuned(fold: Fold, mus: int | Sequence[float], n_folds: int) -> Iterator[Model | None]:
    """Fit with `mu="best"`: yield None as it works, and then the model."""
    plain = fold.held_out.new_model()
    (kind,) = (kind for kind in (GBFSClassifierCV, GBFSRegressorCV) if kind.task == plain.task)
    shared = {name: value for name, value in plain.get_params().items() if name in parameters_of(kind)}
    model = kind(**shared, mus=mus, cv=n_folds).set_params(n_jobs=fold.n_threads)
    yield from model.iter_fit(fold.table, fold.y)
    yield model


def _seconds(recipe: Recipe, mus: int | Sequence[float], n_folds: int, **_: object) -> float:
    """A choice of price for each fold and for all rows. Each skips about half of a path."""
    return (n_folds + 1) / 2 * mu_path.seconds(recipe, mus, n_folds)


final_result = Study(iter_final_result, FinalResult, _seconds, mu_path.options, unit="tuned models")


def iter_trained(recipe: Recipe) -> Generator[None, None, Model]:
    """Fit on the training rows without a look at any other, and return the model."""
    model = recipe.new_model()
    yield from model.iter_fit(*bin_training(recipe))
    return model
