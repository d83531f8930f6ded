import gc
import itertools
import os
import subprocess
import sys
import time
import weakref

import pytest

from gbfs.settings import Settings
from gbfs.ui.store import RETURN_SECONDS, Store, Tab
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
    store["a"].settings = Settings(mu=3)
    store.leave(Tab("a", "first"))
    store.enter(Tab("a", "refreshed"), Workspace.landing)
    assert closed_after(store, 2 * KEPT) == ["first"]
    assert (store["a"].settings.mu, store["b"].settings.mu) == (3, None)


def test_jobs_outlast_a_refresh_and_stop_after_the_last_tab(store):
    job = store["a"].jobs.run("fit", 1, (time.sleep(0.001) for _ in itertools.count()))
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
    workspace = weakref.ref(store["a"])
    store.leave(Tab("a", "first"))
    assert closed_after(store, 0) == []
    assert closed_after(store, RETURN_SECONDS) == ["first"]
    assert store["a"] is workspace()
    assert closed_after(store, KEPT) == []
    gc.collect()
    assert workspace() is None


def test_a_wait_that_is_no_number_is_refused_by_name():
    command, env = [sys.executable, "-c", "import gbfs.ui.store"], {**os.environ, "GBFS_KEEP_MINUTES": "5m"}
    said = subprocess.run(command, env=env, capture_output=True, text=True).stderr
    assert said == 'GBFS_KEEP_MINUTES must be a whole number of minutes, not "5m".\n'
