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
    repeats_for,
)
from gbfs.studies.path import mu_path
from gbfs.studies.q_values import QValues, iter_support, readable
from gbfs.studies.stand_ins import iter_stand_ins
from gbfs.studies.study import N_JOBS, Answer, Finding, Option, Study
from gbfs.studies.verdict import Verdict, verdict_of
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
        weighted = ", with the rows' weights" * (dataset.weights is not None)
        return (
            f"Scored by {self.headline.scheme}{weighted}. The list and the model come from all {n_rows:,} "
            f"rows{' of the first file' * dataset.external}, {self.size_text}."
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
    whole, folds = on_rows(recipe, dataset.learnable), outer_folds(recipe, n_folds)
    progress: Progress[FinalResult] = Progress(0, 1 + n_repeats * len(folds))

    def doing(work: Generator[Any, None, Any]) -> Generator[Progress[FinalResult], None, Any]:
        return (yield from reporting(work, progress))

    def having(**parts: Any) -> Progress[FinalResult]:
        """The progress, with these parts of the result or of its list."""
        nonlocal progress
        assert progress.result
        of_list = {name: parts.pop(name) for name in parts.keys() & Listing.__dataclass_fields__}
        listing = replace(progress.result.listing, **of_list)
        progress = replace(progress, result=replace(progress.result, listing=listing, **parts))
        return progress

    def iter_next(steps: Iterator[Any]) -> Generator[Progress[FinalResult], None, Any]:
        """Wait for the next of the models that are being fitted."""
        nonlocal progress
        while (step := next(steps)) is None:
            yield progress
        progress = replace(progress, done=progress.done + 1)
        return step

    def iter_scored(steps: Iterator[Any], count: int) -> Iterator[Progress[FinalResult]]:
        trials = []
        for _ in range(count):
            trials.append((yield from iter_next(steps)))
        assert progress.result
        repeats = *progress.result.repeats, (yield from doing(iter_repeat(dataset, trials)))
        having(repeats=repeats, fold_models=[trial.model for repeat in repeats for trial in repeat.trials])

    steps = spread(_iter_task, [(part, procedure, part is whole) for part in (whole, *folds)], n_jobs)
    model, tuning = yield from iter_next(steps)
    listing = Listing(recipe, model, directions(dataset, model))
    yield (progress := replace(progress, result=FinalResult(recipe, listing, tuning)))
    yield from iter_scored(steps, len(folds))
    if dataset.external:
        second = pooled(dataset, [dataset.valid], [predict_valid(recipe, model)])
        having(second=second, second_score=(yield from reporting(iter_interval(second), progress)))
    yield progress

    # Of near copies the first gets the credit, which should be the one that the model leans on.
    by_share = sorted(model.selected_, key=lambda name: -listing.directions[name].share)
    yield having(support=(yield from doing(iter_support(whole, by_share))))
    yield having(leaks=(yield from _last(iter_leaks(whole, model), progress)))
    yield having(stand_ins=(yield from _last(iter_stand_ins(whole, model), progress)).result)
    later = [outer_folds(recipe, n_folds, repeat) for repeat in range(1, n_repeats)]
    steps = spread(_iter_task, [(fold, procedure, False) for fold in chain(*later)], n_jobs)
    for folds in later:
        yield from iter_scored(steps, len(folds))
    yield replace(progress, done=progress.total)


def _iter_task(part: Recipe, procedure: Procedure, is_whole: bool) -> Iterator[Selected | OuterFold | None]:
    if is_whole:
        yield (yield from procedure.iter_selection(part))
    else:
        yield from iter_trial(part, procedure)


def _last(steps: Iterator[Any], progress: Progress) -> Generator[Progress, None, Any]:
    for step in steps:  # noqa: B007
        yield progress
    return step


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
