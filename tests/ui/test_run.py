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


def when(workspace, condition):
    """Redraw as the page does, until the condition holds."""
    for _ in range(6000):
        if condition(run := live_fit(workspace)):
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


def test_a_run_ends_with_the_verdict_the_market_and_the_noise_floor():
    workspace = Workspace.landing()
    workspace.settings = Settings(mu=20, n_estimators=30)
    run = settled(workspace)
    assert run.verdict == whole_verdict(run.recipe, fit(run.recipe))
    assert [day.iteration for day in run.replay.days] == list(range(1, 31))
    assert run.noise_floor == noise_floor(run.recipe)


def test_the_recommended_price_follows_the_fit_at_the_floor_and_is_chosen_once(make_dataset):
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
