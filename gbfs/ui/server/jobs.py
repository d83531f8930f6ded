"""One bounded, fair queue for every visitor's background work.

A job is a generator. A few threads take turns at the jobs, a short slice each, so a huge fit slows a
small one but cannot block it, and any job can be stopped between two of its steps. A thread that no
job needs helps with one that has several fits to make.
"""

import logging
import os
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Generic, TypeVar

T = TypeVar("T")

SLICE_SECONDS = 0.05
URGENT_SECONDS = 0.5  # for this much work, a job that a redraw waits for keeps the others from starting
PRESENT_SECONDS = 10  # a visitor who started work this lately is likely to start more
SHARED_RESULTS = 200
SHARED_SECONDS = 20  # of work in all of them; a result's memory grows with the work that made it


class Job(Generic[T]):
    """Work in progress. `latest` is the last thing that it yielded."""

    def __init__(self, steps: Iterator[T], urgent: bool, owner: int, name: Hashable | None) -> None:
        self.owner = owner
        self.name = name  # that it is shared under
        self.latest: T | None = None
        self.error: str | None = None
        self.stopped = False
        self.seconds = 0.0  # of processor time, in its finished slices
        self._steps = steps
        self._urgent_for = URGENT_SECONDS if urgent else 0.0
        self._over = threading.Event()

    @property
    def done(self) -> bool:
        """Whether it finished, failed or was stopped."""
        return self._over.is_set()

    @property
    def result(self) -> T | None:
        """The last thing yielded, once the job has run to its end."""
        return self.latest if self.done and not self.stopped and not self.error else None

    @property
    def urgent(self) -> bool:
        return self._urgent_for > 0 and not self.stopped

    def wait(self, seconds: float | None) -> bool:
        return self._over.wait(seconds)

    def stop(self) -> None:
        if not self.done:
            self.stopped = True

    def copy(self, finished: "Job[T]") -> None:
        """End at the next turn, with the result of a job that did the same work sooner."""
        self.latest, self._steps = finished.latest, iter(())

    def advance(self, on_finish: Callable[["Job[T]"], None]) -> None:
        """Work for one slice."""
        start, cpu_start = time.perf_counter(), time.thread_time()
        try:
            while not self.stopped:
                self.latest = next(self._steps)
                if (spent := time.perf_counter() - start) > SLICE_SECONDS:
                    self._urgent_for -= spent
                    self.seconds += time.thread_time() - cpu_start
                    return
        except StopIteration:
            self.stopped = False
            on_finish(self)
        except ValueError as error:
            self.error = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("A background job failed")
            self.error = f"This could not be computed ({type(error).__name__}: {error})."
        # Letting go of the generator closes it, and frees what it held.
        self._steps = iter(())
        self._over.set()


class Queue:
    """Takes turns among jobs on a fixed number of threads, and keeps the results that visitors share."""

    def __init__(self, threads: int) -> None:
        self._waiting: deque[Job] = deque()
        self._running: set[Job] = set()
        self._helpers: deque[Job] = deque()  # they run only while no job waits
        self._seen: dict[int, float] = {}  # when each visitor last started work
        self._shared: OrderedDict[Hashable, Job] = OrderedDict()
        self._changed = threading.Condition()
        self._threads = self._unstarted = threads

    def submit(self, steps: Iterator[T], owner: int, urgent: bool, share_as: Hashable | None) -> Job[T]:
        """Start `steps`, unless a job has already finished under the name `share_as`."""
        with self._changed:
            if share_as in self._shared:
                self._shared.move_to_end(share_as)
                return self._shared[share_as]
            job = Job(steps, urgent, owner, share_as)
            self._seen[owner] = time.monotonic()
            self._enter(self._waiting, job)
            return job

    @property
    def is_busy(self) -> bool:
        """Whether more than two visitors for each thread have lately started work."""
        with self._changed:
            since = time.monotonic() - PRESENT_SECONDS
            self._seen = {owner: seen for owner, seen in self._seen.items() if seen > since}
            return len(self._seen) > 2 * self._threads

    @property
    def crowd(self) -> int:
        """How many visitors have work in the queue, and at least 1."""
        with self._changed:
            return len({job.owner for job in (*self._waiting, *self._running)}) or 1

    def forget_shared(self) -> None:
        with self._changed:
            self._shared.clear()

    def _share(self, job: Job) -> None:
        if job.name is not None and job.seconds < SHARED_SECONDS / 10:
            with self._changed:
                self._shared.setdefault(job.name, job)
                while (
                    len(self._shared) > SHARED_RESULTS
                    or sum(kept.seconds for kept in self._shared.values()) > SHARED_SECONDS
                ):
                    self._shared.popitem(last=False)

    def _enter(self, line: deque[Job], job: Job) -> None:
        line.append(job)
        if self._unstarted:
            self._unstarted -= 1
            threading.Thread(target=self._work, name="gbfs-job", daemon=True).start()
        self._changed.notify()

    def _lend(self, owner: int, help_steps: Callable[[], Iterator[None]]) -> None:
        with self._changed:
            for _ in range(self._threads - 1):
                self._enter(self._helpers, Job(help_steps(), False, owner, None))

    def _next(self) -> tuple[deque[Job], Job] | None:
        """The job whose turn it is, and the line that it stands in."""
        hurry = any(job.urgent for job in (*self._waiting, *self._running))
        if job := next((job for job in self._waiting if job.urgent or job.stopped or not hurry), None):
            return self._waiting, job
        return (self._helpers, self._helpers[0]) if self._helpers and not hurry else None

    def _work(self) -> None:
        while True:
            self._take_a_turn()

    def _take_a_turn(self) -> None:
        from gbfs.validation.progress import ON_IDLE_CORES  # with NumPy, which the server starts without

        with self._changed:
            while (turn := self._next()) is None:
                self._changed.wait()
            line, job = turn
            line.remove(job)
            self._running.add(job)
            if job.name in self._shared and not job.stopped:
                job.copy(self._shared[job.name])
        ON_IDLE_CORES.set(partial(self._lend, job.owner))
        job.advance(self._share)
        with self._changed:
            self._running.remove(job)
            if not job.done:
                line.append(job)
            self._changed.notify_all()


QUEUE = Queue(threads=min(max(2, os.cpu_count() or 2), 8))


class Jobs:
    """The jobs on one visitor's table. Each has a named slot, and new work in a slot stops the old."""

    def __init__(self, queue: Queue = QUEUE) -> None:
        self._queue = queue
        self._slots: dict[str, tuple[Hashable, Job]] = {}
        self._lock = threading.Lock()

    def run(
        self, slot: str, key: Hashable, steps: Iterator[T], *, urgent: bool = False, shared: bool = False
    ) -> Job[T]:
        """The slot's job for `key`. The generator `steps` is started only if there is none yet.

        Other visitors may be given the finished result of a `shared` job, so share only work on demos.
        """
        with self._lock:
            if slot in self._slots:
                held, job = self._slots[slot]
                if held == key:
                    return job
                job.stop()
            job = self._queue.submit(steps, id(self), urgent, (slot, key) if shared else None)
            self._slots[slot] = key, job
            return job

    def find(self, slot: str, key: Hashable) -> Job | None:
        """The slot's job, if it is for `key`."""
        held, job = self._slots.get(slot, (None, None))
        return job if held == key else None

    def last(self, slot: str) -> Job | None:
        """The slot's job, whatever it is for."""
        return self._slots.get(slot, (None, None))[1]

    def finished(self) -> "Jobs":
        """A copy that holds only the jobs which are done."""
        copy = Jobs(self._queue)
        with self._lock:
            copy._slots = {slot: held for slot, held in self._slots.items() if held[1].done}
        return copy

    def drop(self, *slots: str, keep_done: bool = False) -> None:
        """Stop and forget the jobs in these slots, or in all of them."""
        with self._lock:
            for slot, (_, job) in list(self._slots.items()):
                if (slot in slots or not slots) and not (keep_done and job.done):
                    job.stop()
                    del self._slots[slot]
