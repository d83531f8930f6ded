"""Columns and bags that give the target away by themselves. Only training rows are looked at."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import gammaln

from gbfs.data import Dataset
from gbfs.model.metrics import BALANCED_ACCURACY
from gbfs.model.parameters import Settings
from gbfs.studies.fit import Model, Recipe, iter_fit
from gbfs.studies.folds import on_rows
from gbfs.validation.progress import last, reporting
from gbfs.validation.splits import Rows
from gbfs.words import quoted

GIVES_AWAY = 0.93  # the share of the target's variation that a leak accounts for
MOST = 5

_SUSPECT = GIVES_AWAY - 0.25
_MANY_EQUALS, _MANY_NEAR = 10, 20
_ROWS = 4000
_SCREENED_CELLS = 2_000_000
_BLOCK_COLUMNS = 500


@dataclass(frozen=True)
class Leak:
    name: str
    is_bag: bool
    columns: tuple[str, ...]
    share: float

    @property
    def sentence(self) -> str:
        return (
            f"{'The bag ' * self.is_bag}{quoted(self.name)} all but gives the target away by itself. "
            "If it would not be known when you predict, leave it out."
        )


def find_leaks(recipe: Recipe, model: Model | None = None) -> tuple[Leak, ...]:
    """The columns, and those of the model's bags, that all but determine the target."""
    return last(iter_leaks(recipe, model))


def iter_leaks(recipe: Recipe, model: Model | None = None) -> Iterator[tuple[Leak, ...]]:
    """`find_leaks` in short steps, yielding those found so far."""
    dataset, columns = recipe.dataset, recipe.candidates
    leaks: tuple[Leak, ...] = ()
    rows = _even_sample(dataset, _ROWS)
    if _could_be_chance(dataset, rows, len(columns)):
        yield leaks
        return
    # A few rows are enough to clear nearly every column of a wide table.
    few = _even_sample(dataset, min(_ROWS, max(100, _SCREENED_CELLS // len(columns))))
    suspects: dict[str, float] = {}
    for start in range(0, len(columns), _BLOCK_COLUMNS):
        shares = _shares(dataset, few, columns[start : start + _BLOCK_COLUMNS])
        suspects |= shares[shares >= _SUSPECT].to_dict()
        yield leaks
    strongest = pd.Series(suspects, dtype=float).sort_values(ascending=False, kind="stable")
    if is_easy := _is_easy(strongest, len(few)):
        strongest = _relabellings(dataset, few, strongest[strongest >= GIVES_AWAY])
    if len(strongest):
        shares = _shares(dataset, rows, strongest.index[: 20 * MOST].tolist()).nlargest(MOST)
        leaks = tuple(
            Leak(name, False, (name,), share) for name, share in shares.items() if share >= GIVES_AWAY
        )
    yield leaks

    told = {leak.name for leak in leaks}
    for bag in [] if model is None or is_easy else list(model.selected_bags_)[:3]:
        members = recipe.bags.members[bag]
        if told.isdisjoint(members) and 1 < len(members) < len(columns):
            for share in _iter_bag_share(dataset, rows, members):
                if share >= GIVES_AWAY:
                    leaks += (Leak(bag, True, members, share),)
                yield leaks


def _even_sample(dataset: Dataset, size: int) -> Rows:
    """Training rows in random order, as many of each class as it has or its even share allows."""
    rows = np.random.default_rng(0).permutation(dataset.train)
    if dataset.groups is not None:
        groups = pd.Series(dataset.groups[rows])
        # Where a group has one target, any column that tells the groups apart would seem to give it away.
        if dataset.y.iloc[rows].groupby(groups.to_numpy()).nunique().max() == 1:
            rows = rows[~groups.duplicated()]
    if not dataset.task.has_classes:
        return rows[:size]
    y = dataset.y.iloc[rows]
    return rows[(y.groupby(y).cumcount() < max(5, size // y.nunique())).to_numpy()]


def _could_be_chance(dataset: Dataset, rows: Rows, columns: int) -> bool:
    """Would one of so many unrelated columns sort so few rows perfectly, once in 10,000 tables or more?"""
    counts = dataset.y.iloc[rows].value_counts().to_numpy()
    log_orders = gammaln(len(rows) + 1) - gammaln(counts + 1).sum()
    if dataset.task.has_classes:
        log_orders -= gammaln(len(counts) + 1)
    return len(rows) < 12 or log_orders < np.log(10_000 * columns)


def _is_easy(shares: pd.Series, n_rows: int) -> bool:
    """Whether the strongest columns are only the top of a crowd, as marker genes are. A leak stands apart."""
    equals = (shares >= GIVES_AWAY - n_rows**-0.5).sum()
    return bool(equals >= _MANY_EQUALS and (shares < GIVES_AWAY).sum() >= _MANY_NEAR)


def _relabellings(dataset: Dataset, rows: Rows, shares: pd.Series) -> pd.Series:
    """Those columns that have no more values than the target has classes, unless they too are a crowd."""
    classes = dataset.task.n_classes(dataset.y.iloc[rows])
    few_values = shares[dataset.X[shares.index].iloc[rows].nunique(dropna=False) <= classes]
    return few_values if len(few_values) < _MANY_EQUALS else few_values[:0]


def _shares(dataset: Dataset, rows: Rows, columns: list[str]) -> pd.Series:
    """How much more alike in the target two rows are when they are neighbours in a column: 0 to 1.

    This is the idea of Chatterjee's rank correlation. It needs no fit, and sees any shape of relation.
    """
    table = dataset.X[columns]
    if all(isinstance(dtype, pd.SparseDtype) for dtype in table.dtypes):
        values = table.sparse.to_coo().tocsr()[rows].toarray()
    else:
        table = table.iloc[rows]
        for name in table.select_dtypes(exclude="number"):
            table[name] = pd.factorize(table[name])[0]
        values = table.to_numpy(float, na_value=np.nan)
    values = np.nan_to_num(values.T, nan=np.inf)
    order = np.argsort(values, axis=1, kind="stable")
    ordered = np.take_along_axis(values, order, axis=1)
    # Where values repeat, the rows that share one are the true neighbours: levels have no order.
    tied = ordered[:, 1:] == ordered[:, :-1]
    by_ties = tied.mean(1, keepdims=True) > 0.8
    pairs = tied | ~by_ties
    y = dataset.y.iloc[rows]
    if not dataset.task.has_classes:
        y = dataset.task.as_quantity(y).rank()  # or a few outlying rows would be all that counts
        unlike = (np.diff(y.to_numpy()[order]) ** 2 * pairs).sum(1)
        by_chance = 2 * y.var()
    else:
        classes = pd.factorize(y)[0]
        unlike = ((np.diff(classes[order]) != 0) & pairs).sum(1)
        unlike = np.maximum(0, unlike - classes.max() * ~by_ties[:, 0])  # each class has to end somewhere
        by_chance = 1 - ((np.bincount(classes) / len(rows)) ** 2).sum()
    return pd.Series(1 - unlike / pairs.sum(1) / by_chance if by_chance else 0.0, columns)


def _iter_bag_share(dataset: Dataset, rows: Rows, members: tuple[str, ...]) -> Iterator[float]:
    """Yield 0 while the bag alone is fitted on some of the rows, and at last its share on the others."""
    sample = on_rows(Recipe(replace(dataset, X=dataset.X[list(members)])), rows).dataset
    train, valid = sample.folds(3)[-1]
    if not len(valid):
        return
    has_classes = dataset.task.has_classes
    scoring = BALANCED_ACCURACY.name if has_classes else dataset.scoring
    part = replace(sample, train=train, valid=valid, scoring=scoring)
    plain = Recipe(part, settings=Settings(mu=0, lam=0, n_estimators=60, learning_rate=0.3))
    model = yield from reporting(iter_fit(plain), 0.0)
    score = float(model.history_["valid_score"].iloc[-1])
    # A wrong row makes two unlike pairs of neighbours, which puts a bag on a column's scale.
    yield 1 - 2 * (1 - score) / (1 - 1 / sample.y.nunique()) if has_classes else score
