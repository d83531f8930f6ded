"""GBFS beside other methods, at equal numbers of features and at their own, on the same folds."""

import logging
import math
import time
import warnings
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain, product
from typing import Any

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.exceptions import ConvergenceWarning

from gbfs.bags import BagSet, homes
from gbfs.figures.comparison import error_figure
from gbfs.figures.style import Figure
from gbfs.studies.baselines.blas import one_blas_thread
from gbfs.studies.baselines.methods import METHODS, Method, methods_for, size_of
from gbfs.studies.baselines.training import EPSILON, Choice, Selecting, Training
from gbfs.studies.comparison import Plan, Selection, Selections
from gbfs.studies.fit import Recipe
from gbfs.studies.folds import fold_recipes, split_as
from gbfs.studies.judges import Judgement, judge_seconds, judged, scored
from gbfs.studies.standings import findings, how_judged, standings
from gbfs.studies.study import N_JOBS, Answer, Finding, Option, Study
from gbfs.validation.paired import fold_mean
from gbfs.validation.progress import Progress, spread
from gbfs.validation.splits import VALID_SHARE

SLOW_SECONDS = 20  # a method that is forecast to take longer says so beforehand
_PARTS = 20  # into which all the held-out rows are cut, to tell a gap from noise
_TRIALS = 2  # of the training rows' folds, on which a method with no rule for its size tries the ks
_LEADS = "GBFS's lead over the best other method"

Known = dict[tuple[int, str, frozenset[str]], Judgement]  # by fold, judge and features: methods often agree


class Comparison(Selections, Answer):
    title, sets_price = "Comparison with other methods", True

    @property
    def recipe(self) -> Recipe:  # type: ignore[override]
        return self.plan.recipe

    @property
    def table(self) -> pd.DataFrame:
        return self.scores

    @property
    def finding(self) -> Finding:
        lead, *rest = findings(self) or ["No method ran to its end."]
        return Finding(lead, " ".join(rest))

    @property
    def notes(self) -> list[str]:
        return [f"{name} failed. {why}" for name, why in self.failures.items()]

    @property
    def figures(self) -> list[Figure]:
        order, metric = [method.name for method in METHODS], self.recipe.dataset.metric
        figure = error_figure(self.scores, metric, self.plan.ks, self.chance, order, self.finished)
        return [figure] if self.selections else []

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        leads = standings(self)
        if not self.plan.own_size:
            return {"Scores": self.scores, _LEADS: leads}
        leads = pd.concat([leads, standings(self.at_own_size).assign(k="own size")], ignore_index=True)
        return {"Scores": self.scores, "Each method at its own size": self.own_size, _LEADS: leads}

    @property
    def method(self) -> str:
        sizes = (
            "equal numbers of features" + ", and at the number that each chose itself" * self.plan.own_size
        )
        return f"GBFS was compared with other methods at {sizes}. {how_judged(self)}"


def iter_compare(
    recipe: Recipe | Plan,
    methods: Iterable[str | Method] | None = None,
    n_jobs: int | None = None,
    earlier: Comparison | None = None,
    *,
    k: Iterable[int] | None = None,
    judge: str = "trees",
    n_folds: int | None = None,
    capped_epsilon: float = EPSILON,
    own_size: bool = True,
) -> Iterator[Progress[Comparison]]:
    """GBFS beside other methods, by default all that apply, at equal numbers of features and at their own.

    A `Plan` stands for a recipe and the last five options. What `earlier` did for it is not done again.
    """
    plan = _plan(recipe, k, judge, n_folds, capped_epsilon, own_size)
    chosen, folds = methods_for(plan.recipe, methods), []
    for fold in folds_of(plan):
        folds.append(fold)
        yield Progress(0, len(chosen) * plan.n_folds * len(plan.sizes))
    chance = plan.recipe.dataset.chance(fold.dataset.valid for fold in folds)
    rules = {method.name: method.rule for method in chosen if method.rule}
    result = Comparison(plan, tuple(method.name for method in chosen), len(folds), chance, rules=rules)
    if earlier and earlier.plan.key == plan.key:
        result = result.including(earlier.selections, {})
    known: Known = {}
    ended = {(s.method, s.fold) for s in result.selections if s.k == plan.sizes[-1]}
    work = [
        (plan, method, fold, number, known)
        for (number, fold), method in product(enumerate(folds, start=1), chosen)  # which keeps the pace even
        if (method.name, number) not in ended
    ]
    each = len(folds) * len(plan.sizes)
    # Each solver silences this for itself, but a thread that ends would undo that for the others.
    quiet = warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
    with quiet if effective_n_jobs(n_jobs) > 1 else nullcontext(), one_blas_thread():
        for part in chain([None], spread(_iter_guarded, work, n_jobs)):
            result = result.including(*part) if part else result
            done = len(result.selections) + each * len(result.failures)
            yield Progress(done, each * len(chosen), result if done else None)


def folds_of(plan: Plan) -> Iterator[Recipe]:
    recipe, dataset = plan.recipe, plan.recipe.dataset
    if plan.n_folds > 1:
        return fold_recipes(recipe, plan.n_folds)
    if dataset.external:  # a method or a k that was picked on a second file would spend it
        return iter(list(fold_recipes(recipe, round(1 / VALID_SHARE)))[-1:])
    return iter([split_as(recipe, dataset.train, dataset.valid)])


def forecast(plan: Plan, methods: Iterable[Method], earlier: Comparison | None = None) -> dict[str, float]:
    """Roughly the seconds that each method still needs on one core, with its judge, on all the folds."""
    done = earlier.finished if earlier and earlier.plan.key == plan.key else []
    size = size_of(plan.recipe, plan.ks)

    def seconds(method: Method) -> float:
        choosing, judging = method.seconds(size), judge_seconds(size, _judge_of(plan, method))
        own = method.rule_time * choosing + judging * (1 / len(plan.ks) if method.rule else _TRIALS)
        return plan.n_folds * (choosing + judging + plan.own_size * own)

    return {method.name: seconds(method) for method in methods if method.name not in done}


def _seconds(recipe: Recipe | Plan, methods: Any, n_jobs: Any, earlier: Any, **options: Any) -> float:
    plan = _plan(recipe, *options.values())
    return sum(forecast(plan, methods_for(plan.recipe, methods), earlier).values())


_OPTIONS = [
    Option("k", int, "numbers of features, such as 5 10 20", many=True),
    Option("methods", str, 'such as mRMR "Random forest", or else all that apply', many=True),
    Option("judge", str, "what is refitted on the chosen features: trees, svm, or each method's own model"),
    Option("n_folds", int, "1 is a single split; unless given, 5, or 1 on a large table"),
    Option("capped_epsilon", float, "the capped L1 model's cap"),
    Option("own_size", bool, "also score each method at the size that it chooses itself"),
    N_JOBS,
]
compare = Study(iter_compare, Comparison, _seconds, _OPTIONS, unit="selections", spreads=False)


def fewest_bags(bags: BagSet, features: Sequence[str]) -> tuple[str, ...]:
    """Bags that hold these features. Where they overlap, the one that holds the most is taken first."""
    left, taken = [held for held in homes(bags, features).values() if held], []
    while left:
        taken.append(Counter(chain.from_iterable(left)).most_common(1)[0][0])
        left = [held for held in left if taken[-1] not in held]
    return tuple(taken)


def _plan(recipe: Recipe | Plan, *options: Any) -> Plan:
    if not isinstance(recipe, Plan):
        return Plan.of(recipe, *options)
    if options != (None, "trees", None, EPSILON, True):
        raise ValueError("A Plan has its own numbers of features, judge, folds and ε. Give them to Plan.of.")
    return recipe


def _judge_of(plan: Plan, method: Method) -> str:
    return method.own_judge if plan.judge == "own" else plan.judge


def _iter_guarded(
    plan: Plan, method: Method, fold: Recipe, number: int, known: Known
) -> Iterator[tuple[list[Selection], dict[str, str]] | None]:
    """The method's selections on this fold so far, or its failure."""
    selections = []
    try:
        for selection in _iter_selections(plan, method, fold, number, known):
            selections += [selection] if selection else []
            yield (selections, {}) if selection else None
    except ValueError as error:
        yield [], {method.name: str(error)}
    except Exception as error:  # whatever a library raises, the other methods go on
        logging.getLogger(__name__).info("%s failed", method.name, exc_info=True)
        yield [], {method.name: f"{type(error).__name__}: {error}"}


def _iter_selections(
    plan: Plan, method: Method, fold: Recipe, number: int, known: Known
) -> Iterator[Selection | None]:
    method.prepare()
    training, judge = Training(fold, plan.ks, plan.epsilon), _judge_of(plan, method)
    n_parts = math.ceil(_PARTS / plan.n_folds)
    steps, seconds = method.choose(training), 0.0
    if not method.rule:
        steps = _then_best_k(steps, method, training, judge)
    for k in plan.sizes:
        step, seconds = None, 0.0 if method.starts_afresh else seconds
        while step is None:
            # This thread's own time, step by step: other work runs between the steps and beside them.
            start = time.thread_time()
            step = next(steps)
            seconds += time.thread_time() - start
            yield None
        positions, predict = step if isinstance(step, Choice) else Choice(step)
        features = tuple(fold.columns[position] for position in positions)
        if predict and plan.judge == "own":
            score, parts = yield from scored(fold, predict(fold.X.iloc[fold.dataset.valid]), n_parts)
        else:
            if (case := (number, judge, frozenset(features))) not in known:
                known[case] = yield from judged(fold, features, judge, n_parts)
            score, parts = known[case]
        bags = fewest_bags(fold.bags, features)
        yield Selection(
            method.name, k, number, len(fold.dataset.valid), features, bags, score, seconds, parts
        )


def _then_best_k(steps: Selecting, method: Method, training: Training, judge: str) -> Selecting:
    """For a method with no rule: its choice at the k that scores best within the training rows."""
    choices = []
    for _ in training.ks:
        choices.append((yield from _next_choice(steps)))
        yield choices[-1]
    trials = training.folds[-_TRIALS:] if len(training.ks) > 1 else []
    scores = np.zeros((len(training.ks), len(trials)))
    for column, rows in enumerate(trials):
        trial = split_as(training.alone, *rows)
        tried = method.choose(Training(trial, training.ks, training.epsilon))
        for row in range(len(training.ks)):
            features = [trial.columns[position] for position in (yield from _next_choice(tried))]
            scores[row, column] = (yield from judged(trial, features, judge)).score
    means = fold_mean(scores, [len(test) for _, test in trials])
    yield Choice(choices[int(np.nanargmax(means)) if np.isfinite(means).any() else -1])


def _next_choice(steps: Selecting) -> Generator[None, None, Any]:
    while (step := next(steps)) is None:
        yield
    return step
