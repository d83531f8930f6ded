"""Work as generators: it reports as it goes, is cancelled by leaving the loop, and is spread by joblib."""

import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, Generic, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

Result = TypeVar("Result")
Step = TypeVar("Step")

_MANY_VALUES = 100_000  # on fewer, a fit is mostly Python, which runs on one thread at a time
_MOST_FITS = 4  # at once, unless more are asked for
_TURN_SECONDS = 0.01
_LONG_STEP_SECONDS = 1e-4  # a shorter one is mostly Python too

# The app's scheduler sets this. Given a maker of generators, it runs one on each core that would be idle.
Lender = Callable[[Callable[[], Iterator[None]]], None]
ON_IDLE_CORES: ContextVar[Lender] = ContextVar("on_idle_cores")


@dataclass(frozen=True, eq=False)
class Progress(Generic[Result]):
    """What a study yields: how many of its fits are done, and its result so far. The last one is whole."""

    done: int
    total: int
    result: Result | None = None
    seconds: float = 0.0  # since it began, where someone keeps the time
    share: float | None = None  # of the work, where its parts are far from equal

    @property
    def share_done(self) -> float:
        counted = self.done / self.total if self.total else 0.0
        return min(1.0, counted if self.share is None or counted >= 1 else self.share)


def last(steps: Iterator[Step]) -> Step:
    """Run a generator to its end."""
    return deque(steps, maxlen=1)[0]


def finish(study: Iterator[Progress[Result]]) -> Result:
    """Run a study to its end."""
    result = last(study).result
    assert result is not None
    return result


def reporting(work: Generator[Any, None, Result], progress: Step) -> Generator[Step, None, Result]:
    """Do `work` and return what it returns, yielding the same `progress` at each of its steps."""
    try:
        while True:
            next(work)
            yield progress
    except StopIteration as end:
        return end.value


def fits_at_once(n_jobs: int | None, n_values: int) -> int | None:
    """`n_jobs`, or several for a large table if neither it nor `joblib.parallel_config` says how many."""
    is_open = n_jobs is None and get_active_backend()[1] is None and effective_n_jobs(None) == 1
    return min(_MOST_FITS, effective_n_jobs(-1)) if is_open and n_values >= _MANY_VALUES else n_jobs


def threads_per_fit(n_jobs: int | None) -> int:
    """A fit may use every core only while joblib is not running several."""
    return -1 if effective_n_jobs(n_jobs) == 1 else 1


def spread(
    run: Callable[..., Iterator[Result | None]], tasks: Iterable[tuple], n_jobs: int | None
) -> Iterator[Result | None]:
    """Yield each `run(*task)`'s result, in order. `run` yields None as it works, and its result last.

    `n_jobs` is joblib's, so `joblib.parallel_config` chooses the backend; threads are the default. With one
    job every None is passed on, and work is done only while it is asked for. Leave the loop to cancel.
    In the app, the cores that nobody else needs join in.
    """
    workers = effective_n_jobs(n_jobs)  # given None and a taste for threads, Parallel would take one
    if n_jobs is None and (on_idle_cores := ON_IDLE_CORES.get(None)):
        return _Lanes(run(*task) for task in tasks).results(on_idle_cores)
    if workers == 1:
        return (step for task in tasks for step in run(*task))
    # joblib's threads would finish cancelled fits, and abort a program that ends meanwhile.
    if getattr(get_active_backend(prefer="threads")[0], "uses_threads", False):
        return _Lanes(run(*task) for task in tasks).results(partial(_on_threads, workers), at_once=True)
    return _by_joblib(run, tasks, workers)


def _by_joblib(
    run: Callable[..., Iterator[Result]], tasks: Iterable[tuple], workers: int
) -> Iterator[Result]:
    # Dask sends a large argument once for all tasks, but takes a large set apart. So it sees only the first.
    results = Parallel(workers, return_as="generator")(
        delayed(partial(_last_step, run, rest))(first) for first, *rest in tasks
    )
    try:
        yield from chain(results)  # which does not pass on the closing
    finally:
        with warnings.catch_warnings(action="ignore"):  # about the fits that it cancels
            results.close()


def side_by_side(works: Iterable[Iterator[Result | None]], n_threads: int) -> Iterator[Result | None]:
    """As `spread`, on up to so many threads of this process, once its steps prove long enough to gain."""
    if n_threads == 1:
        return chain.from_iterable(works)
    return _Lanes(iter(works)).results(ON_IDLE_CORES.get(partial(_on_threads, n_threads)))


def _on_threads(n_threads: int, helping: Callable[[], Iterator[None]]) -> None:
    """Beside the caller's. Python waits for them as it exits, since it could not end one within a kernel."""

    def help_while_needed() -> None:
        for _ in helping():
            if not threading.main_thread().is_alive():
                return

    for _ in range(n_threads - 1):
        threading.Thread(target=help_while_needed, daemon=False).start()


def _last_step(run: Callable[..., Iterator[Result]], rest: list[Any], first: Any) -> Result:
    return last(run(first, *rest))


class _Lanes(Generic[Result]):
    """Generators that any thread may take a short turn at, the earliest first."""

    def __init__(self, unstarted: Iterator[Iterator[Result | None]]) -> None:
        self._unstarted: Iterator[Iterator[Result | None]] | None = unstarted
        self._started = 0
        self._free: dict[int, Iterator[Result | None]] = {}
        self._results: dict[int, list[Result]] = {}
        self._ended: set[int] = set()
        self._error: Exception | None = None
        self._seconds, self._steps = 0.0, 0
        self._changed = threading.Condition()

    def results(self, on_idle_cores: Lender, at_once: bool = False) -> Iterator[Result | None]:
        place, is_helped = 0, at_once
        try:
            if at_once:
                on_idle_cores(self._help)
            while self._unstarted or place < self._started:
                if not self._take_a_turn():
                    with self._changed:
                        if place < self._started and not self._free and place not in self._ended:
                            self._changed.wait(_TURN_SECONDS)
                if self._error:
                    raise self._error
                if not is_helped and self._seconds > max(_TURN_SECONDS, self._steps * _LONG_STEP_SECONDS):
                    is_helped = True
                    on_idle_cores(self._help)
                yield None
                while place in self._ended:
                    yield from self._results.pop(place)
                    place += 1
        finally:
            with self._changed:
                self._unstarted, self._free = None, {}

    def _help(self) -> Iterator[None]:
        while self._take_a_turn():
            yield

    def _take_a_turn(self) -> bool:
        """Whether there was one to take."""
        try:
            with self._changed:
                if not self._free and self._unstarted:
                    self._start(self._unstarted)
                if not (free := self._free) or self._error:
                    return False
                lane = free.pop(place := min(free))
            goes_on = self._advance(lane, self._results[place])
        except Exception as error:
            self._error = error
            return False
        with self._changed:
            if goes_on:
                free[place] = lane
            else:
                self._ended.add(place)
            self._changed.notify()
        return True

    def _start(self, unstarted: Iterator[Iterator[Result | None]]) -> None:
        if (lane := next(unstarted, None)) is None:
            self._unstarted = None
        else:
            self._free[self._started], self._results[self._started] = lane, []
            self._started += 1

    def _advance(self, lane: Iterator[Result | None], results: list[Result]) -> bool:
        began, until = time.thread_time(), time.perf_counter() + _TURN_SECONDS
        try:
            for step in lane:
                self._steps += 1
                if step is not None:
                    results.append(step)
                if time.perf_counter() > until:
                    return True
            return False
        finally:
            self._seconds += time.thread_time() - began
