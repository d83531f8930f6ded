"""The server's own work: it gets the engine ready while the browser opens, and tidies up after tabs."""

import asyncio
import gc
import sys
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from streamlit.runtime import Runtime

from gbfs.ui.server.jobs import QUEUE
from gbfs.ui.server.store import STORE

_SWEEP_SECONDS = 2

_imported, _compiled = threading.Event(), threading.Event()


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    # A fit needs the GIL back after each kernel, and would wait 5 ms for it while any page is being drawn.
    sys.setswitchinterval(0.001)
    threading.Thread(target=_prepare, name="gbfs-startup", daemon=True).start()
    tidying = asyncio.create_task(_keep_tidy())
    yield
    tidying.cancel()


def _prepare() -> None:
    gc.disable()  # imports make objects that last: collecting among them only costs time, now and later
    try:
        from gbfs.model import warmup
        from gbfs.ui.fit.run import Run
        from gbfs.ui.workspace import Workspace

        gc.freeze()
        gc.enable()
        needs_compiling = not warmup.is_compiled()
        if not needs_compiling:
            _compiled.set()
        _imported.set()
        if needs_compiling:
            warmup.warm_up()
    finally:  # after a failure, the page meets the same error and shows it
        _compiled.set()
        _imported.set()
    Run(Workspace.landing(), patience=60).follow_up()  # every visitor is given this one fit


def wait_for_imports() -> None:
    """Two threads that import NumPy and its kin at once can each get half-made modules."""
    _imported.wait()


def wait_for_engine() -> None:
    if not _compiled.is_set():
        text = "Compiling the engine for this computer. This happens once, and takes about 20 seconds."
        with st.spinner(text, show_time=True):
            _compiled.wait()


async def _keep_tidy() -> None:
    """Gives memory back, which Streamlit does not do unasked. Only the event loop may close a session."""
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
