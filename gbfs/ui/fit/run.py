"""A visitor's current fit, and the slower work that follows it, all in the background."""

import math
import time
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from gbfs.figures.market import ROWS
from gbfs.model.parameters import Settings
from gbfs.model.replay import MarketDay
from gbfs.model.story import Story
from gbfs.model.tuning import Tuning
from gbfs.studies.fit import Model, Recipe, iter_fit, kept_fit, noise_floor, training_rows
from gbfs.studies.forecast import choice_seconds
from gbfs.studies.leaks import Leak, iter_leaks
from gbfs.studies.market import iter_market_day, market
from gbfs.studies.stand_ins import StandIns, stand_ins
from gbfs.studies.verdict import Verdict, iter_all_features, iter_estimate, verdict_of
from gbfs.ui.server.jobs import QUEUE, Job
from gbfs.ui.server.waiting import wait_for
from gbfs.ui.workspace import Workspace

T = TypeVar("T")

_FIRST_DRAWING_SECONDS = 0.1
_MOST_FOLLOWING_SECONDS = 0.3  # for which finished curves wait for the rest, however large the crowd
_REPLAY_SECONDS = 1.0
_MOST_OTHERS = 10  # visitors; a larger crowd is no reason to keep one waiting longer
_YIELD_SECONDS = 0.05  # to each of them, between two drawings
_NEWS_SECONDS = 0.25  # between two drawings of a finished fit, for each visitor
_MOST_NEWS_SECONDS = 1.5  # the browser takes 2 s of silence for a lost message
_UNASKED_SECONDS = 15  # a choice that is forecast to take longer is made only on request


@dataclass(frozen=True)
class _Progress:
    model: Model
    story: Story | None = None  # once the fit has finished
    seconds: float = 0.0  # that its rounds took


@dataclass(frozen=True, eq=False)
class Replay:
    """The market, as far as it is known."""

    days: tuple[MarketDay, ...] = ()


class Run:
    """The workspace's fit as it stands now. Making one starts that fit if need be, and stops any other.

    While the recommended price is being chosen, `recipe` and its fit are those at the noise floor. The
    market is that of the round on which the board opens, and with `replays` that of every round.
    """

    def __init__(self, workspace: Workspace, patience: float = 0, replays: bool = False) -> None:
        self._began, self.replays = time.thread_time(), replays
        self.asked = workspace.recipe
        self._jobs, self._is_demo = workspace.jobs, workspace.source is None
        self._at_best = replace(self.asked, settings=self.asked.settings.at_price("best"))
        for slot in ("choice", "estimate at best"):  # they outlast a turn of μ, and no other change
            if self._jobs.find(slot, self._at_best.key) is None:
                self._jobs.drop(slot)
        self._choice = self._jobs.find("choice", self._at_best.key)
        finished = self._choice and self._choice.result
        self._best = finished.model if finished else kept_fit(self._at_best)
        self.choosing = self.asked.chooses_price and self._best is None
        self.recipe = self.asked.without_price() if self.choosing else self.asked
        self.is_new = self._jobs.find("fit", self.recipe.key) is None
        if self.is_new:
            self._jobs.drop("estimate", "market", "replay", "stand-ins")
        self.job = self._start("fit", self.recipe.key, _fit(self.recipe), urgent=True)
        # Read once, so that all parts of the page agree.
        self.done = self.job.wait(patience if self.is_new else 0)
        progress = self.job.latest
        has_history = progress and not self.job.error and hasattr(progress.model, "record_")
        self.model: Model | None = progress.model if progress and has_history else None

    @cached_property
    def story(self) -> Story | None:
        if self.done and (finished := self.job.result):
            return finished.story
        return None if self.model is None else Story.of(self.model, running=not self.done)

    @property
    def key(self) -> Hashable:
        """For whatever follows from the fit. A stopped one is one of a kind, so nothing of it is shared."""
        return self.job if self.job.stopped else self.recipe.key

    @property
    def seconds(self) -> float:
        return self.job.latest.seconds if self.job.latest else 0.0

    @property
    def pause(self) -> float:
        """Seconds to leave to other visitors' fits before drawing again: more after a costly drawing."""
        return _others() * (_YIELD_SECONDS + time.thread_time() - self._began)

    @property
    def tuning(self) -> Tuning | None:
        """The choice of the recommended price, as far as it has got."""
        latest = self._choice and self._choice.latest
        return getattr(self._best or (latest and latest.model), "tuning_", None)

    @property
    def awaits_mark(self) -> bool:
        """Whether the recommended price is on its way, though only to be marked on the slider."""
        if self._best is not None or self.busy or self.model is None or self.asked.settings.is_counted:
            return False
        if self._choice:
            return not (self._choice.error or self._choice.stopped)
        return not QUEUE.is_busy and bool(choice_seconds(self._at_best) <= _UNASKED_SECONDS)

    def stop_choosing(self) -> None:
        if self._choice:
            self._choice.stop()

    def restart(self) -> None:
        self._jobs.drop("fit")

    def follow_up(self, patience: float = 0) -> None:
        """Start what follows from the fit. Call it before anything of that is read."""
        if self.done and self.model is not None:
            jobs = [self._start(slot, key, steps) for slot, (key, steps) in self._follow_ups.items()]
            wait_for([*jobs, self._choice] if self.choosing and self._choice else jobs, patience)
        if self.done and (self.choosing or self.awaits_mark):
            if self._choice and self._choice.stopped:
                self._jobs.drop("choice")
            self._start("choice", self._at_best.key, _fit(self._at_best))

    @property
    def busy(self) -> bool:
        """Whether there is more to come."""
        if self.choosing and not self.error:
            return True
        jobs = self._followers.values()
        return not self.done or (self.model is not None and not all(done for _, done in jobs))

    @property
    def error(self) -> str | None:
        jobs = (
            self.job,
            self._choice if self.choosing else None,
            *(job for job, _ in self._followers.values()),
        )
        return next((job.error for job in jobs if job and job.error), None)

    @property
    def verdict(self) -> Verdict | None:
        if not self.done or self.model is None:
            return None
        estimate, all_features = self._latest(self._estimate_slot), self._latest("all features")
        return verdict_of(self.recipe, self.model, estimate, all_features, self.stand_ins)

    @property
    def stand_ins(self) -> StandIns | None:
        return self._latest("stand-ins")

    @property
    def replay(self) -> Replay:
        return self._latest("replay") or self._latest("market") or Replay()

    @property
    def leaks(self) -> tuple[Leak, ...]:
        return self._latest("leaks with bags") or self._latest("leaks") or ()

    @property
    def noise_floor(self) -> float | None:
        return self._own_floor or self._latest("noise floor")

    @property
    def _own_floor(self) -> float | None:
        at_the_floor = self.recipe.without_price().settings == self.recipe.settings
        return self.model.mu_ if at_the_floor and self.model is not None else None

    @property
    def _estimate_slot(self) -> str:
        return "estimate at best" if self.recipe.chooses_price else "estimate"

    @cached_property
    def _follow_ups(self) -> dict[str, tuple[Hashable, Iterator[Any]]]:
        """By slot: a key that holds all that the work depends on, and the work, which has not begun."""
        recipe, free = self.recipe, self.recipe.with_everything_free()
        unpriced = recipe.without_price().with_settings(epsilon=None, lam=Settings.lam)
        work: dict[str, tuple[Hashable, Iterator[Any]]] = {}
        model = self.model if self.done else None
        if model is not None:
            if self.job.stopped:
                recipe = recipe.with_settings(n_estimators=max(1, len(model.history_) - 1))
            work["market"] = self.key, _market(recipe, model, self.story.last_paid if self.story else None)
            if self.replays:
                work["replay"] = self.key, _replay(recipe, model)
            if not self.choosing:
                work[self._estimate_slot] = self.key, iter_estimate(recipe, model)
                work["stand-ins"] = self.key, (step.result for step in stand_ins.steps(recipe, model))
        if not self._is_demo:
            table = recipe.dataset.key, recipe.bags.key
            work["leaks"] = table, iter_leaks(recipe)
            if model is not None and (opened := tuple(model.selected_bags_)):
                work["leaks with bags"] = (table, opened), iter_leaks(recipe, model)
        work["noise floor"] = unpriced.key, _floor(unpriced, self._own_floor)
        if not self.choosing:
            work["all features"] = free.key, iter_all_features(free)
        return work

    @cached_property
    def _followers(self) -> dict[str, tuple[Job | None, bool]]:
        """By slot: the job, and whether it was done before any of its values was read."""
        jobs = {slot: self._jobs.find(slot, key) for slot, (key, _) in self._follow_ups.items()}
        return {slot: (job, job is not None and job.done) for slot, job in jobs.items()}

    def _latest(self, slot: str) -> Any:
        job, _ = self._followers.get(slot, (None, False))
        return job and job.latest

    def _start(self, slot: str, key: Hashable, steps: Iterator[T], urgent: bool = False) -> Job[T]:
        return self._jobs.run(slot, key, steps, urgent=urgent, shared=self._is_demo)


def _others() -> int:
    return min(QUEUE.crowd - 1, _MOST_OTHERS)


def live_fit(workspace: Workspace, replays: bool = False, asks: bool = False) -> Run:
    """The workspace's fit. A new one, and what follows, get a moment to finish and so be drawn just once.

    A board that `asks` for news is kept waiting for some, which costs far less than drawing it again.
    """
    patience, before = _FIRST_DRAWING_SECONDS * (1 + _others()), workspace.jobs.last("fit")
    if before and before.latest and before.latest.seconds > patience:
        patience /= 2  # enough for some rounds, since this one is not likely to finish either
    for_news = min(_NEWS_SECONDS * (1 + _others()), _MOST_NEWS_SECONDS) * asks
    was_done = before is not None and before.done
    if before and _others() and before is workspace.jobs.find("fit", workspace.recipe.key):
        wait_for([before], for_news)  # a visitor who is alone sees the curves grow instead
    run = Run(workspace, patience, replays)
    run.follow_up(min(patience, _MOST_FOLLOWING_SECONDS) if run.is_new or not was_done else for_news)
    return run


def _fit(recipe: Recipe) -> Iterator[_Progress]:
    seconds, since = 0.0, math.inf
    for model in iter_fit(recipe):
        seconds += max(0.0, time.perf_counter() - since)
        yield _Progress(model, seconds=seconds)
        # Binning and loading the engine happen once, so they say nothing of the next fit.
        since = time.perf_counter() if since < math.inf or hasattr(model, "record_") else math.inf
    yield _Progress(model, Story.of(model), seconds)


def _market(recipe: Recipe, model: Model, last_paid: int | None) -> Iterator[Replay | None]:
    if iteration := last_paid or len(model.record_.offered):
        yield Replay(((yield from iter_market_day(model, *training_rows(recipe), iteration, ROWS)),))


def _replay(recipe: Recipe, model: Model) -> Iterator[Replay | None]:
    """Each new replay has to be drawn again, so a slow one is passed on only now and then."""
    days, replay, since = [], None, time.monotonic()
    for day in market(model, *training_rows(recipe), top=ROWS):
        days.append(day)
        if time.monotonic() - since > _REPLAY_SECONDS:
            replay, since = Replay(tuple(days)), time.monotonic()
        yield replay
    yield Replay(tuple(days))


def _floor(recipe: Recipe, known: float | None) -> Iterator[float]:
    yield known or noise_floor(recipe)
