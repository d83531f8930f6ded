"""The paper's experiments. Each makes a table from the data's folder and `all_methods` or `gbfs_only`."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.paper_report import BASELINES, DEFAULT
from benchmarks.paper_rivals import RIVALS
from gbfs.bags import by_correlation
from gbfs.data import DEMOS, Dataset
from gbfs.model.parameters import Settings
from gbfs.model.tasks import CLASSIFICATION
from gbfs.studies.baselines.methods import GBFS
from gbfs.studies.compare import compare, fewest_bags, folds_of
from gbfs.studies.comparison import Plan
from gbfs.studies.fit import Recipe
from gbfs.studies.judges import judged
from gbfs.validation.splits import random_holdout

REAL_SETS = ["pcmac", "spambase", "mnist_3v8", "adult", "madelon"]
KS = [2, 4, 8, 16, 32, 64]
MOST_ROWS = 4_500  # of a real set, for every method alike
ON_ALL_ROWS = ["L1 logistic", "Random forest", "mRMR", "HSIC Lasso"]
PAPER = Settings(slopes=False, min_split_gain=0, lam=2)  # of the method named GBFS, and of the boosted judge


def by_default(training):
    return GBFS.choose(replace(training, recipe=replace(training.recipe, settings=Settings())))


TODAY = replace(GBFS, name=DEFAULT, choose=by_default)


def dataset_of(name, X, y):
    train, valid = random_holdout(CLASSIFICATION.strata(y))
    return Dataset(name, name, X, y, CLASSIFICATION, train, valid, "accuracy")


def public(data, name, most_rows=None):
    X = pd.read_parquet(data / "sets" / f"{name}.parquet")
    if most_rows and len(X) > most_rows:
        X = X.sample(most_rows, random_state=0, ignore_index=True)
    y = X.pop("target")
    return dataset_of(name, X, y == "normal" if name == "kddcup99" else y)


def all_methods(plan, methods=BASELINES):
    """A row for each method, k and fold, with the features and the bags."""
    result = compare(plan, [TODAY, *methods])
    assert not result.failures, result.failures
    return pd.DataFrame(map(vars, result.selections)).drop(columns="parts")


def gbfs_only(plan, _=None):
    return all_methods(plan, [])


def result_of(steps):
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


def at_a_price(plan):
    """GBFS by a price and not by k, scored by its own model. The rows are like those of `all_methods`."""
    ways = {
        "GBFS at the noise floor": PAPER,
        f"{DEFAULT} at the noise floor": Settings(),
        f"{DEFAULT} at the best price": Settings(mu="best"),
    }
    rows = []
    for (method, settings), (number, fold) in product(ways.items(), enumerate(folds_of(plan), start=1)):
        X, y, train, valid = fold.dataset.X, fold.dataset.y, fold.dataset.train, fold.dataset.valid
        model = replace(fold, settings=settings).new_model().set_params(n_jobs=1)
        features = tuple(model.fit(X.iloc[train], y.iloc[train]).selected_)
        score = model.score(X.iloc[valid], y.iloc[valid])
        rows.append((method, number, len(valid), 0, features, fewest_bags(fold.bags, features), score))
    return pd.DataFrame(rows, columns=["method", "fold", "rows", "k", "features", "bags", "score"])


def toy(_, compared):
    plan = Plan.of(Recipe(DEMOS["square"].load(), settings=PAPER), [2], judge="own", own_size=False)
    return pd.concat([at_a_price(plan), compared(plan)])


def colon(data, compared):
    dataset = public(data, "colon")
    plan = Plan.of(Recipe(dataset, by_correlation(dataset.X, 9), PAPER), [5, 10, 20], own_size=False)
    return pd.concat([at_a_price(plan), compared(plan, [*BASELINES, "Group Lasso"])])


def error_against_k(dataset, n_folds, compared):
    recipe = Recipe(dataset, settings=PAPER)
    plan = Plan.of(recipe, [k for k in KS if k < len(recipe.columns)], n_folds=n_folds, own_size=False)
    picks, folds = compared(plan, [*BASELINES, *RIVALS]), list(folds_of(plan))
    sets = [(pick.fold, frozenset(pick.features)) for pick in picks.itertuples()]
    svm = {
        (fold, held): result_of(judged(folds[fold - 1], list(held), "svm")).score for fold, held in set(sets)
    }
    return picks.assign(svm=[svm[key] for key in sets], set=dataset.name)


def real_sets(data, compared):
    return pd.concat(error_against_k(public(data, name, MOST_ROWS), 3, compared) for name in REAL_SETS)


def arcene(data, compared):
    return error_against_k(public(data, "arcene"), 5, compared)


def kddcup99(data, compared):
    """Most rows are copies of others, so only those with no copy among the training rows are scored."""
    dataset = public(data, "kddcup99")
    content = pd.util.hash_pandas_object(dataset.X, index=False).to_numpy()
    unseen = dataset.valid[~np.isin(content[dataset.valid], content[dataset.train])]
    plan = Plan.of(
        Recipe(replace(dataset, valid=unseen), settings=PAPER), [3, 6, 12], n_folds=1, own_size=False
    )
    return pd.concat([at_a_price(plan), compared(plan, ON_ALL_ROWS)])


EXPERIMENTS = {run.__name__: run for run in (toy, colon, real_sets, arcene, kddcup99)}
