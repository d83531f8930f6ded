"""μ: a feature must earn its price, and noise cannot."""

import numpy as np
import pandas as pd

from gbfs.data.generator import Blueprint
from gbfs.figures.colors import MUTED
from gbfs.figures.lessons import WRONG, axis, bars, chart, level
from gbfs.lessons.lesson import Exhibit, Lesson, generated, price_knob, validation_score
from gbfs.studies.fit import Model, Recipe, fit, training_rows
from gbfs.studies.market import market

_NOISE = 30
_TICKS = np.array([0, 2, 10, 30, 100, 300])


def recipe(mu: float, seed: int = 0) -> Recipe:
    blueprint = Blueprint("slope", 1200, _NOISE, seed=seed)
    return generated(blueprint, mu=mu, n_estimators=40, learning_rate=0.2, max_depth=3, search="exhaustive")


def best_offers(made: Recipe, model: Model) -> pd.Series:
    """The most that each column gained in any tree, up to the one that admitted it."""
    days = market(model, *training_rows(made), top=len(made.columns))
    offers = pd.DataFrame([(offer.feature, offer.gain) for day in days for offer in day.offers])
    return offers.groupby(0)[1].max().reindex(made.columns, fill_value=0).clip(lower=0)


def exhibit(mu: float, seed: int = 0) -> Exhibit:
    made = recipe(mu, seed)
    model, truth = fit(made), made.dataset.truth
    heights = np.sqrt(best_offers(made, model))  # so that the noise shows beside the others
    is_in, is_true = heights.index.isin(model.selected_), heights.index.isin(truth)
    traces = [
        bars("true, in", heights[is_in & is_true]),
        bars("noise, in", heights[is_in & ~is_true], WRONG),
        bars("out", heights[~is_in], MUTED),
    ]
    names = {"tickvals": [*truth, f"noise {_NOISE // 2}"], "ticktext": [*truth, f"{_NOISE} columns of noise"]}
    x = names | {"type": "category", "categoryarray": made.columns, "tickangle": 0}
    y = axis("gain: the loss that it saves", tickvals=np.sqrt(_TICKS).tolist(), ticktext=_TICKS.tolist())
    y["range"] = [0, 1.05 * max(heights.max(), mu**0.5, 11)]
    figure = chart(
        "Each column's best offer while it waited",
        [trace | {"hoverinfo": "x"} for trace in traces],
        x,
        y,
        barmode="overlay",
        showlegend=True,
        **level(mu**0.5, f"μ = {mu:g}"),
    )
    return Exhibit(
        f"In: {(is_in & is_true).sum()} of the 4 true features, and {(is_in & ~is_true).sum()} of the "
        f"{_NOISE} columns of noise. Validation accuracy: {validation_score(model):.1%}.",
        set(model.selected_) == set(truth),
        (figure,),
    )


LESSON = Lesson(
    "price",
    "Price μ",
    "A feature must earn its price",
    "Four *true features*, a, b, c and d, predict the answer, and the rest is noise. A split's *gain* is how "
    "much it lowers the loss. Even noise gains a little, by luck, so plain boosting uses it. GBFS charges μ "
    "for a feature's first use. **Raise μ** above what luck can offer, and only the four can pay. Raise it "
    "too far, and they cannot either.",
    r"\text{to be admitted: } \text{gain}_f > \mu",
    (price_knob(1),),
    "Admit all four true features, and no noise.",
    recipe,
    exhibit,
)
