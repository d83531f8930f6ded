"""Small trees fit what is left over."""

import numpy as np
import pandas as pd

from gbfs.data.generator import Blueprint
from gbfs.figures.lessons import WRONG, axis, chart, dots, line
from gbfs.lessons.lesson import Control, Exhibit, Lesson, generated, knob
from gbfs.studies.fit import Recipe, fit
from gbfs.words import counted

_STEP = 0.5


def recipe(trees: int, max_depth: int, seed: int = 0) -> Recipe:
    settings = {"n_estimators": trees, "max_depth": max_depth, "learning_rate": _STEP}
    return generated(Blueprint("wave", 600, seed=seed), mu=0, lam=0, **settings)


def exhibit(trees: int, max_depth: int, seed: int = 0) -> Exhibit:
    one_more = recipe(trees + 1, max_depth, seed)
    model, data = fit(one_more), one_more.dataset
    rows = pd.concat([data.X, data.y], axis="columns").iloc[data.train].sort_values("x")
    stages = list(model.staged_predict(rows[["x"]]))
    trees = min(trees, len(stages))
    x, so_far, score = rows["x"], stages[trees - 1], round(model.history_["valid_score"].iloc[trees], 2)
    left = rows["height"] - so_far
    height = {"range": [-1.7, 1.7]}
    fitted = [dots("rows", x, rows["height"]), line("the model", x, so_far, shape="hvh")]
    next_tree = line("the next tree", x, (stages[-1] - so_far) / _STEP, WRONG, shape="hvh")
    return Exhibit(
        f"After {counted(trees, 'tree')}, R² on the validation rows is {score:.2f}. "
        f"A training row is off by {np.abs(left).mean():.2f} on average.",
        trees <= 5 and score >= 0.85,
        (
            chart(f"The sum of {counted(trees, 'tree')}", fitted, axis("x"), height),
            chart("What is left over", [dots("row − model", x, left), next_tree], axis("x"), height),
        ),
    )


LESSON = Lesson(
    "boosting",
    "Boosting",
    "Small trees fit what is left over",
    "One small tree is a poor model: it draws a step or two. Boosting fits the next tree *h* to what the "
    "model *H* still gets wrong, and adds a share α of it (here a half). **Add trees**, and watch the "
    "leftovers flatten.",
    r"H_{t+1}(x) = H_t(x) + \alpha\, h_{t+1}(x)",
    (
        Control("trees", "Trees", (*range(1, 11), 15, 20, 30, 50, 100), 1, "T"),
        knob("max_depth", (1, 2, 3, 4), 1),
    ),
    "Reach an R² of 0.85 with five trees or fewer.",
    recipe,
    exhibit,
)
