"""The data generator, for a class to make its own cases."""

from typing import Any

from gbfs.data.generator import SHAPES, Blueprint
from gbfs.lessons.lesson import Control, Lesson, Outcome, bought, generated, summary, validation_score
from gbfs.lessons.pictures import axis, chart, dots, line, model_plane, timeline
from gbfs.studies.fit import Recipe, fit


def recipe(**values: Any) -> Recipe:
    return generated(Blueprint(**values))


def outcome(**values: Any) -> Outcome:
    made = recipe(**values)
    model, data = fit(made), made.dataset
    if data.task == "classification":
        reading, picture = summary(model), model_plane(made, model)
    else:
        reading = (
            f"GBFS buys {bought(model)}, for an R² of {validation_score(model):.2f} on the validation rows."
        )
        X = data.X.iloc[data.valid].sort_values("x")
        traces = [
            dots("validation rows", X["x"], data.y[X.index]),
            line("the model", X["x"], model.predict(X)),
        ]
        picture = chart("GBFS", traces, axis("x"), axis("height"))
    return Outcome(f"{SHAPES[values['shape']][0]} {reading}", False, (picture, timeline(made, model)))


LESSON = Lesson(
    "generator",
    "Make data",
    "Make your own case",
    "You know which features are true, so you can see when GBFS is wrong. How few rows, or how many wrong "
    "labels, does it take? Here μ is at the noise floor; the Fit page has all the knobs.",
    "",
    (
        Control("shape", "Shape", tuple(SHAPES), "disc"),
        Control("rows", "Rows", (50, 100, 200, 500, 1000, 2000, 5000), 1000),
        Control("noise", "Columns of noise", (0, 5, 10, 20, 50, 100, 200), 10),
        Control("copies", "Copies of each cause", (0, 1, 2, 4, 8), 0),
        Control("flips", "Wrong labels, %", (0, 2, 5, 10, 20, 30, 40, 50), 5),
        Control("seed", "Seed", tuple(range(21)), 0),
    ),
    "",
    recipe,
    outcome,
)
