"""Spread a serial kernel over threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

# Waking a thread takes tens of microseconds: about this many histogram additions.
_WORTH_A_THREAD = 250_000

_pools: dict[int, ThreadPoolExecutor] = {}  # by process id: threads do not survive a fork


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
