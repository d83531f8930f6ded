"""Starts the server's own work. The engine is got ready while the browser is still opening."""

import asyncio
import gc
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st

from gbfs.ui.server.tidying import keep_tidy

_imported, _compiled = threading.Event(), threading.Event()


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    # A fit needs the GIL back after each kernel, and would wait 5 ms for it while any page is being drawn.
    sys.setswitchinterval(0.001)
    threading.Thread(target=_prepare, name="gbfs-startup", daemon=True).start()
    tidying = asyncio.create_task(keep_tidy())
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
