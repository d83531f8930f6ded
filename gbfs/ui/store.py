"""Keeps each visitor's workspace while a tab shows it, and for a time afterwards."""

import os
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from gbfs.ui.workspace import Workspace

MOST_BYTES = 2 * 10**9  # for the tables of one visitor, and for those of all who have gone
RETURN_SECONDS = 10  # for a tab that is being refreshed, or has lost its connection


class Tab(NamedTuple):
    token: str
    session: str  # Streamlit's


@dataclass
class _Visitor:
    workspace: "Workspace"
    tabs: set[Tab] = field(default_factory=set)
    left: float = 0.0  # when the last of them went


class Store:
    """Workspaces by token. Once a workspace's last tab has gone its jobs stop, and later it is dropped."""

    def __init__(self, kept_seconds: float) -> None:
        self._kept_seconds = kept_seconds
        self._visitors: dict[str, _Visitor] = {}
        self._gone: dict[Tab, float] = {}
        self._lock = threading.Lock()

    def __getitem__(self, token: str) -> "Workspace":
        return self._visitors[token].workspace

    @property
    def has_tabs(self) -> bool:
        with self._lock:
            return any(visitor.tabs for visitor in self._visitors.values())

    def enter(self, tab: Tab, new: Callable[[], "Workspace"]) -> None:
        with self._lock:
            if tab.token not in self._visitors:
                self._visitors[tab.token] = _Visitor(new())
            self._visitors[tab.token].tabs.add(tab)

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
            before = len(self._visitors)
            for token, visitor in list(self._visitors.items()):
                if not visitor.tabs and now - visitor.left >= RETURN_SECONDS:
                    visitor.workspace.jobs.drop(keep_done=True)
                    if now - visitor.left >= self._kept_seconds:
                        del self._visitors[token]
            dropped = len(self._visitors) < before
        for tab in tabs:
            close(tab.session)
        return dropped or bool(tabs)


def _kept_minutes() -> int:
    minutes = os.environ.get("GBFS_KEEP_MINUTES", "30")
    if not minutes.isdecimal():
        sys.exit(f'GBFS_KEEP_MINUTES must be a whole number of minutes, not "{minutes}".')
    return int(minutes)


STORE = Store(60 * _kept_minutes())
