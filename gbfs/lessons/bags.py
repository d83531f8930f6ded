"""Bags: pathways and image regions."""

import numpy as np

from gbfs.bags import BagSet
from gbfs.data import DEMOS
from gbfs.data.generator import Blueprint
from gbfs.lessons.lesson import Control, Lesson, Outcome, price_knob, summary, validation_score
from gbfs.lessons.pictures import chart, dots
from gbfs.settings import Settings
from gbfs.studies.fit import Recipe, fit
from gbfs.ui.colors import MUTED, bag_colors
from gbfs.ui.figures.style import Figure


def recipe(unit: str, mu: float, seed: int = 0) -> Recipe:
    data = DEMOS[
        "digits" if unit in ("pixels", "regions") else Blueprint("pathways", 800, seed=seed).id
    ].load()
    bags = BagSet.natural_to(data) if unit in ("pathways", "regions") else BagSet()
    return Recipe(data, bags, Settings(mu=mu, n_estimators=40, learning_rate=0.3, max_depth=3))


def _map(made: Recipe, selected: set[str], is_image: bool) -> Figure:
    """A square for each column: a pixel in its place, or a gene in its pathway's row."""
    bags = BagSet.natural_to(made.dataset)
    rows, columns = np.divmod(np.arange(len(made.columns)), 8)
    names = np.array(made.columns)
    is_in, traces = np.isin(names, list(selected)), []
    for bag, color in bag_colors(bags).items():
        for here, symbol in ((is_in, "square"), (~is_in, "square-open")):
            here = here & np.isin(names, bags.members[bag])
            trace = dots(
                bag, columns[here], rows[here], color if is_image or symbol == "square" else MUTED, 26
            )
            trace["marker"]["symbol"] = symbol
            traces.append(trace | {"text": names[here].tolist(), "hoverinfo": "text+name"})
    labels = {"tickvals": list(range(len(bags.members))), "ticktext": list(bags.members), "showgrid": False}
    y = {"range": [rows.max() + 0.6, -0.6], "scaleanchor": "x"} | ({"visible": False} if is_image else labels)
    x = {"visible": False, "range": [-0.6, 7.6], "constrain": "domain"}
    title = "The 8 × 8 pixels of a digit, coloured by region" if is_image else "48 genes in six pathways"
    return chart(
        f"{title}. Filled: selected", traces, x, y, showlegend=False, margin={"t": 36, "b": 4, "l": 8}
    )


def outcome(unit: str, mu: float, seed: int = 0) -> Outcome:
    made = recipe(unit, mu, seed)
    model, is_image = fit(made), unit in ("pixels", "regions")
    selected, bags = set(model.selected_), made.dataset.bags
    touched = sum(not selected.isdisjoint(members) for members in bags.values())
    return Outcome(
        f"{summary(model)} It needs {touched} of the {len(bags)} {'regions' if is_image else 'pathways'}.",
        is_image and touched <= 4 and validation_score(model) >= 0.88,
        (_map(made, selected, is_image),),
    )


LESSON = Lesson(
    "bags",
    "Bags",
    "Pay for a bag, and its members are free",
    "Often the cost is in the group: one assay reads a whole pathway, one sensor a whole region. Paying "
    "gene by gene buys the strong genes and misses the faint ones. **Pay for pathways**, and the strong "
    "gene opens the bag for the rest. Members ride free whether they matter or not, so the result is the "
    "bags.",
    r"\text{penalty} = \mu \textstyle\sum_{\text{bags } b} \min(w_b,\ \varepsilon)",
    (Control("unit", "Pay for", ("genes", "pathways", "pixels", "regions"), "genes"), price_knob(15)),
    "Read 88% of the digits from four regions or fewer.",
    recipe,
    outcome,
)
