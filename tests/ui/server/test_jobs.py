import itertools
import threading
import time

import pytest

from gbfs.ui.server.jobs import Jobs, Queue
from gbfs.validation.progress import side_by_side, spread

PATIENCE = 30


@pytest.fixture
def queue():
    return Queue(threads=1)


def endless(closed=None):
    try:
        for step in itertools.count():
            time.sleep(0.001)
            yield step
    finally:
        if closed:
            closed.set()


def finish(job):
    assert job.wait(PATIENCE)
    return job


def test_the_same_key_gets_the_same_job(queue):
    jobs = Jobs(queue)
    first = jobs.run("fit", 1, iter("ab"))
    assert jobs.run("fit", 1, iter("xy")) is first
    assert finish(first).result == "b"


def test_new_work_in_a_slot_stops_and_closes_the_old(queue):
    jobs, closed = Jobs(queue), threading.Event()
    old = jobs.run("fit", 1, endless(closed))
    while old.latest is None:
        time.sleep(0.001)
    assert finish(jobs.run("fit", 2, iter("ab"))).result == "b"
    assert closed.wait(PATIENCE)
    assert finish(old).stopped
    assert old.result is None


@pytest.mark.parametrize("urgent", [False, True])
def test_an_endless_job_does_not_starve_another_visitor(queue, urgent):
    hog = Jobs(queue).run("fit", 1, endless(), urgent=urgent)
    assert finish(Jobs(queue).run("market", 1, iter("ab"))).result == "b"
    assert not hog.done
    hog.stop()


def test_no_more_jobs_run_at_once_than_there_are_threads():
    queue, inside, seen = Queue(threads=2), [], []

    def work():
        inside.append(1)
        time.sleep(0.02)
        seen.append(len(inside))
        inside.pop()
        yield

    for job in [Jobs(queue).run("fit", 1, work()) for _ in range(8)]:
        finish(job)
    assert len(seen) == 8
    assert max(seen) <= 2


@pytest.mark.parametrize(("shared", "expected"), [(True, "a"), (False, "b")])
def test_visitors_get_each_others_results_only_when_shared(queue, shared, expected):
    finish(Jobs(queue).run("fit", 1, iter("a"), shared=shared))
    assert finish(Jobs(queue).run("fit", 1, iter("b"), shared=shared)).result == expected


def test_a_stopped_job_is_not_shared(queue):
    job = Jobs(queue).run("fit", 1, endless(), shared=True)
    job.stop()
    finish(job)
    assert finish(Jobs(queue).run("fit", 1, iter("b"), shared=True)).result == "b"


def test_a_failure_is_a_message_and_the_queue_goes_on(queue):
    jobs = Jobs(queue)
    assert "invalid literal" in finish(jobs.run("a", 1, (int(text) for text in "x"))).error
    assert "ZeroDivisionError" in finish(jobs.run("b", 1, (1 / zero for zero in [0]))).error
    assert finish(jobs.run("c", 1, iter("ab"))).result == "b"


def test_a_shared_job_ends_when_another_has_done_the_same_work(queue):
    slow = Jobs(queue).run("fit", 1, endless(), shared=True)
    finish(Jobs(queue).run("fit", 1, iter("ab"), shared=True))
    assert finish(slow).result == "b"


def test_the_crowd_counts_visitors_and_not_jobs(queue):
    first, second = Jobs(queue), Jobs(queue)
    for jobs, slot in ((first, "fit"), (first, "market"), (second, "fit")):
        jobs.run(slot, 1, endless())
    assert queue.crowd == 2
    first.drop()
    second.drop()


def test_a_costly_result_is_not_kept_for_others(queue, monkeypatch):
    monkeypatch.setattr("gbfs.ui.server.jobs.SLICE_SECONDS", -1)
    monkeypatch.setattr("gbfs.ui.server.jobs.time.thread_time", itertools.count().__next__)
    finish(Jobs(queue).run("fit", 1, iter("aaaaa"), shared=True))
    assert finish(Jobs(queue).run("fit", 1, iter("b"), shared=True)).result == "b"


def long_steps(until):
    """Each takes enough processor time to be worth a thread."""
    while not until():
        began = time.thread_time()
        while time.thread_time() - began < 0.001:
            pass
        yield None


def results(run, count):
    yield [step for step in spread(run, [(task,) for task in range(count)], None) if step is not None]


def test_idle_threads_join_in_a_study_and_its_results_keep_their_order():
    ended = []

    def run(task):
        yield from long_steps(lambda: task == 2 or task + 1 in ended)  # so all three must be under way
        ended.append(task)
        yield task

    assert finish(Jobs(Queue(threads=3)).run("study", 1, results(run, 3))).result == [0, 1, 2]
    assert ended == [2, 1, 0]
    ended.clear()
    assert [step for step in side_by_side(map(run, range(3)), 3) if step is not None] == [0, 1, 2]


def test_a_helping_thread_gives_way_to_another_visitor_and_stops_with_its_study():
    queue, begun, closed = Queue(threads=2), threading.Event(), threading.Semaphore(0)

    def run(task):
        try:
            if task:
                begun.set()
            yield from long_steps(lambda: False)
        finally:
            closed.release()

    def study():
        yield from spread(run, [(0,), (1,)], None)

    job = Jobs(queue).run("study", 1, study())
    assert begun.wait(PATIENCE)
    assert finish(Jobs(queue).run("market", 1, iter("ab"))).result == "b"
    job.stop()
    assert closed.acquire(timeout=PATIENCE) and closed.acquire(timeout=PATIENCE)


def test_a_failure_on_a_helping_thread_is_the_studys():
    def run(task):
        yield from long_steps(lambda: task)
        raise ValueError("Too few rows.")

    assert finish(Jobs(Queue(threads=2)).run("study", 1, results(run, 2))).error == "Too few rows."


def test_a_queue_is_busy_while_several_visitors_have_lately_started_work(queue, monkeypatch):
    first, second, third = (Jobs(queue) for _ in range(3))
    for jobs, slot in ((first, "fit"), (first, "market"), (second, "fit")):
        finish(jobs.run(slot, 1, iter("a")))
    assert not queue.is_busy
    finish(third.run("fit", 1, iter("a")))
    assert queue.is_busy
    monkeypatch.setattr("gbfs.ui.server.jobs.PRESENT_SECONDS", 0)
    assert not queue.is_busy
