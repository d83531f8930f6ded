"""Gives memory back once tabs have closed. Neither Streamlit nor the allocators do so unasked."""

import asyncio
import ctypes
import gc
import platform
import time

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime import Runtime, SessionClient

from gbfs.ui.jobs import QUEUE
from gbfs.ui.store import STORE

_SWEEP_SECONDS = 2
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h


def limit_heaps() -> None:
    """Call it before our threads start. glibc would give each a heap, and never trim its last 64 MB."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 8 << 20)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 16 << 20)


async def keep_tidy() -> None:
    """Runs on the server's event loop, which alone may open or close a session."""
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        if STORE.sweep(time.monotonic(), _close):
            if is_empty := not STORE.has_tabs:
                QUEUE.forget_shared()
                await _displace_last_session()
            await asyncio.to_thread(_return_memory, is_empty)


def _close(session: str) -> None:
    """Streamlit would keep a closed tab's session and uploads until some later tab closes."""
    runtime = Runtime.instance()
    if not runtime.is_active_session(session):
        runtime.close_session(session)


class _Nobody(SessionClient):
    def write_forward_msg(self, msg: object) -> None:
        pass


async def _displace_last_session() -> None:
    """Streamlit's loop holds on to the last session that it served, and so to its data, closed or not."""
    runtime = Runtime.instance()
    session = runtime.connect_session(_Nobody(), {})
    runtime.handle_backmsg(session, BackMsg(rerun_script=ClientState()))
    await asyncio.sleep(1)
    runtime.close_session(session)


def _return_memory(thoroughly: bool) -> None:
    import pyarrow

    if thoroughly:  # slow, but a session that began during the imports was frozen along with them
        gc.unfreeze()
    gc.collect()
    if thoroughly:
        gc.freeze()
    pyarrow.default_memory_pool().release_unused()
    if _GLIBC:
        _GLIBC.malloc_trim(0)
