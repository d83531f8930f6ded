"""Selecting before splitting finds a pattern in pure noise."""

import numpy as np
import pandas as pd

from gbfs.data.generator import Blueprint
from gbfs.figures.colors import ACCENT
from gbfs.figures.lessons import WRONG, axis, bars, chart, level
from gbfs.lessons.lesson import Control, Exhibit, Lesson, generated, knob
from gbfs.model.inputs import bin_table
from gbfs.studies.fit import Recipe

_ROWS = 60
_COINS = 8  # on so few rows, the luck of one coin would drown the lesson


def recipe(columns: int, max_features: int, seed: int = 0) -> Recipe:
    """Each tree has one split, and so picks one feature."""
    trees = {"n_estimators": max_features, "max_depth": 1, "learning_rate": 1.0, "find_pairs": False}
    return generated(Blueprint("coin", _ROWS, columns - 2, seed=seed), mu=0, lam=0, **trees)


def scores(made: Recipe) -> tuple[float, float]:
    """Cross-validated accuracy when the features are chosen on all rows, and when inside each fold."""
    X, y = made.dataset.X.to_numpy(), made.dataset.y.to_numpy(copy=True)
    whole, folds = bin_table(X), [(train, test, bin_table(X[train])) for train, test in made.dataset.folds()]
    rng, model = np.random.default_rng(0), made.new_model()
    peeking = honest = 0
    for _ in range(_COINS):
        for _, test, _ in folds:  # a new coin, which leaves each fold half heads
            y[test] = rng.permutation(y[test])
        peeked = X[:, model.fit(whole, y).get_support()]
        for train, test, table in folds:
            peeking += (model.fit(peeked[train], y[train]).predict(peeked[test]) == y[test]).sum()
            honest += (model.fit(table, y[train]).predict(X[test]) == y[test]).sum()
    return peeking / (_COINS * _ROWS), honest / (_COINS * _ROWS)


def exhibit(columns: int, max_features: int, seed: int = 0) -> Exhibit:
    peeking, honest = (round(score, 2) for score in scores(recipe(columns, max_features, seed)))
    heights = pd.Series({"select, then split": peeking, "split, then select": honest})
    label = {
        "texttemplate": "%{y:.0%}",
        "insidetextanchor": "start",
        "textfont": {"size": 28, "color": "#fff"},
    }
    trace = bars("accuracy", heights, [WRONG, ACCENT]) | label | {"width": 0.55, "textangle": 0}
    y = axis("accuracy over five folds", range=[0, 1], tickformat=".0%")
    title = f"Calling {_ROWS} tosses (the mean of {_COINS} coins)"
    return Exhibit(
        f"Features chosen on all rows seem to call {peeking:.0%} of the tosses. "
        f"Chosen inside each fold, they call {honest:.0%}.",
        peeking >= 0.75,
        (chart(title, [trace], {}, y, **level(0.5, "chance")),),
    )


LESSON = Lesson(
    "fooling",
    "Self-deceit",
    "How to fool yourself: select before you split",
    "The target is a coin, and every column is noise. Among **many columns**, a few match the tosses by "
    "luck. Choose them on all rows, and the held-out rows have already voted, so cross-validation applauds. "
    "Choose inside each fold, as this app does, and the score stays near a half.",
    r"\text{split} \to \text{select} \to \text{fit} \to \text{score}",
    (
        Control("columns", "Columns of noise", (10, 30, 100, 300, 1000), 10),
        knob("max_features", (1, 2, 5, 10), 5),
    ),
    "Fool yourself: make a coin look 75% predictable.",
    recipe,
    exhibit,
)
