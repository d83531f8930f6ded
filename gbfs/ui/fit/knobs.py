"""The controls for μ (or k), ε and λ."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from gbfs.model.parameters import SETTINGS, Settings, epsilon_for
from gbfs.model.tuning import Tuning
from gbfs.studies.fit import Recipe
from gbfs.ui.fit.run import Run
from gbfs.ui.sliders import new_turns, show_sliders
from gbfs.ui.workspace import Workspace
from gbfs.words import nats

_KEY = "knobs"
_DECADE = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
_TIMES_PAID = (1, 2, 3, 5, 10, math.inf)
_LAMBDAS = (0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1, 1.5, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000)
_COUNTS = (*range(1, 21), 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500)
_COUNTED = {"max_features": ("Best k features", 5), "max_bags": ("Best k bags", 3)}  # and the first k


def read_knobs(workspace: Workspace) -> None:
    """Take in the turns that the browser has made since the last run."""
    if turns := new_turns(_KEY):
        changes: dict[str, Any] = {
            name: math.inf if value == "inf" else value for name, value in turns.items()
        }
        workspace.settings = replace(workspace.settings, **changes)


def show_knobs(run: Run) -> None:
    recipe, floor = run.asked, run.noise_floor
    tuning = None if run.choosing or not (run.tuning and run.tuning.places) else run.tuning
    settings, most = recipe.settings, most_counted(recipe)
    count = next((name for name in _COUNTED if getattr(settings, name)), None)
    by_price = dict.fromkeys(_COUNTED)
    modes = [{"label": "Set a price", "on": count is None, "changes": by_price}]
    for name, (label, first) in _COUNTED.items():
        if name == count or name == "max_features" or recipe.bags.members:
            changes = by_price | {name: min(first, most[name])}
            modes.append({"label": label, "on": name == count, "changes": changes})
    if len(modes) > 2:  # there is no room for three long names
        modes = [mode | {"label": str(mode["label"]).replace("Best ", "")} for mode in modes]
    rate = settings.learning_rate
    epsilons = {
        epsilon_for(times, rate): _times(times, rate) for times in (*_TIMES_PAID, settings.times_paid)
    }
    knobs = [
        _count_knob(count, getattr(settings, count), most[count])
        if count
        else _price_knob(recipe, floor, tuning),
        _knob("epsilon", epsilon_for(settings.times_paid, rate), epsilons),
        _knob("lam", settings.lam, {lam: f"{lam:g}" for lam in (*_LAMBDAS, settings.lam)}),
    ]
    show_sliders(_KEY, knobs, modes, _objective(settings, floor, tuning), run.awaits_mark)


def price_stops(recipe: Recipe) -> Iterable[float]:
    """Ten prices a decade, up to about the most that one split can gain on this table."""
    dataset = recipe.dataset
    top = max(50, len(dataset.train) * dataset.task.most_gain)
    prices = (round(step * 10.0**power, 1) for power in range(-1, 9) for step in _DECADE)
    return [price for price in prices if 0.5 <= price <= top]


def _price_knob(recipe: Recipe, floor: float | None, tuning: Tuning | None) -> dict[str, Any]:
    """Best is a stop only while it is the value, so that its arrival moves no other."""
    mu = recipe.settings.mu
    at = floor or math.log(len(recipe.candidates)) + 4  # about where it will be, until it is measured
    prices = sorted(price_stops(recipe), key=lambda price: abs(math.log(price / at)))[1:]
    stops: dict[Any, str] = {price: f"{price:g}" for price in (0, *prices, mu) if not isinstance(price, str)}
    stops["auto"] = nats(floor) if floor else "…"
    places = {"auto": at, "best": tuning.mu if tuning and tuning.mu != tuning.grid.floor else at}
    if mu == "best":
        stops[mu] = "…" if tuning is None else "none" if tuning.chose_nothing else nats(tuning.mu)
        if places["best"] == at:  # the two share a place, so that the thumb stands on both marks
            del stops["auto"]
    order = sorted(places.get(stop, stop) for stop in stops)

    def mark(value: str, label: str, title: str, is_known: bool = True) -> dict[str, Any]:
        index = bisect_left(order, places[value]) - 0.5 * (places[value] not in order)
        share = min(1, index / (len(order) - 1))
        return {
            "value": value,
            "label": label,
            "title": title,
            "at": share,
            "known": is_known,
            "on": mu == value,
        }

    marks = [
        mark(
            "best",
            "predicts best",
            "The price that cross-validation on the training rows recommends",
            tuning is not None,
        ),
        mark("auto", "noise floor", "The price that keeps unrelated columns out"),
    ]
    return _knob("mu", mu, stops, **places) | {"marks": marks}


def most_counted(recipe: Recipe) -> dict[str, int]:
    """A feature in no bag counts as a bag of its own."""
    features, bags = recipe.candidates, recipe.bags.members
    lone = set(features).difference(*bags.values()) if bags else features
    return {"max_features": len(features), "max_bags": len(bags) + len(lone)}


def _count_knob(name: str, count: int, most: int) -> dict[str, Any]:
    counts = [k for k in (*_COUNTS, most) if k <= min(most, _COUNTS[-1])]
    return _knob(name, count, {k: str(k) for k in (*counts, count)}) | {"symbol": "k"}


def _knob(name: str, value: Any, stops: dict[Any, str], **places: float) -> dict[str, Any]:
    """A slider through the `stops`, {value: how it reads}. A word stands at its price in `places`.

    JSON has no infinity, so that is "inf".
    """
    setting = SETTINGS[name]
    values = sorted(stops, key=lambda stop: places.get(stop, stop))
    return {
        "name": name,
        "symbol": setting.symbol,
        "label": setting.label,
        "help": setting.help,
        "stops": [{"value": "inf" if stop == math.inf else stop, "text": stops[stop]} for stop in values],
        "index": values.index(value),
    }


def _times(times: float, learning_rate: float) -> str:
    words = {1: "once", math.inf: "always"}.get(times, f"{times:g} times")
    return f"{words} (ε = {_number(times * learning_rate)})"


def _objective(settings: Settings, floor: float | None, tuning: Tuning | None) -> list[list[str]]:
    """J's terms, each as symbols and with the values."""
    if settings.is_counted:
        mu = "0"
    elif settings.mu == "best":
        mu = nats(tuning.mu) if tuning and not tuning.chose_nothing else "μ"
    elif settings.mu != "auto":
        mu = f"{settings.mu:g}"
    else:
        mu = nats(floor) if floor else "μ"
    return [
        ["J = loss", ""],
        ["+ λ·α·T", f"{settings.lam:g}·{settings.learning_rate:g}·T"],
        ["+ μ·Σ min(w, ε)", f"{mu}·Σ min(w, {_number(settings.epsilon or settings.learning_rate)})"],
    ]


def _number(value: float) -> str:
    return "∞" if value == math.inf else f"{value:.3g}"
