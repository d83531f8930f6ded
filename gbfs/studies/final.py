"""The result to publish: a score from rows that had no say in the tuning, the list, and the model."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import pandas as pd

from gbfs.model.problem import N_FOLDS, N_PRICES
from gbfs.model.tuning import Tuning
from gbfs.studies.directions import directions
from gbfs.studies.estimate import Estimate, HeldOut, iter_interval, pooled, predict_valid
from gbfs.studies.fit import Model, Recipe
from gbfs.studies.folds import on_rows
from gbfs.studies.forecast import choice_seconds, fit_seconds
from gbfs.studies.headline import Headline
from gbfs.studies.leaks import Leak, iter_leaks
from gbfs.studies.listing import Listing
from gbfs.studies.methods import methods_paragraphs
from gbfs.studies.nested import (
    N_REPEATS,
    ONE_SPLIT_ROWS,
    TUNING_ROWS,
    OuterFold,
    Procedure,
    Repeat,
    Selected,
    folds_for,
    iter_repeat,
    iter_trial,
    outer_folds,
    refits_of,
    repeats_for,
    sampled,
)
from gbfs.studies.path import mu_path
from gbfs.studies.q_values import QValues, iter_support, readable
from gbfs.studies.stand_ins import iter_stand_ins
from gbfs.studies.study import N_JOBS, Answer, Finding, Option, Study
from gbfs.studies.verdict import Verdict, verdict_of
from gbfs.validation.paired import LEVEL
from gbfs.validation.progress import Progress, reporting, spread, threads_per_fit
from gbfs.words import amount


@dataclass(frozen=True, eq=False)
class FinalResult(Answer):
    """The list comes first, then the score, then q, the stand-ins and any further repeats."""

    title = "Result"
    sets_price = True
    json_names = "folds", "nested", "features", "has_evidence"

    recipe: Recipe = field(repr=False)
    listing: Listing = field(repr=False)
    tuning: Tuning | None = field(repr=False)
    """How the model's price was chosen, if it was."""
    repeats: tuple[Repeat, ...] = field(default=(), repr=False)
    second: HeldOut | None = field(default=None, repr=False)
    """The model's predictions for a second file."""
    second_score: Estimate | None = None
    leaks: tuple[Leak, ...] = ()

    @property
    def model(self) -> Model:
        """Fitted on all rows, but for a second file's."""
        return self.listing.model

    @property
    def support(self) -> QValues | None:
        return self.listing.support

    @property
    def table(self) -> pd.DataFrame:
        return self.listing.features

    features = table

    @cached_property
    def headline(self) -> Headline:
        return Headline(self.listing, self.repeats, self.second_score)

    @property
    def has_evidence(self) -> bool:
        """Whether the held-out loss is clearly below that of no feature. If not, the list is exploratory."""
        return self.headline.has_evidence

    @property
    def nested(self) -> Estimate:
        """The score of the whole procedure."""
        return self.headline.nested

    @property
    def verdict(self) -> Verdict:
        """Its `estimate` is the score on a second file, or with none the `nested` one."""
        everything = None if self.second else self.headline.mean("everything")
        estimate = self.second_score or self.nested
        return verdict_of(self.recipe, self.model, estimate, everything, self.listing.stand_ins)

    @property
    def n_repeats(self) -> int:
        return len(self.repeats)

    @property
    def held_out(self) -> HeldOut:
        """The first repeat's predictions, each by a model that never saw its row."""
        return self.repeats[0].held_out

    @property
    def fold_models(self) -> list[Model]:
        """One for each part of `held_out`."""
        return [trial.model for trial in self.repeats[0].trials]

    @cached_property
    def folds(self) -> pd.DataFrame:
        """The `mu` and `n_features` that each fold's training rows chose, and its held-out `score`."""
        rows = [
            (repeat, fold, len(trial.rows), trial.model.mu_, len(trial.model.selected_), self._score(trial))
            for repeat, drawn in enumerate(self.repeats, 1)
            for fold, trial in enumerate(drawn.trials, 1)
        ]
        return pd.DataFrame(rows, columns=["repeat", "fold", "rows", "mu", "n_features", "score"])

    def _score(self, trial: OuterFold) -> float:
        return pooled(self.recipe.dataset, [trial.rows], [trial.selection]).score()

    @property
    def readable_folds(self) -> pd.DataFrame:
        folds, metric = self.folds, self.recipe.dataset.metric
        columns = {
            **({"Repeat": folds["repeat"]} if self.n_repeats > 1 else {}),
            "Fold": folds["fold"],
            "Rows tested": folds["rows"].map("{:,}".format),
            "Price of a feature": folds["mu"].map(amount).where(folds["n_features"] > 0, "none"),
            "Features": folds["n_features"],
            metric.title: folds["score"].map(metric.text),
        }
        return pd.DataFrame(columns).astype(str)

    @property
    def finding(self) -> Finding:
        return self.headline.finding

    @property
    def remarks(self) -> list[str]:
        """All that stands between the sentence and the list, but for leaks."""
        return [*self.headline.beside, *self.headline.remarks]

    @property
    def basis(self) -> str:
        """How it was scored, and on which rows the list was made."""
        dataset, n_rows = self.recipe.dataset, len(self.recipe.dataset.learnable)
        enough = f". From {ONE_SPLIT_ROWS:,} rows on, one split is enough"
        enough *= n_rows >= ONE_SPLIT_ROWS and not self.nested.folds
        interval = f", with its {LEVEL:.0%} interval," * bool(self.nested.interval)
        weighted = ", with the rows' weights" * (dataset.weights is not None)
        return (
            f"The score{interval} is that of the whole procedure, by {self.headline.scheme}"
            f"{weighted}{enough}. The list and the model come from all {n_rows:,} rows"
            f"{' of the first file' * dataset.external}, {self.size_text}."
        )

    @property
    def size_text(self) -> str:
        if self.recipe.settings.is_counted:
            return "at the size that was asked for"
        if self.tuning:
            sample = f", which was tuned on a sample of {TUNING_ROWS:,}" * (self.model.tuning_ is None)
            return f"at the recommended size{sample}"
        how = "the noise floor" if isinstance(self.recipe.settings.mu, str) else "which was set by hand"
        return f"at the price μ = {amount(self.model.mu_)}, {how}"

    @property
    def notes(self) -> list[str]:
        return [*(leak.sentence for leak in self.leaks), *self.remarks, self.basis, *self.listing.legend]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        exploratory = " (exploratory)" * (not self.has_evidence)
        tables = {
            f"The {name}, in order of admission{exploratory}": readable(table).dropna(
                axis="columns", how="all"
            )
            for name, table in (("bags", self.listing.bags), ("features", self.table))
            if len(table)
        }
        return tables | {"The folds": self.readable_folds}

    @property
    def methods(self) -> list[str]:
        """Paragraphs. There are none without evidence, since there is no finding to describe."""
        return methods_paragraphs(self.headline, self.tuning) if self.has_evidence else []

    @property
    def method(self) -> str:
        return " ".join(self.methods)


def published(recipe: Recipe, keep_mu: bool = False) -> Recipe:
    """What the result is of: the recipe at the recommended price, unless its size is set or its μ is kept."""
    if recipe.settings.is_counted:
        return recipe.with_settings(mu="auto")
    return recipe if keep_mu else recipe.with_settings(mu="best")


def iter_final_result(
    recipe: Recipe,
    mus: int | Sequence[float] = N_PRICES,
    n_folds: int | None = None,
    n_jobs: int | None = None,
    n_repeats: int | None = None,
    keep_mu: bool = False,
) -> Iterator[Progress[FinalResult]]:
    """Tune and select inside each fold, and score that on its held-out rows. All rows give the list.

    The size is `max_features` or `max_bags` if the recipe has one, and else the recommended one. With
    `keep_mu` the recipe's own μ is taken.
    """
    recipe, dataset = published(recipe, keep_mu), recipe.dataset
    n_folds = folds_for(dataset, n_folds)
    n_repeats = repeats_for(dataset, n_folds, n_repeats)
    procedure = Procedure(mus, n_folds if n_folds > 1 else N_FOLDS, threads_per_fit(n_jobs))
    yield Progress(0, 0)
    draws = [outer_folds(recipe, n_folds, repeat) for repeat in range(n_repeats)]
    total = 1 + sum(map(len, draws)) + N_FOLDS * (len(draws[0]) == 1)
    progress: Progress[FinalResult] = Progress(0, total)
    for step in _iter_results(
        recipe, procedure, draws, n_jobs
    ):  # q and the stand-ins are like one more model
        if isinstance(step, FinalResult):
            progress = replace(progress, result=step)
        elif step:
            progress = replace(progress, done=progress.done + 1, share=(progress.done + 1) / (total + 1))
        yield progress
    yield replace(progress, done=total)


def _iter_results(
    recipe: Recipe, procedure: Procedure, draws: list[list[Recipe]], n_jobs: int | None
) -> Iterator[FinalResult | bool | None]:
    """Yield None while it works, True for each finished model, and the result whenever it has grown."""
    dataset, whole = recipe.dataset, on_rows(recipe, recipe.dataset.learnable)

    def started(selecting: Sequence[Recipe], testing: Sequence[Recipe] = ()) -> Iterator[Any]:
        tasks = [(part, procedure, False) for part in selecting] + [(one, procedure, True) for one in testing]
        return spread(_iter_task, tasks, n_jobs)

    steps = started([whole], draws[0])
    ((model, tuning),) = yield from _iter_next(steps, 1)
    yield (result := FinalResult(recipe, Listing(recipe, model, directions(dataset, model)), tuning))
    result = yield from _iter_with_repeat(result, steps, len(draws[0]))
    if dataset.external:
        second = pooled(dataset, [dataset.valid], [predict_valid(recipe, model)])
        score = yield from reporting(iter_interval(second), None)
        result = replace(result, second=second, second_score=score)
    yield result

    # Of near copies the first gets the credit, which should be the one that the model leans on.
    by_share = result.table.sort_values("contribution", ascending=False, kind="stable")["feature"].tolist()
    yield (result := _listing(result, support=(yield from iter_support(sampled(whole), by_share))))
    yield (result := replace(result, leaks=(yield from _iter_last(iter_leaks(whole, model)))))
    yield (result := _listing(result, stand_ins=(yield from _iter_last(iter_stand_ins(whole, model))).result))
    if len(draws[0]) == 1 and model.selected_:
        refits = yield from _iter_next(started(folds := refits_of(whole, model)), len(folds))
        yield (result := _listing(result, fold_models=[refit.model for refit in refits]))
    steps = started([], list(chain(*draws[1:])))
    for folds in draws[1:]:
        yield (result := (yield from _iter_with_repeat(result, steps, len(folds))))


def _iter_task(part: Recipe, procedure: Procedure, is_tested: bool) -> Iterator[Selected | OuterFold | None]:
    if is_tested:
        yield from iter_trial(part, procedure)
    else:
        yield (yield from procedure.iter_selection(part))


def _iter_next(steps: Iterator[Any], count: int) -> Generator[bool | None, None, list[Any]]:
    finished: list[Any] = []
    while len(finished) < count:
        if (step := next(steps)) is not None:
            finished.append(step)
        yield step is not None
    return finished


def _iter_with_repeat(
    result: FinalResult, steps: Iterator[Any], n_folds: int
) -> Generator[bool | None, None, FinalResult]:
    trials = yield from _iter_next(steps, n_folds)
    repeats = *result.repeats, (yield from iter_repeat(result.recipe.dataset, trials))
    models = [trial.model for repeat in repeats for trial in repeat.trials if n_folds > 1]
    return _listing(replace(result, repeats=repeats), fold_models=models)


def _iter_last(steps: Iterator[Any]) -> Generator[None, None, Any]:
    for step in steps:  # noqa: B007
        yield
    return step


def _listing(result: FinalResult, **parts: Any) -> FinalResult:
    return replace(result, listing=replace(result.listing, **parts))


def _seconds(recipe: Recipe, n_folds: int | None, n_repeats: int | None, keep_mu: bool, **_: object) -> float:
    """A selection on all rows, and in each fold one with a fit of all features."""
    recipe, n_folds = published(recipe, keep_mu), folds_for(recipe.dataset, n_folds)
    n_trials = n_folds * repeats_for(recipe.dataset, n_folds, n_repeats)
    return (n_trials + 1) * (choice_seconds(recipe) + 3 * fit_seconds(recipe))


_OPTIONS = [
    mu_path.options[0],
    Option(
        "n_folds", int, f"1 is a single split; unless given, {N_FOLDS}, or 1 from {ONE_SPLIT_ROWS:,} rows"
    ),
    N_JOBS,
    Option("n_repeats", int, f"draws of the folds; unless given, 1, or {N_REPEATS} on a small table"),
]
final_result = Study(iter_final_result, FinalResult, _seconds, _OPTIONS, unit="models")
