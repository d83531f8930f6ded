"""GBFS beside other methods, at equal numbers of features, on the same folds."""

import logging
import math
import time
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain, product
from typing import Any

import pandas as pd
from joblib import effective_n_jobs
from sklearn.exceptions import ConvergenceWarning

from gbfs.bags import BagSet, homes
from gbfs.figures.comparison import error_figure
from gbfs.figures.style import Figure
from gbfs.studies.baselines.methods import METHODS, Method, methods_for, size_of
from gbfs.studies.baselines.training import EPSILON, Training
from gbfs.studies.comparison import Plan, Selection, Selections
from gbfs.studies.fit import Recipe
from gbfs.studies.folds import fold_recipes, split_as
from gbfs.studies.judges import judge_seconds, judged
from gbfs.studies.standings import findings, how_judged, standings
from gbfs.studies.study import N_JOBS, Answer, Finding, Option, Study
from gbfs.validation.progress import Progress, spread
from gbfs.validation.splits import VALID_SHARE

SLOW_SECONDS = 20  # a method that is forecast to take longer says so beforehand
_PARTS = 20  # into which all the held-out rows are cut, to tell a gap from noise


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
        return {"Scores": self.scores, "GBFS's lead over the best other method": standings(self)}

    @property
    def method(self) -> str:
        return f"GBFS was compared with other methods at equal numbers of features. {how_judged(self)}"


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
) -> Iterator[Progress[Comparison]]:
    """GBFS beside other methods, by default all that apply, at equal numbers of features.

    A `Plan` stands for a recipe and the last four options. What `earlier` did for it is not done again.
    """
    plan = _plan(recipe, k, judge, n_folds, capped_epsilon)
    chosen, folds = methods_for(plan.recipe, methods), []
    for fold in folds_of(plan):
        folds.append(fold)
        yield Progress(0, len(chosen) * plan.n_folds * len(plan.ks))
    chance = plan.recipe.dataset.chance(fold.dataset.valid for fold in folds)
    result = Comparison(plan, tuple(method.name for method in chosen), len(folds), chance)
    if earlier and earlier.plan.key == plan.key:
        result = result.including(earlier.selections, {})
    ended = {(s.method, s.fold) for s in result.selections if s.k == plan.ks[-1]}
    work = [
        (plan, method, fold, number)
        for method, (number, fold) in product(chosen, enumerate(folds, start=1))
        if (method.name, number) not in ended
    ]
    each = len(folds) * len(plan.ks)
    # Each solver silences this for itself, but a thread that ends would undo that for the others.
    quiet = warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
    with quiet if effective_n_jobs(n_jobs) > 1 else nullcontext():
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
    return {
        method.name: plan.n_folds * (method.seconds(size) + judge_seconds(size, _judge_of(plan, method)))
        for method in methods
        if method.name not in done
    }


def _seconds(recipe: Recipe | Plan, methods: Any, n_jobs: Any, earlier: Any, **options: Any) -> float:
    plan = _plan(recipe, *options.values())
    return sum(forecast(plan, methods_for(plan.recipe, methods), earlier).values())


_OPTIONS = [
    Option("k", int, "numbers of features, such as 5 10 20", many=True),
    Option("methods", str, 'such as mRMR "Random forest", or else all that apply', many=True),
    Option("judge", str, "what is refitted on the chosen features: trees, svm, or each method's own model"),
    Option("n_folds", int, "1 is a single split; unless given, 5, or 1 on a large table"),
    Option("capped_epsilon", float, "the capped L1 model's cap"),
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
    if options != (None, "trees", None, EPSILON):
        raise ValueError("A Plan has its own numbers of features, judge, folds and ε. Give them to Plan.of.")
    return recipe


def _judge_of(plan: Plan, method: Method) -> str:
    return method.own_judge if plan.judge == "own" else plan.judge


def _iter_guarded(
    plan: Plan, method: Method, fold: Recipe, number: int
) -> Iterator[tuple[list[Selection], dict[str, str]] | None]:
    """The method's selections on this fold so far, or its failure."""
    selections = []
    try:
        for selection in _iter_selections(plan, method, fold, number):
            selections += [selection] if selection else []
            yield (selections, {}) if selection else None
    except ValueError as error:
        yield [], {method.name: str(error)}
    except Exception as error:  # whatever a library raises, the other methods go on
        logging.getLogger(__name__).info("%s failed", method.name, exc_info=True)
        yield [], {method.name: f"{type(error).__name__}: {error}"}


def _iter_selections(plan: Plan, method: Method, fold: Recipe, number: int) -> Iterator[Selection | None]:
    method.prepare()
    steps, seconds = method.choose(Training(fold, plan.ks, plan.epsilon)), 0.0
    for k in plan.ks:
        positions, seconds = None, 0.0 if method.starts_afresh else seconds
        while positions is None:
            # This thread's own time, step by step: other work runs between the steps and beside them.
            start = time.thread_time()
            positions = next(steps)
            seconds += time.thread_time() - start
            yield None
        features = tuple(fold.columns[position] for position in positions)
        score, parts = yield from judged(
            fold, features, _judge_of(plan, method), math.ceil(_PARTS / plan.n_folds)
        )
        bags = fewest_bags(fold.bags, features)
        yield Selection(
            method.name, k, number, len(fold.dataset.valid), features, bags, score, seconds, parts
        )
