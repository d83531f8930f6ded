"""Keep BLAS to one thread. The solvers' products are small, and its idle threads spin on the other cores."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

# The limit is the whole process's, and comparisons end in any order. So the last one lifts it.
_lock, _limit, _users = threading.RLock(), ExitStack(), set[object]()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _lock:
        if not _users:
            _limit.enter_context(threadpool_limits(1, "blas"))
        _users.add(user := object())
    try:
        yield
    finally:
        with _lock:
            _users.remove(user)
            if not _users:
                _limit.close()
