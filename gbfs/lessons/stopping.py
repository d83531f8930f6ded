"""λ is early stopping."""

from gbfs.data.generator import Blueprint
from gbfs.figures.colors import ACCENT, MUTED
from gbfs.figures.lessons import axis, chart, level, line
from gbfs.lessons.lesson import Exhibit, Lesson, generated, knob
from gbfs.studies.fit import Recipe, fit
from gbfs.words import counted


def recipe(lam: float, seed: int = 0) -> Recipe:
    blueprint = Blueprint("slope", 1000, 10, flips=15, seed=seed)
    return generated(blueprint, mu=0, lam=lam, search="exhaustive", find_pairs=False)


def exhibit(lam: float, seed: int = 0) -> Exhibit:
    kept, whole = fit(recipe(lam, seed)).history_, fit(recipe(0, seed)).history_
    trees, loss, best = len(kept) - 1, kept["valid_loss"].iloc[-1], whole["valid_loss"].min()
    gains, losses = [], []
    for history, style, is_kept in ((whole, {"width": 1.5, "dash": "3px,2px"}, False), (kept, {}, True)):
        x, shown = history["iteration"], {"showlegend": is_kept}
        gains.append(line("trees that were kept", x[1:], history["gain"][1:], ACCENT, **style) | shown)
        for name, column, color in (("training", "train_loss", MUTED), ("validation", "valid_loss", ACCENT)):
            losses.append(line(name, x, history[column], color, **style) | shown)
    return Exhibit(
        f"The fit stops after {counted(trees, 'tree')}, with a validation loss of {loss:.3f}. "
        f"The lowest is {best:.3f}, at tree {whole['valid_loss'].idxmin()}.",
        round(loss, 3) <= 1.02 * round(best, 3),
        (
            chart(
                "What each tree gains",
                gains,
                axis("tree"),
                {"rangemode": "tozero"},
                **level(lam, f"λ = {lam:g}"),
            ),
            chart("Loss (dotted: had it gone on)", losses, axis("tree"), {}),
        ),
    )


LESSON = Lesson(
    "stopping",
    "Stopping λ",
    "A price on trees is early stopping",
    "Each tree gains less than the first ones did, and late trees mostly learn the noise: the training loss "
    "still falls while the validation loss climbs. The trees' weights β add up to αT, so an ℓ1 penalty "
    "on them is a price per tree, or round. **Raise λ**, and the same fit ends sooner.",
    r"\lambda \textstyle\sum_t |\beta_t| = \lambda\, \alpha\, T \qquad"
    r"\text{stop at gain} \le \lambda",
    (knob("lam", (0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 25, 30, 40, 60), 0),),
    "Stop within 2% of the lowest validation loss.",
    recipe,
    exhibit,
)
