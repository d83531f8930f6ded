"""Gives memory back once tabs have closed. Streamlit does not do so unasked."""

import asyncio
import gc
import time

from streamlit.runtime import Runtime

from gbfs.ui.server.jobs import QUEUE
from gbfs.ui.server.store import STORE

_SWEEP_SECONDS = 2


async def keep_tidy() -> None:
    """Runs on the server's event loop, which alone may close a session."""
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        if STORE.sweep(time.monotonic(), _close):
            if is_empty := not STORE.has_tabs:
                QUEUE.forget_shared()
            await asyncio.to_thread(_return_memory, is_empty)


def _close(session: str) -> None:
    """Streamlit would keep a closed tab's session and uploads until some later tab closes."""
    runtime = Runtime.instance()
    if not runtime.is_active_session(session):
        runtime.close_session(session)


def _return_memory(thoroughly: bool) -> None:
    import pyarrow

    if thoroughly:  # slow, but a session that began during the imports was frozen along with them
        gc.unfreeze()
    gc.collect()
    if thoroughly:
        gc.freeze()
    pyarrow.default_memory_pool().release_unused()
