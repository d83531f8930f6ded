"""GBFS beside other methods, at equal numbers of features, on the same folds."""

import logging
import math
import time
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain, product

from joblib import effective_n_jobs
from sklearn.exceptions import ConvergenceWarning

from gbfs.bags import BagSet, homes
from gbfs.studies.baselines.methods import Method, methods_for, size_of
from gbfs.studies.baselines.training import Training
from gbfs.studies.comparison import Comparison, Plan, Selection
from gbfs.studies.fit import Recipe
from gbfs.studies.folds import fold_recipes, split_as
from gbfs.studies.judges import judge_seconds, judged
from gbfs.validation.chance import chance_on
from gbfs.validation.progress import Progress, finish, spread
from gbfs.validation.splits import VALID_SHARE

SLOW_SECONDS = 20  # a method that is forecast to take longer says so beforehand
_PARTS = 20  # into which all the held-out rows are cut, to tell a gap from noise


def compare(
    plan: Plan, methods: Iterable[str | Method] | None = None, n_jobs: int | None = None
) -> Comparison:
    """GBFS and these methods, by default all that apply. `n_jobs` is joblib's."""
    return finish(iter_compare(plan, methods, n_jobs))


def iter_compare(
    plan: Plan,
    methods: Iterable[str | Method] | None = None,
    n_jobs: int | None = None,
    earlier: Comparison | None = None,
) -> Iterator[Progress[Comparison]]:
    """`compare`, a selection at a time. What `earlier` did for the same plan is not done again."""
    chosen, folds = methods_for(plan.recipe, methods), []
    for fold in folds_of(plan):
        folds.append(fold)
        yield Progress(0, len(chosen) * plan.n_folds * len(plan.ks))
    chance = chance_on(plan.recipe.dataset, (fold.dataset.valid for fold in folds))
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


def forecast(plan: Plan, methods: Iterable[Method]) -> dict[str, float]:
    """Roughly the seconds that each method would take on one core, with its judge, on all the folds."""
    size = size_of(plan.recipe, plan.ks)
    return {
        method.name: plan.n_folds * (method.seconds(size) + judge_seconds(size, _judge_of(plan, method)))
        for method in methods
    }


def fewest_bags(bags: BagSet, features: Sequence[str]) -> tuple[str, ...]:
    """Bags that hold these features. Where they overlap, the one that holds the most is taken first."""
    left, taken = [held for held in homes(bags, features).values() if held], []
    while left:
        taken.append(Counter(chain.from_iterable(left)).most_common(1)[0][0])
        left = [held for held in left if taken[-1] not in held]
    return tuple(taken)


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
