"""The paper's square, beside ℓ1 logistic regression."""

from gbfs.data import Dataset
from gbfs.data.generator import Blueprint
from gbfs.lessons.lesson import Control, Exhibit, Lesson, generated, price_knob, summary, validation_score
from gbfs.lessons.pictures import model_plane, plane
from gbfs.studies.baselines.linear import LinearModel, l1_model
from gbfs.studies.fit import Recipe, fit
from gbfs.words import joined


def recipe(mu: float, penalty: float, seed: int = 0) -> Recipe:
    return generated(Blueprint("square", 1200, flips=2, seed=seed), mu=mu, n_estimators=60)


def straight_line(data: Dataset, penalty: float) -> tuple[LinearModel, float]:
    """The ℓ1 model and its validation accuracy. The columns are of about one scale already."""
    X, y = data.X.to_numpy(), (data.y == data.positive).to_numpy()
    model = l1_model(X[data.train], y[data.train], penalty)
    return model, float(((model.predict(X[data.valid]) > 0.5) == y[data.valid]).mean())


def exhibit(mu: float, penalty: float, seed: int = 0) -> Exhibit:
    made = recipe(mu, penalty, seed)
    model, (rival, score) = fit(made), straight_line(made.dataset, penalty)
    kept = joined(made.dataset.X.columns[rival.weights != 0].tolist()) or "nothing"
    return Exhibit(
        f"{summary(model)} The linear model keeps {kept}, and gets {score:.1%}.",
        len(model.selected_) == 2 and validation_score(model) >= 0.95,
        (
            plane("ℓ1 logistic regression", made.dataset, lambda rows: rival.predict(rows.to_numpy())),
            model_plane(made, model),
        ),
    )


LESSON = Lesson(
    "linear",
    "Lines fail",
    "A linear selector cannot see a square",
    "The answer is yes inside a square. A third column, z, only mixes x and y. No straight line separates "
    "the classes, so a linear model is no better than a guess **at any penalty**. Trees draw the square. "
    "**Raise μ**, the price of a feature, and they leave z out.",
    r"\text{linear: } \text{loss}(w \cdot x) + \text{penalty} \cdot \textstyle\sum_f |w_f|",
    (
        price_knob(0),
        Control("penalty", "The linear model's penalty", (0.0001, 0.001, 0.003, 0.01, 0.03, 0.1), 0.001),
    ),
    "Reach 95% with two features.",
    recipe,
    exhibit,
)
