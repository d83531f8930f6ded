"""Search for a good subset by adding, dropping and swapping. It knows nothing of models."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Subset = frozenset[str]

MOST_TRIALS = 200
_PREFIXES = 12  # tried along each first ordering, at most
_ITEM_PENALTY = 0.002  # of the loss: an item that improves it by less is there by chance
_ROUNDING = 1e-9


class Trial(NamedTuple):
    loss: float
    lost: float  # the score, against keeping everything


@dataclass(frozen=True)
class Goal:
    """The lowest loss within a `budget`, or the lowest cost that loses no more score than `tolerance`."""

    budget: float | None = None
    tolerance: float | None = None

    def __post_init__(self) -> None:
        if (self.budget is None) == (self.tolerance is None):
            raise ValueError("Give either a budget or a tolerance.")
        for name, limit in vars(self).items():
            if limit is not None and not 0 <= limit < math.inf:
                raise ValueError(f"The {name} must be a finite number, 0 or more, not {limit!r}.")


class SubsetSearch:
    """`attempt(subset)` is a generator that returns the subset's trial. No subset is tried twice."""

    def __init__(
        self,
        items: Sequence[str],
        cost: Callable[[Subset], float],
        attempt: Callable[[Subset], Generator[None, None, Trial]],
        goal: Goal,
    ) -> None:
        self.trials: dict[Subset, Trial] = {}
        self.best: Subset = frozenset()
        self._items, self.cost, self._attempt, self._goal = items, cost, attempt, goal

    def __iter__(self) -> Iterator[None]:
        """Work until no neighbour of the best subset is better, or `MOST_TRIALS` are spent."""
        everything = frozenset(self._items)
        yield from self._try(frozenset())
        yield from self._try(everything)
        # Two first orderings: by what is missed without an item, and by what it brings alone.
        sample = self._items[: MOST_TRIALS // 4]
        for item in sample:
            yield from self._try(everything - {item})
            yield from self._try(frozenset([item]))
        missed = {i: self.trials[everything - {i}].loss - self.trials[everything].loss for i in sample}
        brought = {i: self.trials[frozenset()].loss - self.trials[frozenset([i])].loss for i in sample}
        orders = [self._by_value(missed), self._by_value(brought)]
        for order in orders:
            for size in range(2, len(order), 1 + len(order) // _PREFIXES):
                yield from self._try_if_promising(frozenset(order[:size]))
            yield from self._try_if_promising(self._filled(frozenset(), order))
        start = None
        while self.best != start:
            start = self.best
            for neighbour in self._neighbours(start, orders[0]):
                yield from self._try_if_promising(neighbour)
                if self.best != start:
                    break

    def _by_value(self, gains: dict[str, float]) -> list[str]:
        """The most gain for the cost first."""
        return sorted(
            self._items, key=lambda item: -gains.get(item, 0.0) / (self.cost(frozenset([item])) or _ROUNDING)
        )

    def _neighbours(self, subset: Subset, order: list[str]) -> Iterator[Subset]:
        inside = [item for item in reversed(order) if item in subset]
        outside = [item for item in order if item not in subset]
        yield from (subset - {old} for old in inside)
        yield from (subset | {new} for new in outside)
        yield from (subset - {old} | {new} for new in outside for old in inside)
        # One dear item for several cheap ones, and the other way round.
        yield from (self._filled(subset - {old}, outside) for old in inside)
        yield from (self._filled(frozenset([new]), inside[::-1]) for new in outside)

    def _filled(self, subset: Subset, order: list[str]) -> Subset:
        for item in order:
            if self._is_promising(subset | {item}):
                subset |= {item}
        return subset

    def _is_promising(self, subset: Subset) -> bool:
        """Whether its cost leaves it any chance of being the best."""
        limit = self.cost(self.best) if self._goal.budget is None else self._goal.budget
        return self.cost(subset) <= limit * (1 + _ROUNDING)

    def _try_if_promising(self, subset: Subset) -> Iterator[None]:
        if len(self.trials) < MOST_TRIALS and self._is_promising(subset):
            yield from self._try(subset)

    def _try(self, subset: Subset) -> Iterator[None]:
        if subset not in self.trials:
            self.trials[subset] = yield from self._attempt(subset)
            self.best = min(self.best, subset, key=self.rank)
            yield

    def rank(self, subset: Subset) -> tuple[float, float, float]:
        """Of a subset that has been tried. Lower is better: first how far it is from allowed."""
        trial, cost = self.trials[subset], self.cost(subset)
        loss = trial.loss * (1 + _ITEM_PENALTY * len(subset))
        if self._goal.tolerance is None:
            return float(not self._is_promising(subset)), loss, cost
        return max(0.0, trial.lost - self._goal.tolerance - _ROUNDING), round(cost, 9), loss
