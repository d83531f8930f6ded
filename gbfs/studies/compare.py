"""GBFS beside other methods, at equal numbers of features, on the same folds."""

import logging
import time
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, product

from gbfs.bags import BagSet, homes
from gbfs.data.wording import counted
from gbfs.studies.baselines.methods import Method, methods_for, size_of
from gbfs.studies.baselines.training import Training
from gbfs.studies.comparison import Comparison, Pick, Plan, Trial
from gbfs.studies.fit import Recipe
from gbfs.studies.folds import fold_recipes
from gbfs.studies.judges import judge_seconds, judged
from gbfs.studies.progress import Progress, finish, spread

SLOW_SECONDS = 20  # a method that is forecast to take longer says so beforehand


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
    """`compare`, a method and a fold at a time. What `earlier` did for the same plan is not done again."""
    chosen, folds = methods_for(plan.recipe, methods), []
    for fold in folds_of(plan):
        folds.append(fold)
        yield Progress(0, len(chosen) * plan.n_folds)
    names = tuple(method.name for method in chosen)
    known = earlier.trials if earlier and earlier.plan.key == plan.key else ()
    trials = tuple(trial for trial in known if trial.method in names and not trial.failure)
    done = {(trial.method, trial.fold) for trial in trials}
    work = [(plan, m, folds[n], n) for m, n in product(chosen, range(len(folds))) if (m.name, n) not in done]

    result = Comparison(plan, names, len(folds), trials)
    for trial in chain([None], spread(_iter_trial, work, n_jobs)):
        if trial:
            result = replace(result, trials=(*result.trials, trial))
        yield Progress(len(result.trials), len(names) * len(folds), result if result.trials else None)


def folds_of(plan: Plan) -> Iterator[Recipe]:
    return fold_recipes(plan.recipe, plan.n_folds) if plan.n_folds > 1 else iter([plan.recipe])


def forecast(plan: Plan, methods: Iterable[Method]) -> dict[str, float]:
    """Roughly the seconds that each method would take on one core, with its judge, on all the folds."""
    size = size_of(plan.recipe, plan.ks)
    return {
        method.name: plan.n_folds * (method.seconds(size) + judge_seconds(size, _judge_of(plan, method)))
        for method in methods
    }


def roughly(seconds: float) -> str:
    if seconds < 55:
        return f"about {round(seconds, -1):.0f} seconds"
    minutes = round(seconds / 60)
    return f"about {counted(minutes, 'minute') if minutes < 90 else counted(round(minutes / 60), 'hour')}"


def fewest_bags(bags: BagSet, features: Sequence[str]) -> tuple[str, ...]:
    """Bags that hold these features. Where they overlap, the one that holds the most is taken first."""
    left, taken = [held for held in homes(bags, features).values() if held], []
    while left:
        taken.append(Counter(chain.from_iterable(left)).most_common(1)[0][0])
        left = [held for held in left if taken[-1] not in held]
    return tuple(taken)


def _judge_of(plan: Plan, method: Method) -> str:
    return method.own_judge if plan.judge == "own" else plan.judge


def _iter_trial(plan: Plan, method: Method, fold: Recipe, number: int) -> Iterator[Trial | None]:
    trial = Trial(method.name, number, len(fold.dataset.valid))
    try:
        trial = replace(trial, picks=(yield from _picks(plan, method, fold)))
    except ValueError as error:
        trial = replace(trial, failure=str(error))
    except Exception as error:  # whatever a library raises, the other methods go on
        logging.getLogger(__name__).info("%s failed", method.name, exc_info=True)
        trial = replace(trial, failure=f"{type(error).__name__}: {error}")
    yield trial


def _picks(plan: Plan, method: Method, fold: Recipe) -> Generator[None, None, tuple[Pick, ...]]:
    method.prepare()
    choices, picks, seconds = method.choose(Training(fold, plan.ks, plan.epsilon)), [], 0.0
    for k in plan.ks:
        choice, seconds = None, 0.0 if method.starts_afresh else seconds
        while choice is None:
            # This thread's own time, step by step: other work runs between the steps and beside them.
            start = time.thread_time()
            choice = next(choices)
            seconds += time.thread_time() - start
            yield
        features = tuple(fold.columns[position] for position in choice.features)
        score = yield from judged(fold, features, _judge_of(plan, method))
        picks.append(Pick(k, features, fewest_bags(fold.bags, features), score, seconds))
    return tuple(picks)
