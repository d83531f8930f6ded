"""The data generator, for a class to make its own cases."""

from typing import Any

from gbfs.data.generator import SHAPES, Blueprint
from gbfs.figures.lessons import axis, chart, dots, line
from gbfs.lessons.lesson import PAPER, Control, Exhibit, Lesson, bought, generated, summary, validation_score
from gbfs.lessons.pictures import model_plane, timeline
from gbfs.model.parameters import Settings
from gbfs.studies.fit import Recipe, fit
from gbfs.words import counted

_METHODS = {"trees": PAPER, "trees and slopes": Settings()}


def recipe(method: str, **values: Any) -> Recipe:
    return generated(Blueprint(**values), _METHODS[method])


def exhibit(**values: Any) -> Exhibit:
    made = recipe(**values)
    model, data = fit(made), made.dataset
    if data.task.has_classes:
        pair = ("B1", "E1") if values["shape"] == "pathways" else ()  # the strong genes
        reading, picture = summary(model), model_plane(made, model, pair)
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
    if data.truth:
        found = len(set(model.selected_) & set(data.truth))
        others = counted(len(model.selected_) - found, "other column")
        reading += f" That is {found} of {counted(len(data.truth), 'true feature')}, and {others}."
    return Exhibit(reading, False, (picture, timeline(made, model)), SHAPES[values["shape"]][0])


LESSON = Lesson(
    "generator",
    "Make data",
    "Make your own case",
    "You know the true features, so you can see when GBFS is wrong. How few rows, or how many wrong "
    "labels, does it take? Here μ is at the noise floor; the Fit page has all the knobs.",
    "",
    (
        Control("shape", "Shape", tuple(SHAPES), "disc"),
        Control("method", "Fit with", tuple(_METHODS), "trees"),
        Control("rows", "Rows", (50, 100, 200, 500, 1000, 2000, 5000), 1000),
        Control("noise", "Columns of noise", (0, 5, 10, 20, 50, 100, 200), 10),
        Control("copies", "Copies of each true feature", (0, 1, 2, 4, 8), 0),
        Control("flips", "Wrong labels, %", (0, 2, 5, 10, 20, 30, 40, 50), 5),
        Control("seed", "Seed", tuple(range(21)), 0),
    ),
    "",
    recipe,
    exhibit,
)
