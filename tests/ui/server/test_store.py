import gc
import itertools
import math
import os
import subprocess
import sys
import time
import weakref

import pytest

from gbfs.model.parameters import Settings
from gbfs.ui.server.store import RETURN_SECONDS, Store, Tab, kept_minutes
from gbfs.ui.workspace import Workspace

KEPT = 600


@pytest.fixture
def store():
    store = Store(KEPT)
    store.enter(Tab("a", "first"), Workspace.landing)
    return store


def closed_after(store, seconds):
    sessions = []
    store.sweep(time.monotonic() + seconds, sessions.append)
    return sessions


def test_each_visitor_has_their_own_and_finds_it_again(store):
    store.enter(Tab("b", "other"), Workspace.landing)
    store.find("a").settings = Settings(mu=3)
    store.leave(Tab("a", "first"))
    store.enter(Tab("a", "refreshed"), Workspace.landing)
    assert closed_after(store, 2 * KEPT) == ["first"]
    assert (store.find("a").settings.mu, store.find("b").settings.mu) == (3, "auto")


def test_jobs_outlast_a_refresh_and_stop_after_the_last_tab(store):
    job = store.find("a").jobs.run("fit", 1, (time.sleep(0.001) for _ in itertools.count()))
    store.leave(Tab("a", "first"))
    closed_after(store, 1)
    store.enter(Tab("a", "second"), Workspace.landing)
    closed_after(store, RETURN_SECONDS)
    assert not job.stopped
    store.leave(Tab("a", "second"))
    closed_after(store, RETURN_SECONDS)
    assert job.wait(30)
    assert not store.has_tabs


def test_a_closed_tabs_session_goes_soon_and_its_workspace_later(store):
    workspace = weakref.ref(store.find("a"))
    store.leave(Tab("a", "first"))
    assert closed_after(store, 0) == []
    assert closed_after(store, RETURN_SECONDS) == ["first"]
    assert store.find("a") is workspace()
    assert closed_after(store, KEPT) == []
    gc.collect()
    assert workspace() is None


def test_past_the_cap_on_memory_those_who_left_first_go_first_and_the_last_stays():
    for room, staying in ((2.5, "bc"), (0, "c")):
        store = Store(math.inf, int(room * Workspace.landing().n_bytes))
        for token in "cbad":
            store.enter(Tab(token, token), Workspace.landing)
        for token in "abc":
            store.leave(Tab(token, token))
            time.sleep(0.02)  # the tick of Windows' clock
        closed_after(store, 10**6)
        assert "".join(filter(store.find, "abcd")) == f"{staying}d"


@pytest.mark.parametrize(
    ("is_local", "given", "minutes"), [(True, None, math.inf), (True, "5", 5), (False, None, 30)]
)
def test_on_loopback_the_clock_evicts_only_when_asked(monkeypatch, is_local, given, minutes):
    monkeypatch.setattr("gbfs.ui.server.store.is_local", lambda: is_local)
    monkeypatch.setattr(os, "environ", {"GBFS_KEEP_MINUTES": given} if given else {})
    assert kept_minutes() == minutes


def test_a_wait_that_is_no_number_is_refused_by_name():
    command, env = (
        [sys.executable, "-c", "import gbfs.ui.server.store"],
        {**os.environ, "GBFS_KEEP_MINUTES": "5m"},
    )
    said = subprocess.run(command, env=env, capture_output=True, text=True).stderr
    assert said == 'GBFS_KEEP_MINUTES must be a whole number of minutes, not "5m".\n'
