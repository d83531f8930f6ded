"""Cross-validated refits without some of the things that a user could do without."""

from collections import Counter
from collections.abc import Collection, Generator, Iterator, Sequence
from itertools import chain, zip_longest
from typing import Literal

from gbfs.studies.bench import Bench
from gbfs.studies.bill import Bill
from gbfs.studies.fit import Recipe
from gbfs.studies.folds import Fold, Outcome, bin_fold
from gbfs.studies.study import Option
from gbfs.validation.progress import spread, threads_per_fit

By = Literal["bag", "feature"]
BY = Option("by", str, "what is kept or dropped: bag (and each feature outside a bag), or feature")


class Items:
    """What can be kept or dropped: each bag and each feature outside a bag, or else each feature."""

    def __init__(self, recipe: Recipe, by: By) -> None:
        if by not in ("bag", "feature"):
            raise ValueError(f'by must be "bag" or "feature", not {by!r}.')
        self.by: By = by if recipe.bags.members else "feature"
        self.bags = recipe.bags.members if by == "bag" else {}
        bagged = recipe.bags.bagged if by == "bag" else frozenset()
        self.columns = dict(self.bags) | {
            f"{column} (feature)" if column in self.bags else column: (column,)
            for column in recipe.candidates
            if column not in bagged
        }
        self._holders = Counter(chain.from_iterable(self.columns.values()))
        self._bill = Bill(recipe.bags)
        self._paid = {
            bag: recipe.bags.members[bag] for bag in self._bill.opened(recipe.candidates, self.bags)
        }

    def kind(self, name: str) -> By:
        return "bag" if name in self.bags else "feature"

    def cost(self, names: Collection[str]) -> float:
        """Of having all their columns."""
        columns = chain.from_iterable(self.columns[name] for name in names)
        return self._bill.total(columns, [name for name in names if name in self.bags])

    def saved(self, names: Collection[str]) -> float:
        """By having all but these. A bag is still paid for while one of its members stays."""
        gone = self.lost_with(names)
        closed = (
            [name for name in names if name in self.bags]
            if self.bags
            else [bag for bag, members in self._paid.items() if gone.issuperset(members)]
        )
        return self._bill.parts(gone, closed)

    def lost_with(self, names: Collection[str]) -> frozenset[str]:
        """The columns that go with these items: not those that another bag still holds."""
        going: dict[str, int] = {}  # a Counter takes longer to make, and there may be one for every column
        for name in names:
            for column in self.columns.get(name, ()):
                going[column] = going.get(column, 0) + 1
        return frozenset([column for column, count in going.items() if count == self._holders[column]])

    def remove(self, names: Collection[str]) -> frozenset[str]:
        """Forget these items, and return the columns that go with them."""
        gone = self.lost_with(names)
        self._holders.subtract(chain.from_iterable(self.columns.pop(name, ()) for name in names))
        return gone


class Refits:
    """Every fit charges all features alike, so it shows what an item contributes, whatever it costs.

    A fold keeps what its fit with everything chose. It is not refitted where a fit that had more columns
    used none of those that go, which is what makes a wide table affordable.
    """

    def __init__(self, by: By, n_jobs: int | None) -> None:
        self.whole: list[Outcome] = []
        self.folds: list[Fold] = []
        self.benches: list[Bench] = []
        self._by, self._n_jobs = by, n_jobs
        self._items: list[Items] = []
        self._known: list[list[tuple[frozenset[str], Outcome]]] = []

    def iter_prepare(self, folds: Iterator[Recipe], whole: Sequence[Outcome] = ()) -> Generator[None]:
        """Bin the folds, and fit them with everything unless those outcomes are given."""
        for recipe in folds:
            yield
            self.folds.append(bin_fold(recipe, threads_per_fit(self._n_jobs)))
            self._items.append(Items(recipe, self._by))
        for step in spread(_iter_bench, zip_longest(self.folds, whole), self._n_jobs):
            if step:
                self.benches.append(step[0])
                self.whole.append(step[1])
            yield
        self._known = [[(frozenset(), outcome)] for outcome in self.whole]

    def leave_out(self, names: Collection[str]) -> None:
        """Of all later fits, so that those need not name them. No fit so far may have used them."""
        for fold, items in enumerate(self._items):
            self.benches[fold] = self.benches[fold].without(items.remove(names))

    def iter_without(self, cases: Sequence[Collection[str]]) -> Iterator[list[Outcome] | None]:
        """Yield None while working, and for each set of items in turn, its folds' outcomes without them."""
        plans = []
        for names in cases:
            gone = [items.lost_with(names) for items in self._items]
            plans.append([(columns, self._recalled(fold, columns)) for fold, columns in enumerate(gone)])
            yield None
        tasks = [
            (self.benches[fold], columns)
            for plan in plans
            for fold, (columns, outcome) in enumerate(plan)
            if outcome is None
        ]
        steps = spread(_iter_refit, tasks, self._n_jobs)
        for plan in plans:
            outcomes = []
            for fold, (columns, outcome) in enumerate(plan):
                if outcome is None:
                    while (outcome := next(steps)) is None:
                        yield None
                    self._known[fold].append((columns, outcome))
                outcomes.append(outcome)
            yield outcomes
        next(steps, None)  # left before its end, joblib would start its processes anew

    def _recalled(self, fold: int, gone: frozenset[str]) -> Outcome | None:
        fits = (fit for lacked, fit in self._known[fold] if gone.isdisjoint(fit.selected) and lacked <= gone)
        return next(fits, None)


def _iter_bench(fold: Fold, whole: Outcome | None) -> Iterator[tuple[Bench, Outcome] | None]:
    settings = fold.settings_of(whole) if whole else (yield from fold.iter_settled())
    bench = Bench.of(fold, settings)
    yield bench, whole or (yield from bench.iter_outcome())


def _iter_refit(bench: Bench, gone: frozenset[str]) -> Iterator[Outcome | None]:
    outcome = yield from bench.without(gone).iter_outcome()
    yield outcome
