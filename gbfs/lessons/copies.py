"""A forest spreads credit over copies, and GBFS buys one."""

from functools import lru_cache

import pandas as pd

from gbfs.data import Dataset
from gbfs.data.generator import Blueprint
from gbfs.figures.colors import PALETTE
from gbfs.figures.lessons import axis, bars, chart
from gbfs.figures.style import Figure
from gbfs.lessons.lesson import Control, Exhibit, Lesson, generated, price_knob, validation_score
from gbfs.studies.baselines.forest import new_forest
from gbfs.studies.fit import Recipe, fit


def recipe(mu: float, copies: int, seed: int = 0) -> Recipe:
    return generated(Blueprint("slope", 1000, copies=copies, seed=seed), mu=mu, n_estimators=60)


@lru_cache(maxsize=8)
def forest_credit(data: Dataset) -> pd.Series:
    forest = new_forest(False, len(data.train), 40).fit(data.X.iloc[data.train], data.y.iloc[data.train])
    return pd.Series(forest.feature_importances_, data.X.columns)


def original_of(column: str) -> str:
    return column.split()[0]


def _credit(who: str, credit: pd.Series, originals: tuple[str, ...], most: float) -> Figure:
    traces = [
        bars(original, credit[credit.index.map(original_of) == original], color)
        for original, color in zip(originals, PALETTE, strict=False)
    ]
    x = axis("each true feature, then its copies", showticklabels=False)
    return chart(f"{who}: share of the credit", traces, x, {"range": [0, most], "tickformat": ".0%"})


def exhibit(mu: float, copies: int, seed: int = 0) -> Exhibit:
    made = recipe(mu, copies, seed)
    model, data = fit(made), made.dataset
    forest = forest_credit(data)
    ours = pd.Series(model.feature_importances_, forest.index)
    most = 1.05 * max(0.45, ours.max(), forest.max())
    return Exhibit(
        f"The forest gives credit to {(forest > 0).sum()} of the {len(forest)} columns. "
        f"GBFS buys {len(model.selected_) or 'none'}, for an accuracy of {validation_score(model):.1%}.",
        copies >= 4 and sorted(map(original_of, model.selected_)) == list(data.truth),
        (_credit("Random forest", forest, data.truth, most), _credit("GBFS", ours, data.truth, most)),
    )


LESSON = Lesson(
    "copies",
    "Copies",
    "A forest spreads credit over copies, and GBFS buys one",
    "Four true features each have near copies. A forest uses whichever is at hand, so **more copies** make "
    "each look weaker. GBFS does the same until you **raise μ**: once it owns one of a family, the others "
    "add too little to pay. Which it buys is partly luck, so a column left out need not be unrelated.",
    r"\text{to buy a copy: } \text{gain}_\text{copy} - \mu > \text{gain}_\text{owned}",
    (price_knob(0), Control("copies", "Copies of each", tuple(range(7)), 4)),
    "With four copies or more, buy exactly one column of each family.",
    recipe,
    exhibit,
)
