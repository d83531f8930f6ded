import time
from dataclasses import replace

import numpy as np
import pytest

from gbfs.model.parameters import Settings
from gbfs.model.story import impasse
from gbfs.studies.fit import fit, noise_floor
from gbfs.studies.verdict import whole_verdict
from gbfs.ui.fit.run import Run, live_fit
from gbfs.ui.work import Work
from gbfs.ui.workspace import Workspace


def when(workspace, condition, replays=False):
    """Redraw as the page does, until the condition holds."""
    for _ in range(6000):
        if condition(run := live_fit(workspace, replays)):
            return run
        time.sleep(0.01)
    raise TimeoutError


def settled(workspace):
    return when(workspace, lambda run: not run.busy)


@pytest.fixture
def long_fit(make_dataset):
    rng = np.random.default_rng(0)
    dataset = make_dataset(rng.normal(size=(8000, 100)), rng.integers(5, size=8000))
    workspace = Workspace([Work(dataset, settings=Settings(mu=0, lam=0, n_estimators=1000, max_depth=8))])
    yield workspace, when(workspace, lambda run: run.story and run.story.trees)
    workspace.jobs.drop()


def test_a_run_ends_with_the_verdict_and_the_noise_floor():
    workspace = Workspace.landing()
    workspace.settings = Settings(mu=20, n_estimators=30)
    run = settled(workspace)
    assert run.verdict == whole_verdict(run.recipe, fit(run.recipe))
    assert run.noise_floor == noise_floor(run.recipe)


@pytest.mark.parametrize(
    "knobs", [{"mu": 20}, {"mu": 5, "epsilon": 0.3}, {"mu": 0}, {"mu": 1e4}, {"max_bags": 2}]
)
def test_the_market_opens_on_one_round_and_is_the_same_there_once_all_are_replayed(knobs):
    workspace = Workspace.landing()
    workspace.settings, workspace.bags_on = Settings(n_estimators=30, **knobs), True
    run = settled(workspace)
    days = when(workspace, lambda run: not run.busy, replays=True).replay.days
    assert [day.iteration for day in days] == list(range(1, len(run.story.captions)))
    assert run.replay.days == (days[(run.story.last_paid or 0) - 1],)


def test_a_busy_server_places_no_mark_that_was_not_asked_for(make_dataset, monkeypatch):
    monkeypatch.setattr("gbfs.ui.server.jobs.Queue.is_busy", True)
    X = np.random.default_rng(0).normal(size=(200, 3))
    workspace = Workspace([Work(make_dataset(X, X[:, 0] > 0), settings=Settings(mu=3, n_estimators=5))])
    assert not settled(workspace).awaits_mark and workspace.jobs.last("choice") is None
    workspace.settings = replace(workspace.settings, mu="best")
    assert settled(workspace).tuning


def test_the_recommended_price_follows_the_fit_at_the_floor_and_is_chosen_once(make_dataset, monkeypatch):
    monkeypatch.setattr("gbfs.ui.server.jobs.Queue.is_busy", False)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 10))
    at_best = Settings(mu="best", n_estimators=15)
    workspace = Workspace([Work(make_dataset(X, X[:, 0] > rng.normal(size=300)), settings=at_best)])
    first = live_fit(workspace)
    assert first.choosing and first.busy and first.recipe.settings.mu == "auto"

    workspace.settings = by_hand = replace(at_best, mu=3)
    marked = when(workspace, lambda run: not run.busy and not run.awaits_mark)
    assert (workspace.settings, marked.model.mu_) == (by_hand, 3)

    workspace.settings = replace(at_best, lam=1)
    live_fit(workspace)
    workspace.settings = at_best
    assert not live_fit(workspace).choosing
    run = settled(workspace)
    assert run.model.tuning_ is marked.tuning and run.model.mu_ == marked.tuning.mu


def test_visitors_share_an_identical_demo_fit():
    assert settled(Workspace.landing()).job is Run(Workspace.landing()).job


def test_moving_mu_cancels_the_running_fit(long_fit):
    workspace, old = long_fit
    workspace.settings = replace(workspace.settings, mu=1000)
    assert when(workspace, lambda run: run.done).story.stop_reason == "no_split"
    assert old.job.wait(30)
    assert old.model.stop_reason_ == "cancelled"


def test_a_stopped_fit_keeps_its_trees_and_is_scored(long_fit):
    workspace, running = long_fit
    running.job.stop()
    run = when(workspace, lambda run: run.verdict and run.verdict.estimate)
    assert run.story.stop_reason == "cancelled"
    assert 0 < run.story.trees < 1000
    assert run.verdict.estimate.value == pytest.approx(run.story.history["valid_score"].iloc[-1])
    run.restart()
    assert not live_fit(workspace).done


@pytest.mark.parametrize(("mu", "lam"), [(1e4, 2), (1e4, 1e4), (5, 1e4), (0, 1e4)])
def test_the_way_in_that_the_page_offers_admits_the_closest_feature(sensors, mu, lam):
    recipe = sensors.with_settings(mu=mu, lam=lam, n_estimators=2)
    model = fit(recipe)
    assert model.closest_.feature in fit(recipe.with_settings(**impasse(model).way_in)).selected_
