"""Data sets that need no download: generated ones with known true features, and scikit-learn's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from gbfs.data.dataset import Dataset
from gbfs.data.generator import Blueprint, Draw, draw_classes, noise_names, two_classes
from gbfs.model.tasks import REGRESSION
from gbfs.validation.splits import random_holdout
from gbfs.words import quoted

_GENERATED = "Generated: "


@dataclass(frozen=True)
class Demo:
    title: str
    description: str
    load: Callable[[], Dataset]


def _demo(title: str, description: str, make: Callable[[], Draw]) -> Demo:
    @cache
    def load() -> Dataset:
        drawn = make()
        train, valid = random_holdout(drawn.task.strata(drawn.y))
        key, scoring, generated = f"demo:{title}", drawn.task.metrics[0].name, bool(drawn.truth)
        return Dataset(
            title, key, train=train, valid=valid, scoring=scoring, generated=generated, **vars(drawn)
        )

    return Demo(title, description, load)


def demo_id(dataset: Dataset) -> str:
    listed = (name for name, demo in DEMOS.items() if demo.title == dataset.name)
    return next(listed, dataset.name.removeprefix(_GENERATED))


def demo_of(dataset: Dataset) -> Demo:
    return DEMOS[demo_id(dataset)]


def scored_by(demo: Dataset, scoring: str, positive: str | None) -> Dataset:
    """A demo's data with another score or positive class, which is given as text."""
    usual = demo_of(demo).load()
    labels: dict[str | None, Any] = {None: None}
    if usual.positive is not None:
        labels = {str(label): label for label in usual.y.unique()}
    if scoring not in [metric.name for metric in usual.task.metrics] or positive not in labels:
        raise ValueError(
            f"{demo.name} has no score {quoted(scoring)} with the positive class {quoted(positive)}."
        )
    if (scoring, labels[positive]) == (usual.scoring, usual.positive):
        return usual
    return replace(usual, key=f"{usual.key}:{scoring}:{positive}", scoring=scoring, positive=labels[positive])


def _sensors() -> Draw:
    parts = ("pump", "valve", "fan", "tank", "belt", "motor", "boiler", "filter", "mixer", "press")
    readings = ("temp", "flow", "load", "level", "speed", "current")
    bags = {part: [f"{part} {reading}" for reading in readings] for part in parts}
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(3000, 60)), columns=[name for bag in bags.values() for name in bag])
    truth = (
        *("pump temp", "valve flow", "pump current", "valve temp"),
        *("fan load", "fan speed", "tank level", "belt speed"),
    )
    a, b, c, d, e, f, g, h = (X[name] for name in truth)
    logit = 2.5 * np.sin(2 * a) + 1.8 * b + 1.6 * (c.abs() - 0.8) + d + 0.8 * e + 1.2 * (f > 0.5)
    y = two_classes("state", draw_classes(rng, 1.5 * (logit + 0.5 * g + 0.45 * h)), "normal", "fault")
    return Draw(X, y, positive="fault", truth=truth, bags=bags)


def _square() -> Draw:
    x, y = np.random.default_rng(0).uniform(-1, 1, size=(2, 2000))
    X = pd.DataFrame({"x": x, "y": y, "z": 0.6 * x + 0.4 * y})
    inside = (np.abs(x) < 0.7) & (np.abs(y) < 0.7)
    return Draw(X, two_classes("place", inside, "outside", "inside"), positive="inside", truth=("x", "y"))


def _xor() -> Draw:
    rng = np.random.default_rng(0)
    names = noise_names(198)
    names[66:66], names[133:133] = ["left switch"], ["right switch"]
    X = pd.DataFrame(rng.normal(size=(2000, 200)), columns=names)
    lit = (X["left switch"] > 0) ^ (X["right switch"] > 0) ^ (rng.random(len(X)) < 0.05)
    return Draw(
        X, two_classes("lamp", lit, "off", "on"), positive="on", truth=("left switch", "right switch")
    )


def _harvest() -> Draw:
    rng = np.random.default_rng(0)
    truth = ("rain", "sun", "warmth", "fertiliser", "soil depth")
    X = pd.DataFrame(rng.random((2000, 50)), columns=[*truth, *noise_names(45)])
    a, b, c, d, e = (X[name] for name in truth)
    y = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e + rng.normal(size=len(X))
    return Draw(X, y.rename("harvest"), REGRESSION, truth=truth)


def _copies() -> Draw:
    rng = np.random.default_rng(0)
    truth = ("heat", "strain", "wear", "damp")
    columns, bags = {}, {}
    for name in truth:
        columns[name] = rng.normal(size=2000)
        copies = {f"{name} copy {k}": columns[name] + 0.2 * rng.normal(size=2000) for k in range(1, 5)}
        columns |= copies
        bags[name] = [name, *copies]
    X = pd.DataFrame(columns | {name: rng.normal(size=2000) for name in noise_names(20)})
    logit = 3 * X["heat"] + 3 * (X["strain"].abs() - 0.8) + 1.5 * X["wear"] + X["damp"]
    y = two_classes("part", draw_classes(rng, logit), "holds", "breaks")
    return Draw(X, y, positive="breaks", truth=truth, bags=bags)


def _bundled(name: str, **options: Any) -> Any:
    from sklearn import datasets  # a second of import time that the generated demos do without

    return getattr(datasets, f"load_{name}")(as_frame=True, **options)


def _breast_cancer() -> Draw:
    found = _bundled("breast_cancer")
    measures = [name.removeprefix("mean ") for name in found.data.columns[:10]]
    bags = {name: [f"mean {name}", f"{name} error", f"worst {name}"] for name in measures}
    y = pd.Series(found.target_names[found.target], name="diagnosis")
    return Draw(found.data, y, positive="malignant", bags=bags)


def _digits() -> Draw:
    found = _bundled("digits")
    X = found.data.rename(columns=lambda name: name.replace("pixel", "px"))
    bands = (range(3), range(3, 5), range(5, 8))
    bags = {
        f"{height} {side}": [f"px_{row}_{column}" for row in rows for column in columns]
        for height, rows in zip(("top", "middle", "bottom"), bands, strict=True)
        for side, columns in zip(("left", "centre", "right"), bands, strict=True)
    }
    return Draw(X, found.target.rename("digit"), bags=bags)


def _wine() -> Draw:
    found = _bundled("wine")
    X = found.data.rename(columns=lambda name: name.replace("_", " "))
    return Draw(X, found.target.map(lambda k: f"cultivar {k + 1}").rename("cultivar"))


def _diabetes() -> Draw:
    found = _bundled("diabetes", scaled=False)
    blood = ["cholesterol", "LDL", "HDL", "cholesterol / HDL", "log triglycerides", "glucose"]
    X = found.data.set_axis(["age", "sex", "body mass index", "blood pressure", *blood], axis=1)
    return Draw(X, found.target.rename("progression"), REGRESSION, bags={"blood test": blood})


class _Demos(dict[str, Demo]):
    """The listed demos. A `Blueprint`'s id finds its table too, and any other name raises ValueError."""

    def __missing__(self, name: str) -> Demo:
        return _generated(Blueprint.from_id(name))


@lru_cache(maxsize=16)
def _generated(blueprint: Blueprint) -> Demo:
    return _demo(_GENERATED + blueprint.id, blueprint.description, blueprint.sample)


_LISTED = {
    "sensors": _demo(
        "Sensors (generated)",
        "Six readings from each of ten machine parts. Eight of the 60 signal a fault, some of them faintly.",
        _sensors,
    ),
    "square": _demo(
        "The paper's square (generated)",
        "Is the point (x, y) inside a square? z mixes x and y and adds nothing. No straight line separates "
        "the classes.",
        _square,
    ),
    "xor": _demo(
        "Two switches (generated)",
        "The lamp is on when just one of two switches is up (XOR). Alone, each looks like the 198 columns "
        "of noise.",
        _xor,
    ),
    "harvest": _demo(
        "Harvest (generated)",
        "A regression: Friedman's (1991) curved function of five columns, among 45 of noise.",
        _harvest,
    ),
    "copies": _demo(
        "Copies (generated)",
        "Four true features, each with four near copies. Once one of five is in, the rest add too little.",
        _copies,
    ),
    "breast_cancer": _demo(
        "Breast cancer",
        "569 biopsies. Ten measures of the cell nuclei are the bags, each with its mean, error and worst "
        "value. Data: Wolberg, Street and Mangasarian.",
        _breast_cancer,
    ),
    "digits": _demo(
        "Digits",
        "1,797 handwritten digits of 8 × 8 pixels. Nine regions are the bags. Data: Alpaydin and Kaynak.",
        _digits,
    ),
    "wine": _demo(
        "Wine", "178 wines of three cultivars, with 13 chemical measures. Data: Forina and others.", _wine
    ),
    "diabetes": _demo(
        "Diabetes",
        "A regression: the progress of diabetes in 442 patients over a year. Six columns come from one blood "
        "test. Data: Efron, Hastie, Johnstone and Tibshirani.",
        _diabetes,
    ),
}
DEMOS = _Demos(_LISTED)
