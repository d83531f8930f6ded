"""What predicts best holds noise too, and q says which features to believe."""

from functools import lru_cache

import numpy as np
import pandas as pd

from gbfs.data.generator import Blueprint
from gbfs.figures.colors import ACCENT, MUTED
from gbfs.figures.lessons import WRONG, axis, chart, dots, level, line
from gbfs.lessons.lesson import Exhibit, Lesson, generated, knob
from gbfs.model.discovery import WELL_SUPPORTED
from gbfs.model.parameters import Settings
from gbfs.studies.fit import Recipe, fit
from gbfs.studies.q_values import q_values
from gbfs.words import counted

_PRICES = (0, 1, 2, 3, 4, 5, 6, 8, 10, 15, 20)


def recipe(mu: float, seed: int = 0) -> Recipe:
    return generated(Blueprint("pathways", 600, 200, seed=seed), Settings(), mu=mu)


@lru_cache(maxsize=1)
def losses_by_price(seed: int) -> pd.Series:
    """On the validation rows, rounded as they are shown."""
    return pd.Series({mu: fit(recipe(mu, seed)).history_["valid_loss"].iloc[-1] for mu in _PRICES}).round(3)


def q_of_selection(made: Recipe) -> pd.Series:
    """The surest first."""
    return q_values(made, features=fit(made).selected_).table.set_index("feature")["q"]


def _tally(is_noise: np.ndarray) -> str:
    noise = int(is_noise.sum())
    return f"{counted(len(is_noise) - noise, 'true feature')} and {counted(noise, 'column')} of noise"


def exhibit(mu: float, seed: int = 0) -> Exhibit:
    made = recipe(mu, seed)
    losses, q = losses_by_price(seed), q_of_selection(made)
    is_noise, is_sure = ~q.index.isin(made.dataset.truth), q.to_numpy() <= WELL_SUPPORTED
    rank = np.arange(1, len(q) + 1)
    features = [
        dots(name, rank[here], q[here], color, 10)
        | {"hovertext": q.index[here].tolist(), "hoverinfo": "text+y"}
        for name, here, color in (("true", ~is_noise, ACCENT), ("noise", is_noise, WRONG))
    ]
    path = [line("at each μ", _PRICES, losses, MUTED), dots("this fit", [mu], [losses[mu]], ACCENT, 14)]
    return Exhibit(
        f"GBFS buys {_tally(is_noise)}, for a loss of {losses[mu]:.3f} (the lowest is {losses.min():.3f}). "
        f"Well supported among them: {_tally(is_noise[is_sure])}.",
        losses[mu] <= 1.02 * losses.min(),
        (
            chart("Useful: the validation loss", path, axis("μ", range=[-1, 21], zeroline=False), {}),
            chart(
                "Well supported: below the line",
                features,
                axis("the features that were bought", showticklabels=False, showgrid=False, zeroline=False),
                axis("q", range=[-0.05, 1.05]),
                showlegend=True,
                **level(WELL_SUPPORTED, f"q = {WELL_SUPPORTED:g}"),
            ),
        ),
    )


LESSON = Lesson(
    "supported",
    "Support q",
    "Useful is not the same as well supported",
    "Of 248 columns, 16 matter, and most of those are faint. **Lower μ**: the faint ones improve the "
    "prediction, but noise gets in with them. Real data has no colours, so each feature gets a q. Of those "
    "with q ≤ 0.1, on average one in ten at most is luck. That describes the list, and proves no cause.",
    r"\text{at } q \le 0.1: \quad \text{mean of } \tfrac{\text{false finds}}{\text{all finds}} \lesssim 0.1",
    (knob("mu", _PRICES, 10),),
    "Come within 2% of the lowest loss. How much noise gets in?",
    recipe,
    exhibit,
)
