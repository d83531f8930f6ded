"""Spread a serial kernel over threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import joblib

# Waking a thread takes tens of microseconds: about this many histogram additions.
_WORTH_A_THREAD = 250_000

_pools: dict[int, ThreadPoolExecutor] = {}  # by process id: threads do not survive a fork
_count_cores = cache(joblib.cpu_count)  # it reads files, which takes as long as predicting a row


def count_threads(n_jobs: int | None) -> int:
    """As in scikit-learn: -1 is every core, and -2 all but one."""
    if n_jobs is not None and n_jobs < 0:
        return max(1, _count_cores() + 1 + n_jobs)
    return joblib.effective_n_jobs(n_jobs)


def count_parts(work: float, n_threads: int) -> int:
    """How many threads a job of this many elementary steps can keep busy."""
    return max(1, min(n_threads, int(work // _WORTH_A_THREAD)))


def run_parts(function: Callable[..., Any], parts: int, *arguments: Any) -> None:
    """Call `function(*arguments, part, parts)` for each part, and wait for all of them."""
    if parts == 1:
        function(*arguments, 0, 1)
        return
    pool = _pools.get(os.getpid()) or _pools.setdefault(os.getpid(), ThreadPoolExecutor(None, "gbfs"))
    others = {part: pool.submit(function, *arguments, part, parts) for part in range(1, parts)}
    function(*arguments, 0, parts)
    for part, future in others.items():
        if future.cancel():  # the pool is busy with other fits, so waiting would be slower
            function(*arguments, part, parts)
        else:
            future.result()
