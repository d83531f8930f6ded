"""Work as generators: it reports as it goes, is cancelled by leaving the loop, and is spread by joblib."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

Result = TypeVar("Result")
Step = TypeVar("Step")

_MANY_VALUES = 500_000  # on fewer, a fit is mostly Python, which runs on one thread at a time
_MOST_FITS = 4  # at once, unless more are asked for


@dataclass(frozen=True, eq=False)
class Progress(Generic[Result]):
    """What a study yields: how many of its fits are done, and its result so far. The last one is whole."""

    done: int
    total: int
    result: Result | None = None
    seconds: float = 0.0  # since it began, where someone keeps the time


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
    """
    workers = effective_n_jobs(n_jobs)  # given None and a taste for threads, Parallel would take one
    if workers == 1:
        return (step for task in tasks for step in run(*task))
    # Dask sends a large argument once for all tasks, but takes a large set apart. So it sees only the first.
    return Parallel(workers, prefer="threads", return_as="generator")(
        delayed(partial(_last_step, run, rest))(first) for first, *rest in tasks
    )


def _last_step(run: Callable[..., Iterator[Result]], rest: list[Any], first: Any) -> Result:
    return last(run(first, *rest))
