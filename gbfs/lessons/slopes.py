"""A slope sees all of a straight effect, and a tree still takes a bent one."""

import numpy as np
import pandas as pd

from gbfs.data.generator import SLOPES, Blueprint, wave
from gbfs.figures.colors import MUTED
from gbfs.figures.lessons import axis, chart, line
from gbfs.lessons.lesson import Control, Exhibit, Lesson, bought, generated
from gbfs.lessons.pictures import timeline
from gbfs.model.parameters import Settings
from gbfs.studies.fit import Model, Recipe, fit
from gbfs.words import counted

_SAMPLE = 40  # rows


def recipe(effect: str, slopes: str, rows: int, seed: int = 0) -> Recipe:
    blueprint = Blueprint("slope" if effect == "straight" else "wave", rows, 50, seed=seed)
    return generated(blueprint, Settings(), slopes=slopes == "on")


def first_effect(made: Recipe, model: Model) -> pd.DataFrame:
    """What the first true feature adds, in truth and in the model, averaged over some rows."""
    first, is_straight = made.dataset.truth[0], made.dataset.task.has_classes
    x = np.linspace(-1, 1, 101) * (2 if is_straight else 1)
    rows = made.X.iloc[np.tile(np.arange(_SAMPLE), len(x))].assign(**{first: x.repeat(_SAMPLE)})
    true = SLOPES[first] * x if is_straight else wave(x)
    scores = model.decision_function(rows) if is_straight else model.predict(rows)
    learned = scores.reshape(len(x), _SAMPLE).mean(axis=1)
    return pd.DataFrame({"true": true, "learned": learned - learned.mean()}, x)


def count_slopes(model: Model) -> int:
    return int((model.nodes_["kind"] == "slope").sum())


def exhibit(effect: str, slopes: str, rows: int, seed: int = 0) -> Exhibit:
    made = recipe(effect, slopes, rows, seed)
    model, truth = fit(made), made.dataset.truth
    curves, sloped = first_effect(made, model), count_slopes(model)
    traces = [
        line("the truth", curves.index, curves["true"], MUTED, dash="dot"),
        line("the model", curves.index, curves["learned"]),
    ]
    top = 1.3 * curves["true"].max()
    y = axis("log-odds of yes" if effect == "straight" else "height", range=[-top, top])
    return Exhibit(
        f"GBFS buys {bought(model)}: {len(set(truth) & set(model.selected_))} of "
        f"{counted(len(truth), 'true feature')}. The model is {counted(sloped, 'slope')} and "
        f"{counted(len(model.history_) - 1 - sloped, 'tree')}.",
        rows <= 300 and set(model.selected_) == set(SLOPES),
        (chart(f"The effect of {truth[0]}", traces, axis(truth[0]), y), timeline(made, model)),
    )


LESSON = Lesson(
    "slopes",
    "Slopes",
    "A slope sees more than a split",
    "The odds rise steadily with a, b, c and d, and 50 columns are noise. A split sees only two thirds of "
    "such an effect, so on few rows the faintest one cannot pay. **Switch slopes on**: each round is then "
    "a tree or one feature's straight line, whichever is the better buy. On **a wave**, trees still win.",
    r"\text{straight effect: } \text{gain}_\text{split} \approx \tfrac{2}{3}\, \text{gain}_\text{slope}",
    (
        Control("effect", "True effect", ("straight", "wave"), "straight"),
        Control("slopes", "Slopes", ("off", "on"), "off"),
        Control("rows", "Rows", (150, 200, 300, 500, 1000, 2000), 500),
    ),
    "Buy just the four true features, from 300 rows or fewer.",
    recipe,
    exhibit,
)
