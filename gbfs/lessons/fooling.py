"""Selecting before splitting finds a pattern in pure noise."""

import numpy as np
import pandas as pd

from gbfs.data.generator import Blueprint
from gbfs.lessons.lesson import Control, Lesson, Outcome, generated, knob
from gbfs.lessons.pictures import WRONG, axis, bars, chart, level
from gbfs.studies.fit import Recipe
from gbfs.ui.colors import ACCENT

_ROWS = 60


def recipe(columns: int, max_features: int, seed: int = 0) -> Recipe:
    blueprint = Blueprint("coin", _ROWS, columns - 2, seed=seed)
    return generated(
        blueprint, max_features=max_features, n_estimators=30, max_depth=1, learning_rate=0.3, lam=0
    )


def scores(made: Recipe) -> tuple[float, float]:
    """Cross-validated accuracy when the features are chosen on all rows, and when inside each fold."""
    X, y = made.dataset.X.to_numpy(), made.dataset.y.to_numpy()
    peeked = X[:, made.new_model().fit(X, y).get_support()]
    plain = made.with_everything_free()
    right = np.zeros(2)
    for train, test in made.dataset.folds():
        for way, (steps, table) in enumerate(((plain, peeked), (made, X))):
            right[way] += (
                steps.new_model().fit(table[train], y[train]).predict(table[test]) == y[test]
            ).sum()
    return float(right[0] / len(y)), float(right[1] / len(y))


def outcome(columns: int, max_features: int, seed: int = 0) -> Outcome:
    peeking, honest = scores(recipe(columns, max_features, seed))
    heights = pd.Series({"select, then split": peeking, "split, then select": honest})
    trace = bars("accuracy", heights, [WRONG, ACCENT]) | {
        "texttemplate": "%{y:.0%}",
        "width": 0.4,
        "textposition": "outside",
    }
    y = axis("accuracy over five folds", range=[0, 1], tickformat=".0%")
    return Outcome(
        f"Features chosen on all rows seem to call {peeking:.0%} of the tosses. "
        f"Chosen inside each fold, they call {honest:.0%}.",
        peeking >= 0.75,
        (chart(f"Predicting {_ROWS} tosses of a coin", [trace], {}, y, **level(0.5, "truth")),),
    )


LESSON = Lesson(
    "fooling",
    "Self-deceit",
    "How to fool yourself: select before you split",
    "The target is a coin, and every column is noise. Among **many columns**, a few match the tosses by "
    "luck. Choose them on all rows, and the held-out rows have already voted, so cross-validation applauds. "
    "Choose inside each fold, as this app does, and the score stays near a half, give or take the luck of "
    "60 rows.",
    r"\text{split} \to \text{select} \to \text{fit} \to \text{score}",
    (
        Control("columns", "Columns of noise", (10, 30, 100, 300, 1000), 10),
        knob("max_features", (1, 2, 5, 10), 5),
    ),
    "Fool yourself: make a coin look 75% predictable.",
    recipe,
    outcome,
)
