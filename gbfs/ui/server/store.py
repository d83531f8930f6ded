"""Keeps each visitor's workspace while a tab shows it, and for a time afterwards."""

import math
import os
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from gbfs.ui.server.serving import is_local

MOST_BYTES = 2 * 10**9  # for the tables of one visitor, and for those of all who have gone
RETURN_SECONDS = 10  # for a tab that is being refreshed, or has lost its connection

# A `gbfs.ui.workspace.Workspace`. The server starts before that module, and NumPy with it, is imported.
Held: TypeAlias = Any


class Tab(NamedTuple):
    token: str
    session: str  # Streamlit's


@dataclass
class _Visitor:
    workspace: Held
    tabs: set[Tab] = field(default_factory=set)
    left: float = 0.0  # when the last of them went


class Store:
    """Workspaces by token. Once a workspace's last tab has gone its jobs stop, and it waits.

    It is dropped after `kept_seconds`, or once those that began to wait later fill `most_bytes` with it.
    """

    def __init__(self, kept_seconds: float, most_bytes: int = MOST_BYTES) -> None:
        self._kept_seconds, self._most_bytes = kept_seconds, most_bytes
        self._visitors: dict[str, _Visitor] = {}
        self._gone: dict[Tab, float] = {}
        self._lock = threading.Lock()

    def find(self, token: str | None) -> Held | None:
        visitor = self._visitors.get(token or "")
        return visitor.workspace if visitor else None

    @property
    def has_tabs(self) -> bool:
        with self._lock:
            return any(visitor.tabs for visitor in self._visitors.values())

    def enter(self, tab: Tab, new: Callable[[], Held]) -> Held:
        with self._lock:
            if tab.token not in self._visitors:
                self._visitors[tab.token] = _Visitor(new())
            self._visitors[tab.token].tabs.add(tab)
            return self._visitors[tab.token].workspace

    def leave(self, tab: Tab) -> None:
        with self._lock:
            visitor = self._visitors[tab.token]
            visitor.tabs.discard(tab)
            visitor.left = self._gone[tab] = time.monotonic()

    def sweep(self, now: float, close: Callable[[str], None]) -> bool:
        """Close the sessions and drop the workspaces that have waited long enough. Was there any?"""
        with self._lock:
            tabs = [tab for tab, left in self._gone.items() if now - left >= RETURN_SECONDS]
            for tab in tabs:
                del self._gone[tab]
            before, held = len(self._visitors), 0
            for token, visitor in sorted(self._visitors.items(), key=lambda item: -item[1].left):
                if not visitor.tabs and now - visitor.left >= RETURN_SECONDS:
                    visitor.workspace.jobs.drop(keep_done=True)
                    size = visitor.workspace.n_bytes
                    # The last to leave is kept whatever its size: on one's own computer, it is the only one.
                    if now - visitor.left >= self._kept_seconds or (held and held + size > self._most_bytes):
                        del self._visitors[token]
                    else:
                        held += size
            dropped = len(self._visitors) < before
        for tab in tabs:
            close(tab.session)
        return dropped or bool(tabs)


def kept_minutes() -> float:
    if (minutes := os.environ.get("GBFS_KEEP_MINUTES")) is None:
        return math.inf if is_local() else 30
    if not minutes.isdecimal():
        sys.exit(f'GBFS_KEEP_MINUTES must be a whole number of minutes, not "{minutes}".')
    return int(minutes)


STORE = Store(60 * kept_minutes())
