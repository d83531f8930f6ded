"""ε: from ℓ1, through capped ℓ1, to counting features."""

import math

import numpy as np
import pandas as pd

from gbfs.data import Dataset
from gbfs.data.generator import Blueprint
from gbfs.figures.colors import MUTED
from gbfs.figures.lessons import axis, bars, chart, line
from gbfs.lessons.lesson import Control, Exhibit, Lesson, generated, validation_score
from gbfs.model.story import Story
from gbfs.studies.baselines.linear import capped_l1_model, l1_model
from gbfs.studies.fit import Recipe, fit
from gbfs.words import counted

_PENALTY = 0.03  # of the linear model
_TREES = 100


def recipe(epsilon: float, seed: int = 0) -> Recipe:
    return generated(Blueprint("slope", 1200, 10, seed=seed), mu=12, epsilon=epsilon, n_estimators=_TREES)


def linear_weights(data: Dataset, epsilon: float) -> tuple[pd.Series, pd.Series]:
    """Under the capped penalty, and those of the true features alone with next to none."""
    X, y = data.X.iloc[data.train], data.y.iloc[data.train] == data.positive
    capped = pd.Series(capped_l1_model(X, y, _PENALTY, epsilon).weights, X.columns)
    return capped, pd.Series(l1_model(X[list(data.truth)], y, 1e-5).weights, data.truth)


def exhibit(epsilon: float, seed: int = 0) -> Exhibit:
    made = recipe(epsilon, seed)
    model, (capped, full) = fit(made), linear_weights(made.dataset, epsilon)
    share, noise = round((capped[full.index] / full).min(), 2), int(np.count_nonzero(capped.drop(full.index)))
    uses = pd.Series({entry.feature: len(entry.used_in) for entry in Story.of(model).admissions})
    uses = uses.reindex(full.index, fill_value=0)
    paid = uses.clip(upper=made.settings.times_paid)
    w = np.linspace(-2.5, 2.5, 101)
    shapes = [line("ℓ1", w, np.abs(w), MUTED, dash="dot"), line("capped", w, np.minimum(np.abs(w), epsilon))]
    weights = [bars("no penalty", full, MUTED), bars("penalised", capped[full.index])]
    trees = [bars("paid", paid), bars("free", uses - paid, MUTED)]
    let_in = f", and {counted(noise, 'column')} of noise got in" if noise else ""
    return Exhibit(
        f"In the linear model, the true feature that shrinks most keeps {share:.0%} of its weight"
        f"{let_in}. "
        f"GBFS stops after {len(model.history_) - 1} trees, at {validation_score(model):.1%} accuracy.",
        share >= 0.95 and not noise,
        (
            chart("The penalty", shapes, axis("weight w"), {"range": [0, 2.7]}),
            chart("Linear model: weights", weights, axis("true feature"), {}),
            chart(
                "GBFS: uses by trees", trees, axis("true feature"), {"range": [0, _TREES]}, barmode="stack"
            ),
        ),
    )


LESSON = Lesson(
    "cap",
    "Cap ε",
    "With a cap, what is bought is free to use",
    "Plain ℓ1 (ε = ∞) charges for every bit of weight. That keeps noise out, but it also shrinks the "
    "features that matter. **Lower ε**: past the cap, more weight is free, and with a tiny cap the penalty "
    "just counts features. For trees, a feature's weight is 0.1 for each tree that uses it, so ε = 0.1 pays "
    "once.",
    r"\text{penalty} = \mu \textstyle\sum_f \min(|w_f|,\ \varepsilon)",
    (Control("epsilon", "Cap", (0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, math.inf), math.inf, "ε"),),
    "Let every true feature keep 95% of its linear weight, with no noise let in.",
    recipe,
    exhibit,
)
