"""Where one split at a time goes wrong: an XOR, and a disc."""

from gbfs.data.generator import Blueprint
from gbfs.lessons.lesson import Control, Exhibit, Lesson, generated, summary, validation_score
from gbfs.lessons.pictures import model_plane, timeline
from gbfs.studies.fit import Recipe, fit


def recipe(shape: str, pairs: str, seed: int = 0) -> Recipe:
    return generated(Blueprint(shape, 4000, 50, seed=seed), n_estimators=100, find_pairs=pairs == "on")


def exhibit(shape: str, pairs: str, seed: int = 0) -> Exhibit:
    made = recipe(shape, pairs, seed)
    model = fit(made)
    solved = shape == "xor" and len(model.selected_) == 2 and validation_score(model) >= 0.95
    return Exhibit(summary(model), solved, (model_plane(made, model), timeline(made, model)))


LESSON = Lesson(
    "greed",
    "Greed",
    "Where one split at a time goes wrong",
    "A tree takes the best single split. In an XOR, x and y each say nothing alone, so neither earns its "
    "price among 50 columns of noise. **Pair search** offers them together. On **the disc** greed errs the "
    "other way: x and y are enough, but z, which mixes them, cuts corners so well that it is bought too.",
    r"\text{gain}(x) \approx \text{gain}(y) \approx 0, \quad \text{gain}(x, y) \gg 2\mu",
    (
        Control("shape", "Shape", ("xor", "disc"), "xor"),
        Control("pairs", "Pair search", ("off", "on"), "off"),
    ),
    "Reach 95% on the XOR with two features.",
    recipe,
    exhibit,
)
